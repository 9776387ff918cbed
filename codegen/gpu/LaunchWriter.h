// The host's side of a launch: the choice of kernel, and its parameters.
#ifndef GRAUPEL_CODEGEN_GPU_LAUNCHWRITER_H
#define GRAUPEL_CODEGEN_GPU_LAUNCHWRITER_H

#include "codegen/gpu/Parameters.h"
#include "codegen/library/GpuCode.h"
#include "codegen/lowering/Launcher.h"

namespace graupel::gpu {

/// What the host needs for one launch. In the host's program it is a call with its inputs.
struct Site {
  unsigned wide; ///< The kernel for any arguments. The narrow one, if any, is the next.
  bool hasNarrow;
  std::optional<unsigned> blocksInput;      ///< Where the kernel takes the number of blocks.
  llvm::SmallVector<unsigned> strideGroups; ///< Of each input; 0 if it has strides of its own.
  ParameterLayout layout;
};

/// Writes all the launches of one function.
class LaunchWriter {
public:
  explicit LaunchWriter(const GpuCode &code) : code(code) {}

  /// As a lowering::Launcher.
  llvm::Value *emitLaunch(lowering::HostBuilder &b, llvm::Value *worker, const Site &site,
                          llvm::ArrayRef<lowering::LaunchOperand> operands);

private:
  llvm::Value *emitTable(lowering::HostBuilder &b, llvm::Value *worker,
                         llvm::ArrayRef<llvm::Value *> values);

  const GpuCode &code;
  llvm::Value *launchCounter = nullptr;
};

} // namespace graupel::gpu

#endif
