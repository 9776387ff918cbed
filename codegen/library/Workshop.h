// A temporary folder in which other programs make a library.
#ifndef GRAUPEL_CODEGEN_LIBRARY_WORKSHOP_H
#define GRAUPEL_CODEGEN_LIBRARY_WORKSHOP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace graupel {

/// Programs run inside the folder and are given relative names, so its path reaches no output, and
/// no stale module file of the user's is found first.
class Workshop {
public:
  Workshop() = default;
  Workshop(const Workshop &) = delete;
  Workshop &operator=(const Workshop &) = delete;
  ~Workshop();

  llvm::Error open();
  std::string path(llvm::StringRef name) const { return folder + "/" + name.str(); }
  llvm::Error write(llvm::StringRef name, llvm::StringRef contents) const;
  llvm::Expected<std::string> read(llvm::StringRef name) const;

  /// Runs a program, without a shell, and returns what it printed. An error holds that too.
  llvm::Expected<std::string> run(llvm::ArrayRef<std::string> command) const;

private:
  std::string folder;
};

} // namespace graupel

#endif
