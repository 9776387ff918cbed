// Moving operations, and what they cost.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_MOTION_H
#define GRAUPEL_TRANSFORMS_SUPPORT_MOTION_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// Whether `op` is a single operation that may run anywhere that its operands are available.
bool isMovable(mlir::Operation *op);

/// Whether `value` is defined before `point`, or would be after moving operations that cost at
/// most `budget` in all.
bool canMakeAvailable(mlir::Value value, mlir::Operation *point, int64_t budget = INT64_MAX);

/// Moves the operations that compute `value` before `point`, if they are not there yet.
void makeAvailable(mlir::Value value, mlir::Operation *point);

bool isRangeAvailable(Loop loop, mlir::Operation *point);
void makeRangeAvailable(Loop loop, mlir::Operation *point);

/// What costs assume for a loop of unknown length.
inline constexpr int64_t kUsualTripCount = 32;

/// A rough cost in multiplications, with everything nested and all branches taken.
int64_t estimateCost(mlir::Operation *op);

/// Whether at least half of the accesses that the loop's index moves are along a first dimension.
bool runsAlongFirstDimension(Loop loop);

bool holdsLoops(mlir::Operation *op);

} // namespace graupel::sdf

#endif
