// Gives structure back to the code that Flang writes as blocks and jumps: EXIT, CYCLE, RETURN,
// GOTO, SELECT CASE and DO WHILE, and every construct that holds one of these.
//
// Blocks are in source order, so a loop is the span from a block to the last one that jumps back
// to it. A block with one predecessor is lifted inside that one's branch. Any other is lifted
// after the block that dominates it, under the condition that control has left for it.
#ifndef GRAUPEL_FRONTEND_CONTROL_FLOWGRAPH_H
#define GRAUPEL_FRONTEND_CONTROL_FLOWGRAPH_H

#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class Interpreter;

/// Runs the blocks of one call of a procedure.
class FlowGraph {
public:
  FlowGraph(Lifter &lifter, Operands &operands, Interpreter &interpreter)
      : compilation(lifter.compilation), emit(lifter.emit), refusals(lifter.refusals),
        path(lifter.path), control(lifter.control), memory(lifter.memory),
        assignments(lifter.assignments), failures(lifter.failures), operands(operands),
        interpreter(interpreter) {}

  /// Returns the procedure's result.
  Symbol run(mlir::Region &region);

private:
  /// The blocks of a loop, by their places in the procedure.
  struct Span {
    size_t first, last;
  };

  bool contains(Span span, mlir::Block *block) const {
    return block && places.at(block) > span.first && places.at(block) <= span.last;
  }
  Exits runDominated(mlir::Block *root, Span span);
  Exits enter(mlir::Block *block, Span span);
  Exits followDominated(mlir::Block *root, Span span, Exits exits);
  Exits runBlock(mlir::Block *block, Span span);
  Exits jump(mlir::Block *target, Span span);
  Exits runCases(fir::SelectCaseOp op, unsigned first, Span span);
  Exits runLoop(mlir::Block *header, Span span);

  Compilation &compilation;
  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
  ControlFlow &control;
  Memory &memory;
  Assignments &assignments;
  Failures &failures;
  Operands &operands;
  Interpreter &interpreter;
  llvm::DenseMap<mlir::Block *, size_t> places;
  llvm::DenseMap<mlir::Block *, mlir::Block *>
      latches; ///< The last block of each loop, by its first.
  Symbol result;
  std::optional<Variable> sharedResult; ///< Where several blocks return a scalar.
};

} // namespace graupel::frontend

#endif
