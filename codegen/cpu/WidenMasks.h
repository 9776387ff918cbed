// Keeps masks in the form that compares make and blends take, on processors with no mask registers.
#ifndef GRAUPEL_CODEGEN_CPU_WIDENMASKS_H
#define GRAUPEL_CODEGEN_CPU_WIDENMASKS_H

#include "codegen/Target.h"

namespace graupel {

/// LLVM packs a vector of i1 into narrow lanes whenever it leaves a block, and unpacks it at each
/// use. This rewrites such vectors as integers as wide as the data. It must follow all other
/// optimisation, which would undo it.
void widenMasks(llvm::Function &function, const Target &target);

} // namespace graupel

#endif
