// What a library tells graupel-run and Python, beyond the C ABI. docs/libraries.md has the format.
#ifndef GRAUPEL_CODEGEN_LIBRARY_NOTES_H
#define GRAUPEL_CODEGEN_LIBRARY_NOTES_H

#include "codegen/library/Description.h"

namespace graupel {

/// JSON with the arguments' declared extents, their columns, the sources and the manifest.
std::string writeNotes(sdf::ProgramOp program, const Signature &signature,
                       const Description &description);

} // namespace graupel

#endif
