// What the flags of a host's Fortran compiler say about how a file is read.
#ifndef GRAUPEL_FRONTEND_SOURCES_HOSTFLAGS_H
#define GRAUPEL_FRONTEND_SOURCES_HOSTFLAGS_H

#include "frontend/sources/HostCompiler.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace graupel::frontend {

struct HostFlags {
  static constexpr unsigned kNoLimit = 1'000'000;

  /// Takes flags in the spelling of any vendor; a later one overrides an earlier one. Paths are
  /// relative to `folder`.
  llvm::Error add(llvm::ArrayRef<std::string> words, llvm::StringRef folder);

  /// The flags for text that Flang has scanned: it is in free form, and its backslashes are
  /// escaped.
  HostFlags afterScanning() const;
  /// The flags with which a compiler gives preprocessed free-form text the same meaning.
  std::vector<std::string> spellMeaning(Vendor vendor) const;
  /// Those, and the flags with which it reads a file as it stands.
  std::vector<std::string> spell(Vendor vendor) const;

  /// Empty if the user has not described the host. Flang's own macros and kinds then apply.
  std::optional<HostCompiler> compiler;
  std::vector<Macro> macros; ///< From -D and -U.
  std::vector<std::string> includeDirs;
  std::optional<bool> isFixedForm;
  std::optional<unsigned> fixedColumns;
  bool preprocessesAll = false; ///< Not only files whose suffix is in capitals.
  bool real8 = false;
  bool keepsDouble8 = false; ///< Otherwise `real8` doubles DOUBLE PRECISION too.
  bool integer8 = false;
  bool openMp = false;
  bool openAcc = false;
  bool backslashEscapes = false;
  bool debugLinesAreCode = false; ///< Those of fixed form that start with D.
  std::vector<std::string> warnings;
};

/// Splits a command line as a shell would, with no expansion.
std::vector<std::string> splitWords(llvm::StringRef line);

/// `path` from the root, given that it is relative to `folder`, or else to the current folder.
std::string makeAbsolute(llvm::StringRef path, llvm::StringRef folder = "");

} // namespace graupel::frontend

#endif
