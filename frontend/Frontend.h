// Fortran to sdf.
#ifndef GRAUPEL_FRONTEND_FRONTEND_H
#define GRAUPEL_FRONTEND_FRONTEND_H

#include "frontend/LiftOptions.h"
#include "ir/support/NativeSource.h"

#include "mlir/IR/BuiltinOps.h"

namespace graupel {

/// The sources for the command `compiler`, each after those that define the modules that it uses.
mlir::FailureOr<std::vector<NativeSource>>
findNativeSources(const LiftOptions &options, llvm::StringRef compiler, mlir::MLIRContext &context);

/// Returns a module with one normalised program, or null after reporting every refusal.
mlir::OwningOpRef<mlir::ModuleOp> liftFortran(const LiftOptions &options,
                                              mlir::MLIRContext &context);

/// A line for each condition that could be a guard: its name for --guard, its place and its text.
mlir::FailureOr<std::string> listGuards(const LiftOptions &options, mlir::MLIRContext &context);

} // namespace graupel

#endif
