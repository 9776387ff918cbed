// Builds libNAME.so, NAME.h and NAME_mod.f90.
#ifndef GRAUPEL_CODEGEN_LIBRARY_LIBRARY_H
#define GRAUPEL_CODEGEN_LIBRARY_LIBRARY_H

#include "codegen/Target.h"
#include "codegen/library/Columns.h"
#include "codegen/library/FortranBuild.h"
#include "codegen/library/GpuCode.h"
#include "codegen/library/Profile.h"

#include "mlir/IR/BuiltinOps.h"

namespace graupel {

struct LibraryOptions {
  std::string path;                ///< DIR/libNAME.so, or DIR/libNAME.a
  std::vector<std::string> inputs; ///< Files that must not be replaced.
  Columns columns = {};            ///< For a GPU: those of the program before its schedule.
  bool isStatic = false;
  bool captures = false;
};

struct ScheduledFor {
  mlir::ModuleOp module;
  const Target *target;
};

/// Compiles one program for each processor, of which the least capable comes first. Reports any
/// error, and then leaves all files as they were.
mlir::LogicalResult buildLibrary(llvm::ArrayRef<ScheduledFor> builds, const LibraryOptions &options,
                                 const Profile *profile);

/// The same for a GPU.
mlir::LogicalResult
buildGpuLibrary(mlir::ModuleOp module, const Target &target, const LibraryOptions &options,
                const Profile *profile,
                llvm::function_ref<mlir::FailureOr<GpuCode>(llvm::LLVMContext &)> compile);

/// The same for untouched Fortran. `lifted` gives only its arguments, and the checks on them.
mlir::LogicalResult buildBaseline(mlir::ModuleOp lifted, const FortranBuild &build,
                                  const LibraryOptions &options);

} // namespace graupel

#endif
