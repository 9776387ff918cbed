// Flang as a subprocess.
#ifndef GRAUPEL_FRONTEND_SOURCES_FLANG_H
#define GRAUPEL_FRONTEND_SOURCES_FLANG_H

#include "frontend/Frontend.h"
#include "ir/support/Workshop.h"

#include "llvm/ADT/StringMap.h"

namespace graupel::frontend {

/// Runs Flang in a temporary folder, which collects the module files and goes with this object.
class Flang {
public:
  Flang(const LiftOptions &options, mlir::MLIRContext &context)
      : options(options), context(context) {}

  /// The text that Flang writes for a file. On failure its messages are reported.
  mlir::FailureOr<std::string> run(llvm::StringRef path, llvm::ArrayRef<llvm::StringRef> action);

  /// The sources, each after those that define the modules that it uses.
  mlir::FailureOr<std::vector<std::string>> sortSources();

  /// Whether `word`, in lower case, may occur in a file's statements. `sortSources` finds out.
  bool mayMention(llvm::StringRef path, llvm::StringRef word) const;

  std::string getFolder() const { return workshop.path(""); }

private:
  mlir::InFlightDiagnostic error();

  const LiftOptions &options;
  mlir::MLIRContext &context;
  Workshop workshop;
  llvm::StringMap<std::string> statements; ///< Of each file, preprocessed and in lower case.
};

} // namespace graupel::frontend

#endif
