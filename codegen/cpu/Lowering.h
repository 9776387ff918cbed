// sdf to LLVM IR for a processor.
#ifndef GRAUPEL_CODEGEN_CPU_LOWERING_H
#define GRAUPEL_CODEGEN_CPU_LOWERING_H

#include "codegen/Target.h"
#include "codegen/lowering/Launcher.h"
#include "ir/dialect/Ops.h"

#include "llvm/IR/Module.h"

namespace graupel {

/// Returns an unoptimised module that defines the kernel's half of runtime/guest/kernel.h, or
/// null after reporting an error. `module` is left as it is. With a launcher, it is the host's part
/// of a GPU program, whose containers are all on the device.
std::unique_ptr<llvm::Module> lowerForCpu(mlir::ModuleOp module, const Target &target,
                                          llvm::LLVMContext &context,
                                          lowering::Launcher launcher = nullptr);

} // namespace graupel

#endif
