// sdf-fission, and the splitting that other passes use.
#include "ir/dialect/Iterations.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_FISSIONPASS
#include "transforms/Passes.h.inc"

Value buildIterationNumber(OpBuilder &builder, Loop loop, Value index) {
  Location loc = loop->getLoc();
  Linear offset = Linear::of(index) - Linear::of(loop.lower());
  if (loop.hasUnitStep())
    return (offset * (loop.constantStep() == 1 ? 1 : -1) + 1).build(builder, loc);
  return builder.createOrFold<arith::DivSIOp>(
      loc, (offset + Linear::of(loop.step())).build(builder, loc), loop.step());
}

Value createIterationArray(Loop loop, StringRef name, ArrayType type, ValueRange extents,
                           bool isLast) {
  OpBuilder builder(*loop);
  std::optional<int64_t> most = getMostIterations(loop);
  SmallVector<int64_t> shape(type.getShape());
  shape.insert(isLast ? shape.end() : shape.begin(), most.value_or(ShapedType::kDynamic));
  SmallVector<Value> allExtents(extents);
  if (!most)
    allExtents.insert(isLast ? allExtents.end() : allExtents.begin(),
                      buildIterationNumber(builder, loop, loop.upper()));
  return TransientOp::create(builder, loop->getLoc(),
                             ArrayType::get(builder.getContext(), shape, type.getElementType()),
                             name.empty() ? "value" : name, allExtents);
}

/// The operations of the body before `first`, and from it on.
static std::array<SmallVector<Operation *>, 2> getParts(Loop loop, Operation *first) {
  std::array<SmallVector<Operation *>, 2> parts;
  for (Operation &op : loop.body()->without_terminator())
    parts[op.isBeforeInBlock(first) ? 0 : 1].push_back(&op);
  return parts;
}

static bool isUsedFrom(Value value, Operation *first) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return !first->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(first);
  });
}

static bool canExpand(TransientOp transient, Loop loop) {
  return llvm::all_of(transient.getExtents(),
                      [&](Value n) { return canMakeAvailable(n, *loop); }) &&
         llvm::all_of(transient->getUsers(), llvm::IsaPred<ReadOp, WriteOp>);
}

Attempt checkSplit(Loop loop, Operation *first) {
  if (loop->getNumResults() != 0)
    return Attempt::illegal(explainSequential(cast<ScanOp>(*loop)));
  auto [before, after] = getParts(loop, first);
  auto writes = [](Operation *op) { return !wouldOpBeTriviallyDead(op); };
  if (mayFail(*loop) && llvm::any_of(before, writes) && llvm::any_of(after, writes))
    return Attempt::illegal("it holds an error path, and another failure might be reported");
  for (Operation *op : before)
    if (auto transient = dyn_cast<TransientOp>(op))
      if (isUsedFrom(transient, first) && !canExpand(transient, loop))
        return Attempt::illegal("the size of '" + transient.getName() +
                                "' varies between iterations");

  auto shared = [&](ArrayRef<Operation *> ops) {
    Accesses accesses = getAccesses(ops);
    llvm::erase_if(accesses, [&](const Access &access) {
      return loop.defines(access.container) || (loop.isMap() && !hasOrderedReduction(access));
    });
    return accesses;
  };
  if (auto hazard = findHazard(shared(after), shared(before), loop->getBlock(),
                               Order{loop, loop, Order::Later}))
    return Attempt::illegal(hazard->describe() + " in a later iteration");
  return Attempt::done();
}

/// Gives each iteration its own part of a larger transient.
static void expand(TransientOp transient, Loop loop) {
  for (Value extent : transient.getExtents())
    makeAvailable(extent, *loop);
  bool isLast = !runsAlongFirstDimension(loop);
  Value array = createIterationArray(loop, transient.getName(), transient.getType(),
                                     transient.getExtents(), isLast);
  for (OpOperand &use : llvm::make_early_inc_range(transient->getUses())) {
    Operation *user = use.getOwner();
    unsigned position = use.getOperandNumber();
    OpBuilder builder(user);
    use.set(array);
    user->insertOperands(isLast ? user->getNumOperands() : position + 1,
                         buildIterationNumber(builder, loop, loop.index()));
  }
  transient.erase();
}

namespace {
/// Brings values of the first loop into the second.
class Bridge {
public:
  Bridge(Loop from, Loop to) : from(from), to(to), builder(OpBuilder::atBlockBegin(to.body())) {
    copies.map(from.index(), to.index());
  }

  Value get(Value value) {
    if (!from.defines(value) || copies.contains(value))
      return copies.lookupOrDefault(value);
    Operation *op = value.getDefiningOp();
    if (canRecompute(op)) {
      for (Value operand : op->getOperands())
        get(operand);
      builder.clone(*op, copies);
      return copies.lookup(value);
    }
    auto type = ArrayType::get(builder.getContext(), {}, value.getType());
    Value array = createIterationArray(from, getName(value), type, {});
    OpBuilder store(op->getNextNode());
    WriteOp::create(store, op->getLoc(), value, array,
                    buildIterationNumber(store, from, from.index()));
    Value copy =
        ReadOp::create(builder, op->getLoc(), array, buildIterationNumber(builder, to, to.index()));
    copies.map(value, copy);
    return copy;
  }

private:
  /// Subscripts, and reads of what both loops leave alone.
  bool canRecompute(Operation *op) {
    if (auto read = dyn_cast<ReadOp>(op))
      return !writesTo(*from, read.getContainer()) && !writesTo(*to, read.getContainer());
    return isMovable(op) && llvm::none_of(op->getOperandTypes(), llvm::IsaPred<FloatType>);
  }

  Loop from, to;
  OpBuilder builder;
  IRMapping copies;
};
} // namespace

Loop split(Loop loop, Operation *first) {
  for (auto transient : llvm::make_early_inc_range(loop.body()->getOps<TransientOp>()))
    if (transient->isBeforeInBlock(first) && isUsedFrom(transient, first))
      expand(transient, loop);

  OpBuilder builder(*loop);
  builder.setInsertionPointAfter(*loop);
  Loop second = createLoop(builder, loop.isMap(), loop, loop.lower(), loop.upper(), loop.step());
  SmallVector<Operation *> moved = getParts(loop, first)[1];
  for (Operation *op : moved)
    op->moveBefore(second.body()->getTerminator());
  Bridge bridge(loop, second);
  for (Operation *op : moved)
    op->walk([&](Operation *inner) {
      for (OpOperand &use : inner->getOpOperands())
        use.set(bridge.get(use.get()));
    });
  return second;
}

static SmallVector<Operation *> getWriters(Loop loop) {
  SmallVector<Operation *> writers;
  for (Operation &op : loop.body()->without_terminator())
    if (!wouldOpBeTriviallyDead(&op))
      writers.push_back(&op);
  return writers;
}

static Attempt splitAfter(Loop loop, ArrayRef<Operation *> ends) {
  for (Operation *last : ends)
    if (Attempt attempt = checkSplit(loop, last->getNextNode()); !attempt)
      return attempt;
  for (Operation *last : llvm::reverse(ends))
    split(loop, last->getNextNode());
  return Attempt::done();
}

Attempt splitAroundMaps(Loop loop) {
  SmallVector<Operation *> writers = getWriters(loop), ends;
  for (auto [writer, next] : llvm::zip(writers, ArrayRef(writers).drop_front(!writers.empty())))
    if (isa<MapOp>(writer) || isa<MapOp>(next))
      ends.push_back(writer);
  if (ends.empty())
    return Attempt::unsuited("it holds no map beside other statements that write");
  return splitAfter(loop, ends);
}

namespace {
struct Fission : impl::FissionPassBase<Fission> {
  using Base::Base;

  Attempt splitAfterWrites(Loop loop) {
    SmallVector<Operation *> writers = getWriters(loop);
    if (after == 0 || after >= writers.size())
      return Attempt::unsuited(
          "'after' must lie between 1 and the number of its statements that write, which is " +
          Twine(writers.size()));
    return splitAfter(loop, writers[after - 1]);
  }

  void runOnOperation() override {
    // Each loop is split once, although both parts may qualify again.
    llvm::StringSet<> finished;
    auto once = [&](Loop loop) {
      if (finished.contains(loop.label()))
        return Attempt::unsuited("it has been split");
      Attempt attempt = aroundMaps ? splitAroundMaps(loop) : splitAfterWrites(loop);
      if (attempt)
        finished.insert(loop.label());
      return attempt;
    };
    if (failed(applyToLoops(getOperation(), label, "split", once)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
