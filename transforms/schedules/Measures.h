// What a call can measure about itself before it does any work.
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_MEASURES_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_MEASURES_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// The costliest parallel loop whose range is known at entry, along a first dimension if there is
/// one. Null if there is none.
Loop findColumnLoop(ProgramOp program);

// These two build at the builder's position, which lies in a block with the arguments of `program`.
// They return null after reporting why they cannot.

/// The length of that loop's range.
mlir::Value buildColumnCount(mlir::OpBuilder &builder, ProgramOp program);

/// The percentage of some evenly spread points at which the guard holds, on the incoming arrays.
mlir::Value buildGuardShare(mlir::OpBuilder &builder, ProgramOp program, llvm::StringRef guard,
                            bool isGpu);

} // namespace graupel::sdf

#endif
