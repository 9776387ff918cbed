// What becomes of the values that a scan carries, once the user vouches that it is parallel.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_ASSUMEDSCALARS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_ASSUMEDSCALARS_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// Starts the error for a loop that cannot be taken as parallel because of this variable.
mlir::InFlightDiagnostic refuseAssumption(Loop loop, mlir::Value variable);

/// Lets each iteration start from the initial value of a scalar that is only stale: the loops
/// assign it, and nothing else uses what they leave. Returns whether there was one.
bool privatizeStaleScalars(llvm::ArrayRef<Loop> scans);

/// Computes each result of the scan through memory, so that it no longer needs to carry anything.
/// Fails with an error if one is no sum, extremum, flag or last value.
mlir::LogicalResult detachResults(Loop scan);

} // namespace graupel::sdf

#endif
