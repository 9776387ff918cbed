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

/// Boolean functions of the program's conditions, as a decision diagram. Equal functions get equal
/// numbers. A guard is opaque, so what is proved stays true when it is switched off.
class Conditions {
public:
  using Function = unsigned;
  static constexpr Function kFalse = 0, kTrue = 1;

  Function of(mlir::Value condition);
  Function of(Literal literal) {
    return literal.holds ? of(literal.value) : negate(of(literal.value));
  }
  /// What must hold for `block` to run, once `outer` (the top, if null) does.
  Function path(mlir::Block *block, mlir::Block *outer = nullptr);

  /// A new variable, of which nothing is known.
  Function makeUnknown() { return makeNode(++variables, kTrue, kFalse); }
  Function both(Function a, Function b) { return choose(a, b, kFalse); }
  Function either(Function a, Function b) { return choose(a, kTrue, b); }
  Function negate(Function a) { return choose(a, kFalse, kTrue); }
  bool implies(Function a, Function b) { return choose(a, b, kTrue) == kTrue; }

private:
  struct Node {
    unsigned variable;
    Function ifTrue, ifFalse;
  };
  Function choose(Function condition, Function ifTrue, Function ifFalse);
  Function makeNode(unsigned variable, Function ifTrue, Function ifFalse);
  Function compute(mlir::Value condition);

  unsigned variables = 0;
  llvm::SmallVector<Node> nodes = {{0, kFalse, kFalse}, {0, kTrue, kTrue}};
  llvm::DenseMap<std::tuple<unsigned, Function, Function>, Function> unique, choices;
  llvm::DenseMap<mlir::Value, Function> values;
  llvm::DenseMap<std::tuple<unsigned, mlir::Value, mlir::Value>, Function> comparisons;
};

} // namespace graupel::sdf

#endif
