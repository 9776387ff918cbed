// Boolean functions as a binary decision diagram.
#ifndef GRAUPEL_IR_ANALYSIS_DECISIONDIAGRAM_H
#define GRAUPEL_IR_ANALYSIS_DECISIONDIAGRAM_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace graupel::sdf {

/// Equal functions get equal numbers. A function that would take too long to build becomes a new
/// variable instead, which stands for it and proves nothing.
class DecisionDiagram {
public:
  using Function = unsigned;
  static constexpr Function kFalse = 0, kTrue = 1;
  struct Node {
    unsigned variable;
    Function ifTrue, ifFalse;
  };

  /// A new variable, of which nothing is known.
  Function makeUnknown() { return makeNode(++variables, kTrue, kFalse); }
  Function choose(Function condition, Function ifTrue, Function ifFalse);
  Function both(Function a, Function b) { return choose(a, b, kFalse); }
  Function either(Function a, Function b) { return choose(a, kTrue, b); }
  Function negate(Function a) { return choose(a, kFalse, kTrue); }
  /// Both, or only the first if that would take too long.
  Function narrow(Function a, Function b);
  bool implies(Function a, Function b) { return choose(a, b, kTrue) == kTrue; }

  /// The first decision of a function that is not constant.
  Node getNode(Function f) const { return nodes[f]; }
  /// The function that is just this variable.
  Function getVariable(unsigned variable) { return makeNode(variable, kTrue, kFalse); }

  /// Replaces each variable with a function. Where `replace` gives none, the result holds if `f`
  /// does for either value of the variable.
  Function substitute(Function f, llvm::function_ref<std::optional<Function>(unsigned)> replace);

private:
  Function makeNode(unsigned variable, Function ifTrue, Function ifFalse);
  std::optional<Function> tryChoose(Function condition, Function ifTrue, Function ifFalse,
                                    unsigned &steps);

  unsigned variables = 0;
  llvm::SmallVector<Node> nodes = {{0, kFalse, kFalse}, {0, kTrue, kTrue}};
  llvm::DenseMap<std::tuple<unsigned, Function, Function>, Function> unique, choices;
};

} // namespace graupel::sdf

#endif
