// Kernels with more parameters than a launch can carry.
//
// Such a kernel loses the parameters that it does not use. If there are still too many, the least
// used ones go through a table in device memory, whose address is then its last parameter. Another
// kernel, the writer, fills that table before each launch; see graupel_rt_send_parameters.
#ifndef GRAUPEL_CODEGEN_GPU_PARAMETERS_H
#define GRAUPEL_CODEGEN_GPU_PARAMETERS_H

#include "llvm/IR/Module.h"

namespace graupel::gpu {

inline constexpr llvm::StringLiteral kParameterWriter = "write_parameters";

/// How a kernel takes its original parameters, by their positions.
struct ParameterLayout {
  llvm::SmallVector<unsigned> direct;
  llvm::SmallVector<unsigned> inTable; ///< One in each word of 8 bytes.
};

/// A kernel of the module that has too many parameters, or null.
const llvm::Function *findCrowdedKernel(const llvm::Module &module);

/// Defines the writer, as a kernel like `reader`. This comes before optimisation.
void addParameterWriter(llvm::Module &module, const llvm::Function &reader);

/// Gives optimised kernels of one signature a common signature that fits a launch. They keep their
/// names, but may be replaced.
ParameterLayout fitParameters(llvm::ArrayRef<llvm::Function *> kernels);

} // namespace graupel::gpu

#endif
