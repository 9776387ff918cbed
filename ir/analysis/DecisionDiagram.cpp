#include "ir/analysis/DecisionDiagram.h"

namespace graupel::sdf {

using Function = DecisionDiagram::Function;

/// The most steps for one operation, which keeps the time of an analysis linear in their number.
static constexpr unsigned kMostSteps = 1024;

Function DecisionDiagram::makeNode(unsigned variable, Function ifTrue, Function ifFalse) {
  if (ifTrue == ifFalse)
    return ifTrue;
  auto [entry, isNew] = unique.try_emplace({variable, ifTrue, ifFalse}, nodes.size());
  if (isNew)
    nodes.push_back({variable, ifTrue, ifFalse});
  return entry->second;
}

std::optional<Function> DecisionDiagram::tryChoose(Function condition, Function ifTrue,
                                                   Function ifFalse, unsigned &steps) {
  if (condition == kTrue || ifTrue == ifFalse)
    return ifTrue;
  if (condition == kFalse)
    return ifFalse;
  if (ifTrue == kTrue && ifFalse == kFalse)
    return condition;
  if (auto known = choices.find({condition, ifTrue, ifFalse}); known != choices.end())
    return known->second;
  if (++steps > kMostSteps)
    return std::nullopt;
  unsigned top =
      std::max({nodes[condition].variable, nodes[ifTrue].variable, nodes[ifFalse].variable});
  auto given = [&](bool holds) {
    auto restricted = [&](Function f) {
      return nodes[f].variable != top ? f : holds ? nodes[f].ifTrue : nodes[f].ifFalse;
    };
    return tryChoose(restricted(condition), restricted(ifTrue), restricted(ifFalse), steps);
  };
  std::optional<Function> high = given(true);
  std::optional<Function> low = high ? given(false) : std::nullopt;
  if (!low)
    return std::nullopt;
  return choices[{condition, ifTrue, ifFalse}] = makeNode(top, *high, *low);
}

Function DecisionDiagram::choose(Function condition, Function ifTrue, Function ifFalse) {
  unsigned steps = 0;
  std::optional<Function> result = tryChoose(condition, ifTrue, ifFalse, steps);
  return result ? *result : makeUnknown();
}

Function DecisionDiagram::narrow(Function a, Function b) {
  unsigned steps = 0;
  return tryChoose(a, b, kFalse, steps).value_or(a);
}

Function
DecisionDiagram::substitute(Function f,
                            llvm::function_ref<std::optional<Function>(unsigned)> replace) {
  llvm::SmallDenseMap<Function, Function, 16> done = {{kFalse, kFalse}, {kTrue, kTrue}};
  llvm::SmallDenseMap<unsigned, std::optional<Function>, 16> replacements;
  auto visit = [&](auto &self, Function part) -> Function {
    if (auto known = done.find(part); known != done.end())
      return known->second;
    Node node = nodes[part];
    auto [entry, isNew] = replacements.try_emplace(node.variable);
    if (isNew)
      entry->second = replace(node.variable);
    std::optional<Function> condition = entry->second;
    Function high = self(self, node.ifTrue);
    if (!condition && high == kTrue)
      return done[part] = kTrue;
    Function low = self(self, node.ifFalse);
    return done[part] = condition ? choose(*condition, high, low) : either(high, low);
  };
  return visit(visit, f);
}

} // namespace graupel::sdf
