// Fortran declarations for Flang's types, which the generated module needs to repeat.
#ifndef GRAUPEL_FRONTEND_STATE_DECLARATIONS_H
#define GRAUPEL_FRONTEND_STATE_DECLARATIONS_H

#include "frontend/Hlfir.h"
#include "frontend/sources/Sources.h"
#include "ir/dialect/Interface.h"

namespace graupel::frontend {

/// "allocatable", "pointer" or nothing.
llvm::StringRef getHolder(mlir::Type type);

/// A component that every compiler lays out as it does a variable of this type. It names no type of
/// the source, since those may be PRIVATE. `around` are the types that it is a component of.
std::optional<sdf::Declaration> declareLayout(llvm::StringRef name, mlir::Type type,
                                              llvm::ArrayRef<mlir::Type> around = {});

/// Dummy arguments that can be passed on to the procedure's own. Explicit shapes become assumed
/// sizes. Gives nothing if one is a procedure, or has a type that other modules cannot name.
std::optional<std::vector<sdf::Declaration>> declarePrototype(mlir::func::FuncOp procedure,
                                                              const Sources &sources);

} // namespace graupel::frontend

#endif
