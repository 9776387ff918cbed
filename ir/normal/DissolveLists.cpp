// Stores each entry of an index list at the point that it stands for. Each walk becomes a copy of
// the fill's nest, under a mask:
//
//   scan i carry(n)                         scan i carry(n)
//     if h(i) > 0:  which(++n) = i            listed(i) = h(i) > 0
//   if n > 0                           =>     if h(i) > 0:  which(++n) = i
//     scan j = 1 .. n                       scan i
//       work(j) = t(which(j))                 if listed(i):  work'(i) = t(i)
//
// The points are visited in the same order, so this needs no dependence test. The fill still counts
// and writes the old arrays. The normal form removes that, unless something else uses them.
#include "ir/normal/DissolveLists.h"

#include "ir/analysis/Constraints.h"
#include "ir/analysis/Dependence.h"
#include "ir/analysis/IndexLists.h"
#include "ir/normal/Confine.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {

using Values = SmallVector<Value, 4>;

//===----------------------------------------------------------------------===//
// Tests for an empty list
//===----------------------------------------------------------------------===//

/// Whether a loop bound is an ordinary number even if the list is empty. The MAXVAL of no
/// elements is not, and a loop from there would run for a long time.
static bool isModest(Value value, const IndexList &list) {
  constexpr int64_t kLargest = 1 << 16;
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant > -kLargest && *constant < kLargest;
  if (Loop::ofIndex(value) || list.counts.contains(value))
    return true;
  Operation *op = value.getDefiningOp();
  if (list.walks.contains(op))
    return isModest(Loop(op).initial()[cast<OpResult>(value).getResultNumber()], list);
  if (isa_and_present<arith::IndexCastOp, arith::AddIOp, arith::SubIOp, arith::MinSIOp,
                      arith::MaxSIOp>(op))
    return llvm::all_of(op->getOperands(), [&](Value operand) { return isModest(operand, list); });
  return !isa_and_present<ub::PoisonOp>(op) && isKnownAtEntry(value);
}

static bool isWithinBounds(const Access &access) {
  return llvm::all_of(llvm::enumerate(*access.indices), [&](auto each) {
    std::optional<Linear> extent = getTransientExtent(access.container, each.index());
    Linear subscript = Linear::of(each.value());
    return extent && provesNonNegative(subscript - 1, access.op) &&
           provesNonNegative(*extent - subscript, access.op);
  });
}

/// Whether `block`, which lies in `side`, would have no effect outside it if the list were empty.
/// Adds the reads that might then leave their bounds.
static bool isIdleIfEmpty(Block &block, Block *side, const IndexList &list,
                          llvm::SetVector<Operation *> &unsafe) {
  auto areModest = [&](ValueRange values) {
    return llvm::all_of(values, [&](Value value) { return isModest(value, list); });
  };
  return llvm::all_of(block, [&](Operation &op) {
    if (list.walks.contains(&op))
      return true;
    if (list.getFill(&op) || list.resets.contains(&op))
      return false;
    if (isa<ReadOp, WriteOp>(op)) {
      Access access = getAccesses(&op).front();
      Operation *origin = access.container.getDefiningOp();
      if (access.writes)
        return origin && side->findAncestorOpInBlock(*origin) && isWithinBounds(access);
      if (!isWithinBounds(access))
        unsafe.insert(&op);
      return areModest(*access.indices);
    }
    if (isa<TransientOp>(op))
      return areModest(op.getOperands());
    if (op.getNumRegions() == 0)
      return isPure(&op);
    Loop loop(&op);
    if (loop ? !loop.constantStep() || !areModest({loop.lower(), loop.upper()})
             : !isa<scf::IfOp>(op))
      return false;
    return llvm::all_of(op.getRegions(), [&](Region &region) {
      return region.empty() || isIdleIfEmpty(region.front(), side, list, unsafe);
    });
  });
}

/// Removes each IF that only skips work when the list is empty. It would keep the count alive, and
/// make every point wait for all the others.
static void dropEmptinessTests(const IndexList &list) {
  llvm::SetVector<Operation *> unsafe;
  SmallVector<Block *> sides;
  for (Block *side : list.unlessEmpty) {
    auto branch = cast<scf::IfOp>(side->getParentOp());
    Block *other = side == branch.thenBlock() ? branch.elseBlock() : branch.thenBlock();
    llvm::SetVector<Operation *> reads;
    if (branch.getNumResults() == 0 && (!other || other->without_terminator().empty()) &&
        isIdleIfEmpty(*side, side, list, reads)) {
      sides.push_back(side);
      unsafe.insert_range(reads);
    }
  }
  for (Operation *read : unsafe)
    confine(getAccesses(read).front());
  for (Block *side : sides) {
    Operation *branch = side->getParentOp();
    OpBuilder builder(branch);
    moveBody(side, builder);
    branch->erase();
  }
}

//===----------------------------------------------------------------------===//
// Renumbering
//===----------------------------------------------------------------------===//

namespace {
class Dissolver {
public:
  explicit Dissolver(const IndexList &list) : list(list), loc(list.getNest().front()->getLoc()) {}
  void run();

private:
  /// One loop of the fill's nest.
  struct Axis {
    Loop model;
    Value lower, upper, step;
    Value shift; ///< What the index needs to become a subscript.
  };

  void computeAxes();
  Value createArray(Value container, const ListArray &array);
  /// Leaves the builder in the innermost body.
  SmallVector<Loop> createNest(OpBuilder &builder, Location place, StringRef label, Loop walk = {});
  Values getPoint(OpBuilder &builder, ArrayRef<Loop> nest) const;
  void redirect(Operation *access, ValueRange point) const;
  void repeatBroadcast(const ListArray::Broadcast &broadcast);
  void rewriteFill(const ListFill &fill, ValueRange point, OpBuilder &builder);
  void rewriteWalk(Loop walk);

  const IndexList &list;
  Location loc;
  SmallVector<Axis> axes; ///< Outermost first.
  Values extents;         ///< Innermost first.
  Value mask;
  DenseMap<Value, Value> renumbered;
};
} // namespace

/// The value, computed again if need be, at the builder's position.
static Value computeHere(OpBuilder &builder, Value value) {
  if (isDefinedBefore(value, &*builder.getInsertionPoint()))
    return value;
  IRMapping copies;
  for (Value operand : value.getDefiningOp()->getOperands())
    copies.map(operand, computeHere(builder, operand));
  builder.clone(*value.getDefiningOp(), copies);
  return copies.lookup(value);
}

/// Whether the index is a subscript in every iteration, which proves it positive.
static bool isAlwaysSubscript(Value index, Block *body) {
  return llvm::any_of(index.getUsers(), [&](Operation *user) {
    return isa<ReadOp>(user) && user->getBlock() == body;
  });
}

void Dissolver::computeAxes() {
  Operation *top = list.anchor;
  bool followsFills = llvm::all_of(list.resets, [](auto reset) { return !reset.second; });
  for (const auto &[container, array] : list.arrays) {
    if (array.home != list.anchor && isDefinedBefore(container, top))
      top = array.home;
    followsFills &= array.broadcasts.empty();
  }
  OpBuilder builder(top);
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  for (auto [depth, loop] : llvm::enumerate(list.getNest())) {
    Axis axis{loop, computeHere(builder, loop.lower()), computeHere(builder, loop.upper()),
              computeHere(builder, loop.step()), nullptr};
    Value low = axis.lower;
    Value high = axis.upper;
    if (!loop.constantStep()) {
      low = arith::MinSIOp::create(builder, loc, axis.lower, axis.upper);
      high = arith::MaxSIOp::create(builder, loc, axis.lower, axis.upper);
    } else if (loop.constantStep() < 0) {
      std::swap(low, high);
    }
    if (followsFills && llvm::all_of(list.fills, [&](const ListFill &fill) {
          return list.walks.contains(*fill.nest.front()) ||
                 isAlwaysSubscript(fill.nest[depth].index(), fill.nest.back().body());
        }))
      low = one;
    axis.shift = builder.createOrFold<arith::SubIOp>(loc, one, low);
    extents.insert(extents.begin(), builder.createOrFold<arith::AddIOp>(loc, high, axis.shift));
    axes.push_back(axis);
  }
}

Value Dissolver::createArray(Value container, const ListArray &array) {
  OpBuilder builder(array.home);
  ArrayType old = getArrayType(container);
  SmallVector<int64_t> shape;
  Values dynamic;
  for (auto [dimension, size] : llvm::enumerate(old.getShape())) {
    if (dimension == array.dimension) {
      shape.append(axes.size(), ShapedType::kDynamic);
      dynamic.append(extents);
      continue;
    }
    shape.push_back(size);
    if (std::optional<Linear> extent = getTransientExtent(container, dimension);
        ShapedType::isDynamic(size))
      dynamic.push_back(extent ? extent->build(builder, loc)
                               : ExtentOp::create(builder, loc, container, dimension).getResult());
  }
  auto type = ArrayType::get(builder.getContext(), shape, old.getElementType());
  return TransientOp::create(builder, loc, type, getName(container), dynamic);
}

/// Without a label the loops take the fill's. They carry what `walk` does, and lack yields if so.
SmallVector<Loop> Dissolver::createNest(OpBuilder &builder, Location place, StringRef label,
                                        Loop walk) {
  SmallVector<Loop> nest;
  for (const Axis &axis : axes) {
    ValueRange initial;
    if (walk)
      initial = nest.empty() ? ValueRange(walk.initial()) : ValueRange(nest.back().carried());
    Loop loop(ScanOp::create(builder, place, label.empty() ? axis.model.label() : label, axis.lower,
                             axis.upper, axis.step, initial));
    if (StringRef name = getName(axis.model.index()); !name.empty())
      loop.index().setLoc(NameLoc::get(builder.getStringAttr(name), place));
    for (auto [position, carried] : llvm::enumerate(loop.carried()))
      carried.setLoc(walk.carried()[position].getLoc());
    builder.setInsertionPointToStart(loop.body());
    nest.push_back(loop);
  }
  return nest;
}

/// The subscripts of the nest's iteration. The innermost loop runs over the first dimension.
Values Dissolver::getPoint(OpBuilder &builder, ArrayRef<Loop> nest) const {
  Values point;
  for (auto [loop, axis] : llvm::reverse(llvm::zip_equal(nest, axes)))
    point.push_back(
        builder.createOrFold<arith::AddIOp>(loop.index().getLoc(), loop.index(), axis.shift));
  return point;
}

void Dissolver::redirect(Operation *access, ValueRange point) const {
  auto write = dyn_cast<WriteOp>(access);
  OpOperand &container =
      write ? write.getContainerMutable() : cast<ReadOp>(access).getContainerMutable();
  MutableOperandRange indices =
      write ? write.getIndicesMutable() : cast<ReadOp>(access).getIndicesMutable();
  unsigned dimension = list.arrays.find(container.get())->second.dimension;
  container.set(renumbered.lookup(container.get()));
  indices.slice(dimension, 1).assign(point);
}

void Dissolver::repeatBroadcast(const ListArray::Broadcast &broadcast) {
  WriteOp write = broadcast.write;
  StringRef name = getName(write.getContainer());
  OpBuilder outside(*broadcast.positions);
  IRMapping copies;
  for (Value operand : write->getOperands())
    if (isComputableBefore(operand, *broadcast.positions))
      copies.map(operand, computeHere(outside, operand));
  OpBuilder builder = outside;
  for (Loop loop : getEnclosingLoops(write, *broadcast.positions)) {
    Value lower = computeHere(builder, loop.lower());
    Value upper = computeHere(builder, loop.upper());
    Loop copy =
        createLoop(builder, /*isMap=*/false, loop, lower, upper, computeHere(builder, loop.step()));
    cast<ScanOp>(*copy).setLabel(name);
    copies.map(loop.index(), copy.index());
    builder.setInsertionPointToStart(copy.body());
  }
  Values point = getPoint(builder, createNest(builder, write.getLoc(), name));
  redirect(builder.clone(*write, copies), point);
}

/// The builder stands at the start of the innermost body.
void Dissolver::rewriteFill(const ListFill &fill, ValueRange point, OpBuilder &builder) {
  auto record = [&](Value listed) { WriteOp::create(builder, loc, listed, mask, point); };
  auto choice = cast<scf::IfOp>(fill.counting.front()->getParentOp());
  if (choice->getBlock() == fill.nest.back().body() &&
      ArrayRef(fill.counting).equals(choice.thenBlock())) {
    builder.setInsertionPoint(choice);
    record(choice.getCondition());
  } else {
    record(arith::ConstantIntOp::create(builder, loc, 0, 1));
    for (Block *block : fill.counting) {
      builder.setInsertionPointToStart(block);
      record(arith::ConstantIntOp::create(builder, loc, 1, 1));
    }
  }
  for (const auto &[container, array] : list.arrays)
    for (Operation *access : array.inFills)
      if (fill.nest.front()->isAncestor(access))
        redirect(isa<WriteOp>(access) ? OpBuilder(access).clone(*access) : access, point);
}

/// Makes a failure name the listed point, in place of its position in the list.
static void renameIndex(FailOp fail, Value position, ArrayRef<Loop> nest) {
  Values values(fail.getReply());
  SmallVector<StringRef> names;
  for (auto [name, value] : llvm::zip(fail.getIndicesAttr().getAsValueRange<StringAttr>(),
                                      fail.getValues().take_back(fail.getNumIndices()))) {
    if (value != position) {
      values.push_back(value);
      names.push_back(name);
      continue;
    }
    for (Loop loop : nest) {
      values.push_back(loop.index());
      names.push_back(loop.label().split('.').first);
    }
  }
  fail.getValuesMutable().assign(values);
  fail.setIndicesAttr(Builder(fail).getStrArrayAttr(names));
}

void Dissolver::rewriteWalk(Loop walk) {
  OpBuilder builder(*walk);
  Location place = walk->getLoc();
  SmallVector<Loop> nest = createNest(builder, place, "", walk);
  ValueRange carried = nest.back().carried();
  Values point = getPoint(builder, nest);
  Value listed = ReadOp::create(builder, place, mask, point);
  auto choice = scf::IfOp::create(builder, place, walk->getResultTypes(), listed, !carried.empty());

  builder.setInsertionPointToStart(walk.body());
  if (const ListFill *fill = list.getFill(*walk))
    rewriteFill(*fill, point, builder);
  for (const auto &[container, array] : list.arrays) {
    bool isFixed = getArrayType(container).getRank() == 1 && !walk.defines(container) &&
                   !writesTo(*walk, container) && !writesTo(*walk, renumbered.lookup(container));
    for (Operation *access : array.inWalks) {
      if (!walk->isAncestor(access))
        continue;
      redirect(access, point);
      if (auto known = list.knownReads.find(access); known != list.knownReads.end()) {
        Linear formula = known->second;
        for (auto &[term, multiple] : formula.terms)
          for (auto [axis, loop] : llvm::zip(axes, nest))
            term = term == axis.model.index() ? loop.index() : term;
        builder.setInsertionPoint(access);
        Value value = formula.build(builder, access->getLoc());
        if (Type type = access->getResult(0).getType(); !type.isIndex())
          value = arith::IndexCastOp::create(builder, access->getLoc(), type, value);
        access->getResult(0).replaceAllUsesWith(value);
      } else if (isFixed) {
        // With the reads of an entry side by side, the analysis sees that they test one condition.
        access->moveBefore(&walk.body()->front());
      }
    }
  }

  for (Operation *user : llvm::to_vector(walk.index().getUsers()))
    if (auto fail = dyn_cast<FailOp>(user))
      renameIndex(fail, walk.index(), nest);
  // What is left of the position is unused.
  walk.index().replaceAllUsesWith(nest.back().index());
  for (auto [original, copy] : llvm::zip(walk.carried(), carried))
    original.replaceAllUsesWith(copy);
  builder.setInsertionPointToStart(choice.thenBlock());
  moveBody(walk.body(), builder);
  if (!carried.empty()) {
    builder.setInsertionPointToEnd(choice.thenBlock());
    scf::YieldOp::create(builder, place, walk.yielded());
    builder.setInsertionPointToEnd(choice.elseBlock());
    scf::YieldOp::create(builder, place, carried);
    for (Loop loop : nest) {
      builder.setInsertionPointToEnd(loop.body());
      YieldOp::create(builder, place, loop.body()->back().getResults());
    }
  }
  walk->replaceAllUsesWith(*nest.front());
  walk->erase();
}

void Dissolver::run() {
  computeAxes();
  OpBuilder builder(list.anchor);
  SmallVector<int64_t> shape(axes.size(), ShapedType::kDynamic);
  mask = TransientOp::create(builder, loc,
                             ArrayType::get(builder.getContext(), shape, builder.getI1Type()),
                             "listed", extents);
  for (const auto &[container, array] : list.arrays) {
    renumbered[container] = createArray(container, array);
    for (const ListArray::Broadcast &broadcast : array.broadcasts)
      repeatBroadcast(broadcast);
  }
  for (auto [op, isEmpty] : list.resets)
    if (isEmpty) {
      builder.setInsertionPoint(op);
      Values point = getPoint(builder, createNest(builder, loc, "listed"));
      WriteOp::create(builder, loc, arith::ConstantIntOp::create(builder, loc, 0, 1), mask, point);
    }
  for (const ListFill &fill : list.fills)
    if (!list.walks.contains(*fill.nest.front())) {
      builder.setInsertionPointToStart(fill.nest.back().body());
      rewriteFill(fill, getPoint(builder, fill.nest), builder);
    }
  for (Operation *walk : list.walks)
    rewriteWalk(walk);
}

bool dissolveIndexList(ModuleOp module) {
  for (Operation &root : module.getOps())
    if (std::optional<IndexList> list = findIndexList(&root)) {
      dropEmptinessTests(*list);
      Dissolver(*list).run();
      return true;
    }
  return false;
}

} // namespace graupel::sdf
