// The statements from a total's start to its last consequence become one map, in which each column
// has a total of its own:
//
//   scan k                                        map i
//     if count(active) == 0:  exit          =>      scan k
//     map i:  if active(i):  ...                      if not active(i):  exit
//                                                     if active(i):  ...
//
// A column then runs a part of what it ran before, and the rest is proved to have had no effect.
#include "transforms/support/SplitVotes.h"

#include "transforms/support/Accumulators.h"
#include "transforms/support/ColumnMap.h"
#include "transforms/support/IdleColumn.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
/// Adjacent statements, and the votes that lie within them.
class Span {
public:
  explicit Span(const Vote &vote) : first(vote.start), last(vote.start) { add(vote); }

  /// Takes in the other votes that would tie the columns together here. Fails for any other total.
  bool close(ArrayRef<TransientOp> totals) {
    for (bool grew = true; std::exchange(grew, false);)
      for (TransientOp total : totals) {
        if (llvm::is_contained(containers, total.getResult()) || !isReducedAndUsed(total))
          continue;
        std::optional<Vote> vote = matchVote(total);
        if (!vote)
          return false;
        add(*vote);
        grew = true;
      }
    return true;
  }

  SmallVector<Operation *> getStatements() const {
    return llvm::to_vector(llvm::make_pointer_range(
        llvm::make_range(first->getIterator(), std::next(last->getIterator()))));
  }

  SmallVector<Vote, 0> votes;
  SmallVector<Value> containers;

private:
  bool contains(Operation *op) const {
    op = first->getBlock()->findAncestorOpInBlock(*op);
    return op && !op->isBeforeInBlock(first) && !last->isBeforeInBlock(op);
  }

  bool isReducedAndUsed(TransientOp total) const {
    bool isReduced = false, isUsed = false;
    for (const Access &access : getAccessesTo(total))
      if (contains(access.op))
        (access.reads && access.writes ? isReduced : isUsed) = true;
    return isReduced && isUsed;
  }

  void add(Vote vote) {
    // Each execution of the start makes the total anew.
    vote.total->moveBefore(vote.start);
    include(vote.total);
    for (Operation *op : vote.involved)
      include(op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp() : op);
    containers.push_back(vote.total);
    votes.push_back(std::move(vote));
  }

  void include(Operation *op) {
    while (!first->getBlock()->findAncestorOpInBlock(*op))
      first = last = first->getParentOp();
    op = first->getBlock()->findAncestorOpInBlock(*op);
    if (op->isBeforeInBlock(first))
      first = op;
    if (last->isBeforeInBlock(op))
      last = op;
  }

  Operation *first, *last;
};
} // namespace

/// Without a sweep in or around it, a vote costs no more than one further loop.
static bool isWorthwhile(ArrayRef<Operation *> statements) {
  auto find = [](Operation *op) { return WalkResult(failure(isa<ScanOp, scf::WhileOp>(op))); };
  return statements.front()->getParentOfType<ScanOp>() ||
         statements.front()->getParentOfType<scf::WhileOp>() ||
         llvm::any_of(statements, [&](Operation *op) { return op->walk(find).wasInterrupted(); });
}

/// The costliest of the loops over the columns that vote, or null.
static Loop chooseModel(ProgramOp program, const Vote &vote, ArrayRef<Operation *> statements) {
  WriteOp part = vote.parts.front(), start = vote.start;
  SmallVector<Loop> around = getEnclosingLoops(part, start->getParentOp());
  auto *voters = llvm::find_if(
      around, [](Loop loop) { return loop.isMap() && runsAlongFirstDimension(loop); });
  if (voters == around.end())
    return {};
  ColumnAxis axis(program, *voters);
  Loop model = *voters;
  for (Operation *statement : statements)
    for (Loop loop : getLoops(statement))
      if (axis.isColumnLoop(*loop) && estimateCost(*loop) > estimateCost(*model))
        model = loop;
  return model;
}

/// What the statements use, if nothing but the votes keeps them from becoming one map.
static std::optional<ColumnUses> findUses(const ColumnAxis &axis, const Span &span,
                                          ArrayRef<Operation *> statements) {
  auto isAvailable = [&](Value value) { return canMakeAvailable(value, statements.front()); };
  ColumnUses all;
  for (Operation *statement : statements) {
    ColumnUses uses(axis, statement, span.containers);
    if (isa<ExpectOp, ShapeOp>(statement) || !uses.getObstacle().empty() ||
        !all.findObstacle(uses).empty() ||
        (isa<TransientOp>(statement) && !llvm::all_of(statement->getOperands(), isAvailable)))
      return std::nullopt;
    all.add(uses);
  }
  for (Loop loop : all.columnLoops) {
    ColumnAxis::Range range = axis.getRange(loop);
    for (const Linear &linear : {range.first, range.last, axis.getShift(loop)})
      if (!llvm::all_of(llvm::make_first_range(linear.terms), isAvailable))
        return std::nullopt;
  }
  return all;
}

/// Whether the block has an effect outside `scope` that belongs to no column.
static bool hasUniformEffect(Block &block, Operation *scope, const ColumnAxis &axis) {
  auto isColumnLoop = [&](Loop loop) { return axis.isColumnLoop(*loop); };
  auto find = [&](Operation *op) {
    auto write = dyn_cast<WriteOp>(op);
    bool isEffect = write ? !scope->isAncestor(write.getContainer().getParentBlock()->getParentOp())
                          : op->getNumRegions() == 0 && !isa<ReadOp, TransientOp>(op) &&
                                !isMemoryEffectFree(op);
    return WalkResult(failure(isEffect && llvm::none_of(getEnclosingLoops(op), isColumnLoop)));
  };
  return block.walk(find).wasInterrupted();
}

/// The same proof, with what the columns do by themselves before the statements. That is where a
/// mask may have been cleared or copied.
static bool isIdleInContext(const Vote &vote, const Vote::Decision &decision,
                            const ColumnAxis &axis, ArrayRef<Operation *> statements,
                            ColumnUses uses) {
  SmallVector<Operation *> all;
  for (Operation *op = statements.front()->getPrevNode(); op; op = op->getPrevNode()) {
    ColumnUses earlier(axis, op);
    if (!earlier.getObstacle().empty() || !uses.findObstacle(earlier).empty())
      break;
    uses.add(earlier);
    all.push_back(op);
  }
  std::ranges::reverse(all);
  llvm::append_range(all, statements);
  return isIdleWhenOutvoted(vote, decision, axis, all, uses);
}

static bool canSplit(const Vote &vote, const ColumnAxis &axis, ArrayRef<Operation *> statements,
                     const ColumnUses &uses) {
  bool isVouched =
      llvm::all_of(vote.parts, [](WriteOp part) { return part->hasAttr(kVouchedAttr); });
  return llvm::all_of(vote.decisions, [&](const Vote::Decision &decision) {
    SmallVector<Block *> skipped(decision.work.getArrayRef());
    if (decision.stopped)
      for (Region &region : decision.stopped->getRegions())
        skipped.push_back(&region.front());
    if (llvm::any_of(skipped, [&](Block *block) {
          return hasUniformEffect(*block, block->getParentOp(), axis);
        }))
      return false;
    // Going on until the last column is done is too often meant, for a promise to override it.
    if ((isVouched && !decision.stopped) ||
        (vote.isMonotonic && (isIdleWhenOutvoted(vote, decision, axis, statements, uses) ||
                              isIdleInContext(vote, decision, axis, statements, uses))))
      return true;
    emitRemark(decision.op->getLoc())
        << "'" << TransientOp(vote.total).getName() << "' stays a total over all columns: the work "
        << "that it decides on may change a column that has not asked for it; mask that work"
        << (decision.stopped ? ""
                             : ", or declare the counting loop parallel with --assume-parallel");
    return false;
  });
}

/// Splits the vote, and takes the transients that go with its column loops out of `totals`.
static bool split(ProgramOp program, const Vote &vote, SmallVectorImpl<TransientOp> &totals) {
  Span span(vote);
  if (!span.close(totals))
    return false;
  SmallVector<Operation *> statements = span.getStatements();
  Loop model = isWorthwhile(statements) ? chooseModel(program, vote, statements) : Loop();
  if (!model)
    return false;
  ColumnAxis axis(program, model);
  std::optional<ColumnUses> uses = findUses(axis, span, statements);
  if (!uses || !llvm::is_contained(uses->columnLoops, model) ||
      !llvm::all_of(span.votes,
                    [&](const Vote &each) { return canSplit(each, axis, statements, *uses); }))
    return false;

  for (const Vote &each : span.votes)
    for (WriteOp part : each.parts) {
      expandReduction(part);
      part->removeAttr(kVouchedAttr);
    }
  // Other transients may be used after the statements.
  Operation *front = statements.front();
  llvm::erase_if(statements, [&](Operation *op) {
    if (!isa<TransientOp>(op) || llvm::is_contained(span.containers, op->getResult(0)))
      return false;
    makeAvailable(op->getResult(0), front);
    return true;
  });
  llvm::erase_if(totals, [&](TransientOp total) {
    return llvm::any_of(uses->columnLoops, [&](Loop loop) { return loop->isAncestor(total); });
  });
  buildColumnMap(axis, statements, *uses, model);
  return true;
}

bool splitVotes(ProgramOp program) {
  SmallVector<TransientOp> totals;
  program.walk([&](TransientOp transient) {
    if (transient.getType().getRank() == 0)
      totals.push_back(transient);
  });
  bool changed = false;
  for (TransientOp total : SmallVector<TransientOp>(totals))
    if (llvm::is_contained(totals, total))
      if (std::optional<Vote> vote = matchVote(total))
        changed |= split(program, *vote, totals);
  return changed;
}

} // namespace graupel::sdf
