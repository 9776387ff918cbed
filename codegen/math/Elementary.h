// Inline exponentials, logarithms and powers for fast math, in portable arith and math operations.
//
// Operands are f32 or f64, or vectors of them; every lane gets the bits that a scalar would. Zero,
// negative, infinite and NaN operands give C's results, and subnormal numbers count as zero.
// docs/numerics.md has the error bounds. Operations that are marked as sensitive are left alone.
#ifndef GRAUPEL_CODEGEN_MATH_ELEMENTARY_H
#define GRAUPEL_CODEGEN_MATH_ELEMENTARY_H

#include "codegen/math/Series.h"

#include "mlir/IR/Builders.h"

#include <optional>

namespace graupel {

/// The base of `math.exp` or `math.exp2`; nothing for any other operation.
std::optional<Base> getExpBase(mlir::Operation *op);
/// The base of `math.log`, `math.log2` or `math.log10`; nothing for any other operation.
std::optional<Base> getLogBase(mlir::Operation *op);

/// Replaces each `math.powf` under `root` with `math.exp2`, `math.log2` and its special cases.
void expandPowers(mlir::Operation *root);

/// Replaces each exponential and logarithm under `root` with a polynomial. The result uses
/// `math.fma`, and keeps its bounds where that is a multiplication and an addition.
void expandExpAndLog(mlir::Operation *root);

} // namespace graupel

#endif
