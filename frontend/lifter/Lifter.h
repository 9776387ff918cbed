// Runs Flang's HLFIR symbolically, and emits sdf for what cannot be known before run time.
#ifndef GRAUPEL_FRONTEND_LIFTER_LIFTER_H
#define GRAUPEL_FRONTEND_LIFTER_LIFTER_H

#include "frontend/messages/ErrorExits.h"
#include "frontend/messages/Failures.h"
#include "frontend/state/Globals.h"

namespace graupel::frontend {

class Interpreter;

/// Lifts one program or function. Its parts are listed from the bottom up: they model storage and
/// control, and the interpreter drives them with Flang's operations.
class Lifter {
public:
  /// `plan` is what an earlier lift has found out about the program's errors.
  Lifter(Compilation &compilation, mlir::Block *body, mlir::Location loc,
         const ErrorPlan *plan = nullptr);
  ~Lifter();

  /// Runs a procedure on these actual arguments, and returns its result.
  Symbol runProcedure(mlir::func::FuncOp procedure, llvm::ArrayRef<Symbol> actuals);
  /// Ends the lift of a program. Removes the code that no result depends on, and refuses the values
  /// that could not be lifted and are still needed.
  void finish();

  Compilation &compilation;
  FoldingBuilder emit;
  Refusals refusals;
  Path path;
  ControlFlow control;
  ErrorExits errorExits;
  Memory memory;
  Texts texts;
  Descriptors descriptors;
  Failures failures;
  Assignments assignments;
  Constants constants;
  Globals globals;

private:
  std::unique_ptr<Interpreter> interpreter;
};

} // namespace graupel::frontend

#endif
