// What each module variable, SAVEd local and PARAMETER stands for in the program.
#ifndef GRAUPEL_FRONTEND_STATE_GLOBALS_H
#define GRAUPEL_FRONTEND_STATE_GLOBALS_H

#include "frontend/memory/Constants.h"

namespace graupel::frontend {

class Globals {
public:
  Globals(Compilation &compilation, FoldingBuilder &emit, Refusals &refusals, Path &path,
          Memory &memory, Assignments &assignments, Constants &constants)
      : compilation(compilation), emit(emit), refusals(refusals), path(path), memory(memory),
        assignments(assignments), constants(constants) {}

  Symbol addressOf(fir::AddrOfOp op);

  /// Gives the module variables storage, so that an initialiser can set them.
  void createModuleVariables();
  /// From here on, those that were set are read-only, and the rest are refused.
  void sealModuleVariables();
  /// From here on, this is what the variable stands for.
  void bind(fir::GlobalOp global, Symbol symbol) { globals[global] = std::move(symbol); }

private:
  Compilation &compilation;
  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
  Memory &memory;
  Assignments &assignments;
  Constants &constants;
  llvm::DenseMap<mlir::Operation *, Symbol> globals;
};

} // namespace graupel::frontend

#endif
