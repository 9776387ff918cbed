// sdf to LLVM IR for a processor.
#ifndef GRAUPEL_CODEGEN_CPU_LOWERING_H
#define GRAUPEL_CODEGEN_CPU_LOWERING_H

#include "codegen/Target.h"
#include "ir/Ops.h"

#include "llvm/IR/Module.h"

namespace graupel {

/// Returns an unoptimised module that defines the kernel's half of runtime/guest/kernel.h, or
/// null after reporting an error. `module` is left as it is.
std::unique_ptr<llvm::Module> lowerForCpu(mlir::ModuleOp module, const Target &target,
                                          llvm::LLVMContext &context);

} // namespace graupel

#endif
