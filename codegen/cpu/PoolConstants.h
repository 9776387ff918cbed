// Makes vector constants operands in memory, on processors with AVX but not AVX-512.
#ifndef GRAUPEL_CODEGEN_CPU_POOLCONSTANTS_H
#define GRAUPEL_CODEGEN_CPU_POOLCONSTANTS_H

#include "codegen/Target.h"

namespace graupel {

/// LLVM broadcasts each constant into one of the 16 registers with an instruction of its own. A
/// whole vector in memory needs neither. This must follow all other optimisation.
void poolConstants(llvm::Module &module, const Target &target);

} // namespace graupel

#endif
