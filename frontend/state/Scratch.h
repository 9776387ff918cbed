// Finds the module variables and SAVEd locals that carry nothing from one call to the next.
#ifndef GRAUPEL_FRONTEND_STATE_SCRATCH_H
#define GRAUPEL_FRONTEND_STATE_SCRATCH_H

#include "frontend/state/ModuleVariables.h"
#include "frontend/values/Refusals.h"

namespace graupel::frontend {

/// Such a variable, or one of its components, as a lift has passed it to the program.
struct PassedVariable {
  fir::GlobalOp global;
  std::string path, name;
  /// Those of the program that carry it, or facts about it.
  llvm::SmallVector<std::string, 1> arguments = {};
  std::string written = {}; ///< The argument with its elements, if the entry assigns them.
  bool isPointer = false;   ///< It is reached through one.
  bool isRebound = false;   ///< The entry allocates, frees or points it.
  bool endsWithoutTarget = false;
};

/// Tells `variables` which of them are scratch, so that the next lift gives each call its own.
/// Returns whether there are any. Warns where the host might miss a value.
bool findScratch(mlir::ModuleOp lifted, llvm::ArrayRef<PassedVariable> passed,
                 ModuleVariables &variables, const LiftOptions &options,
                 llvm::SmallVectorImpl<Refusal> &warnings);

/// Refuses those that are no scratch, and that the host cannot keep between calls either.
void refuseUnkept(llvm::ArrayRef<PassedVariable> passed, ModuleVariables &variables,
                  llvm::SmallVectorImpl<Refusal> &refusals);

} // namespace graupel::frontend

#endif
