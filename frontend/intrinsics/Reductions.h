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

private:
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
