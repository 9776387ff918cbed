// Exponentials, logarithms and powers whose last bit matters (see ir/analysis/Sensitivity.h).
#ifndef GRAUPEL_CODEGEN_MATH_ACCURATE_H
#define GRAUPEL_CODEGEN_MATH_ACCURATE_H

#include "mlir/IR/Builders.h"

namespace graupel {

/// If `op` is an exponential, a logarithm or a power, computes it to about 70 bits and rounds once,
/// so that the result is exact if the type can hold it. Where an operand or the result is not an
/// ordinary number, a copy of `op` that is not sensitive runs instead. `math.fma` must be fused.
void expandAccurately(mlir::Operation *op);

} // namespace graupel

#endif
