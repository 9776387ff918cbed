// The loop rewrites that several passes build on. Each is defined beside its own pass.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_LOOPREWRITES_H
#define GRAUPEL_TRANSFORMS_SUPPORT_LOOPREWRITES_H

#include "transforms/support/Apply.h"

namespace graupel::sdf {

/// Declares, before the loop, a transient that has one `type` for each iteration, along a new first
/// or last dimension. `extents` are those of `type`.
mlir::Value createIterationArray(Loop loop, llvm::StringRef name, ArrayType type,
                                 mlir::ValueRange extents, bool isLast = false);

/// The number, from 1, of the iteration at which the loop's index is `index`.
mlir::Value buildIterationNumber(mlir::OpBuilder &builder, Loop loop, mlir::Value index);

/// Whether the loop can be split before `first`, an operation of its body.
Attempt checkSplit(Loop loop, mlir::Operation *first);

/// Moves `first` and all that follows into a new loop, which is returned. That loop's body starts
/// with operations that only read and compute.
Loop split(Loop loop, mlir::Operation *first);

/// Splits the loop before and after each map that stands directly in it.
Attempt splitAroundMaps(Loop loop);

/// Exchanges `inner` with the loop directly around it, and sets `inner` to the new inner loop. With
/// `keepMap`, an inner map must still be parallel when it is outside.
Attempt interchange(Loop &inner, bool keepMap);

/// Makes `loop` run over one tile, inside a new loop over the tiles.
Attempt tileLoop(Loop loop, int64_t size);

/// Replaces a map and the map directly inside it with one map.
Attempt collapse(Loop loop);

/// The first loop that stands directly in the body.
Loop getInnerLoop(Loop loop);

/// Keeps the elements that a scan updates at invariant subscripts in scalar transients.
Attempt carryElements(Loop scan);

/// Keeps a scan's carried values in scalar transients, and returns the scan that carries nothing.
Loop storeCarriedValues(ScanOp scan);

/// Runs a branch that stands directly in a map over a list of the iterations that take it.
Attempt gatherBranch(mlir::scf::IfOp branch);

} // namespace graupel::sdf

#endif
