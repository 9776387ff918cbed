// Flang as a subprocess.
#ifndef GRAUPEL_FRONTEND_SOURCES_FLANG_H
#define GRAUPEL_FRONTEND_SOURCES_FLANG_H

#include "frontend/sources/Cache.h"
#include "frontend/sources/Slice.h"
#include "ir/support/Workshop.h"

namespace graupel::frontend {

/// Runs Flang in a temporary folder, which collects the module files and goes with this object.
/// Either action writes an excerpt's module files, and needs those of the excerpts that it uses.
class Flang {
public:
  explicit Flang(llvm::ArrayRef<Excerpt> excerpts);

  llvm::Error check(size_t excerpt) { return run(excerpt, {"-fsyntax-only"}).takeError(); }
  /// Returns the text of the HLFIR.
  llvm::Expected<std::string> lower(size_t excerpt);

  std::string getFolder() const { return workshop.path(""); }

private:
  llvm::Expected<std::string> run(size_t position, llvm::ArrayRef<std::string> action);
  /// The output, and then the module files.
  llvm::Expected<std::vector<std::string>> execute(const Excerpt &excerpt,
                                                   llvm::ArrayRef<std::string> action);

  llvm::ArrayRef<Excerpt> excerpts;
  /// For each excerpt, a hash of all on which Flang's result depends, or nothing if that is
  /// unknown.
  std::vector<std::optional<std::string>> keys;
  Cache cache;
  Workshop workshop;
};

} // namespace graupel::frontend

#endif
