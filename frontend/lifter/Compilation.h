// What the lifters of one program and its functions share.
#ifndef GRAUPEL_FRONTEND_LIFTER_COMPILATION_H
#define GRAUPEL_FRONTEND_LIFTER_COMPILATION_H

#include "frontend/lifter/Guards.h"
#include "frontend/messages/Texts.h"
#include "frontend/state/ModuleVariables.h"
#include "frontend/values/Refusals.h"

#include "mlir/IR/Dominance.h"

namespace graupel::frontend {

/// A procedure that stays a function. The lists hold positions of dummy arguments.
struct ScalarFunction {
  mlir::func::FuncOp function;
  llvm::SmallVector<unsigned> inputs;
  llvm::SmallVector<unsigned> outputs; ///< They follow the procedure's own result.
};

struct Compilation {
  const LiftOptions &options;
  const Sources &sources;
  mlir::ModuleOp module;
  Guards &guards;
  ModuleVariables &variables;
  PhraseBook &phrases;
  mlir::DominanceInfo dominance;
  /// Holds a null function for a procedure that must be inlined.
  std::map<mlir::Operation *, ScalarFunction> functions;
  llvm::SmallVector<mlir::Operation *> callStack;
  llvm::SmallVector<Refusal> warnings;

  /// Whether the user has said this of calls of the procedure.
  bool ignores(llvm::StringRef name) const;
  bool failsAt(llvm::StringRef name) const;
};

} // namespace graupel::frontend

#endif
