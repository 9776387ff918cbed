// Which command lines keep the meaning that they had in release 0.1.0.
#ifndef GRAUPEL_FRONTEND_STATE_COMPATIBILITY_H
#define GRAUPEL_FRONTEND_STATE_COMPATIBILITY_H

#include "frontend/Hlfir.h"
#include "frontend/sources/Sources.h"

namespace graupel::frontend {

/// In that release, --init gave all module variables to the library, and hosts that were written
/// for it need not link the original modules. So that stays the default wherever it accepted the
/// command line. This is false where the options or the sources hold something that it refused.
/// The rest of what it refused still cannot be lifted with the library as the owner.
bool mayBeReleasedUsage(const LiftOptions &options, const Sources &sources,
                        mlir::func::FuncOp entry, llvm::ArrayRef<mlir::func::FuncOp> inits);

} // namespace graupel::frontend

#endif
