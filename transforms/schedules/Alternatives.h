// Several schedules in one program, of which each call runs one:
//
//   when{columns-below=20000}, PASSES, when{guard=MASK percent-below=5}, PASSES,
//   otherwise, PASSES, end
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_ALTERNATIVES_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_ALTERNATIVES_H

#include "ir/dialect/Ops.h"

#include "mlir/Pass/PassManager.h"

namespace graupel::sdf {

/// Whether a step of a schedule is `when`, `otherwise` or `end`.
bool isMarker(llvm::StringRef step);

/// Whether a pass only arranges the work, so that it may stand in an alternative.
bool keepsBits(llvm::StringRef pass);

/// Warns of a pass that may give the sides of an earlier choice different bits.
void watchSettledArithmetic(mlir::PassManager &passes);

/// Applies and records the steps from a `when` to its `end`, and drops them from `steps`.
mlir::LogicalResult applyAlternatives(mlir::ModuleOp module,
                                      llvm::ArrayRef<llvm::StringRef> &steps);

} // namespace graupel::sdf

#endif
