// Frees a level loop from a total over all columns that only sets a flag for good.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_LATCHES_H
#define GRAUPEL_TRANSFORMS_SUPPORT_LATCHES_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Computes such totals for all levels before their loop, where the columns are then independent.
/// All maps must be of rank 1. Returns whether anything has changed.
bool precomputeLatches(ProgramOp program);

} // namespace graupel::sdf

#endif
