// Chooses the accesses that fetch their successors ahead of time.
#ifndef GRAUPEL_CODEGEN_CPU_PREFETCH_H
#define GRAUPEL_CODEGEN_CPU_PREFETCH_H

#include "codegen/cpu/Divergence.h"

namespace graupel::cpu {

/// A coming iteration of a loop will access the element that lies `step` further in `dimension`.
struct Prefetch {
  unsigned dimension;
  int64_t step;
  /// Whether that iteration comes before the next vector starts.
  bool isAlone = false;
};

/// For each operation, the accesses whose successors are fetched just before it.
using Prefetches =
    llvm::DenseMap<mlir::Operation *, llvm::SmallVector<std::pair<mlir::Operation *, Prefetch>, 1>>;

/// A scan that sweeps a tile or a vector of columns jumps a whole row at each step, and the
/// processor does not foresee that. In each vector map under or around such a scan, this picks the
/// first access to each argument that the scan moves through. Nor does it foresee rows that the
/// data choose, so the last such read of each container is picked too.
/// The computation of subscripts may move up.
Prefetches choosePrefetches(sdf::ProgramOp program, const Divergence &divergence);

} // namespace graupel::cpu

#endif
