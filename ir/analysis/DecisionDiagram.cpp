#include "ir/analysis/DecisionDiagram.h"

#include "llvm/ADT/SetVector.h"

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
  llvm::SmallSetVector<Function, 16> reached;
  reached.insert(f);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (next > kMostSteps)
      return makeUnknown();
    Node node = nodes[reached[next]];
    reached.insert(node.ifTrue);
    reached.insert(node.ifFalse);
  }
  // Lowest variable first: `replace` may make new ones, and the size of a diagram depends on
  // their keeping the order of the old.
  llvm::SmallVector<Function, 16> parts = reached.takeVector();
  llvm::sort(parts, [&](Function a, Function b) {
    return std::pair(nodes[a].variable, a) < std::pair(nodes[b].variable, b);
  });

  llvm::SmallDenseMap<Function, Function, 16> done = {{kFalse, kFalse}, {kTrue, kTrue}};
  unsigned variable = 0, steps = 0;
  std::optional<Function> condition;
  for (Function part : parts) {
    if (part == kFalse || part == kTrue)
      continue;
    Node node = nodes[part];
    if (std::exchange(variable, node.variable) != node.variable)
      condition = replace(node.variable);
    Function high = done.lookup(node.ifTrue), low = done.lookup(node.ifFalse);
    std::optional<Function> result =
        condition ? tryChoose(*condition, high, low, steps) : tryChoose(high, kTrue, low, steps);
    if (!result)
      return makeUnknown();
    done[part] = *result;
  }
  return done.lookup(f);
}

} // namespace graupel::sdf
