// Estimates of what a program needs from a processor, from which schedules choose their sizes.
#ifndef GRAUPEL_IR_ANALYSIS_RESOURCES_H
#define GRAUPEL_IR_ANALYSIS_RESOURCES_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// Whether f64 is a real part of the work in the innermost loops, and not just a few scalars.
bool computesInDouble(mlir::Operation *root);

/// The most 32-bit registers that the values of one iteration fill at any point. Values that are
/// the same for all iterations do not count.
int64_t countLiveRegisters(MapOp map);

/// The bytes that one iteration keeps in the cache while it goes down its levels: its transients,
/// what its scans carry, and the current and the next level of each shared array.
int64_t estimateWorkingSet(MapOp map);

/// The share of the operations that lie in branches and loops whose tests come from arrays, so that
/// the lanes of a vector may disagree on them.
double estimateDivergentShare(mlir::Operation *root);

} // namespace graupel::sdf

#endif
