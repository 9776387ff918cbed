// The program, and how its arguments stand for those of the Fortran entry.
#ifndef GRAUPEL_FRONTEND_ENTRY_H
#define GRAUPEL_FRONTEND_ENTRY_H

#include "frontend/Lifter.h"

namespace graupel::frontend {

/// Adds the program to the compilation's module, or reports every refusal. `init` may be null.
mlir::FailureOr<sdf::ProgramOp> liftEntry(Compilation &compilation, mlir::func::FuncOp entry,
                                          mlir::func::FuncOp init);

} // namespace graupel::frontend

#endif
