// Finds the scans that can stop early, as a search does after its EXIT, or start late.
#ifndef GRAUPEL_IR_ANALYSIS_SETTLING_H
#define GRAUPEL_IR_ANALYSIS_SETTLING_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// A carried flag, and the value with which an iteration writes nothing and changes nothing that is
/// carried. No later iteration does either.
struct Settling {
  unsigned position;
  bool value;
};

std::optional<Settling> findSettling(ScanOp scan);

/// Matches a scan that is one `if (index >= first)`, and returns `first`. Else null.
mlir::Value findFirstLiveIndex(ScanOp scan);

} // namespace graupel::sdf

#endif
