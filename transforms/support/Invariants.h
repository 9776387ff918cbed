// Which of a program's statements give the same results in every call.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_INVARIANTS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_INVARIANTS_H

#include "ir/dialect/Ops.h"

#include "llvm/ADT/SetVector.h"

namespace graupel::sdf {

/// A division of the operations of a program's body. One may be on both sides.
struct Invariants {
  /// Those that follow from constants and steady arguments, and may run before all others.
  llvm::SetVector<mlir::Operation *> once;
  /// Those that every call must run.
  llvm::DenseSet<mlir::Operation *> everyCall;
  /// The scalars and transients that `everyCall` takes from `once`, and does not change.
  llvm::SetVector<mlir::Value> kept;
};

/// Calls, and the checks of bounds, are left to every call.
Invariants findInvariants(ProgramOp program);

} // namespace graupel::sdf

#endif
