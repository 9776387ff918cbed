// Names that a program uses without a definition in its sources.
#ifndef GRAUPEL_FRONTEND_SOURCES_STANDARDNAMES_H
#define GRAUPEL_FRONTEND_SOURCES_STANDARDNAMES_H

#include "llvm/ADT/StringRef.h"

namespace graupel::frontend {

bool isIntrinsicProcedure(llvm::StringRef name);
/// Whether it came so late that models often have a procedure of their own by this name.
bool isLateIntrinsic(llvm::StringRef name);

/// Whether Flang comes with this module.
bool isIntrinsicModule(llvm::StringRef module);

/// Whether a module or an included file may define `name`. Those of the standard, MPI and NetCDF
/// keep to their prefixes; any other may define anything.
bool mayProvide(llvm::StringRef module, llvm::StringRef name);

} // namespace graupel::frontend

#endif
