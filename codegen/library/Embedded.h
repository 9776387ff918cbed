// Files that the build puts into the compiler, so that it needs none beside it.
#ifndef GRAUPEL_CODEGEN_LIBRARY_EMBEDDED_H
#define GRAUPEL_CODEGEN_LIBRARY_EMBEDDED_H

#include "llvm/ADT/StringRef.h"
#include "llvm/TargetParser/Triple.h"

namespace graupel {

/// The text of runtime/graupel_abi.h.
llvm::StringRef embeddedAbiHeader();

/// runtime/guest/ as one relocatable object, compiled for the architecture's baseline.
llvm::StringRef embeddedGuest(const llvm::Triple &triple);

} // namespace graupel

#endif
