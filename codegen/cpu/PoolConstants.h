// Reads vector constants whole from memory, where that is cheaper than what LLVM does.
#ifndef GRAUPEL_CODEGEN_CPU_POOLCONSTANTS_H
#define GRAUPEL_CODEGEN_CPU_POOLCONSTANTS_H

#include "codegen/Target.h"

namespace graupel {

/// With AVX, LLVM broadcasts each constant into a register, where a memory operand would do. With
/// NEON it builds each in up to five instructions. This must follow all other optimisation.
void poolConstants(llvm::Module &module, const Target &target);

} // namespace graupel

#endif
