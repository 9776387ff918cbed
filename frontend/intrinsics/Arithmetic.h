// Scalar arithmetic, conversions and elemental intrinsics.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_ARITHMETIC_H
#define GRAUPEL_FRONTEND_INTRINSICS_ARITHMETIC_H

#include "frontend/intrinsics/ComplexArithmetic.h"

namespace graupel::frontend {

class Arithmetic {
public:
  Arithmetic(Lifter &lifter, Operands &operands)
      : emit(lifter.emit), refusals(lifter.refusals), operands(operands), functions(lifter),
        complex(lifter, operands) {}

  /// An operation of the arith, math or LLVM dialect. Any other is refused.
  Symbol compute(mlir::Operation *op);
  Symbol convert(fir::ConvertOp op);
  Symbol select(mlir::arith::SelectOp op);
  /// Returns nothing if `name` is no mathematical function.
  std::optional<Symbol> callMathLibrary(llvm::StringRef name, fir::CallOp op);

private:
  FoldingBuilder &emit;
  Refusals &refusals;
  Operands &operands;
  SpecialFunctions functions;
  ComplexArithmetic complex;
};

} // namespace graupel::frontend

#endif
