// Recognises the loops and the accesses of an index list. The search starts from each loop whose
// upper bound may be a count, and follows that back to the fills.
#include "ir/analysis/IndexLists.h"

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Joins.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
namespace graupel::sdf {

using Operations = llvm::SetVector<Operation *>;

const ListFill *IndexList::getFill(Operation *outermost) const {
  const auto *fill =
      llvm::find_if(fills, [&](const ListFill &each) { return *each.nest.front() == outermost; });
  return fill == fills.end() ? nullptr : fill;
}

bool isDefinedBefore(Value value, Operation *op) {
  Operation *place = value.getParentBlock()->findAncestorOpInBlock(*op);
  return place && (isa<BlockArgument>(value) || value.getDefiningOp()->isBeforeInBlock(place));
}

bool isComputableBefore(Value value, Operation *op) {
  Operation *definition = value.getDefiningOp();
  return isDefinedBefore(value, op) ||
         (definition && definition->getNumRegions() == 0 && isPure(definition) &&
          llvm::all_of(definition->getOperands(),
                       [&](Value operand) { return isComputableBefore(operand, op); }));
}

std::optional<Linear> getTransientExtent(Value container, unsigned dimension) {
  auto transient = container.getDefiningOp<TransientOp>();
  if (!transient)
    return std::nullopt;
  ArrayRef<int64_t> shape = transient.getType().getShape();
  if (ShapedType::isStatic(shape[dimension]))
    return Linear(shape[dimension]);
  return Linear::of(
      transient.getExtents()[llvm::count(shape.take_front(dimension), ShapedType::kDynamic)]);
}

static std::array<Value, 3> getRange(Loop loop) {
  return {loop.lower(), loop.upper(), loop.step()};
}

static bool isRangeComputableBefore(ArrayRef<Loop> nest, Operation *op) {
  return llvm::all_of(nest, [&](Loop loop) {
    return llvm::all_of(getRange(loop), [&](Value bound) { return isComputableBefore(bound, op); });
  });
}

/// Follows the count that `block` yields down through IFs, to where it grows by one.
static bool findCounting(ListFill &fill, Block *block, Value next) {
  if (next == fill.counter)
    return true;
  if (constantDifference(next, fill.counter) == 1) {
    fill.counting.push_back(block);
    return block != fill.nest.back().body();
  }
  auto choice = next.getDefiningOp<scf::IfOp>();
  return choice && choice->getBlock() == block &&
         llvm::all_of(choice->getRegions(), [&](Region &side) {
           unsigned position = cast<OpResult>(next).getResultNumber();
           return findCounting(fill, &side.front(), side.front().back().getOperand(position));
         });
}

static std::optional<ListFill> matchFill(Value count) {
  ListFill fill{{}, count, {}, 0, {}};
  Value next = count;
  while (auto scan = next.getDefiningOp<ScanOp>()) {
    unsigned position = cast<OpResult>(next).getResultNumber();
    Loop loop(scan);
    std::optional<int64_t> start = getConstantIntValue(loop.initial()[position]);
    if (fill.nest.empty() ? !start
                          : loop.initial()[position] != fill.counter ||
                                scan->getBlock() != fill.nest.back().body())
      return std::nullopt;
    fill.start = start.value_or(fill.start);
    fill.nest.push_back(loop);
    fill.counter = loop.carried()[position];
    next = loop.yielded()[position];
  }
  if (fill.nest.empty() || !findCounting(fill, fill.nest.back().body(), next) ||
      fill.counting.empty())
    return std::nullopt;
  return fill;
}

/// Whether the operand is always the length of a list plus `offset`. Adds what makes it so.
static bool traceCount(OpOperand &operand, int64_t offset, IndexList &list) {
  Linear linear = Linear::of(operand.get());
  if (linear.asConstant() || operand.get().getDefiningOp<ub::PoisonOp>()) {
    list.resets[operand.getOwner()] |= linear.asConstant().has_value();
    return linear.asConstant().value_or(offset) == offset;
  }
  if (linear.terms.size() != 1 || linear.terms.front().second != 1)
    return false;
  Value count = linear.terms.front().first;
  offset -= linear.constant;
  if (auto [known, isNew] = list.counts.try_emplace(count, offset); !isNew)
    return known->second == offset;
  if (std::optional<ListFill> fill = matchFill(count)) {
    bool isOnly = !list.getFill(*fill->nest.front());
    list.fills.push_back(*fill);
    return isOnly && fill->start == offset;
  }
  SmallVector<OpOperand *, 2> incoming = getIncoming(count);
  return !incoming.empty() &&
         llvm::all_of(incoming, [&](OpOperand *each) { return traceCount(*each, offset, list); });
}

/// Whether the loop goes over a whole list. Adds its count to `list`.
static bool traceWalk(Loop loop, IndexList &list) {
  std::optional<int64_t> first = getConstantIntValue(loop.lower());
  return loop.rank() == 1 && loop.constantStep() == 1 && first &&
         traceCount(loop->getOpOperand(1), *first - 1, list) && !list.fills.empty();
}

/// Adds the accesses that `value`, which is a constant away from the walk's index, subscripts.
/// Returns whether it has no other use, except to say where a failure happened.
static bool addWalkAccesses(Value value, Loop walk, IndexList &list) {
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto fail = dyn_cast<FailOp>(user))
      return value == walk.index() && use.getOperandNumber() >= fail.getReply().size();
    if (!isa<ReadOp, WriteOp>(user))
      return user->getNumResults() == 1 && user->getNumRegions() == 0 &&
             constantDifference(user->getResult(0), value) &&
             addWalkAccesses(user->getResult(0), walk, list);
    Access access = getAccesses(user).front();
    if (access.indices->empty() || use.getOperandNumber() < access.indices->getBeginOperandIndex())
      return false;
    unsigned dimension = use.getOperandNumber() - access.indices->getBeginOperandIndex();
    std::optional<int64_t> shift =
        (Linear::of(value) - Linear::of(walk.index()) + Linear::of(walk.lower()) - 1).asConstant();
    if (!shift)
      return false;
    ListArray &array =
        list.arrays.insert({access.container, {dimension, *shift, {}, {}, {}, nullptr}})
            .first->second;
    return array.dimension == dimension && array.shift == *shift && array.inWalks.insert(user);
  });
}

static SmallVector<Operation *> getLoopsOf(const IndexList &list) {
  SmallVector<Operation *> loops(list.walks.getArrayRef());
  for (const ListFill &fill : list.fills)
    loops.push_back(*fill.nest.front());
  return loops;
}

static bool isInsideAny(Operation *op, ArrayRef<Operation *> loops) {
  return llvm::any_of(loops, [&](Operation *loop) { return loop->isProperAncestor(op); });
}

/// The first operation that holds any of `ops`, in the innermost block around them all.
static Operation *findAnchor(ArrayRef<Operation *> ops) {
  Block *block = ops.front()->getBlock();
  while (!llvm::all_of(ops, [&](Operation *op) { return block->findAncestorOpInBlock(*op); }))
    block = block->getParentOp()->getBlock();
  return &*llvm::find_if(*block, [&](Operation &place) {
    return llvm::any_of(ops, [&](Operation *op) { return place.isAncestor(op); });
  });
}

/// Whether the fills can share one mask. Finds the anchor, and puts a fill that is no walk first.
static bool matchRanges(IndexList &list) {
  auto isOwn = [&](const ListFill &fill) { return !list.walks.contains(*fill.nest.front()); };
  std::ranges::partition(list.fills, isOwn);
  SmallVector<Operation *> loops = getLoopsOf(list);
  SmallVector<Operation *> all = loops;
  llvm::append_range(all, list.resets.keys());
  list.anchor = findAnchor(all);
  auto haveSameRange = [](Loop a, Loop b) {
    return llvm::equal(getRange(a), getRange(b),
                       [](Value x, Value y) { return constantDifference(x, y) == 0; });
  };
  auto isSuited = [&](const ListFill &fill) {
    return isOwn(fill) ? llvm::equal(fill.nest, list.getNest(), haveSameRange)
                       : fill.nest.size() == 1;
  };
  return isOwn(list.fills.front()) && isRangeComputableBefore(list.getNest(), list.anchor) &&
         llvm::all_of(list.fills, isSuited) &&
         llvm::none_of(all, [&](Operation *op) { return isInsideAny(op, loops); });
}

/// The loop in which `write` gives every position the same value, or null.
static Loop matchBroadcast(WriteOp write, const ListArray &array, const IndexList &list) {
  Linear subscript = Linear::of(write.getIndices()[array.dimension]);
  Loop positions = subscript.terms.size() == 1 && subscript.terms.front().second == 1
                       ? Loop::ofIndex(subscript.terms.front().first)
                       : Loop();
  if (!positions || positions.constantStep() != 1 || write.getReduction() ||
      isInsideAny(write, getLoopsOf(list)) || !isComputableBefore(write.getValue(), *positions))
    return {};
  for (Operation *op = write->getParentOp(); op != *positions; op = op->getParentOp())
    if (Loop loop = op; !loop || !isRangeComputableBefore(loop, *positions))
      return {};
  for (auto [dimension, index] : llvm::enumerate(write.getIndices()))
    if (dimension != array.dimension && !isComputableBefore(index, *positions) &&
        (!Loop::ofIndex(index) || index == positions.index()))
      return {};
  // Each broadcast is repeated by itself, which must not change the order of two writes.
  for (const Access &other : getAccessesTo(write.getContainer()))
    if (other.op != write && positions->isAncestor(other.op) &&
        (other.reads || other.op->getParentOp() != *positions ||
         write->getParentOp() != *positions))
      return {};

  auto reaches = [&](const Linear &first, const Linear &last) {
    return (first - Linear::of(positions.lower()) - subscript.constant).asConstant() >= 0 &&
           (Linear::of(positions.upper()) + subscript.constant - last).asConstant() >= 0;
  };
  Loop fill = list.getNest().front();
  Linear points = Linear::of(fill.upper()) - Linear::of(fill.lower()) + 1;
  bool isWhole = reaches(1, *getTransientExtent(write.getContainer(), array.dimension)) ||
                 (list.getNest().size() == 1 && fill.constantStep() == 1 &&
                  reaches(1 + array.shift, points + array.shift));
  return isWhole ? positions : Loop();
}

static void addOtherAccesses(Value container, ListArray &array, const IndexList &list,
                             ArrayRef<Access> all) {
  auto transient = container.getDefiningOp<TransientOp>();
  bool mayBroadcast = transient && isRangeComputableBefore(list.getNest(), transient);
  for (const Access &access : all) {
    if (access.container != container)
      continue;
    auto isNewest = [&](const ListFill &fill) {
      auto holds = [&](Block *block) { return block->findAncestorOpInBlock(*access.op); };
      return llvm::any_of(fill.counting, holds) &&
             constantDifference((*access.indices)[array.dimension], fill.counter) ==
                 array.shift + 1 - fill.start;
    };
    auto write = dyn_cast<WriteOp>(access.op);
    if (llvm::any_of(list.fills, isNewest))
      array.inFills.insert(access.op);
    else if (Loop positions = write && mayBroadcast ? matchBroadcast(write, array, list) : Loop())
      array.broadcasts.push_back({write, positions});
  }
  bool isOlder = isDefinedBefore(container, list.anchor);
  array.home = isOlder && array.broadcasts.empty() ? list.anchor : transient.getOperation();
}

/// Builds the list that these loops walk. If it cannot be built, returns some to do without.
static Operations analyze(IndexList &list, ArrayRef<Operation *> walks, Operation *root) {
  Operations unsuited;
  for (Operation *walk : walks) {
    list.walks.insert(walk);
    if (!traceWalk(walk, list) || !addWalkAccesses(Loop(walk).index(), walk, list)) {
      unsuited.insert(walk);
      return unsuited;
    }
  }
  SmallVector<Operation *> loops = getLoopsOf(list);
  for (Operation *walk : walks)
    if (isInsideAny(walk, loops))
      unsuited.insert(walk);
  if (!unsuited.empty())
    return unsuited;

  if (!matchRanges(list)) {
    // What remains without the walks after a join are lists with one fill each.
    for (Operation *walk : walks)
      if (IndexList own; traceWalk(walk, own) && own.counts.size() > 1)
        unsuited.insert(walk);
    return unsuited.empty() ? list.walks : unsuited;
  }
  Accesses all; // In source order.
  root->walk([&](Operation *op) {
    if (isa<ReadOp, WriteOp>(op))
      all.append(getAccesses(op));
  });
  for (auto &[container, array] : list.arrays)
    addOtherAccesses(container, array, list, all);
  return traceListContents(list, root);
}

/// The first candidate, and all that share a fill with it, directly or not.
static SmallVector<Operation *> findRelatedWalks(ArrayRef<Operation *> candidates) {
  DenseSet<Value> counts;
  DenseSet<Operation *> related;
  for (size_t before = -1; before != related.size();) {
    before = related.size();
    for (Operation *walk : candidates) {
      IndexList own;
      if (related.contains(walk) || !traceWalk(walk, own))
        continue;
      auto filled = llvm::map_range(own.fills, [](const ListFill &fill) { return fill.count; });
      if (related.empty() ||
          llvm::any_of(filled, [&](Value one) { return counts.contains(one); })) {
        related.insert(walk);
        counts.insert_range(filled);
      }
    }
  }
  return llvm::filter_to_vector(candidates,
                                [&](Operation *walk) { return related.contains(walk); });
}

std::optional<IndexList> findIndexList(Operation *root) {
  Operations candidates;
  for (Loop loop : getLoops(root))
    if (IndexList own; traceWalk(loop, own))
      candidates.insert(*loop);
  while (!candidates.empty()) {
    IndexList list;
    Operations unsuited = analyze(list, findRelatedWalks(candidates.getArrayRef()), root);
    if (unsuited.empty())
      return list;
    candidates.set_subtract(unsuited);
  }
  return std::nullopt;
}

} // namespace graupel::sdf
