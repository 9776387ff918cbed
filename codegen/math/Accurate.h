// Exponentials, logarithms and powers whose last bit matters (see ir/analysis/Sensitivity.h).
#ifndef GRAUPEL_CODEGEN_MATH_ACCURATE_H
#define GRAUPEL_CODEGEN_MATH_ACCURATE_H

#include "mlir/IR/Builders.h"

namespace graupel {

/// If `op` is a sensitive logarithm that is only rounded, gives it a fast copy. The slow one then
/// runs only where that is near a multiple of 1/2, since elsewhere both round alike.
void tryFastLogarithmFirst(mlir::Operation *op);

/// If `op` is an exponential, a logarithm or a power, computes it to about 70 bits and rounds once,
/// so that the result is exact if the type can hold it. Where an operand or the result is not an
/// ordinary number, a copy of `op` that is not sensitive runs instead. `math.fma` must be fused.
void expandAccurately(mlir::Operation *op);

} // namespace graupel

#endif
