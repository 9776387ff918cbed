// The checks that keep a call within its arrays.
#ifndef GRAUPEL_IR_ANALYSIS_BOUNDS_H
#define GRAUPEL_IR_ANALYSIS_BOUNDS_H

#include "ir/analysis/Dependence.h"

namespace graupel::sdf {

/// Adds, at the start of the program, a check of each subscript range that follows from the scalar
/// arguments: `sdf.expect` for arguments, and `sdf.fail` for transients.
void declareBounds(ProgramOp program);

/// Whether those checks cover every subscript of the access, so that its element exists whenever
/// the loops around it run, whatever the conditions between it and `loop`.
bool isCheckedAtEntry(const Access &access, Loop loop);

} // namespace graupel::sdf

#endif
