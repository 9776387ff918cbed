// Chooses the accesses that fetch their successors ahead of time.
#ifndef GRAUPEL_CODEGEN_CPU_PREFETCH_H
#define GRAUPEL_CODEGEN_CPU_PREFETCH_H

#include "ir/dialect/Ops.h"

namespace graupel::cpu {

/// A coming iteration of a loop will access the element that lies `step` further in `dimension`.
struct Prefetch {
  unsigned dimension;
  int64_t step;
  /// Whether that iteration comes before the next vector starts.
  bool isAlone = false;
};

/// A scan that sweeps a tile or a vector of columns jumps a whole row at each step, and the
/// processor does not foresee that. In each vector map under or around such a scan, this picks the
/// first access to each argument that the scan moves through. Nor does it foresee rows that the
/// data choose, so the last such read of each container is picked too.
llvm::DenseMap<mlir::Operation *, Prefetch> choosePrefetches(sdf::ProgramOp program);

} // namespace graupel::cpu

#endif
