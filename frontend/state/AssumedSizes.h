// The last extents of assumed-size arguments.
#ifndef GRAUPEL_FRONTEND_STATE_ASSUMEDSIZES_H
#define GRAUPEL_FRONTEND_STATE_ASSUMEDSIZES_H

#include "ir/dialect/Ops.h"

namespace graupel::frontend {

/// No caller says how long `a(n,*)` is, but a library must know, to check for overlaps and to copy
/// it to a device. The lifter leaves that extent of its `sdf.shape` as the argument's own. This
/// replaces it by the highest subscript that the normalised program may use, in terms of the
/// scalar arguments. Reports an error where there is no such bound.
mlir::LogicalResult inferAssumedSizes(sdf::ProgramOp program);

} // namespace graupel::frontend

#endif
