// What the generated module offers for the initialisers that run natively, in the host.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANINITIALIZERS_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANINITIALIZERS_H

#include "codegen/library/Signature.h"

namespace graupel {

/// The module passes on the original procedure itself. It wraps it only where it must: to tell a
/// GPU library that its tables have changed, or to give an external procedure an interface.
struct FortranInitializers {
  explicit FortranInitializers(const Signature &signature);

  std::string uses, declarations, procedures; ///< For the module's parts.
  llvm::SmallVector<llvm::StringRef> modules; ///< That these use.
};

} // namespace graupel

#endif
