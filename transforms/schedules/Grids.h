// What the named schedules ask about a kernel whose columns may not be independent.
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_GRIDS_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_GRIDS_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// Loops over species and the like have a small, constant length.
bool isLong(Loop loop);

/// Whether a subscript follows the loop's index, as it does not in a loop over time steps.
bool movesThroughArrays(Loop loop);

/// Whether the program has a nest of three long loops or reads neighbours along a first dimension,
/// and only sums and extrema keep it from being parallel along every dimension.
bool isGridKernel(mlir::ModuleOp module);

/// Whether a loop outside all maps reduces reals into a single value.
bool hasRealTotals(mlir::ModuleOp module);

} // namespace graupel::sdf

#endif
