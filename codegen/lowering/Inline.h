// The first step of each back end.
#ifndef GRAUPEL_CODEGEN_LOWERING_INLINE_H
#define GRAUPEL_CODEGEN_LOWERING_INLINE_H

#include "ir/dialect/Ops.h"

namespace graupel::lowering {

/// Inlines every call, and checks that all values have types that can be computed. On failure it
/// has reported an error.
mlir::LogicalResult inlineAndCheck(sdf::ProgramOp program);

} // namespace graupel::lowering

#endif
