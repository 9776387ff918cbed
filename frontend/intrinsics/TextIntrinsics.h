// Flang's operations on CHARACTER values.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_TEXTINTRINSICS_H
#define GRAUPEL_FRONTEND_INTRINSICS_TEXTINTRINSICS_H

#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class TextIntrinsics {
public:
  TextIntrinsics(Lifter &lifter, Operands &operands)
      : emit(lifter.emit), refusals(lifter.refusals), texts(lifter.texts), operands(operands) {}

  /// Returns nothing for an operation that is not on texts.
  std::optional<Symbol> evaluate(mlir::Operation *op);
  Symbol getLength(mlir::Value text);
  /// Flang writes LEN_TRIM as this loop.
  void findLastNonBlank(fir::IterWhileOp search);

private:
  Text get(mlir::Value text) { return texts.get(operands.get(text)); }

  FoldingBuilder &emit;
  Refusals &refusals;
  Texts &texts;
  Operands &operands;
};

} // namespace graupel::frontend

#endif
