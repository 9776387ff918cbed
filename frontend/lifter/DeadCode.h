// Removes what the lifter emitted and then did not need.
#ifndef GRAUPEL_FRONTEND_LIFTER_DEADCODE_H
#define GRAUPEL_FRONTEND_LIFTER_DEADCODE_H

#include "ir/dialect/Ops.h"

namespace graupel::frontend {

/// Keeps only what a write to an argument, a failure or a function's result depends on.
void removeDeadCode(mlir::Operation *root);

void removeUncalledFunctions(mlir::ModuleOp module);

} // namespace graupel::frontend

#endif
