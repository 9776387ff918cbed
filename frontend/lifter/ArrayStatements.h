// Array expressions, WHERE and FORALL.
#ifndef GRAUPEL_FRONTEND_LIFTER_ARRAYSTATEMENTS_H
#define GRAUPEL_FRONTEND_LIFTER_ARRAYSTATEMENTS_H

#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class Interpreter;

class ArrayStatements {
public:
  ArrayStatements(Lifter &lifter, Operands &operands, Interpreter &interpreter)
      : emit(lifter.emit), refusals(lifter.refusals), path(lifter.path), control(lifter.control),
        memory(lifter.memory), assignments(lifter.assignments), operands(operands),
        interpreter(interpreter) {}

  Symbol defineElemental(hlfir::ElementalOp op);
  /// Runs a region that yields one side of an assignment, a mask or a bound.
  Symbol runYielding(mlir::Region &region);
  void runMaskedAssignment(hlfir::RegionAssignOp op, const Expression *mask);
  void runWhere(mlir::Region &maskRegion, mlir::Region &body, const Expression *outer);
  void runForall(hlfir::ForallOp op);

private:
  void runForallLevel(llvm::ArrayRef<mlir::Operation *> nest, Object *&assigned);

  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
  ControlFlow &control;
  Memory &memory;
  Assignments &assignments;
  Operands &operands;
  Interpreter &interpreter;
};

} // namespace graupel::frontend

#endif
