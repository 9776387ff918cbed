// Joins a kernel's object code and the guest runtime into a library.
#ifndef GRAUPEL_CODEGEN_LIBRARY_LINKER_H
#define GRAUPEL_CODEGEN_LIBRARY_LINKER_H

#include "ir/support/Workshop.h"

#include "llvm/TargetParser/Triple.h"

namespace graupel {

struct LinkJob {
  llvm::Triple triple;
  std::string name;   ///< NAME
  std::string soname; ///< The library's file name.
  std::string object; ///< The contents of the kernel's object file.
};

/// Links with LLD, and returns the library's contents. Needs no C library to link against.
llvm::Expected<std::string> linkAlone(const Workshop &workshop, const LinkJob &job);

/// The same through a compiler's command, which names further objects and adds its own libraries.
llvm::Expected<std::string> linkWith(std::vector<std::string> command, const Workshop &workshop,
                                     const LinkJob &job);

/// Returns a static library of one object, in which only the exports are global, so that a program
/// may link several.
llvm::Expected<std::string> archive(const Workshop &workshop, const LinkJob &job);

llvm::Expected<std::string> findLld();

} // namespace graupel

#endif
