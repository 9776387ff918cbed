// sdf-pack. In each tile of columns and levels, the iterations of the inner loop are taken apart:
//
//   1. what needs neither the branch nor a carried value, which lists the points that take it;
//   2. the branch, as a map over that list;
//   3. the rest, in the loop's own order.
#include "ir/dialect/Iterations.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"
#include "transforms/support/WritingBranches.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_PACKPASS
#include "transforms/Passes.h.inc"

/// A list costs a few dozen instructions for each point.
static constexpr int64_t kWorthPacking = 400;
static constexpr int64_t kMostPoints = 1 << 16;

/// The first costly branch of that kind that only other branches enclose.
static scf::IfOp findBranch(Block &block, int64_t leastCost) {
  for (auto branch : block.getOps<scf::IfOp>()) {
    if (onlyWrites(branch) && estimateCost(branch) >= leastCost &&
        dependsOnData(branch.getCondition()))
      return branch;
    if (scf::IfOp inner = findBranch(*branch.thenBlock(), leastCost))
      return inner;
  }
  return {};
}

namespace {
class Packer {
public:
  Packer(Loop columns, Loop levels, scf::IfOp branch)
      : columns(columns), levels(levels), branch(branch), b(branch.getLoc(), branch.getContext()) {}

  Attempt check();
  void rewrite(int64_t width, int64_t depth);

private:
  bool isEarly(Value value) const {
    return !levels.defines(value) || value == levels.index() ||
           early.contains(value.getDefiningOp());
  }
  bool canGoFirst(Operation *op) const;
  bool mayOvertake(Operation *op) const;
  bool classify(Block &block);
  DenseSet<Value> findStale(bool afterBranch) const;
  Value number(int64_t value) { return arith::ConstantIndexOp::create(b, value); }
  Value declare(StringRef name, ArrayRef<int64_t> shape, Type element);
  Value copy(Value value, IRMapping &copies);
  void emitFirstPart(Block &block, IRMapping &copies);
  void emitList();

  Loop columns, levels;
  scf::IfOp branch;
  ImplicitLocOpBuilder b;
  /// The operations of the first part, in order, and the accesses of the third.
  llvm::SetVector<Operation *> early;
  Accesses late;
  bool isAfterBranch = false;

  int64_t tileWidth = 0;
  Value list, count;
  /// Where the first part puts the values that a later one cannot compute again.
  llvm::MapVector<Value, Value> saved;
  std::array<Value, 2> place;
};
} // namespace

bool Packer::canGoFirst(Operation *op) const {
  return llvm::all_of(getInputs(op), [&](Value value) { return isEarly(value); }) &&
         !findHazard(late, getAccesses(op), levels.body());
}

/// Of the values after the branch only conditions go first: they are smaller than their operands.
/// So do the writes that concern nothing but a reduction.
bool Packer::mayOvertake(Operation *op) const {
  if (op->getNumResults() != 0)
    return isMovable(op) && op->getNumResults() == 1 && op->getResult(0).getType().isInteger(1);
  Accesses accesses = getAccesses(op);
  auto reduces = [](const Access &access) {
    auto write = dyn_cast<WriteOp>(access.op);
    return write && write.getReduction();
  };
  return llvm::all_of(accesses, reduces) &&
         !findHazard(getAccesses(branch), accesses, levels.body());
}

/// Returns whether the branch, and the conditions on the way to it, can go before all that is late.
bool Packer::classify(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (&op == branch) {
      isAfterBranch = true;
      if (!canGoFirst(branch))
        return false;
    } else if (op.isAncestor(branch)) {
      auto outer = cast<scf::IfOp>(op);
      if (!isEarly(outer.getCondition()) || !classify(*outer.thenBlock()))
        return false;
      for (Operation &other : outer.getElseRegion().getOps())
        late.append(getAccesses(&other));
    } else if (!isa<TransientOp>(op) && canGoFirst(&op) && (!isAfterBranch || mayOvertake(&op))) {
      early.insert(&op);
    } else {
      late.append(getAccesses(&op));
    }
  }
  return true;
}

Attempt Packer::check() {
  if (columns.constantStep() != 1 || !levels.hasUnitStep() || !isRangeAvailable(levels, *columns))
    return Attempt::illegal("its steps are not 1, or the range of '" + levels.label() + "' varies");
  if (mayFail(*columns) || hasOrderedReduction(getAccesses(*columns)))
    return Attempt::illegal("it holds an error path or a sum, whose order a list would lose");
  for (Operation *first : {*levels, levels->getNextNode()})
    if (Attempt attempt = checkSplit(columns, first); !attempt)
      return attempt;
  if (!classify(*levels.body()))
    return Attempt::illegal("its branch needs what '" + levels.label() +
                            "' carries from one iteration to the next");
  Accesses moved = getAccesses(early.getArrayRef());
  moved.append(getAccesses(branch));
  for (ArrayRef<Access> earlier : {moved, late})
    if (auto hazard =
            findHazard(earlier, moved, levels->getBlock(), Order{levels, levels, Order::Later}))
      return Attempt::illegal(hazard->describe() + " in a later iteration of '" + levels.label() +
                              "'");
  return Attempt::done();
}

/// The early values that would come out differently just before the branch, or after it.
DenseSet<Value> Packer::findStale(bool afterBranch) const {
  DenseSet<Value> stale;
  for (auto [position, op] : llvm::enumerate(early)) {
    ArrayRef<Operation *> later = early.getArrayRef().drop_front(position);
    auto isOverwritten = [&](const Access &access) {
      return (afterBranch && writesTo(branch, access.container)) ||
             llvm::any_of(later,
                          [&](Operation *other) { return writesTo(other, access.container); });
    };
    if (llvm::any_of(getAccesses(op), isOverwritten) ||
        llvm::any_of(getInputs(op), [&](Value input) { return stale.contains(input); }))
      stale.insert_range(op->getResults());
  }
  return stale;
}

Value Packer::declare(StringRef name, ArrayRef<int64_t> shape, Type element) {
  return TransientOp::create(b, ArrayType::get(b.getContext(), shape, element),
                             name.empty() ? "saved" : name, ValueRange());
}

/// Computes a value of the tile's columns again.
Value Packer::copy(Value value, IRMapping &copies) {
  if (columns.defines(value) && !copies.contains(value)) {
    for (Value input : getInputs(value.getDefiningOp()))
      copy(input, copies);
    b.clone(*value.getDefiningOp(), copies);
  }
  return copies.lookupOrDefault(value);
}

void Packer::emitFirstPart(Block &block, IRMapping &copies) {
  for (Operation &op : block) {
    if (early.contains(&op)) {
      b.clone(op, copies);
      for (Value value : op.getResults())
        if (Value array = saved.lookup(value))
          WriteOp::create(b, copies.lookup(value), array, place);
    } else if (op.isAncestor(branch)) {
      auto outer = cast<scf::IfOp>(op);
      OpBuilder::InsertionGuard guard(b);
      Value condition = copies.lookupOrDefault(outer.getCondition());
      b.setInsertionPointToStart(
          scf::IfOp::create(b, condition, /*withElseRegion=*/false).thenBlock());
      if (outer != branch) {
        emitFirstPart(*outer.thenBlock(), copies);
        continue;
      }
      Linear point = (Linear::of(place[1]) - 1) * tileWidth + Linear::of(place[0]) - 1;
      AppendOp::create(b, point.build(b, b.getLoc()), list, count);
    }
  }
}

/// Leaves the builder in a map over the list, with `place` set.
void Packer::emitList() {
  Value one = number(1);
  auto map = MapOp::create(b, (columns.label() + ".list").str(), one,
                           ValueRange(ReadOp::create(b, count, ValueRange())), one);
  map.getIndices().front().setLoc(NameLoc::get(b.getStringAttr("point"), b.getLoc()));
  b.setInsertionPointToStart(map.getBody());
  Value point = ReadOp::create(b, list, map.getIndices().front());
  Value width = arith::ConstantIntOp::create(b, tileWidth, 32);
  place = {arith::RemUIOp::create(b, point, width), arith::DivUIOp::create(b, point, width)};
  for (Value &position : place)
    position =
        arith::AddIOp::create(b, arith::IndexCastOp::create(b, b.getIndexType(), position), one);
}

void Packer::rewrite(int64_t width, int64_t depth) {
  readResultsAgain(branch);
  tileWidth = width;
  tileLoop(columns, width);
  tileLoop(levels, depth);
  Loop slabs = levels->getParentOp();
  [[maybe_unused]] Attempt exchanged = interchange(slabs, /*keepMap=*/false);
  assert(exchanged && "a map can be exchanged with any loop whose range is known outside it");
  columns = slabs;
  makeRangeAvailable(levels, *columns);

  b.setInsertionPoint(*columns);
  list = declare("list", width * depth, b.getI32Type());
  count = declare("count", {}, b.getIndexType());
  WriteOp::create(b, number(0), count, ValueRange());
  DenseSet<Value> staleBefore = findStale(/*afterBranch=*/false);
  DenseSet<Value> staleAfter = findStale(/*afterBranch=*/true);
  auto isUsedLate = [&](Operation *user) {
    return !branch->isAncestor(user) &&
           llvm::none_of(early, [&](Operation *op) { return op->isAncestor(user); });
  };
  llvm::SetVector<Value> ofBranch;
  getUsedValuesDefinedAbove(branch.getThenRegion(), ofBranch);
  for (Operation *op : early)
    for (Value value : op->getResults())
      if ((staleBefore.contains(value) && ofBranch.contains(value)) ||
          (staleAfter.contains(value) && llvm::any_of(value.getUsers(), isUsedLate)))
        saved[value] = declare(getName(value), {width, depth}, value.getType());
  auto locate = [&](Value column, Value level) {
    place = {buildIterationNumber(b, columns, column), buildIterationNumber(b, levels, level)};
  };

  IRMapping copies;
  for (Loop loop : {columns, levels}) {
    Loop twin = createLoop(b, loop.isMap(), loop, loop.lower(), loop.upper(), loop.step());
    twin->setAttr("label", b.getStringAttr(loop.label() + ".sort"));
    copies.map(loop.index(), twin.index());
    b.setInsertionPointToStart(twin.body());
  }
  for (Value input : getInputs(*levels))
    copy(input, copies);
  locate(copies.lookup(columns.index()), copies.lookup(levels.index()));
  emitFirstPart(*levels.body(), copies);

  b.setInsertionPoint(*columns);
  emitList();
  copies.clear();
  for (auto [loop, position] : llvm::zip(std::array{columns, levels}, place)) {
    Linear offset = (Linear::of(position) - 1) * (loop.constantStep() == 1 ? 1 : -1);
    copies.map(loop.index(), (Linear::of(loop.lower()) + offset).build(b, b.getLoc()));
  }
  for (Value input : ofBranch)
    if (staleBefore.contains(input))
      copies.map(input, ReadOp::create(b, saved[input], place));
  for (Value input : ofBranch)
    copy(input, copies);
  for (Operation &op : branch.thenBlock()->without_terminator())
    b.clone(op, copies);

  branch.erase();
  for (auto [value, array] : saved) {
    b.setInsertionPointAfterValue(value);
    locate(columns.index(), levels.index());
    value.replaceAllUsesWith(ReadOp::create(b, array, place));
  }
  for (Operation *op : llvm::reverse(early))
    if (op->use_empty())
      op->erase();
}

namespace {
struct Pack : impl::PackPassBase<Pack> {
  using Base::Base;

  Attempt pack(Loop map) {
    if (!map.isMap() ||
        (label.empty() && (map->getParentOfType<MapOp>() || !runsAlongFirstDimension(map))))
      return Attempt::unsuited("it is not a map");
    for (Operation &op : *map.body())
      if (Loop inner = &op)
        if (scf::IfOp branch = findBranch(*inner.body(), label.empty() ? kWorthPacking : 0)) {
          Packer packer(map, inner, branch);
          Attempt attempt = packer.check();
          if (attempt)
            packer.rewrite(columns, levels);
          return attempt;
        }
    return Attempt::unsuited(
        "no loop directly inside it has a branch on data without ELSE or results");
  }

  void runOnOperation() override {
    if (columns < 1 || levels < 1 || columns > kMostPoints / levels) {
      emitError(UnknownLoc::get(&getContext()))
          << "a tile must have between 1 and " << kMostPoints << " points";
      return signalPassFailure();
    }
    if (failed(applyToLoops(getOperation(), label, "pack", [&](Loop loop) { return pack(loop); })))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
