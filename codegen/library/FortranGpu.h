// What a GPU library adds to its Fortran module, as text for FortranText::finish.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANGPU_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANGPU_H

#include "codegen/library/FortranText.h"

namespace graupel {

/// All are empty for a CPU.
struct FortranGpu {
  FortranGpu(const Signature &signature, const FortranText &text);

  std::string declarations; ///< In the module's specification part.
  std::string components;   ///< Of the context's type.
  std::string interfaces;
  std::string beforeEntry;
  /// These come last. `@submit@(context, values, number, form)` makes every call, where the form
  /// is `@form_EXPORT@`.
  std::string procedures;
  /// Between these, the arrays that OpenACC holds on the device have their addresses there.
  std::string enterDevice, leaveDevice;
};

} // namespace graupel

#endif
