// Follows a total to its comparisons, and each comparison through the branches and the flags that
// CYCLE, EXIT and RETURN become, until it has no further use.
#include "ir/analysis/Votes.h"

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Intervals.h"
#include "ir/analysis/Predicates.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
namespace graupel::sdf {

using Function = Predicates::Function;

/// Bounds on an integer, given those on the result of `read`.
static Interval getBounds(Value value, ReadOp read = nullptr, Interval total = {},
                          unsigned depth = 0) {
  constexpr unsigned kDeepest = 10;
  Operation *op = value.getDefiningOp();
  if (!op || depth > kDeepest)
    return {};
  if (op == read)
    return total;
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return {static_cast<double>(*constant), static_cast<double>(*constant)};
  if (isa<arith::ExtUIOp>(op) && op->getOperand(0).getType().isInteger(1))
    return {0, 1};
  auto of = [&](Value operand) { return getBounds(operand, read, total, depth + 1); };
  if (std::optional<Choice> choice = matchChoice(value)) {
    Interval a = of(choice->ifTrue), b = of(choice->ifFalse);
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
  }
  if (isa<arith::IndexCastOp, arith::ExtSIOp>(op) && !op->getOperand(0).getType().isInteger(1))
    return of(op->getOperand(0));
  if (!isa<arith::AddIOp, arith::MinSIOp, arith::MaxSIOp>(op))
    return {};
  Interval a = of(op->getOperand(0)), b = of(op->getOperand(1));
  if (isa<arith::AddIOp>(op))
    return {a.low + b.low, a.high + b.high};
  return isa<arith::MinSIOp>(op) ? Interval{std::min(a.low, b.low), std::min(a.high, b.high)}
                                 : Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
}

static Interval getTotalBounds(Vote &vote) {
  Interval all = getBounds(vote.start.getValue());
  for (WriteOp part : vote.parts)
    if (vote.getReduction() == Reduction::Min)
      all.low = std::min(all.low, getBounds(part.getValue()).low);
    else if (vote.getReduction() == Reduction::Max)
      all.high = std::max(all.high, getBounds(part.getValue()).high);
    else
      all.high = HUGE_VAL;
  return all;
}

/// The outcome that a comparison has for high totals, if it has the other for all lower ones.
static std::optional<bool> getHighOutcome(arith::CmpIOp test, OpOperand &use, Vote &vote) {
  using Predicate = arith::CmpIPredicate;
  Predicate predicate = test.getPredicate();
  bool isOnLeft = use.getOperandNumber() == 0;
  if (predicate == Predicate::sgt || predicate == Predicate::sge)
    return isOnLeft;
  if (predicate == Predicate::slt || predicate == Predicate::sle)
    return !isOnLeft;
  Interval own = getBounds(use.get(), vote.read, getTotalBounds(vote));
  Interval other = getBounds(isOnLeft ? test.getRhs() : test.getLhs());
  if (predicate > Predicate::ne || (other.high > own.low && other.low < own.high))
    return std::nullopt;
  return (predicate == Predicate::ne) == (other.high <= own.low);
}

namespace {
/// Finds what one comparison decides.
class Tracer {
public:
  Tracer(Vote::Decision &decision, SmallVectorImpl<Operation *> &involved)
      : decision(decision), involved(involved), p(decision.op) {}

  bool run() {
    Operation *op = decision.op;
    dependent.insert(op->getResult(0));
    Function works = p.of(Literal{op->getResult(0), decision.worksIf});
    idle = p.both(p.path(op->getBlock()), p.negate(followLatch(works)));
    for (;; op = op->getParentOp()) {
      Block *block = op->getBlock();
      if (!visit(llvm::make_range(std::next(op->getIterator()), block->end())))
        return false;
      if (!block->mightHaveTerminator() || !isDependent(&block->back()))
        return true;
      if (!isa<scf::IfOp>(op->getParentOp()))
        return stops(block);
    }
  }

private:
  /// In `if (count > 0) started = .true.`, the flag takes the comparison's place.
  Function followLatch(Function works) {
    Operation *test = decision.op;
    Loop loop = test->getParentOp();
    if (!loop || !test->hasOneUse())
      return works;
    Operation *user = *test->user_begin();
    for (OpResult result : loop->getResults()) {
      Value flag = loop.carried()[result.getResultNumber()];
      OpOperand &next = loop.body()->back().getOpOperand(result.getResultNumber());
      if (result.use_empty() && flag.getType().isInteger(1) && flag.hasOneUse() &&
          *flag.user_begin() == user && next.get().getDefiningOp() == user && isComputation(user) &&
          p.of(next.get()) == p.either(p.of(flag), works)) {
        latch = &next;
        involved.push_back(*loop);
        return p.of(next.get());
      }
    }
    return works;
  }

  bool isDependent(OpOperand &use) const { return &use != latch && dependent.contains(use.get()); }
  bool isDependent(Operation *op) const {
    return llvm::any_of(op->getOpOperands(), [&](OpOperand &use) { return isDependent(use); });
  }

  bool isSkipped(Block *block, Function when) {
    return p.both(p.path(block), when) == Predicates::kFalse;
  }

  static bool onlyComputes(Block &block) {
    return llvm::all_of(block.without_terminator(),
                        [](Operation &op) { return isComputation(&op); });
  }

  /// Whether the operations use the outcome for nothing but skipping.
  bool visit(llvm::iterator_range<Block::iterator> ops) {
    return llvm::all_of(ops, [&](Operation &op) { return visit(&op); });
  }

  bool visit(Operation *op) {
    if (!isDependent(op))
      return llvm::all_of(op->getRegions(), [&](Region &region) {
        return region.empty() || (visit(region.front()) &&
                                  (isa<scf::IfOp>(op) || !isDependent(&region.front().back())));
      });
    involved.push_back(op);
    if (op->hasTrait<OpTrait::IsTerminator>()) {
      if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp()))
        for (OpOperand &use : op->getOpOperands())
          if (isDependent(use))
            dependent.insert(branch.getResult(use.getOperandNumber()));
      return true;
    }
    dependent.insert_range(op->getResults());
    if (!isa<scf::IfOp>(op))
      return isComputation(op);
    for (Region &side : op->getRegions())
      for (Block &block : side)
        if (isSkipped(&block, idle))
          decision.work.insert(&block);
        else if (!onlyComputes(block))
          return false;
    return true;
  }

  /// Whether the block does no more than its own reads under this condition.
  bool isEmptyIf(Block *block, Function condition) {
    return llvm::all_of(block->without_terminator(), [&](Operation &op) {
      if (!isa<scf::IfOp>(op))
        return isComputation(&op) || isa<ReadOp, TransientOp>(op);
      return llvm::all_of(op.getRegions(), [&](Region &side) {
        return side.empty() || isSkipped(&side.front(), condition) || onlyComputes(side.front());
      });
    });
  }

  /// The outcome reaches the end of a loop's block. Whether the idle outcome ends that loop.
  bool stops(Block *block) {
    Operation *op = decision.stopped = block->getParentOp();
    involved.push_back(op);
    auto loop = dyn_cast<scf::WhileOp>(op);
    if (!op->use_empty() || !(loop || isa<ScanOp>(op)))
      return false;
    if (loop && block == loop.getBeforeBody()) {
      decision.work.insert(loop.getAfterBody());
      return p.implies(idle, p.negate(p.of(loop.getConditionOp().getCondition())));
    }
    Block *head = &op->getRegion(0).front();
    for (auto [flag, next] : llvm::zip_equal(loop ? head->getArguments() : Loop(op).carried(),
                                             block->back().getOperands())) {
      if (!flag.getType().isInteger(1))
        continue;
      for (bool holds : {true, false}) {
        Function stopped = p.of(Literal{flag, holds});
        Function stopsNow = p.of(Literal{next, holds});
        Function lasts = loop ? p.negate(p.of(loop.getConditionOp().getCondition())) : stopsNow;
        if (p.implies(idle, stopsNow) && p.implies(stopped, lasts) && isEmptyIf(head, stopped))
          return true;
      }
    }
    return false;
  }

  Vote::Decision &decision;
  SmallVectorImpl<Operation *> &involved;
  Predicates p;
  /// Whether the comparison runs, and skips the work.
  Function idle = Predicates::kFalse;
  DenseSet<Value> dependent;
  OpOperand *latch = nullptr;
};
} // namespace

static bool matchAccesses(Vote &vote) {
  for (Operation *user : vote.total->getUsers()) {
    auto write = dyn_cast<WriteOp>(user);
    if (write && write.getReduction())
      vote.parts.push_back(write);
    else if (write && !vote.start)
      vote.start = write;
    else if (isa<ReadOp>(user) && !vote.read)
      vote.read = cast<ReadOp>(user);
    else
      return false;
    vote.involved.push_back(user);
  }
  if (vote.parts.empty() || !vote.start || !vote.read)
    return false;
  Block *block = vote.start->getBlock();
  Operation *reader = block->findAncestorOpInBlock(*vote.read);
  return reader && llvm::all_of(vote.parts, [&](WriteOp part) {
           Operation *place = block->findAncestorOpInBlock(*part);
           return place && vote.start->isBeforeInBlock(place) && place->isBeforeInBlock(reader) &&
                  part.getReduction() == vote.getReduction();
         });
}

static bool matchUse(OpOperand &use, Vote &vote) {
  Operation *user = use.getOwner();
  // An operation with two such operands need not rise with the total.
  if (llvm::is_contained(vote.involved, user))
    return false;
  vote.involved.push_back(user);
  bool isSum = vote.getReduction() == Reduction::Add;
  bool rises = vote.getReduction() != Reduction::Min;
  if (auto test = dyn_cast<arith::CmpIOp>(user)) {
    std::optional<bool> high = getHighOutcome(test, use, vote);
    vote.decisions.push_back({.op = user, .worksIf = high == rises});
    return high.has_value();
  }
  if (Loop loop = user) {
    vote.decisions.push_back({.op = user, .stopped = user});
    int64_t step = loop.constantStep().value_or(0);
    return loop.rank() == 1 && use.get() == loop.upper() && user->use_empty() &&
           (rises ? step > 0 : step < 0);
  }
  // An extremum of few parts may be the largest integer, to which nothing can be added.
  return (isa<arith::IndexCastOp, arith::ExtSIOp, arith::MinSIOp, arith::MaxSIOp>(user) ||
          (isSum && isa<arith::AddIOp>(user))) &&
         vote.derived.insert(user->getResult(0));
}

std::optional<Vote> matchVote(TransientOp total) {
  Type type = total.getType().getElementType();
  Vote vote;
  vote.total = total;
  if (total.getType().getRank() != 0 || !type.isIntOrIndex() || type.isInteger(1) ||
      !matchAccesses(vote))
    return std::nullopt;
  vote.isMonotonic =
      vote.getReduction() != Reduction::Add ||
      llvm::all_of(vote.parts, [](WriteOp part) { return getBounds(part.getValue()).low >= 0; });
  vote.derived.insert(vote.read.getResult());
  for (size_t next = 0; next < vote.derived.size(); ++next)
    for (OpOperand &use : Value(vote.derived[next]).getUses())
      if (!matchUse(use, vote))
        return std::nullopt;
  for (Vote::Decision &decision : vote.decisions)
    if (!decision.stopped && !Tracer(decision, vote.involved).run())
      return std::nullopt;
  return vote;
}

} // namespace graupel::sdf
