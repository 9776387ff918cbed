// How generated Fortran reaches the module variables that no USE statement can.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANLINKS_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANLINKS_H

#include "codegen/library/FortranArguments.h"

namespace graupel {

/// PRIVATE hides a name from the compiler, but not from the linker. For `real(8) :: t(3)` in the
/// module `m`, this declares a procedure whose binding label is gfortran's `__m_MOD_t`, and takes
/// its address as that of a record whose one component is declared like `t`. So the code sees the
/// original's own storage, whoever has set it. A wrong name is an error at link time.
///
/// All texts are empty if there is no such variable.
class FortranLinks {
public:
  FortranLinks(const Signature &signature, const FortranArguments &arguments);

  /// `value`, an integer expression in the argument `index`, in a form that a declaration may hold.
  /// A declaration is evaluated before `attach` has run.
  std::string specify(size_t index, const std::string &value);

  std::string uses, declarations, procedures; ///< For the module's parts.
  std::string attach; ///< A statement that must run before any variable is used.

private:
  std::string declareType(const std::string &key, llvm::ArrayRef<sdf::Declaration> components);

  const Signature &signature;
  llvm::DenseSet<size_t> linked;
  llvm::StringMap<size_t> specified;
};

} // namespace graupel

#endif
