// A compilation database, as CMake, Meson and Bear write it.
#ifndef GRAUPEL_FRONTEND_SOURCES_COMPILECOMMANDS_H
#define GRAUPEL_FRONTEND_SOURCES_COMPILECOMMANDS_H

#include "llvm/Support/Error.h"

namespace graupel::frontend {

struct CompileCommand {
  std::string file, folder; ///< From the root. The flags' paths are relative to the folder.
  std::string compiler;
  std::vector<std::string> flags;
};

/// The commands for Fortran in a compile_commands.json.
llvm::Expected<std::vector<CompileCommand>> readCompileCommands(llvm::StringRef path);

} // namespace graupel::frontend

#endif
