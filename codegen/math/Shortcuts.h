// Fast forms of sensitive functions, for the operands at which they serve as well as the slow ones.
#ifndef GRAUPEL_CODEGEN_MATH_SHORTCUTS_H
#define GRAUPEL_CODEGEN_MATH_SHORTCUTS_H

#include "mlir/IR/Builders.h"

namespace graupel {

/// Replaces `op` with `value` where the condition holds, and keeps it in a branch for the rest.
void replaceWhere(mlir::Operation *op, mlir::Value condition, mlir::Value value);

/// Does that with the fast form of `op`, if it is a logarithm that is only rounded, or a distant
/// exponential, logarithm or power (see ir/analysis/Sensitivity.h).
void tryFastFormFirst(mlir::Operation *op);

} // namespace graupel

#endif
