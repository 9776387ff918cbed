#include "ir/analysis/Progress.h"

using namespace mlir;
namespace graupel::sdf {

using Function = Predicates::Function;

static bool isInteger(Value value) {
  return value.getType().isIntOrIndex() && !value.getType().isInteger(1);
}

/// What the integers that record the loop's index say, given a flag that stays set once it is.
static Function relateToMarks(Loop loop, Function stoppedAtFirst, Function stopped, Function stops,
                              Predicates &p) {
  auto linear = [&](Value value) { return p.numbers.linearize(value); };
  int64_t direction = loop.constantStep() > 0 ? 1 : -1;
  Function known = Predicates::kTrue;
  for (auto [first, carried, next, result] :
       llvm::zip_equal(loop.initial(), loop.carried(), loop.yielded(), loop->getResults())) {
    if (!isInteger(carried))
      continue;
    Function changes = p.negate(p.isEqual(linear(next), linear(carried)));
    if (!p.implies(changes, p.negate(stopped)))
      continue;
    for (int64_t offset : {-1, 0, 1}) {
      Function marks = p.isEqual(linear(next), linear(loop.index()) + offset);
      if (!p.implies(changes, marks))
        continue;
      // The result names an iteration that had not stopped, if it has changed at all. If every stop
      // is marked, then either it names one, or nothing stopped.
      Function hasChanged = p.negate(p.isEqual(linear(result), linear(first)));
      Function isMark = hasChanged;
      if (p.implies(p.choose(stopped, Predicates::kFalse, stops), marks))
        isMark = p.either(isMark, p.negate(stoppedAtFirst));
      Linear ahead = (linear(result) - offset - linear(loop.index())) * direction;
      Function isEarlier = p.isAtMost(1, ahead);
      Function isSame = p.isEqual(ahead, 0);
      known = p.narrow(known, p.negate(p.both(p.both(isMark, isEarlier), stops)));
      known = p.narrow(known, p.negate(p.both(p.both(isMark, isSame), stopped)));
      known = p.narrow(known, p.choose(p.both(hasChanged, isSame), changes, Predicates::kTrue));
    }
  }
  return known;
}

Function relateToResults(ScanOp scan, Predicates &p) {
  Loop loop(scan);
  Function known = Predicates::kTrue;
  for (auto [first, carried, next, result] :
       llvm::zip_equal(loop.initial(), loop.carried(), loop.yielded(), loop->getResults())) {
    if (!carried.getType().isInteger(1))
      continue;
    for (bool holds : {true, false}) {
      Function stopped = p.of(Literal{carried, holds});
      Function stops = p.of(Literal{next, holds});
      if (!p.implies(stopped, stops))
        continue;
      known = p.narrow(known, p.choose(stops, p.of(Literal{result, holds}), Predicates::kTrue));
      if (loop.constantStep())
        known =
            p.narrow(known, relateToMarks(loop, p.of(Literal{first, holds}), stopped, stops, p));
    }
  }
  return known;
}

/// The value that a carried integer has when the loop ends, if a result tells it.
static std::optional<Linear> findLast(Operation *op, unsigned position, ValueNumbers &numbers) {
  auto loop = dyn_cast<scf::WhileOp>(op);
  if (!loop)
    return numbers.linearize(op->getResult(position));
  Linear carried = numbers.linearize(loop.getBeforeArguments()[position]);
  for (auto [passed, result] : llvm::zip_equal(loop.getConditionOp().getArgs(), op->getResults()))
    if (std::optional<int64_t> offset = (numbers.linearize(passed) - carried).asConstant())
      return numbers.linearize(result) - *offset;
  return std::nullopt;
}

SmallVector<Counter, 1> findCounters(Operation *loop, Block *block, Predicates &p) {
  auto scan = dyn_cast<ScanOp>(loop);
  Block &end = loop->getRegions().back().front();
  ValueRange carriedValues = scan ? scan.getCarried() : loop->getRegion(0).getArguments();
  ValueRange initial = loop->getOperands().take_back(carriedValues.size());
  SmallVector<Counter, 1> counters;
  for (auto [position, carried] : llvm::enumerate(carriedValues)) {
    std::optional<Linear> last =
        isInteger(carried) ? findLast(loop, position, p.numbers) : std::nullopt;
    if (!last)
      continue;
    Linear change = p.numbers.linearize(end.getTerminator()->getOperand(position));
    change = change - p.numbers.linearize(carried);
    for (int64_t direction : {1, -1}) {
      Function advances = p.isAtMost(1, change * direction);
      advances = p.both(advances, p.path(&end));
      if (advances != Predicates::kFalse && p.implies(advances, p.isEqual(change, direction)) &&
          p.implies(advances, p.path(block)))
        counters.push_back({carried, direction, p.numbers.linearize(initial[position]), *last});
    }
  }
  return counters;
}

} // namespace graupel::sdf
