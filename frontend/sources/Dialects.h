// Lines that compilers, or their flags, read in different ways.
#ifndef GRAUPEL_FRONTEND_SOURCES_DIALECTS_H
#define GRAUPEL_FRONTEND_SOURCES_DIALECTS_H

#include "frontend/sources/HostFlags.h"
#include "frontend/sources/Listing.h"

namespace graupel::frontend {

/// Blanks what other compilers skip and Flang rejects: form feeds, and in fixed form, C comments
/// that start in the label field.
std::string blankOddities(llvm::StringRef source, bool isFixedForm);

/// Blanks the directives in a preprocessed text that only tune or that parallelise, and the
/// sentinels of OpenMP's conditional lines.
void blankDirectives(llvm::MutableArrayRef<char> text);

/// Whether fixed form cuts off text after column 72 that is no comment or sequence number.
bool isCutOff(llvm::StringRef line);

/// Whether a C preprocessor would make the next line a part of this line's comment.
bool swallowsNextLine(llvm::StringRef line, bool isFixedForm);

/// Makes each SELECTED_REAL_KIND choose among the host compiler's kinds, and not Flang's.
std::vector<Edit> selectHostKinds(const Listing &listing, const Outline &outline,
                                  const HostFlags &flags);

} // namespace graupel::frontend

#endif
