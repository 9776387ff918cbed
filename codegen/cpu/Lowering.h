// sdf to LLVM IR for a processor.
#ifndef GRAUPEL_CODEGEN_CPU_LOWERING_H
#define GRAUPEL_CODEGEN_CPU_LOWERING_H

#include "codegen/Target.h"
#include "ir/dialect/Ops.h"

#include "llvm/IR/Module.h"

namespace graupel {
namespace cpu {
class Builder;
struct Container;

/// Emits a `func.call` of a GPU's kernel, and returns whether the host must stop. A scalar operand
/// is the `base` of a container without extents.
using Launcher = llvm::function_ref<llvm::Value *(
    Builder &, llvm::Value *worker, llvm::StringRef name, llvm::ArrayRef<Container> operands)>;
} // namespace cpu

/// Returns an unoptimised module that defines the kernel's half of runtime/guest/kernel.h, or
/// null after reporting an error. `module` is left as it is. With a launcher, it is the host's part
/// of a GPU program, whose containers are all on the device.
std::unique_ptr<llvm::Module> lowerForCpu(mlir::ModuleOp module, const Target &target,
                                          llvm::LLVMContext &context,
                                          cpu::Launcher launcher = nullptr);

} // namespace graupel

#endif
