// Moving operations, and what they cost.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_MOTION_H
#define GRAUPEL_TRANSFORMS_SUPPORT_MOTION_H

#include "ir/dialect/Loop.h"
#include "ir/normal/Availability.h"

namespace graupel::sdf {

/// Whether `op` is a single operation that may run anywhere that its operands are available.
bool isMovable(mlir::Operation *op);

/// Whether `value` is defined before `point`, or would be after moving operations that cost at
/// most `budget` in all.
bool canMakeAvailable(mlir::Value value, mlir::Operation *point, int64_t budget = INT64_MAX);

bool isRangeAvailable(Loop loop, mlir::Operation *point);
void makeRangeAvailable(Loop loop, mlir::Operation *point);

/// Whether an element of a container takes part in the value.
bool dependsOnData(mlir::Value value);

/// `root` and all that it holds.
int64_t countOperations(mlir::Operation *root);

/// What costs assume for a loop of unknown length.
inline constexpr int64_t kUsualTripCount = 32;

/// A rough cost in multiplications, with everything nested and all branches taken.
int64_t estimateCost(mlir::Operation *op);
/// The same for all executions of a loop.
double estimateTotalCost(Loop loop);

/// Whether all but a small part of its function's cost lies in the loop.
bool isMostOfTheWork(Loop loop);

/// Whether the loop runs over something other than the grid, such as a list of options: it steps
/// only through vectors, and the loops that end where it does hold a small part of the cost.
bool isOffTheGrid(Loop loop);

/// Whether at least half of the accesses that the loop's index moves are along a first dimension.
bool runsAlongFirstDimension(Loop loop);

bool holdsLoops(mlir::Operation *op);

} // namespace graupel::sdf

#endif
