// What a module records of the files that it was lifted from.
#ifndef GRAUPEL_IR_DIALECT_PROVENANCE_H
#define GRAUPEL_IR_DIALECT_PROVENANCE_H

#include "llvm/ADT/StringRef.h"

namespace graupel::sdf {

/// An array with a string for each file, as sha256sum prints it: the hash, two spaces and the name.
constexpr llvm::StringLiteral kSourcesAttr = "sdf.sources";
/// For each file's name, a dictionary of the procedures that were lifted and their first lines.
constexpr llvm::StringLiteral kProceduresAttr = "sdf.procedures";
/// The text of the kernel's manifest, which only graupel-run and the Python package interpret.
constexpr llvm::StringLiteral kManifestAttr = "sdf.manifest";

} // namespace graupel::sdf

#endif
