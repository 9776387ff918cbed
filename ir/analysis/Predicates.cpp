#include "ir/analysis/Predicates.h"

#include "ir/analysis/Constraints.h"

using namespace mlir;
namespace graupel::sdf {

using Function = Predicates::Function;

/// A comparison is taken through this many nested choices.
static constexpr unsigned kDeepest = 8;
/// The most steps in showing that a function is impossible.
static constexpr unsigned kMostSteps = 2048;

SmallVector<Value, 2> Predicates::Test::getValues() const {
  SmallVector<Value, 2> all(llvm::make_first_range(sum.terms));
  for (Value value : {left, right})
    if (value)
      all.push_back(value);
  return all;
}

std::optional<Predicates::Test> Predicates::getTest(unsigned variable) const {
  auto known = tests.find(variable);
  return known == tests.end() ? std::nullopt : std::optional(known->second);
}

Function Predicates::makeTest(Test test) {
  Function variable = makeUnknown();
  tests.try_emplace(getNode(variable).variable, std::move(test));
  return variable;
}

/// The function follows from that of the next lower limit, and implies that of the next higher.
Function Predicates::makeLimit(const Quantity &quantity, Limit limit, Test test) {
  std::map<Limit, Function> &known = limits[quantity];
  auto above = known.lower_bound(limit);
  Function lower = above == known.begin() ? kFalse : std::prev(above)->second;
  Function higher = above == known.end() ? kTrue : above->second;
  return known[limit] = either(lower, both(higher, makeTest(std::move(test))));
}

Function Predicates::isNotPositive(Linear sum, unsigned depth) {
  if (sum.terms.empty())
    return sum.constant <= 0 ? kTrue : kFalse;
  llvm::sort(sum.terms, [&](const Linear::Term &a, const Linear::Term &b) {
    return numbers.getNumber(a.first) < numbers.getNumber(b.first);
  });
  if (sum.terms.front().second < 0)
    return negate(isNotPositive(sum * -1 + 1, depth));
  Quantity quantity;
  for (auto [value, multiple] : sum.terms)
    quantity.emplace_back(numbers.getNumber(value), multiple);
  Limit limit(-static_cast<double>(sum.constant), true);
  if (auto known = limits[quantity].find(limit); known != limits[quantity].end())
    return known->second;

  auto chosen = llvm::filter_to_vector(
      sum.terms, [](const Linear::Term &term) { return matchChoice(term.first).has_value(); });
  if (chosen.size() != 1 || depth > kDeepest || std::abs(chosen.front().second) != 1)
    return makeLimit(quantity, limit, {.kind = Test::NotPositive, .sum = sum});
  Linear::Term term = chosen.front();
  Choice choice = *matchChoice(term.first);
  auto given = [&](Value value) {
    return isNotPositive(sum.without(term.first) + numbers.linearize(value) * term.second,
                         depth + 1);
  };
  Function condition = of(choice.condition);
  Function ifTrue = given(choice.ifTrue);
  Function result = choose(condition, ifTrue, given(choice.ifFalse));
  return limits[quantity][limit] = result;
}

Function Predicates::isAtMost(Value left, Value right) {
  Linear first = numbers.linearize(left);
  return isNotPositive(first - numbers.linearize(right));
}

Function Predicates::isBetween(const Linear &low, const Linear &middle, const Linear &high) {
  Function above = isAtMost(low, middle);
  return both(above, isAtMost(middle, high));
}

Function Predicates::isNan(Value value, unsigned depth) {
  if (std::optional<double> constant = matchReal(value))
    return std::isnan(*constant) ? kTrue : kFalse;
  if (!hasNans)
    return kFalse;
  value = numbers.represent(value);
  if (auto known = nans.find(value); known != nans.end())
    return known->second;
  std::optional<Choice> choice = matchChoice(value);
  if (!choice || depth > kDeepest)
    return nans[value] = makeTest({.kind = Test::IsNan, .left = value});
  Function condition = of(choice->condition);
  Function ifTrue = isNan(choice->ifTrue, depth + 1);
  Function result = choose(condition, ifTrue, isNan(choice->ifFalse, depth + 1));
  return nans[value] = result;
}

/// False if either operand is a NaN.
Function Predicates::isBelow(Value left, Value right, bool orEqual, unsigned depth) {
  left = numbers.represent(left);
  right = numbers.represent(right);
  std::optional<double> first = matchReal(left);
  std::optional<double> second = matchReal(right);
  if (first && second)
    return (orEqual ? *first <= *second : *first < *second) ? kTrue : kFalse;
  Function leftIsNan = isNan(left);
  Function unordered = either(leftIsNan, isNan(right));
  if (unordered == kTrue)
    return kFalse;
  if (first || (!second && numbers.getNumber(left) > numbers.getNumber(right)))
    return negate(either(unordered, isBelow(right, left, !orEqual, depth)));

  Quantity quantity = {{numbers.getNumber(left), 1}};
  if (!second)
    quantity.emplace_back(numbers.getNumber(right), -1);
  Limit limit(second.value_or(0), orEqual);
  Function below = kFalse;
  std::optional<Choice> choice = matchChoice(left);
  if (auto known = limits[quantity].find(limit); known != limits[quantity].end()) {
    below = known->second;
  } else if (choice && second && depth <= kDeepest) {
    Function condition = of(choice->condition);
    Function ifTrue = isBelow(choice->ifTrue, right, orEqual, depth + 1);
    below = choose(condition, ifTrue, isBelow(choice->ifFalse, right, orEqual, depth + 1));
    limits[quantity][limit] = below;
  } else {
    below = makeLimit(quantity, limit, {orEqual ? Test::LessOrEqual : Test::Less, left, right});
  }
  return choose(unordered, kFalse, below);
}

Function Predicates::compareIntegers(arith::CmpIOp op) {
  using Predicate = arith::CmpIPredicate;
  Predicate predicate = op.getPredicate();
  bool isLogical = op.getLhs().getType().isInteger(1);
  if (isLogical && predicate <= Predicate::ne) {
    Function left = of(op.getLhs());
    Function right = of(Literal{op.getRhs(), predicate == Predicate::eq});
    return choose(left, right, negate(right));
  }
  if (isLogical || predicate > Predicate::sge)
    return makeTest({.kind = Test::Flag, .left = op});
  if (predicate == Predicate::sle || predicate == Predicate::sgt) {
    Function atMost = isAtMost(op.getLhs(), op.getRhs());
    return predicate == Predicate::sle ? atMost : negate(atMost);
  }
  Function atLeast = isAtMost(op.getRhs(), op.getLhs());
  if (predicate == Predicate::sge || predicate == Predicate::slt)
    return predicate == Predicate::sge ? atLeast : negate(atLeast);
  Function equal = both(atLeast, isAtMost(op.getLhs(), op.getRhs()));
  return predicate == Predicate::eq ? equal : negate(equal);
}

Function Predicates::compareReals(arith::CmpFOp op) {
  using Predicate = arith::CmpFPredicate;
  Value left = op.getLhs();
  Value right = op.getRhs();
  if (op.getPredicate() == Predicate::UNO && left == right && hasNans)
    return isNan(left);
  // A test for a NaN keeps its meaning in fast math.
  if (numbers.represent(left) == numbers.represent(right))
    return makeTest({.kind = Test::Flag, .left = op});
  switch (op.getPredicate()) {
  case Predicate::OLT:
    return isBelow(left, right, false);
  case Predicate::OLE:
    return isBelow(left, right, true);
  case Predicate::OGT:
    return isBelow(right, left, false);
  case Predicate::OGE:
    return isBelow(right, left, true);
  case Predicate::OEQ:
  case Predicate::UNE: {
    Function atMost = isBelow(left, right, true);
    Function equal = both(atMost, isBelow(right, left, true));
    return op.getPredicate() == Predicate::OEQ ? equal : negate(equal);
  }
  default:
    return makeTest({.kind = Test::Flag, .left = op});
  }
}

Function Predicates::compute(Value condition) {
  if (matchPattern(condition, m_One()))
    return kTrue;
  if (matchPattern(condition, m_Zero()))
    return kFalse;
  if (std::optional<Choice> choice = matchChoice(condition)) {
    Function test = of(choice->condition);
    Function ifTrue = of(choice->ifTrue);
    return choose(test, ifTrue, of(choice->ifFalse));
  }
  Operation *op = condition.getDefiningOp();
  if (isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op)) {
    Function left = of(op->getOperand(0));
    Function right = of(op->getOperand(1));
    if (isa<arith::XOrIOp>(op))
      return choose(left, negate(right), right);
    return isa<arith::AndIOp>(op) ? both(left, right) : either(left, right);
  }
  if (auto comparison = dyn_cast_if_present<arith::CmpIOp>(op))
    return compareIntegers(comparison);
  if (auto comparison = dyn_cast_if_present<arith::CmpFOp>(op))
    return compareReals(comparison);
  return makeTest({.kind = Test::Flag, .left = condition});
}

Function Predicates::of(Value condition) {
  condition = numbers.represent(condition);
  if (auto known = values.find(condition); known != values.end())
    return known->second;
  Function result = compute(condition);
  return values[condition] = result;
}

Function Predicates::of(const Test &test) {
  if (test.kind == Test::Flag)
    return of(test.left);
  if (test.kind == Test::NotPositive)
    return isNotPositive(test.sum);
  if (test.kind == Test::IsNan)
    return isNan(test.left);
  return isBelow(test.left, test.right, test.kind == Test::LessOrEqual);
}

Function Predicates::runs(Loop loop) {
  Function descends = isNotPositive(numbers.linearize(loop.step()));
  Function down = descends == kFalse ? kFalse : isAtMost(loop.upper(), loop.lower());
  return choose(descends, down, descends == kTrue ? kFalse : isAtMost(loop.lower(), loop.upper()));
}

Function Predicates::path(Block *block) {
  Operation *parent = block->getParentOp();
  if (parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return kTrue;
  if (auto known = paths.find(block); known != paths.end())
    return known->second;
  Function result = path(parent->getBlock());
  if (std::optional<Literal> condition = getBranchCondition(block))
    result = both(result, of(*condition));
  if (auto loop = dyn_cast<scf::WhileOp>(parent); loop && block == loop.getAfterBody())
    result = both(result, of(loop.getConditionOp().getCondition()));
  for (unsigned dimension : llvm::seq(Loop(parent) ? Loop(parent).rank() : 0)) {
    Loop loop(parent, dimension);
    result = both(result, runs(loop));
    if (std::optional<int64_t> step = loop.constantStep()) {
      result = both(result, isAtMost(*step > 0 ? loop.lower() : loop.upper(), loop.index()));
      result = both(result, isAtMost(loop.index(), *step > 0 ? loop.upper() : loop.lower()));
    }
  }
  return paths[block] = result;
}

Function Predicates::carryOver(Function f, Operation *loop, ValueRange from, ValueRange to) {
  llvm::SmallDenseMap<Value, Value> counterparts;
  for (auto [now, then] : llvm::zip_equal(from, to))
    counterparts[now] = then;
  auto move = [&](Value value) { return counterparts.lookup_or(value, value); };
  return substitute(f, [&](unsigned variable) -> std::optional<Function> {
    std::optional<Test> test = getTest(variable);
    if (!test)
      return std::nullopt;
    bool moves = false;
    for (Value value : test->getValues())
      if (counterparts.contains(value))
        moves = true;
      else if (loop && numbers.variesIn(value, loop))
        return std::nullopt;
    if (!moves)
      return getVariable(variable);
    Linear sum(test->sum.constant);
    for (auto [value, multiple] : test->sum.terms)
      sum = sum + numbers.linearize(move(value)) * multiple;
    return of(Test{test->kind, move(test->left), move(test->right), sum});
  });
}

std::optional<Function> Predicates::translate(Test test, const ValueNumbers::Elsewhere &elsewhere) {
  std::optional<Linear> sum = numbers.translate(test.sum, elsewhere);
  if (!sum)
    return std::nullopt;
  test.sum = *sum;
  for (Value *value : {&test.left, &test.right}) {
    if (!*value)
      continue;
    std::optional<Linear> there = numbers.translate(numbers.linearize(*value), elsewhere);
    if (!there)
      return std::nullopt;
    *value = there->terms.front().first;
  }
  return of(test);
}

bool Predicates::isImpossible(Function f) {
  f = substitute(f, [&](unsigned variable) -> std::optional<Function> {
    std::optional<Test> test = getTest(variable);
    if (test && test->kind == Test::NotPositive)
      return getVariable(variable);
    return std::nullopt;
  });
  // Each path through the diagram is a system of inequalities. `taken` is their conjunction.
  SmallVector<Linear> nonNegative;
  unsigned steps = 0;
  auto refute = [&](auto &self, Function rest, Function taken) -> bool {
    if (rest == kFalse || taken == kFalse)
      return true;
    if (rest == kTrue) {
      Constraints system;
      for (const Linear &expression : nonNegative)
        system.addNonNegative(system.row(expression));
      return system.isContradictory();
    }
    Node node = getNode(rest);
    std::optional<Test> test = getTest(node.variable);
    if (!test || ++steps > kMostSteps)
      return false;
    Function outcome = of(*test);
    for (bool holds : {true, false}) {
      nonNegative.push_back(holds ? test->sum * -1 : test->sum - 1);
      bool refuted = self(self, holds ? node.ifTrue : node.ifFalse,
                          both(taken, holds ? outcome : negate(outcome)));
      nonNegative.pop_back();
      if (!refuted)
        return false;
    }
    return true;
  };
  return refute(refute, f, kTrue);
}

} // namespace graupel::sdf
