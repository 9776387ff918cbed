// Builds one loop from several. The passes that fuse decide what is legal.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_FUSION_H
#define GRAUPEL_TRANSFORMS_SUPPORT_FUSION_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

struct FusedLoop {
  Loop loop;
  /// By how many iterations it runs behind the fused loop's index.
  int64_t lag;
};

/// Replaces adjacent loops with one scan over all their ranges, which takes the label of the
/// costliest. They have one step, and unless that is 1 or -1, one range and no lag.
Loop fuseLoops(llvm::ArrayRef<FusedLoop> loops);

} // namespace graupel::sdf

#endif
