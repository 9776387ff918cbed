// Removes what the lifter emitted and then did not need.
#ifndef GRAUPEL_FRONTEND_LIFTER_DEADCODE_H
#define GRAUPEL_FRONTEND_LIFTER_DEADCODE_H

#include "ir/dialect/Ops.h"

namespace graupel::frontend {

/// Above all, those are the stores of DO variables.
void removeUnused(mlir::ModuleOp module);

} // namespace graupel::frontend

#endif
