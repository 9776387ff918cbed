// What the front end hands to the build of a baseline.
#ifndef GRAUPEL_IR_SUPPORT_NATIVESOURCE_H
#define GRAUPEL_IR_SUPPORT_NATIVESOURCE_H

#include <optional>
#include <string>
#include <vector>

namespace graupel {

/// A file as a Fortran compiler needs it, to build the entry and the initialisers.
struct NativeSource {
  std::string path;
  /// Free-form text to compile in place of the file, if only a part of it is needed. Each
  /// statement follows a comment `!line N`, which gives its line in the file.
  std::optional<std::string> excerpt;
  std::vector<std::string> flags; ///< Those that decide how it is read.
};

} // namespace graupel

#endif
