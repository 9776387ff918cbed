// Whether an assignment that has just been emitted reads what it overwrites.
#ifndef GRAUPEL_FRONTEND_MEMORY_OVERLAP_H
#define GRAUPEL_FRONTEND_MEMORY_OVERLAP_H

#include "frontend/values/Symbols.h"

namespace graupel::frontend {

/// Visits all operations of `block` after `mark`, or from its start if that is null.
void walkAfter(mlir::Block *block, mlir::Operation *mark,
               llvm::function_ref<void(mlir::Operation *top, mlir::Operation *op)> visit);

/// Whether, in the loops after `mark`, one iteration may read what another writes to `object`.
bool mayOverlap(mlir::Block *block, mlir::Operation *mark, Object &object);

} // namespace graupel::frontend

#endif
