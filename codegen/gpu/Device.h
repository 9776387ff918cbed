// From MLIR's gpu dialect to the images that a driver loads.
#ifndef GRAUPEL_CODEGEN_GPU_DEVICE_H
#define GRAUPEL_CODEGEN_GPU_DEVICE_H

#include "codegen/Target.h"
#include "codegen/library/GpuCode.h"
#include "ir/support/Workshop.h"

#include "mlir/IR/BuiltinOps.h"

namespace graupel::gpu {

/// Address spaces. The vendors agree on all but the last.
inline constexpr unsigned kGlobalSpace = 1, kSharedSpace = 3, kConstantSpace = 4,
                          kAmdLocalSpace = 5;

/// A call of this function ends the thread, which structured control flow cannot say.
inline constexpr llvm::StringLiteral kExitFunction = "graupel_exit";

inline constexpr llvm::StringLiteral kPrefetchIntrinsic = "llvm.nvvm.prefetch.global.L2";
inline constexpr llvm::StringLiteral kNearPrefetchIntrinsic = "llvm.nvvm.prefetch.global.L1";

/// The scope of an atomic operation that all threads of the device see.
inline llvm::StringRef getDeviceScope(const Target &target) {
  return target.isHip() ? "agent" : "device";
}

/// Puts inline PTX in the place of prefetches and of f64 comparisons. Nothing optimises it further.
void spellPtx(llvm::Module &module);

void loadDialects(mlir::MLIRContext &context);

/// Lowers the one gpu.module in `module` to NVVM or ROCDL, and translates that. On failure it has
/// reported an error.
std::unique_ptr<llvm::Module> translate(mlir::ModuleOp module, const Target &target,
                                        llvm::LLVMContext &context);

/// Links the vendor's math library, and optimises. A kernel's `registers` is its cap, or 0. Not all
/// of `kernels` need be in the module.
llvm::Error optimise(llvm::Module &module, const Target &target, llvm::ArrayRef<GpuKernel> kernels,
                     bool fastMath);

/// PTX, or AMD's assembly or object code.
std::string generateCode(llvm::Module &module, const Target &target, llvm::CodeGenFileType type);

/// PTX, or AMD's object code.
std::string generateCode(llvm::Module &module, const Target &target);

/// Turns that into images, and fills in what those of `kernels` that are in them use.
llvm::Expected<std::vector<std::string>> assemble(llvm::StringRef generated, const Target &target,
                                                  const Workshop &workshop,
                                                  llvm::MutableArrayRef<GpuKernel> kernels);

/// The bitcode of the vendor's math library.
llvm::Expected<std::string> findMathLibrary(const Target &target);

} // namespace graupel::gpu

#endif
