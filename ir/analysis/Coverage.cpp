// For each write, the analysis picks an iteration of every loop around it that should set the
// element in question, mostly by solving a subscript for the loop's index. It then states, in terms
// of the values at the read, that the iteration exists, that its branches lead to the write, and
// that the subscripts agree. For
//
//     do k = 1, m;  if (q(k) > 0) w(k+1) = ...;  end do
//
// and a read of `w(j)`, that is `1 <= j-1 <= m .and. q(j-1) > 0`. The read is covered if its own
// conditions imply that of some write. A badly picked iteration only makes a condition false.
#include "ir/analysis/Coverage.h"

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Progress.h"

using namespace mlir;
namespace graupel::sdf {

using Function = Predicates::Function;

namespace {
/// An iteration of each of some nested loops.
struct Moment : ValueNumbers::Elsewhere {
  /// The loops, outermost first, each with a number for its iteration and those of the outer ones.
  SmallVector<std::pair<Operation *, unsigned>> iterations;
};

class Coverage {
public:
  Coverage(ReadOp read, Block *scope, Predicates &predicates)
      : read(read), scope(scope), p(predicates), numbers(predicates.numbers) {
    for (Value index : read.getIndices())
      wanted.push_back(numbers.linearize(index));
  }

  bool holds(ArrayRef<WriteOp> writes, Function premise) {
    // First, since a write's conditions are looked up among those that are known.
    Function reached = p.narrow(p.path(read->getBlock()), premise);
    Function open = isInBounds();
    bool helps = false;
    for (WriteOp candidate : writes) {
      write = candidate;
      Function sets = setsEarlier();
      if (sets == Predicates::kFalse)
        continue;
      helps = true;
      open = p.narrow(open, p.negate(sets));
      if (p.narrow(open, reached) == Predicates::kFalse)
        return true;
    }
    return helps && p.isImpossible(p.narrow(open, reached));
  }

private:
  Function isInBounds() {
    auto transient = read.getContainer().getDefiningOp<TransientOp>();
    auto dynamic = transient.getExtents().begin();
    Function all = Predicates::kTrue;
    for (auto [size, index] : llvm::zip_equal(transient.getType().getShape(), wanted)) {
      Linear extent = ShapedType::isStatic(size) ? Linear(size) : numbers.linearize(*dynamic++);
      all = p.both(all, p.isBetween(1, index, extent));
    }
    return all;
  }

  std::optional<Linear> at(const Moment &moment, Value value) {
    return numbers.translate(numbers.linearize(value), moment);
  }

  /// A test that cannot be put in the read's terms still has one outcome in one iteration.
  Function at(const Moment &moment, Function now) {
    if (moment.iterations.empty())
      return now;
    return p.substitute(now, [&](unsigned variable) -> std::optional<Function> {
      std::optional<Predicates::Test> test = p.getTest(variable);
      if (std::optional<Function> known = test ? p.translate(*test, moment) : std::nullopt)
        return known;
      unsigned innermost = 0;
      for (auto [loop, number] : moment.iterations)
        if (!test || llvm::any_of(test->getValues(), [&, around = loop](Value value) {
              return numbers.variesIn(value, around);
            }))
          innermost = number;
      Function &outcome = outcomes[{variable, innermost}];
      if (outcome == Predicates::kFalse)
        outcome = p.makeUnknown();
      return outcome;
    });
  }

  /// Adds an iteration of `loop` to a moment. `which` tells it from the loop's others.
  Moment enter(Moment moment, Operation *loop, const Linear &which) {
    if (moment.iterations.empty())
      moment.loop = loop;
    std::tuple key(moment.iterations.empty() ? 0U : moment.iterations.back().second, loop, which);
    unsigned number = llvm::find(entered, key) - entered.begin();
    if (number == entered.size())
      entered.push_back(key);
    moment.iterations.emplace_back(loop, number + 1);
    return moment;
  }

  /// In a first iteration, the carried values are the initial ones.
  void start(Moment &moment, ValueRange carried, ValueRange initial) {
    for (auto [value, first] : llvm::zip_equal(carried, initial))
      if (std::optional<Linear> known = at(moment, first))
        moment.values[value] = *known;
  }

  /// A condition under which the read is not in the first iteration of a loop around it.
  Function hasChanged(ValueRange carried, ValueRange initial) {
    Function any = Predicates::kFalse;
    for (auto [value, first] : llvm::zip_equal(carried, initial)) {
      if (first.getDefiningOp<ub::PoisonOp>() || !value.getType().isIntOrIndex())
        continue;
      if (value.getType().isInteger(1)) {
        Function was = p.of(first);
        Function is = p.of(value);
        any = p.either(any, p.choose(is, p.negate(was), was));
      } else {
        Linear was = numbers.linearize(first);
        any = p.either(any, p.negate(p.isEqual(numbers.linearize(value), was)));
      }
    }
    return any;
  }

  /// Whether the write sets the element before the read: from an operation that comes first, or in
  /// an earlier iteration of a loop around both.
  Function setsEarlier() {
    if (isPlainlyApart())
      return Predicates::kFalse;
    nest.clear();
    for (Operation *op = write; op != scope->getParentOp(); op = op->getParentOp())
      nest.push_back(op);
    std::ranges::reverse(nest);
    Function sets = Predicates::kFalse;
    for (auto [depth, op] : llvm::enumerate(nest)) {
      Operation *reader = op->getBlock()->findAncestorOpInBlock(*read);
      if (reader != op) {
        bool isFirst = reader ? op->isBeforeInBlock(reader)
                              : isa<scf::WhileOp>(op->getParentOp()) &&
                                    op->getParentRegion()->getRegionNumber() == 0;
        return isFirst ? p.either(sets, setsFrom(depth, Moment())) : sets;
      }
      if (isa<ScanOp, scf::WhileOp>(op))
        sets = p.either(sets, setsInRepetition(depth, Moment(), /*isRunning=*/true));
    }
    return sets;
  }

  /// Whether a subscript is one constant in the write, and another in the read.
  bool isPlainlyApart() {
    for (auto [index, other] : llvm::zip_equal(write.getIndices(), wanted))
      if (std::optional<int64_t> own = Linear::of(index).asConstant();
          own && other.asConstant() && *own != other.constant)
        return true;
    return false;
  }

  /// Whether `nest[depth]` sets the element through the write, if it runs at this moment.
  Function setsFrom(size_t depth, const Moment &moment) {
    Operation *op = nest[depth];
    if (op == write) {
      Function same = Predicates::kTrue;
      for (auto [index, other] : llvm::zip_equal(write.getIndices(), wanted)) {
        std::optional<Linear> own = at(moment, index);
        same = own ? p.both(same, p.isEqual(*own, other)) : Predicates::kFalse;
      }
      return same;
    }
    if (std::optional<Literal> condition = getBranchCondition(nest[depth + 1]->getBlock())) {
      Function sets = setsFrom(depth + 1, moment);
      return sets == Predicates::kFalse ? sets : p.both(sets, at(moment, p.of(*condition)));
    }
    return isRepetition(op) ? setsInRepetition(depth, moment, /*isRunning=*/false)
                            : Predicates::kFalse;
  }

  /// If `isRunning`, the read is in the loop too, and only the iterations before its own count.
  Function setsInRepetition(size_t depth, const Moment &moment, bool isRunning) {
    Operation *op = nest[depth];
    auto loop = dyn_cast<scf::WhileOp>(op);
    Function sets = loop ? setsInWhile(loop, depth, moment, isRunning)
                         : setsInLoop(op, 0, depth, moment, isRunning);
    if (!isa<MapOp>(op))
      for (const Counter &counter : findCounters(op, write->getBlock(), p))
        sets = p.either(sets, setsByCounter(op, counter, moment, isRunning));
    return sets;
  }

  /// For `n = n + 1;  w(n) = ...`.
  Function setsByCounter(Operation *loop, const Counter &counter, const Moment &moment,
                         bool isRunning) {
    Moment inner = enter(moment, loop, 0);
    std::optional<Linear> count = solve(counter.carried, inner);
    std::optional<Linear> first = numbers.translate(counter.first, moment);
    std::optional<Linear> last =
        isRunning ? numbers.linearize(counter.carried) : numbers.translate(counter.last, moment);
    if (!count || !first || !last)
      return Predicates::kFalse;
    inner.values[counter.carried] = *count;
    Function same = setsFrom(nest.size() - 1, inner);
    int64_t sign = counter.direction;
    return p.both(same, p.isBetween(*first * sign, *count * sign, *last * sign - 1));
  }

  /// Tries the first iteration and the last.
  Function setsInWhile(scf::WhileOp loop, size_t depth, const Moment &moment, bool isRunning) {
    Function goesOn = p.of(loop.getConditionOp().getCondition());
    Moment first = enter(moment, loop, 0);
    start(first, loop.getBeforeArguments(), loop.getInits());
    Function sets = setsFrom(depth + 1, first);
    if (isRunning && sets == Predicates::kFalse)
      return sets;
    if (isRunning) {
      sets = p.choose(at(first, goesOn), sets, Predicates::kTrue);
      return p.both(sets, hasChanged(loop.getBeforeArguments(), loop.getInits()));
    }
    if (nest[depth + 1]->getBlock() == loop.getAfterBody())
      return p.both(sets, at(first, goesOn));

    Moment last = enter(moment, loop, 1);
    if (moment.iterations.empty())
      for (auto [value, result] : llvm::zip(loop.getConditionOp().getArgs(), loop.getResults()))
        if (Linear passed = numbers.linearize(value);
            passed.terms.size() == 1 && passed.terms.front().second == 1 &&
            numbers.variesIn(passed.terms.front().first, loop))
          last.values[passed.terms.front().first] = numbers.linearize(result) - passed.constant;
    Function setsLast = setsFrom(depth + 1, last);
    if (setsLast == Predicates::kFalse)
      return sets;
    return p.either(sets, p.either(setsLast, at(last, goesOn)));
  }

  /// The value of `variable` for which one subscript of the write is that of the read.
  std::optional<Linear> solve(Value variable, const Moment &moment) {
    for (auto [index, other] : llvm::zip_equal(write.getIndices(), wanted)) {
      Linear own = numbers.linearize(index);
      int64_t sign = own.coefficient(variable);
      if (std::abs(sign) != 1)
        continue;
      if (std::optional<Linear> rest = numbers.translate(own.without(variable), moment))
        return (other - *rest) * sign;
    }
    return std::nullopt;
  }

  /// The values of a loop's index that are worth trying.
  SmallVector<Linear, 3> pickIterations(Loop loop, const Moment &moment, const Linear &lower,
                                        const Linear &upper) {
    if (std::optional<Linear> index = solve(loop.index(), moment))
      return {*index};
    SmallVector<Linear, 3> picks = {lower, upper};
    // A subscript that is read from a list may be found again by a loop like this one.
    for (Loop other : getEnclosingLoops(read, scope->getParentOp()))
      if (!other->isAncestor(write) && numbers.linearize(other.lower()) == lower)
        picks.push_back(numbers.linearize(other.index()));
    return picks;
  }

  /// Whether a loop from `lower` by `step` would come to `index`, if it had no end.
  Function isInStep(const Linear &index, const Linear &lower, const Linear &step) {
    if (index == lower)
      return Predicates::kTrue;
    for (Loop other : getEnclosingLoops(read))
      if (numbers.linearize(other.lower()) == lower && numbers.linearize(other.step()) == step)
        for (int64_t ahead : {-1, 0, 1})
          if (numbers.linearize(other.index()) + step * ahead == index)
            return Predicates::kTrue;
    return p.isBetween(-1, step, 1);
  }

  /// What an iteration stored beside the write may be read again after the loop, as `wet(k)` is
  /// after `wet(k) = c;  if (c) w(k) = ...`. Adds such numbers to the moment, and returns what is
  /// known of such conditions.
  Function findStored(Loop loop, Moment &moment) {
    Function known = Predicates::kTrue;
    if (write->getParentOp() == *loop || loop.rank() != 1 || moment.loop != *loop)
      return known;
    for (auto store : loop.body()->getOps<WriteOp>()) {
      ReadOp again = findLaterRead(store, loop, moment);
      if (!again)
        continue;
      Value stored = numbers.represent(store.getValue());
      if (stored.getType().isInteger(1)) {
        Function then = at(moment, p.of(stored));
        Function now = p.of(again.getResult());
        known = p.narrow(known, p.choose(now, then, p.negate(then)));
      } else if (numbers.variesIn(stored, *loop)) {
        moment.values.try_emplace(stored, numbers.linearize(again.getResult()));
      }
    }
    return known;
  }

  /// A read after the loop that gives what `store` wrote at this moment, or null.
  ReadOp findLaterRead(WriteOp store, Loop loop, const Moment &moment) {
    SmallVector<Linear, 2> element;
    bool isOwn = false;
    for (Value index : store.getIndices()) {
      Linear own = numbers.linearize(index);
      if (llvm::any_of(own.without(loop.index()).terms, [&](const Linear::Term &term) {
            return numbers.variesIn(term.first, *loop);
          }))
        return nullptr;
      isOwn |= own.coefficient(loop.index()) != 0;
      element.push_back(*numbers.translate(own, moment));
    }
    if (!isOwn || store.getReduction())
      return nullptr;
    ReadOp found;
    for (const Access &access : getAccessesTo(store.getContainer())) {
      if (access.writes && access.op != store && loop->isAncestor(access.op))
        return nullptr;
      auto later = dyn_cast<ReadOp>(access.op);
      if (later && numbers.findState(later).second == *loop &&
          llvm::equal(later.getIndices(), element, [&](Value index, const Linear &own) {
            return numbers.linearize(index) == own;
          }))
        found = later;
    }
    return found;
  }

  Function setsInLoop(Operation *op, unsigned dimension, size_t depth, const Moment &moment,
                      bool isRunning) {
    Loop loop(op, dimension);
    if (dimension == loop.rank())
      return setsFrom(depth + 1, moment);
    std::optional<Linear> lower = at(moment, loop.lower());
    std::optional<Linear> upper = at(moment, loop.upper());
    std::optional<Linear> step = at(moment, loop.step());
    if (!lower || !upper || !step)
      return Predicates::kFalse;
    Function any = Predicates::kFalse;
    // The new loop's values are unknown in it, until one of its iterations is picked.
    for (const Linear &index : pickIterations(loop, enter(moment, op, *lower), *lower, *upper)) {
      Moment inner = enter(moment, op, index);
      inner.values[loop.index()] = index;
      if (index == *lower)
        start(inner, loop.carried(), loop.initial());
      Function facts = findStored(loop, inner);
      Function sets = setsInLoop(op, dimension + 1, depth, inner, /*isRunning=*/false);
      if (sets == Predicates::kFalse)
        continue;
      if (auto scan = dyn_cast<ScanOp>(op); scan && write->getParentOp() != op)
        facts = p.narrow(facts, at(inner, relateToResults(scan, p)));
      sets = p.either(sets, p.negate(facts));
      Function descends = p.isAtMost(*step, 0);
      Linear now = numbers.linearize(loop.index());
      Function exists = Predicates::kFalse;
      if (descends != Predicates::kTrue)
        exists = p.isBetween(*lower, index, isRunning ? now - 1 : *upper);
      if (descends != Predicates::kFalse)
        exists =
            p.choose(descends, p.isBetween(isRunning ? now + 1 : *upper, index, *lower), exists);
      if (isRunning && index == *lower)
        exists = p.either(exists, hasChanged(loop.carried(), loop.initial()));
      any = p.either(any, p.both(sets, p.both(exists, isInStep(index, *lower, *step))));
    }
    return any;
  }

  ReadOp read;
  Block *scope;
  Predicates &p;
  ValueNumbers &numbers;
  SmallVector<Linear> wanted;
  /// The write in hand, and the operations from `scope` down to it.
  WriteOp write;
  SmallVector<Operation *> nest;
  /// The iterations that have a number, each with that of the outer ones.
  SmallVector<std::tuple<unsigned, Operation *, Linear>, 0> entered;
  DenseMap<std::pair<unsigned, unsigned>, Function> outcomes;
};
} // namespace

bool isCovered(ReadOp read, ArrayRef<WriteOp> writes, Block *scope, Function premise,
               Predicates &predicates) {
  return !writes.empty() && Coverage(read, scope, predicates).holds(writes, premise);
}

} // namespace graupel::sdf
