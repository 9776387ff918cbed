// The source's loops, kept for the arguments under which a faster program would be wrong.
#ifndef GRAUPEL_IR_DIALECT_FALLBACK_H
#define GRAUPEL_IR_DIALECT_FALLBACK_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Marks a function that takes the program's arguments and does all its work, and the call of it.
/// Its value describes the condition for the call. Passes do not see the function's body. A back
/// end inlines it into an `scf.if` with this attribute, and runs that in order on one thread.
inline constexpr llvm::StringLiteral kFallbackAttr = "sdf.fallback";

inline bool isFallback(mlir::Operation *op) { return op->hasAttr(kFallbackAttr); }

/// The outermost fallback around `op`, or null.
inline mlir::Operation *getEnclosingFallback(mlir::Operation *op) {
  mlir::Operation *found = nullptr;
  while ((op = op->getParentOp()))
    if (isFallback(op))
      found = op;
  return found;
}

} // namespace graupel::sdf

#endif
