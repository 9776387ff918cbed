// Calls of the user's procedures. Scalar physics stays a function; all else is inlined.
#ifndef GRAUPEL_FRONTEND_LIFTER_CALLS_H
#define GRAUPEL_FRONTEND_LIFTER_CALLS_H

#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class Interpreter;

class Calls {
public:
  Calls(Lifter &lifter, Operands &operands, Interpreter &interpreter)
      : compilation(lifter.compilation), emit(lifter.emit), refusals(lifter.refusals),
        memory(lifter.memory), texts(lifter.texts), failures(lifter.failures),
        errorExits(lifter.errorExits), operands(operands), interpreter(interpreter) {}

  /// Returns nothing for a call of Flang's run-time library or of a C function.
  std::optional<Symbol> call(fir::CallOp op);

private:
  const ScalarFunction &getScalarFunction(mlir::func::FuncOp procedure);
  std::optional<Symbol> callFunction(const ScalarFunction &callee, llvm::ArrayRef<Symbol> actuals);

  Compilation &compilation;
  FoldingBuilder &emit;
  Refusals &refusals;
  Memory &memory;
  Texts &texts;
  Failures &failures;
  ErrorExits &errorExits;
  Operands &operands;
  Interpreter &interpreter;
};

} // namespace graupel::frontend

#endif
