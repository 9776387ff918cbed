// Reads one file with Flang's preprocessor and parser.
#ifndef GRAUPEL_FRONTEND_SOURCES_READING_H
#define GRAUPEL_FRONTEND_SOURCES_READING_H

#include "frontend/sources/HostFlags.h"
#include "frontend/sources/Listing.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace graupel::frontend {

struct Reading {
  /// The host's, and what the file turned out to need besides: its form, and folders of includes.
  HostFlags flags;
  Listing listing;
  Outline outline;
  std::vector<std::string> filesRead;
  std::vector<std::string> omittedIncludes; ///< They are missing, and were taken as empty.
  /// Where a compiler or a flag could give the text another meaning, by offset in the listing.
  std::vector<std::pair<size_t, std::string>> warnings;
};

/// Says where an included file lies that is in no folder of the flags: in a folder, or, by an
/// empty text, nowhere that matters. No answer makes it an error.
using IncludeFinder = llvm::function_ref<std::optional<std::string>(llvm::StringRef name)>;

/// `predefined` are the macros of the host's compiler. An error holds Flang's messages.
llvm::Expected<Reading> readFortran(const std::string &path, const HostFlags &flags,
                                    llvm::ArrayRef<Macro> predefined, IncludeFinder findInclude);

/// Turns what `Listing::render` gives into standard free form, as `NativeSource` describes it.
llvm::Expected<std::string> unparse(llvm::StringRef rendered, const HostFlags &flags);

bool hasFortranSuffix(llvm::StringRef path);
bool hasFixedFormSuffix(llvm::StringRef path);

} // namespace graupel::frontend

#endif
