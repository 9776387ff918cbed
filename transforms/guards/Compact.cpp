// sdf-compact. A costly branch in a vector map becomes
//
//   map i:  if (condition(i)) { if (few lanes are active) append i to a list; else work(i) }
//   map over the list:  work(i)
//
// and what the iteration does afterwards moves to a third map, if it depends on that work.
#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/Iterations.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"
#include "transforms/support/WritingBranches.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_COMPACTPASS
#include "transforms/Passes.h.inc"

/// A list makes each access a gather or a scatter, which costs about so many multiplications.
static constexpr int64_t kCostOfListedAccess = 10;

/// The accesses that differ in container, subscripts or direction.
static int64_t countDistinctAccesses(Operation *op) {
  Accesses distinct;
  for (const Access &access : getAccesses(op))
    if (llvm::none_of(distinct, [&](const Access &other) {
          return other.container == access.container && other.writes == access.writes &&
                 other.indices && access.indices &&
                 compareSubscripts(*other.indices, *access.indices) == Subscripts::Same;
        }))
      distinct.push_back(access);
  return static_cast<int64_t>(distinct.size());
}

static bool isCompacted(scf::IfOp branch) { return !branch.thenBlock()->getOps<LanesOp>().empty(); }

/// The first branch that only other branches enclose, and that is worth a list.
static scf::IfOp findBranch(Block &block, int64_t least) {
  for (auto branch : block.getOps<scf::IfOp>()) {
    if (isCompacted(branch))
      continue;
    if ((branch.getNumResults() == 0 || isa<MapOp>(block.getParentOp())) && onlyWrites(branch) &&
        dependsOnData(branch.getCondition()) &&
        estimateCost(branch) >=
            std::max(least, least == 0 ? 0 : kCostOfListedAccess * countDistinctAccesses(branch)))
      return branch;
    for (Region &side : branch->getRegions())
      if (scf::IfOp inner = side.empty() ? nullptr : findBranch(side.front(), least))
        return inner;
  }
  return {};
}

/// The accesses after `op`, up to the end of `block`.
static Accesses getLaterAccesses(Operation *op, Block *block) {
  Accesses later;
  for (; block->findAncestorOpInBlock(*op); op = op->getParentOp())
    for (Operation *next = op->getNextNode(); next; next = next->getNextNode())
      later.append(getAccesses(next));
  return later;
}

namespace {
class Compactor {
public:
  Compactor(MapOp map, scf::IfOp branch)
      : map(map), loop(map), branch(branch), top(map.getBody()->findAncestorOpInBlock(*branch)),
        b(branch.getLoc(), branch.getContext()) {}

  Attempt check();
  void rewrite(int64_t fewerThan, int64_t listWidth);

private:
  bool canRecompute(Operation *op) const;
  Value bring(Value value, Operation *savePoint, IRMapping &copies);
  void dropResults();
  void splitOffRest();

  MapOp map;
  Loop loop;
  scf::IfOp branch;
  /// The operation of the map's body that is or that holds the branch.
  Operation *top;
  bool mustSplit = false;
  ImplicitLocOpBuilder b;
};
} // namespace

Attempt Compactor::check() {
  if (mayFail(map) || hasOrderedReduction(getAccesses(map)))
    return Attempt::illegal("it holds an error path or a sum, whose order a list would lose");
  Accesses own = getAccesses(branch);
  for (const Access &access : own)
    if (loop.defines(access.container) && !access.container.getDefiningOp<TableOp>())
      return Attempt::illegal("its branch shares '" + getName(access.container) +
                              "' with the rest of the iteration");
  for (Operation *op = branch; op != top; op = op->getParentOp())
    if (auto hazard = findHazard(own, getLaterAccesses(op, op->getBlock()), map.getBody()))
      return Attempt::illegal(hazard->describe() + ", under one condition");
  mustSplit = branch.getNumResults() != 0 ||
              findHazard(own, getLaterAccesses(top, map.getBody()), map.getBody()).has_value();
  return mustSplit ? checkSplit(loop, top->getNextNode()) : Attempt::done();
}

/// A read gives the same after the map, unless more than the branch writes the container.
bool Compactor::canRecompute(Operation *op) const {
  auto read = dyn_cast<ReadOp>(op);
  if (!read)
    return isMovable(op) && estimateCost(op) <= 1;
  return !loop.defines(read.getContainer()) &&
         llvm::none_of(getAccessesTo(read.getContainer()), [&](const Access &access) {
           return access.writes && map->isAncestor(access.op) && !branch->isAncestor(access.op);
         });
}

/// Gives the list's map a value of the first. What it cannot compute again is saved in an array.
Value Compactor::bring(Value value, Operation *savePoint, IRMapping &copies) {
  if (!loop.defines(value) || copies.contains(value))
    return copies.lookupOrDefault(value);
  if (Operation *op = value.getDefiningOp(); canRecompute(op)) {
    for (Value operand : op->getOperands())
      bring(operand, savePoint, copies);
    b.clone(*op, copies);
    return copies.lookup(value);
  }
  Value array = createIterationArray(loop, getName(value),
                                     ArrayType::get(b.getContext(), {}, value.getType()), {});
  OpBuilder saver(savePoint);
  WriteOp::create(saver, b.getLoc(), value, array, buildIterationNumber(saver, loop, loop.index()));
  copies.map(value,
             ReadOp::create(b, array, buildIterationNumber(b, loop, copies.lookup(loop.index()))));
  return copies.lookup(value);
}

void Compactor::dropResults() {
  b.setInsertionPoint(branch);
  auto plain = scf::IfOp::create(b, branch.getCondition(), /*withElseRegion=*/false);
  b.setInsertionPoint(plain.thenYield());
  moveBody(branch.thenBlock(), b);
  branch.erase();
  top = branch = plain;
}

void Compactor::splitOffRest() {
  auto rest = cast<MapOp>(*split(loop, top->getNextNode()));
  rest.setVector(map.getVector());
}

void Compactor::rewrite(int64_t fewerThan, int64_t listWidth) {
  settleArithmetic(map->getParentOfType<ModuleOp>());
  // What all iterations agree on needs no array.
  for (Operation &op : llvm::make_early_inc_range(map.getBody()->without_terminator()))
    if (isMovable(&op) && !isa<math::MathDialect>(op.getDialect()) &&
        llvm::none_of(op.getOperands(), [&](Value in) { return loop.defines(in); }))
      op.moveBefore(map);
  readResultsAgain(branch);
  if (branch.getNumResults() != 0)
    dropResults();
  if (mustSplit)
    splitOffRest();

  b.setInsertionPoint(map);
  Value one = arith::ConstantIndexOp::create(b, 1);
  Value list =
      createIterationArray(loop, "list", ArrayType::get(b.getContext(), {}, b.getI32Type()), {});
  Value count = TransientOp::create(b, ArrayType::get(b.getContext(), {}, b.getIndexType()),
                                    "count", ValueRange());
  WriteOp::create(b, arith::ConstantIndexOp::create(b, 0), count, ValueRange());

  Block *work = branch.thenBlock();
  llvm::SetVector<Value> inputs;
  getUsedValuesDefinedAbove(branch.getThenRegion(), inputs);
  SmallVector<Operation *> ops(llvm::make_pointer_range(work->without_terminator()));
  b.setInsertionPointToStart(work);
  auto choice = scf::IfOp::create(b, ChooseOp::create(b, "lanes", LanesOp::create(b), fewerThan),
                                  /*withElseRegion=*/true);
  // The list holds offsets from the lower bound, which fit its 32 bits better than indices do.
  b.setInsertionPoint(choice.thenYield());
  auto append =
      AppendOp::create(b, arith::SubIOp::create(b, loop.index(), loop.lower()), list, count);

  b.setInsertionPointAfter(map);
  auto listed = MapOp::create(b, (loop.label() + ".list").str(), one,
                              ValueRange(ReadOp::create(b, count, ValueRange())), one);
  listed.getIndices().front().setLoc(NameLoc::get(b.getStringAttr("point"), b.getLoc()));
  listed.setVector(listWidth);
  b.setInsertionPointToStart(listed.getBody());
  Value offset = ReadOp::create(b, list, listed.getIndices().front());
  IRMapping copies;
  copies.map(loop.index(),
             arith::AddIOp::create(b, arith::IndexCastOp::create(b, b.getIndexType(), offset),
                                   loop.lower()));
  for (Value input : inputs)
    bring(input, append, copies);
  for (Operation *op : ops) {
    b.clone(*op, copies);
    op->moveBefore(choice.elseYield());
  }
}

namespace {
struct Compact : impl::CompactPassBase<Compact> {
  using Base::Base;

  Attempt compact(Loop loop) {
    auto map = dyn_cast<MapOp>(*loop);
    int64_t lanes = map ? static_cast<int64_t>(map.getVector().value_or(1)) : 1;
    if (lanes == 1 || map.getThreads() || loop.constantStep() != 1 ||
        loop.label().contains(".list"))
      return Attempt::unsuited("it is not a vector map with a step of 1 that one thread runs");
    scf::IfOp branch = findBranch(*map.getBody(), least);
    if (!branch)
      return Attempt::unsuited("it has no costly branch on data that only writes");
    Compactor compactor(map, branch);
    Attempt attempt = compactor.check();
    if (attempt)
      compactor.rewrite(llvm::divideCeilSigned(lanes * percent, 100) + 1, width ? width : lanes);
    return attempt;
  }

  void runOnOperation() override {
    if (failed(checkCount(getOperation(), getArgument(), least)))
      return signalPassFailure();
    if (percent < 1 || percent > 100 || width > 64 || (width != 0 && !llvm::isPowerOf2_64(width))) {
      emitError(UnknownLoc::get(&getContext()))
          << "sdf-compact needs a percentage from 1 to 100, and a width of 0, 1, 2, 4 ... 64";
      return signalPassFailure();
    }
    if (failed(applyToLoops(getOperation(), label, "compact",
                            [&](Loop loop) { return compact(loop); })))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
