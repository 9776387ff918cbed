// Optimises a lowered kernel, and turns it into machine code.
#ifndef GRAUPEL_CODEGEN_MACHINECODE_H
#define GRAUPEL_CODEGEN_MACHINECODE_H

#include "codegen/Target.h"
#include "codegen/lowering/Launcher.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"

namespace graupel {

/// Returns the optimised kernel's half of runtime/guest/kernel.h, or null after reporting an error.
std::unique_ptr<llvm::Module> compileKernel(mlir::ModuleOp module, const Target &target,
                                            llvm::LLVMContext &context,
                                            lowering::Launcher launcher = nullptr);

/// Runs a pipeline of LLVM's passes.
void runPasses(llvm::Module &module, llvm::TargetMachine &machine, const char *pipeline);

/// The contents of an assembly or an object file.
std::string generateCode(llvm::Module &module, const Target &target, llvm::CodeGenFileType type);
std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type);

} // namespace graupel

#endif
