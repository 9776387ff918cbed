// A file as Flang's preprocessor leaves it, with the place from which each character came.
#ifndef GRAUPEL_FRONTEND_SOURCES_LISTING_H
#define GRAUPEL_FRONTEND_SOURCES_LISTING_H

#include "frontend/sources/Outline.h"

#include "llvm/ADT/ArrayRef.h"

namespace graupel::frontend {

struct Place {
  unsigned file = 0; ///< A position in `Listing::files`.
  unsigned line = 1, column = 1;
};

/// Replaces a span, which may be empty, by text of one line.
struct Edit {
  Span span;
  std::string text;
};

struct Listing {
  Place locate(size_t offset) const;
  llvm::StringRef get(Span span) const { return llvm::StringRef(text).slice(span.begin, span.end); }

  /// Free-form source for Flang, in which all that the edits leave has its line and its column.
  /// An edit inside another is ignored. The files are named by `getPlaceholder`, so the text is the
  /// same wherever the sources lie.
  std::string render(std::vector<Edit> edits) const;

  std::string text; ///< Without comments and continuations, and in lower case outside literals.
  std::vector<std::string> files;
  /// Where each run of characters starts that are neighbours in the source too.
  std::vector<std::pair<size_t, Place>> runs;
};

inline std::string getPlaceholder(size_t file) { return "/<file" + std::to_string(file) + ">"; }

/// Puts the paths of `files` in place of their placeholders.
std::string restorePaths(llvm::StringRef text, llvm::ArrayRef<std::string> files);

} // namespace graupel::frontend

#endif
