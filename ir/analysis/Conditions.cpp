#include "ir/analysis/Conditions.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

/// Beyond this many nodes, each new function is a fresh unknown, which proves nothing.
static constexpr size_t kMostNodes = 200000;

Value matchNot(Value value) {
  auto op = value.getDefiningOp<arith::XOrIOp>();
  return op && matchPattern(op.getRhs(), m_One()) ? op.getLhs() : Value();
}

std::optional<Literal> getBranchCondition(Block *block) {
  auto branch = dyn_cast<scf::IfOp>(block->getParentOp());
  if (!branch)
    return std::nullopt;
  return Literal{branch.getCondition(), block == branch.thenBlock()};
}

static void addConjuncts(Literal literal, SmallVectorImpl<Literal> &conjuncts) {
  Operation *op = literal.value.getDefiningOp();
  if (Value operand = matchNot(literal.value))
    addConjuncts({operand, !literal.holds}, conjuncts);
  else if (literal.holds ? isa_and_present<arith::AndIOp>(op) : isa_and_present<arith::OrIOp>(op))
    for (Value operand : op->getOperands())
      addConjuncts({operand, literal.holds}, conjuncts);
  else if (!llvm::is_contained(conjuncts, literal))
    conjuncts.push_back(literal);
}

SmallVector<Literal> getConjuncts(Literal literal) {
  SmallVector<Literal> conjuncts;
  addConjuncts(literal, conjuncts);
  return conjuncts;
}

SmallVector<Literal> getPathLiterals(Block *block, Block *outer) {
  if (!block || block == outer)
    return {};
  SmallVector<Literal> conjuncts = getPathLiterals(block->getParentOp()->getBlock(), outer);
  if (std::optional<Literal> condition = getBranchCondition(block))
    addConjuncts(*condition, conjuncts);
  return conjuncts;
}

Conditions::Function Conditions::makeNode(unsigned variable, Function ifTrue, Function ifFalse) {
  if (ifTrue == ifFalse)
    return ifTrue;
  auto [entry, isNew] = unique.try_emplace({variable, ifTrue, ifFalse}, nodes.size());
  if (isNew)
    nodes.push_back({variable, ifTrue, ifFalse});
  return entry->second;
}

Conditions::Function Conditions::choose(Function condition, Function ifTrue, Function ifFalse) {
  if (condition == kTrue || ifTrue == ifFalse)
    return ifTrue;
  if (condition == kFalse)
    return ifFalse;
  if (auto known = choices.find({condition, ifTrue, ifFalse}); known != choices.end())
    return known->second;
  if (nodes.size() > kMostNodes)
    return makeUnknown();
  unsigned top =
      std::max({nodes[condition].variable, nodes[ifTrue].variable, nodes[ifFalse].variable});
  auto given = [&](bool holds) {
    auto restricted = [&](Function f) {
      return nodes[f].variable != top ? f : holds ? nodes[f].ifTrue : nodes[f].ifFalse;
    };
    return choose(restricted(condition), restricted(ifTrue), restricted(ifFalse));
  };
  Function high = given(true);
  Function low = given(false);
  // An unknown made on the way down would break the order of the variables.
  Function result = nodes.size() > kMostNodes ? makeUnknown() : makeNode(top, high, low);
  return choices[{condition, ifTrue, ifFalse}] = result;
}

Conditions::Function Conditions::compute(Value condition) {
  if (matchPattern(condition, m_One()))
    return kTrue;
  if (matchPattern(condition, m_Zero()))
    return kFalse;
  Operation *op = condition.getDefiningOp();
  if (isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::SelectOp>(op)) {
    auto in = llvm::map_to_vector(op->getOperands(), [&](Value operand) { return of(operand); });
    if (isa<arith::SelectOp>(op))
      return choose(in[0], in[1], in[2]);
    if (isa<arith::XOrIOp>(op))
      return choose(in[0], negate(in[1]), in[1]);
    return isa<arith::AndIOp>(op) ? both(in[0], in[1]) : either(in[0], in[1]);
  }
  // A comparison and its inverse share one variable.
  if (auto comparison = dyn_cast_if_present<arith::CmpIOp>(op)) {
    auto predicate = static_cast<unsigned>(comparison.getPredicate());
    auto inverse = static_cast<unsigned>(arith::invertPredicate(comparison.getPredicate()));
    Function &shared =
        comparisons[{std::min(predicate, inverse), comparison.getLhs(), comparison.getRhs()}];
    if (shared == kFalse)
      shared = makeUnknown();
    return predicate < inverse ? shared : negate(shared);
  }
  return makeUnknown();
}

Conditions::Function Conditions::of(Value condition) {
  if (auto known = values.find(condition); known != values.end())
    return known->second;
  Function result = compute(condition);
  return values[condition] = result;
}

Conditions::Function Conditions::path(Block *block, Block *outer) {
  Function result = kTrue;
  for (; block && block != outer; block = block->getParentOp()->getBlock())
    if (std::optional<Literal> condition = getBranchCondition(block))
      result = both(result, of(*condition));
  return result;
}

} // namespace graupel::sdf
