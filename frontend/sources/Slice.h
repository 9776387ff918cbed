// The part of the host's sources that Flang has to compile.
#ifndef GRAUPEL_FRONTEND_SOURCES_SLICE_H
#define GRAUPEL_FRONTEND_SOURCES_SLICE_H

#include "frontend/LiftOptions.h"
#include "frontend/sources/HostFlags.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/LogicalResult.h"

namespace mlir {
class MLIRContext;
}

namespace graupel::frontend {

/// The module of the *markers*: procedures without a definition, whose calls stand for statements
/// that were left out, and take the variables that those may use.
constexpr llvm::StringLiteral kMarkerModule = "graupel_missing";
/// Starts the suffix that sets apart the calls of a failing procedure whose interface is left out.
constexpr llvm::StringLiteral kRenamed = "$call";

/// What is needed of one file, or a stand-in for a missing module.
struct Excerpt {
  std::string path;
  HostFlags flags;
  std::string text;                     ///< As `Listing::render` gives it.
  std::vector<std::string> files;       ///< For which its placeholders stand.
  bool isWhole = false;                 ///< The file as it stands would serve too.
  std::vector<std::string> moduleFiles; ///< The names of those that it makes.
  std::vector<size_t> needs;            ///< The excerpts whose modules it uses.
  bool usesCompiledModules = false;     ///< From Flang's module files in the folders of -I.
};

struct Slice {
  /// For a baseline, a statement that needs a missing module stops the program.
  enum class Purpose : uint8_t { Lifting, Baseline };

  /// Reports errors, and for lifting, warnings too.
  static llvm::FailureOr<Slice> make(const LiftOptions &options, Purpose purpose,
                                     mlir::MLIRContext &context);

  std::vector<Excerpt> excerpts; ///< Each after those that it needs.
  /// The error for reaching a call of each procedure that stands for something missing.
  llvm::StringMap<std::string> explanations;
};

} // namespace graupel::frontend

#endif
