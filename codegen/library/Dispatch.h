// One library with code for several processors.
#ifndef GRAUPEL_CODEGEN_LIBRARY_DISPATCH_H
#define GRAUPEL_CODEGEN_LIBRARY_DISPATCH_H

#include "codegen/Target.h"

#include "llvm/IR/IRBuilder.h"

namespace graupel {

/// Joins kernels, which are in the order of the library's builds, into one that runs the build that
/// the guest runtime chooses. `baseline` is a processor that runs all of the choosing.
std::unique_ptr<llvm::Module> joinKernels(std::vector<std::unique_ptr<llvm::Module>> kernels,
                                          const Target &baseline);

/// The one of `values` that belongs to the chosen build.
llvm::Value *selectForBuild(llvm::IRBuilder<> &builder, llvm::ArrayRef<llvm::Constant *> values);

} // namespace graupel

#endif
