// The intrinsics that reduce an array along one dimension or all.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_REDUCTIONS_H
#define GRAUPEL_FRONTEND_INTRINSICS_REDUCTIONS_H

#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class Reductions {
public:
  Reductions(Lifter &lifter, Operands &operands)
      : emit(lifter.emit), refusals(lifter.refusals), control(lifter.control),
        memory(lifter.memory), operands(operands) {}

  /// `dimension` and `maskOperand` may be null.
  Symbol reduce(mlir::Operation *op, mlir::Value array, mlir::Value dimension,
                mlir::Value maskOperand);
  Symbol multiplyArrays(mlir::Operation *op);
  /// NORM2 of the whole array, or along `dimension` if that is not null.
  Symbol getNorm(mlir::Value array, mlir::Value dimension);
  /// `dimension` may be null.
  Symbol findLocation(mlir::Value array, mlir::Value value, mlir::Value dimension, mlir::Value mask,
                      mlir::Value back, mlir::Type type);

private:
  /// Reduces one line, or a whole array, under a mask that may be null.
  using Reducer = std::function<mlir::Value(const Expression &values, const Expression *mask)>;

  std::optional<Expression> getMask(mlir::Value mask);
  Symbol reduceAlong(mlir::Value dimension, const Expression &values,
                     const std::optional<Expression> &mask, mlir::Type type,
                     const Reducer &reducer);
  Variable makeArray(const Values &elements, mlir::Type type);
  mlir::Value reduceAll(mlir::Operation *op, const Expression &values, const Expression *mask);
  Values locateExtremum(mlir::Operation *op, const Expression &values, const Expression *mask);

  FoldingBuilder &emit;
  Refusals &refusals;
  ControlFlow &control;
  Memory &memory;
  Operands &operands;
};

} // namespace graupel::frontend

#endif
