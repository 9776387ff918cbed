// Moving the computation of a value up to where it is needed.
#ifndef GRAUPEL_IR_NORMAL_AVAILABILITY_H
#define GRAUPEL_IR_NORMAL_AVAILABILITY_H

#include "mlir/IR/Operation.h"

namespace graupel::sdf {

inline bool isAvailableAt(mlir::Value value, mlir::Operation *point) {
  mlir::Operation *ancestor = value.getParentBlock()->findAncestorOpInBlock(*point);
  mlir::Operation *definition = value.getDefiningOp();
  return ancestor && (!definition || definition->isBeforeInBlock(ancestor));
}

/// Moves the operations that compute `value` before `point`, if they are not there yet.
inline void makeAvailable(mlir::Value value, mlir::Operation *point) {
  if (isAvailableAt(value, point))
    return;
  mlir::Operation *op = value.getDefiningOp();
  for (mlir::Value operand : op->getOperands())
    makeAvailable(operand, point);
  op->moveBefore(point);
}

} // namespace graupel::sdf

#endif
