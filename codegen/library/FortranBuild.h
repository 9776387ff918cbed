// Builds untouched Fortran with the user's own compiler.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANBUILD_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANBUILD_H

#include "codegen/Target.h"
#include "ir/support/NativeSource.h"

namespace graupel {

struct Signature;
class Workshop;

struct FortranBuild {
  /// Splits the value of --fc into words, as a shell would but with no expansion, and takes its
  /// -D, -I and default kinds apart. `target` serves unless the command names a processor.
  static llvm::Expected<FortranBuild> parse(llvm::StringRef commandText, const Target &target);

  /// Whether a program linked by this command would flush subnormals.
  bool flushesSubnormals() const;

  /// Compiles the sources, and a graupel_kernel_run that calls the entry. Returns the start of the
  /// command that links them.
  llvm::Expected<std::vector<std::string>> compile(const Workshop &workshop,
                                                   const Signature &signature) const;

  std::string commandText;
  std::vector<std::string> command;
  Target target; ///< As far as the command shows it.
  std::vector<std::string> defines;
  std::vector<std::string> includeDirs;
  std::vector<std::string> kindFlags;
  std::vector<NativeSource> sources; ///< Each after those whose modules it uses.
};

} // namespace graupel

#endif
