// What the results of a loop say about its iterations.
#ifndef GRAUPEL_IR_ANALYSIS_PROGRESS_H
#define GRAUPEL_IR_ANALYSIS_PROGRESS_H

#include "ir/analysis/Predicates.h"

namespace graupel::sdf {

/// A condition that holds in every iteration of a scan that may stop early, and relates it to the
/// scan's results. After `do k; if (c) exit; top = k; end do`, it says that `c` was false if `k` is
/// at most the final `top`.
Predicates::Function relateToResults(ScanOp scan, Predicates &predicates);

/// A carried integer that moves in one direction by at most 1 in an iteration.
struct Counter {
  mlir::Value carried;
  int64_t direction;
  Linear first, last;
};

/// The counters of a scan or an `scf.while` that advance only in iterations that run `block`. So it
/// has run with each value of the counter from the first up to, but without, the last.
llvm::SmallVector<Counter, 1> findCounters(mlir::Operation *loop, mlir::Block *block,
                                           Predicates &predicates);

} // namespace graupel::sdf

#endif
