// Reading the compiler's input.
#ifndef GRAUPEL_DRIVER_INPUT_H
#define GRAUPEL_DRIVER_INPUT_H

#include "frontend/Frontend.h"

namespace graupel {

/// Whether the source is IR: a .mlir file, or "-" for the standard input.
bool isIrSource(llvm::StringRef path);

/// Parses IR or lifts Fortran. Returns a module with exactly one program, or null.
mlir::OwningOpRef<mlir::ModuleOp> loadInput(const LiftOptions &options, mlir::MLIRContext &context);

} // namespace graupel

#endif
