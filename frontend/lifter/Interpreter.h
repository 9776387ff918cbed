// Runs each of Flang's operations, or hands it to the part that knows it.
#ifndef GRAUPEL_FRONTEND_LIFTER_INTERPRETER_H
#define GRAUPEL_FRONTEND_LIFTER_INTERPRETER_H

#include "frontend/intrinsics/RuntimeLibrary.h"
#include "frontend/intrinsics/TextIntrinsics.h"
#include "frontend/lifter/ArrayStatements.h"
#include "frontend/lifter/Calls.h"
#include "frontend/lifter/Designators.h"

namespace graupel::frontend {

class Interpreter {
public:
  explicit Interpreter(Lifter &lifter);

  /// Inlines a call: runs the callee in a frame of its own, and returns its result.
  Symbol runProcedure(mlir::func::FuncOp procedure, llvm::ArrayRef<Symbol> actuals);
  /// Runs all but the terminator.
  void runOperations(mlir::Block &block);
  void run(mlir::Operation *op);
  /// Branches on the first operand of `op`.
  Exits branchOn(mlir::Operation *op, ControlFlow::Body whenTrue, ControlFlow::Body whenFalse);

private:
  Symbol evaluate(mlir::Operation *op);
  Symbol takeValue(hlfir::AsExprOp op);

  // Statements.cpp
  void runAssignment(hlfir::AssignOp op);
  void runIf(fir::IfOp op);

  void runDo(fir::DoLoopOp op);
  void runConcurrent(fir::DoConcurrentLoopOp op, unsigned dimensions);

  Lifter &lifter;
  Compilation &compilation;
  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
  ControlFlow &control;
  Memory &memory;
  Texts &texts;
  Failures &failures;
  Assignments &assignments;
  ErrorExits &errorExits;
  Globals &globals;

  Operands operands;
  Designators designators;
  ArrayStatements arrays;
  Arithmetic arithmetic;
  ArrayIntrinsics arrayIntrinsics;
  TextIntrinsics textIntrinsics;
  RuntimeLibrary runtime;
  Calls calls;
};

} // namespace graupel::frontend

#endif
