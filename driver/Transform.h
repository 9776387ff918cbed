// From the options to the passes that run.
#ifndef GRAUPEL_DRIVER_TRANSFORM_H
#define GRAUPEL_DRIVER_TRANSFORM_H

#include "codegen/Target.h"
#include "driver/Driver.h"

namespace graupel {

/// Applies, in this order, the precision, the variant, the passes and the schedule.
mlir::LogicalResult transform(mlir::ModuleOp module, const Request &request, const Target &target);

} // namespace graupel

#endif
