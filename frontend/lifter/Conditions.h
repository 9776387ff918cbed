// The conditions that could be guards, as the source spells them.
#ifndef GRAUPEL_FRONTEND_LIFTER_CONDITIONS_H
#define GRAUPEL_FRONTEND_LIFTER_CONDITIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace graupel::frontend {

struct Condition {
  /// For a logical variable, `procedure::variable`. For an IF, `procedure::if-HASH`, where the hash
  /// is that of the condition's text, so that only an edit of the condition changes it.
  std::string name;
  mlir::Operation *place; ///< The variable's declaration, or the branch.
  mlir::FileLineColLoc line;
  std::string text;
};

/// The IFs, and the logical variables that are assigned or are arguments, in the order of the
/// source.
std::vector<Condition> findConditions(llvm::ArrayRef<mlir::func::FuncOp> procedures);

/// Whether this branch tests a condition that the source spells out.
bool isSourceIf(mlir::Operation *op);

/// Flang turns `if (c) cycle` and a forward `if (c) goto` into `if (.not. c)` around what follows,
/// and leaves no trace of that. This asks the source whether it did so to a branch.
bool isInverted(mlir::Operation *op);

} // namespace graupel::frontend

#endif
