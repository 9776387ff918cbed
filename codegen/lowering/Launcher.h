// How the GPU back end has the CPU back end compile the host's part of its program.
#ifndef GRAUPEL_CODEGEN_LOWERING_LAUNCHER_H
#define GRAUPEL_CODEGEN_LOWERING_LAUNCHER_H

#include "codegen/lowering/HostBuilder.h"
#include "codegen/lowering/Layout.h"

namespace graupel::lowering {

/// An operand of a launch. A scalar is the `base` of a layout without extents.
using LaunchOperand = Layout<llvm::Value *>;

/// Emits a `func.call` of a GPU's kernel, and returns whether the host must stop.
using Launcher =
    llvm::function_ref<llvm::Value *(HostBuilder &, llvm::Value *worker, llvm::StringRef name,
                                     llvm::ArrayRef<LaunchOperand> operands)>;

} // namespace graupel::lowering

#endif
