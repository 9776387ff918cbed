// Fortran that gives the entry's texts and error codes the values in the library's reply.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANRESULTS_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANRESULTS_H

#include "codegen/library/FortranArguments.h"

namespace graupel {

/// In a baseline's reply, a text has this in place of a phrase's number. Its "integers" are then
/// its characters, eight in each.
inline constexpr int kVerbatimText = -1;

/// Text for FortranText::finish.
struct FortranResults {
  FortranResults(const Signature &signature, const FortranArguments &arguments);

  std::string interfaces;
  std::string procedures;
  /// In a procedure that has the entry's arguments, and that has fetched `@reply@` if there are
  /// `interfaces`.
  std::string locals, statements;
};

} // namespace graupel

#endif
