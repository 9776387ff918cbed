// Copies loops for each value of a switch that decides where they read and write:
//
//   scan j = 1 .. m                              if down
//     k = down ? j : m + 1 - j           =>        scan j = 1 .. m:  w(j) = ...
//     w(k) = ...                                 else
//                                                  scan j = 1 .. m:  w(m + 1 - j) = ...
//
// The analyses then see linear subscripts, constant steps, and one array behind each pointer. All
// statements from the first such use to the last are copied together, so that they can still fuse.
#include "ir/analysis/Conditions.h"
#include "ir/analysis/Matchers.h"
#include "ir/analysis/ValueNumbers.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_UNSWITCHPASS
#include "transforms/Passes.h.inc"

namespace {
struct Switch {
  /// As the first user has it.
  Value condition;
  /// The loops, and the operations in loops, that it steers.
  SmallVector<Operation *> users;
};
} // namespace
/// By the representative of their condition.
using Switches = llvm::MapVector<Value, Switch>;

/// The array that a side of a branch accesses first, if all it does is move values.
static Value getMovedArray(Block *side) {
  Value first;
  for (Operation &op : side->without_terminator()) {
    if (isa<ReadOp, WriteOp>(op))
      first = first ? first : getAccesses(&op).front().container;
    else if (!isMovable(&op) || llvm::any_of(op.getResultTypes(), llvm::IsaPred<FloatType>))
      return {};
  }
  return first;
}

/// Whether the branch does one access to either of two arrays, as one through a pointer does.
static bool choosesArray(scf::IfOp branch) {
  if (!branch.elseBlock())
    return false;
  Value first = getMovedArray(branch.thenBlock());
  Value second = getMovedArray(branch.elseBlock());
  return first && second && first != second;
}

static bool movesWithLoop(Value value) {
  return llvm::any_of(llvm::make_first_range(Linear::of(value).terms), Loop::ofIndex);
}

static Switches findSwitches(ProgramOp program, ValueNumbers &numbers) {
  Switches switches;
  auto add = [&](Value condition, Operation *user) {
    if (isKnownAtEntry(condition))
      switches.insert({numbers.represent(condition), {condition, {}}})
          .first->second.users.push_back(user);
  };
  auto addChoices = [&](Value integer, Operation *user, bool mustMove) {
    for (Linear sum = Linear::of(integer); Value term : llvm::make_first_range(sum.terms))
      if (std::optional<Choice> choice = matchChoice(term);
          choice && (!mustMove || movesWithLoop(choice->ifTrue) || movesWithLoop(choice->ifFalse)))
        add(choice->condition, user);
  };
  program.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return WalkResult::skip();
    if (Loop loop = op)
      addChoices(loop.step(), op, /*mustMove=*/false);
    else if (auto branch = dyn_cast<scf::IfOp>(op);
             branch && choosesArray(branch) && !getEnclosingLoops(op).empty())
      add(branch.getCondition(), op);
    else if (isa<ReadOp, WriteOp>(op))
      for (Access access = getAccesses(op).front(); Value subscript : *access.indices)
        addChoices(subscript, op, /*mustMove=*/true);
    return WalkResult::advance();
  });
  return switches;
}

/// The adjacent statements, outside all loops, that hold the users, which are in source order.
/// They end where no later one uses an array that they declare.
static SmallVector<Operation *> findSpan(ArrayRef<Operation *> users) {
  Operation *first = users.front();
  for (Operation *op = first; !isa<ProgramOp>(op); op = op->getParentOp())
    if (isRepetition(op))
      first = op;
  while (!first->getBlock()->findAncestorOpInBlock(*users.back()))
    first = first->getParentOp();
  Block *block = first->getBlock();
  Operation *last = block->findAncestorOpInBlock(*users.back());
  SmallVector<Operation *> span;
  for (Operation *op = first; op && !last->isBeforeInBlock(op); op = op->getNextNode()) {
    span.push_back(op);
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<ArrayType>))
      for (Operation *user : op->getUsers())
        if (user = block->findAncestorOpInBlock(*user); last->isBeforeInBlock(user))
          last = user;
  }
  return span;
}

namespace {
/// Fills one side of the new branch.
class Copier {
public:
  Copier(Block *side, bool holds, const DenseSet<Value> &switches)
      : builder(OpBuilder::atBlockBegin(side)), switches(switches),
        loc(side->getParentOp()->getLoc()),
        outcome(arith::ConstantOp::create(builder, loc, builder.getBoolAttr(holds))) {}

  void copy(ArrayRef<Operation *> span, ArrayRef<Value> results) {
    for (Operation *op : span)
      builder.clone(*op, copies);
    scf::YieldOp::create(builder, loc, llvm::map_to_vector(results, [&](Value result) {
                           return copies.lookup(result);
                         }));
    Operation *branch = outcome.getParentBlock()->getParentOp();
    builder.setInsertionPointAfterValue(outcome);
    for (Value value : switches)
      if (Value copy = copies.lookupOrNull(value))
        copy.replaceAllUsesWith(outcome);
    SmallVector<OpOperand *> inputs;
    outcome.getParentBlock()->walk([&](Operation *op) {
      for (OpOperand &use : op->getOpOperands())
        if (!branch->isAncestor(use.get().getParentBlock()->getParentOp()))
          inputs.push_back(&use);
    });
    for (OpOperand *use : inputs)
      use->set(specialize(use->get()));
  }

private:
  /// Computes a value from before the branch again, if it follows from the switch.
  Value specialize(Value value) {
    if (switches.contains(value))
      return outcome;
    Operation *op = value.getDefiningOp();
    if (!op || !isComputation(op))
      return value;
    if (Value known = specialized.lookup(value))
      return known;
    SmallVector<Value> operands =
        llvm::map_to_vector(op->getOperands(), [&](Value operand) { return specialize(operand); });
    if (llvm::equal(operands, op->getOperands()))
      return specialized[value] = value;
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    return specialized[value] = copy->getResult(0);
  }

  OpBuilder builder;
  const DenseSet<Value> &switches;
  Location loc;
  Value outcome;
  IRMapping copies;
  DenseMap<Value, Value> specialized;
};
} // namespace

/// `switches` holds all values that equal the condition.
static void unswitch(Value condition, const DenseSet<Value> &switches,
                     SmallVector<Operation *> span) {
  // What later statements use stays in plain sight if it can, since they may end loops at it.
  Operation *front = span.front();
  assert(front->getNumRegions() != 0 && "the first user is a loop, or lies in one");
  llvm::erase_if(span, [&](Operation *op) {
    if (!isMovable(op) || op->getNumResults() == 0 || !canMakeAvailable(op->getResult(0), front))
      return false;
    makeAvailable(op->getResult(0), front);
    return true;
  });
  makeAvailable(condition, front);
  OpBuilder builder(front);

  Block *block = front->getBlock();
  SmallVector<Value> results;
  for (Operation *op : span)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return span.back()->isBeforeInBlock(block->findAncestorOpInBlock(*user));
          }))
        results.push_back(result);
  auto branch = scf::IfOp::create(builder, front->getLoc(), ValueRange(results).getTypes(),
                                  condition, /*addThenBlock=*/true, /*addElseBlock=*/true);
  Copier(branch.thenBlock(), true, switches).copy(span, results);
  Copier(branch.elseBlock(), false, switches).copy(span, results);
  for (auto [old, fresh] : llvm::zip_equal(results, branch.getResults()))
    old.replaceAllUsesWith(fresh);
  for (Operation *op : llvm::reverse(span))
    op->erase();
}

namespace {
struct Unswitch : impl::UnswitchPassBase<Unswitch> {
  using Base::Base;

  /// Takes the first switch for which `budget` suffices, and charges it.
  static bool unswitchOne(ProgramOp program, int64_t &budget) {
    ValueNumbers numbers;
    for (auto &entry : findSwitches(program, numbers)) {
      Value condition = entry.second.condition;
      SmallVector<Operation *> span = findSpan(entry.second.users);
      int64_t size = 0;
      for (Operation *op : span)
        size += countOperations(op);
      if (size > budget || !canMakeAvailable(condition, span.front()) ||
          llvm::any_of(span, [](Operation *op) {
            return isa<ExpectOp, ShapeOp, ReplyOp>(op) ||
                   op->hasTrait<OpTrait::IsIsolatedFromAbove>();
          }))
        continue;
      DenseSet<Value> equal = {entry.first};
      program.walk([&](Operation *op) {
        for (Value result : op->getResults())
          if (result.getType().isInteger(1) && numbers.represent(result) == entry.first)
            equal.insert(result);
      });
      unswitch(condition, equal, std::move(span));
      budget -= size;
      return true;
    }
    return false;
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<ProgramOp> program = getProgram(module);
    if (failed(program) || failed(checkCount(module, getArgument(), most)))
      return signalPassFailure();
    bool changed = false;
    for (int64_t budget = most; unswitchOne(*program, budget); changed = true)
      simplify(module);
    finishPass(module, changed, getArgument(),
               "no switch chooses the arrays or subscripts of loops that are small enough");
  }
};
} // namespace

} // namespace graupel::sdf
