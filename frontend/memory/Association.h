// Sequence association: a dummy of another shape takes its actual's elements in order.
//
// Leading dimensions of equal extents keep their subscripts. The dummy's other dimensions run
// along the array's next one. Only if they may spill over its end does a subscript need a
// division, which no analysis sees through.
#ifndef GRAUPEL_FRONTEND_MEMORY_ASSOCIATION_H
#define GRAUPEL_FRONTEND_MEMORY_ASSOCIATION_H

#include "frontend/values/Symbols.h"

namespace graupel::frontend {

struct Association {
  Variable actual; ///< An array, or the element at which the dummy starts.
  View array;
  Values arrayExtents;
  Values start; ///< The place in the array of the dummy's first element.
  Values extents;
  /// For each leading dimension of the array, how many of the dummy's make it up.
  llvm::SmallVector<unsigned> counts;
};

/// The dummy of these extents. `failIf` is given the condition under which an actual of assumed
/// shape lacks the leading extents that the result supposes. It supposes them for a dummy of the
/// same rank, and with `ignoresOnes` also for one that only adds extents of 1.
Variable associate(FoldingBuilder &emit, const Variable &actual, const Values &extents,
                   bool ignoresOnes, llvm::function_ref<void(mlir::Value)> failIf);

/// The object's subscripts for the dummy's element at `given`.
Values locate(FoldingBuilder &emit, const Association &association,
              llvm::ArrayRef<mlir::Value> given);

} // namespace graupel::frontend

#endif
