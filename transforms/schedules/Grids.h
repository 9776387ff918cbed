// What the named schedules ask about a kernel whose columns may not be independent.
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_GRIDS_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_GRIDS_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Whether the program has a nest of three long loops or reads neighbours along a first dimension,
/// and only sums and extrema keep it from being parallel along every dimension.
bool isGridKernel(mlir::ModuleOp module);

/// Whether a loop outside all maps reduces into a single value.
bool hasTotals(mlir::ModuleOp module);

} // namespace graupel::sdf

#endif
