// The operations that fast math must compute as strict math does, because a last bit of theirs can
// change far more than a last bit of the result. There are three kinds:
//
//  - All that reaches a rounding, as in `table(int(log10(x)))`, where a bit picks another row.
//  - A difference under a root, a logarithm or a power, with the last steps of its terms. In
//    `sqrt(1 - a*b)`, a bit turns 0 into a negative number, and the result into a NaN.
//  - A division by what may be HUGE, whose reciprocal is flushed to zero.
#ifndef GRAUPEL_IR_ANALYSIS_SENSITIVITY_H
#define GRAUPEL_IR_ANALYSIS_SENSITIVITY_H

#include "ir/analysis/Slice.h"

namespace graupel::sdf {

/// Whether the operation rounds a real to a whole number, of either type.
bool isRounding(mlir::Operation *op);

/// All that reaches a rounding or a real remainder in the module.
Slice sliceRoundings(mlir::ModuleOp module);

/// Marks the sensitive operations on reals. The marks go with copies of the operations, but keep
/// equal ones from merging, so a pass takes them off again before it simplifies.
void markSensitive(mlir::ModuleOp module);
/// After that, marks the functions that are sensitive only through a long computation or a branch's
/// condition. They must be exact where the true result is representable, but need not match the C
/// library elsewhere: only a short formula, such as `log(x)/log(2.)`, makes rounding errors cancel.
void markDistant(mlir::ModuleOp module);
bool isDistant(mlir::Operation *op);
/// Makes the marks of fast math for good. Copies of an operation then give the same bits wherever
/// they go, and the functions above leave the module alone.
void settleArithmetic(mlir::ModuleOp module);
void unsettleArithmetic(mlir::ModuleOp module);
bool isArithmeticSettled(mlir::ModuleOp module);
/// Takes off both kinds of mark.
void unmarkSensitive(mlir::Operation *root);
/// Marks one operation, if it computes a real.
void setSensitive(mlir::Operation *op);
bool isSensitive(mlir::Operation *op);

} // namespace graupel::sdf

#endif
