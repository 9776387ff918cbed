// OpenMP's atomic and critical constructs, which a library does not keep.
#ifndef GRAUPEL_FRONTEND_STATE_LOCKS_H
#define GRAUPEL_FRONTEND_STATE_LOCKS_H

#include "frontend/state/Scratch.h"

namespace graupel::frontend {

/// Warns of each write to one of the host's variables that the source of `procedures` protects
/// against other threads.
void warnOfLostLocks(mlir::ModuleOp lifted, llvm::ArrayRef<PassedVariable> passed,
                     llvm::ArrayRef<mlir::func::FuncOp> procedures,
                     llvm::SmallVectorImpl<Refusal> &warnings);

} // namespace graupel::frontend

#endif
