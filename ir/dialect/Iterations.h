// What the iterations of a loop need, and how many there may be.
#ifndef GRAUPEL_IR_DIALECT_ITERATIONS_H
#define GRAUPEL_IR_DIALECT_ITERATIONS_H

#include "ir/analysis/Linear.h"
#include "ir/dialect/Loop.h"

#include "mlir/Transforms/RegionUtils.h"

namespace graupel::sdf {

/// The operands of `op` and of all that it holds, where they are defined outside it.
inline llvm::SetVector<mlir::Value> getInputs(mlir::Operation *op) {
  llvm::SetVector<mlir::Value> inputs(op->operand_begin(), op->operand_end());
  mlir::getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

/// A constant that the number of iterations never exceeds, as in a tile.
inline std::optional<int64_t> getMostIterations(Loop loop) {
  auto limit = loop.upper().getDefiningOp<mlir::arith::MinSIOp>();
  if (!limit || loop.constantStep() != 1)
    return loop.constantTripCount();
  for (mlir::Value bound : limit->getOperands())
    if (std::optional<int64_t> span = constantDifference(bound, loop.lower()))
      return std::max<int64_t>(*span + 1, 0);
  return std::nullopt;
}

} // namespace graupel::sdf

#endif
