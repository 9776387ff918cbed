// Reasoning about the conditions that operations run under.
#ifndef GRAUPEL_IR_ANALYSIS_CONDITIONS_H
#define GRAUPEL_IR_ANALYSIS_CONDITIONS_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// An `i1` value, and whether it holds.
struct Literal {
  mlir::Value value;
  bool holds;
  bool operator==(const Literal &) const = default;
};

/// The operand of a logical negation, or null.
mlir::Value matchNot(mlir::Value value);

/// The condition for entering `block`, if it is a branch of an `scf.if`.
std::optional<Literal> getBranchCondition(mlir::Block *block);

/// Literals that together say the same as `literal`, and cannot be split any further.
llvm::SmallVector<Literal> getConjuncts(Literal literal);

/// The conjuncts of all conditions between `outer` (the top, if null) and `block`, outermost first.
llvm::SmallVector<Literal> getPathLiterals(mlir::Block *block, mlir::Block *outer = nullptr);

} // namespace graupel::sdf

#endif
