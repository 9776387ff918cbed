// The compilers that build host models: their names and their predefined macros.
#ifndef GRAUPEL_FRONTEND_SOURCES_HOSTCOMPILER_H
#define GRAUPEL_FRONTEND_SOURCES_HOSTCOMPILER_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace graupel::frontend {

enum class Vendor : uint8_t { Gnu, Flang, Intel, Nvidia };

/// A name and its text. Without a text, the name is undefined.
using Macro = std::pair<std::string, std::optional<std::string>>;

struct HostCompiler {
  /// Knows a compiler by its name, and a wrapper such as mpif90 by what `--version` prints.
  static std::optional<HostCompiler> identify(llvm::StringRef command);

  /// GNU Fortran is asked for its macros where it is installed, since they hold its version.
  std::vector<Macro> getMacros(bool openMp, bool openAcc) const;

  /// Whether it has x86's reals of ten bytes.
  bool hasExtendedReals() const;

  Vendor vendor = Vendor::Gnu;
  std::string command = "gfortran";
};

} // namespace graupel::frontend

#endif
