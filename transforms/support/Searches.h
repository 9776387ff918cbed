// Scans that look for the first or the last index at which a condition holds.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_SEARCHES_H
#define GRAUPEL_TRANSFORMS_SUPPORT_SEARCHES_H

#include "transforms/support/Apply.h"

namespace graupel::sdf {

/// A carried value that ends as the lowest, or the highest, index at which a condition held.
struct Search {
  mlir::Value condition;
  /// The loop's index, in the type of the carried value.
  mlir::Value index;
  bool findsLowest;
};

/// Succeeds if all that the loop carries are searches that start beyond the end of its range, and
/// gives one for each carried value.
Attempt matchSearches(Loop loop, llvm::SmallVectorImpl<Search> &searches);

} // namespace graupel::sdf

#endif
