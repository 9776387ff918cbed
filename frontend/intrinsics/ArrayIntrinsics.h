// The intrinsics that take whole arrays, and array constructors.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_ARRAYINTRINSICS_H
#define GRAUPEL_FRONTEND_INTRINSICS_ARRAYINTRINSICS_H

#include "frontend/intrinsics/Reductions.h"

namespace graupel::frontend {

class ArrayIntrinsics {
public:
  ArrayIntrinsics(Lifter &lifter, Operands &operands)
      : emit(lifter.emit), refusals(lifter.refusals), control(lifter.control),
        memory(lifter.memory), assignments(lifter.assignments), operands(operands),
        reductions(lifter, operands) {}

  // These return nothing for an operation or a function that is not theirs.
  std::optional<Symbol> transform(mlir::Operation *op);
  std::optional<Symbol> call(llvm::StringRef name, fir::CallOp op);

private:
  // Rearrangements.cpp
  Symbol rearrange(mlir::Operation *op);
  Symbol spread(fir::CallOp op);
  Symbol shift(mlir::Value array, mlir::Value amount, mlir::Value dimension, bool isCircular,
               mlir::Value boundary);
  Symbol pack(fir::CallOp op);
  Symbol unpack(fir::CallOp op);

  Symbol inquire(llvm::StringRef name, fir::CallOp op);
  Symbol construct(llvm::StringRef name, fir::CallOp op);

  FoldingBuilder &emit;
  Refusals &refusals;
  ControlFlow &control;
  Memory &memory;
  Assignments &assignments;
  Operands &operands;
  Reductions reductions;
  /// For each array constructor in progress: its result, and how many elements that has.
  std::map<Object *, std::pair<Variable, Variable>> constructors;
};

} // namespace graupel::frontend

#endif
