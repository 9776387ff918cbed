// The attributes that say how a GPU runs a program. docs/gpu.md describes them.
#ifndef GRAUPEL_IR_DIALECT_GPUMAPPING_H
#define GRAUPEL_IR_DIALECT_GPUMAPPING_H

#include "llvm/ADT/StringRef.h"

namespace graupel::sdf {

/// On a map: it is a kernel, with so many threads in a block.
inline constexpr llvm::StringLiteral kBlockSizeAttr = "block_size";
/// On such a map: the most registers that a thread may use.
inline constexpr llvm::StringLiteral kRegistersAttr = "registers";
/// On a map inside such a map: the threads of a block share its iterations, and each iteration of
/// the outer map gets a block rather than a thread.
inline constexpr llvm::StringLiteral kInBlockAttr = "in_block";
/// On a scan: the threads of a warp skip the first iterations, in which none of them has work.
inline constexpr llvm::StringLiteral kSkipsIdleAttr = "skips_idle";
/// On a read: also prefetch the element that lies so far on in the last dimension. On a vector map,
/// for a CPU: prefetch so many steps of the scans ahead.
inline constexpr llvm::StringLiteral kPrefetchAttr = "prefetch";
/// On a kernel: its prefetches go to the first-level cache.
inline constexpr llvm::StringLiteral kPrefetchNearAttr = "prefetch_near";

inline constexpr int64_t kMostBlockSize = 1024, kMostPrefetch = 1024;
inline constexpr int64_t kFewestRegisters = 24, kMostRegisters = 255;

} // namespace graupel::sdf

#endif
