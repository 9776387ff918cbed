// The three files of a library, which appear together or not at all.
#ifndef GRAUPEL_CODEGEN_LIBRARY_OUTPUTS_H
#define GRAUPEL_CODEGEN_LIBRARY_OUTPUTS_H

#include "codegen/library/Signature.h"

namespace graupel {

class Outputs {
public:
  /// Fails, before any work is done, if a file could not be written or must not be replaced.
  static llvm::Expected<Outputs> prepare(llvm::StringRef libraryPath, const Signature &signature,
                                         llvm::ArrayRef<std::string> inputs);

  /// Renames the files into place, so that a program that has loaded the old library runs on.
  llvm::Error publish(std::string library);

private:
  struct File {
    std::string path;
    std::string contents;
  };
  /// The library is the last.
  std::array<File, 3> files;
};

} // namespace graupel

#endif
