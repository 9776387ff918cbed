// Compiles a scheduled program for a GPU.
#ifndef GRAUPEL_CODEGEN_GPU_LOWERING_H
#define GRAUPEL_CODEGEN_GPU_LOWERING_H

#include "codegen/Target.h"
#include "codegen/library/GpuCode.h"

#include "mlir/IR/BuiltinOps.h"

namespace graupel {

/// Leaves the module as it is. On failure it has reported an error.
mlir::FailureOr<GpuCode> compileForGpu(mlir::ModuleOp module, const Target &target,
                                       llvm::LLVMContext &context);

/// The kernels alone, as optimised LLVM IR or as assembly.
mlir::FailureOr<std::string> printGpuKernels(mlir::ModuleOp module, const Target &target,
                                             bool asAssembly);

} // namespace graupel

#endif
