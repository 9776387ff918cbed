// The checks that stop a call which would certainly leave its arrays.
#ifndef GRAUPEL_IR_ANALYSIS_BOUNDS_H
#define GRAUPEL_IR_ANALYSIS_BOUNDS_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Adds, at the start of the program, a check of the subscripts that the scalar arguments make
/// certain: `sdf.expect` for arguments, and `sdf.fail` for transients. A second call does nothing.
///
/// An access under a condition on data is not checked, so no pass may assume that its element
/// exists.
void declareBounds(ProgramOp program);

/// Whether `op` is one of those checks.
bool isBoundsCheck(mlir::Operation *op);

} // namespace graupel::sdf

#endif
