// Replaces calls with the bodies of their functions.
#ifndef GRAUPEL_IR_NORMAL_INLINE_H
#define GRAUPEL_IR_NORMAL_INLINE_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Inlines every call, or reports why one cannot be. The call of a fallback stays, unless
/// `withFallbacks`: it then becomes an `scf.if` that is always taken, and marks the fallback's
/// code.
mlir::LogicalResult inlineCalls(ProgramOp program, bool withFallbacks);

} // namespace graupel::sdf

#endif
