// The ALLOCATE statements that Flang leaves to its library: those with STAT= or SOURCE=, and
// those of pointers and derived types.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_ALLOCATIONS_H
#define GRAUPEL_FRONTEND_INTRINSICS_ALLOCATIONS_H

#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class Allocations {
public:
  Allocations(Lifter &lifter, Operands &operands)
      : emit(lifter.emit), refusals(lifter.refusals), memory(lifter.memory),
        assignments(lifter.assignments), constants(lifter.constants), operands(operands) {}

  /// `name` is that of the run-time library's function, without its prefix.
  Symbol call(llvm::StringRef name, fir::CallOp op);

private:
  FoldingBuilder &emit;
  Refusals &refusals;
  Memory &memory;
  Assignments &assignments;
  Constants &constants;
  Operands &operands;
  /// The bounds that the current ALLOCATE has given each descriptor so far.
  llvm::DenseMap<Object *, Shape> pending;
};

} // namespace graupel::frontend

#endif
