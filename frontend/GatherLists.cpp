#include "frontend/GatherLists.h"

#include "frontend/Emitter.h"
#include "ir/dialect/Loop.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using sdf::Loop;

namespace {
struct List {
  SmallVector<Operation *> inFill; ///< Accesses to the newest entry, in source order.
  SmallVector<Operation *> inWalks;
  bool onlyRead = true; ///< By the walks.
  bool usedElsewhere = false;
};

class Gather {
public:
  /// Whether `count`, a result of a scan, is the length of lists that can be dissolved.
  bool match(OpResult count);
  void rewrite();

private:
  bool matchFill(OpResult result);
  bool matchWalk(Loop walk, Value count, int64_t start);
  bool matchList(Value container, List &list);
  Value createArray(OpBuilder &builder, StringRef name, Type element);
  Values getSubscripts(OpBuilder &builder, ValueRange indices);
  void rewriteWalk(Loop walk, Value mask, const DenseMap<Value, Value> &arrays);

  SmallVector<Loop> nest; ///< Outermost first.
  Value counter;          ///< As the innermost loop carries it.
  Block *counting = nullptr;
  std::optional<int64_t> lead; ///< How far the newest entry's subscript is ahead of `counter`.
  SmallVector<Loop> walks;
  llvm::MapVector<Value, List> lists;
  Values shifts; ///< What each loop's index needs to become a subscript.
  Values extents;
};
} // namespace

/// `value - base`, if `value` is `base` plus constants, in any integer type.
static std::optional<int64_t> getOffset(Value value, Value base) {
  int64_t offset = 0;
  while (value != base) {
    Operation *op = value.getDefiningOp();
    if (isa_and_nonnull<arith::AddIOp, arith::SubIOp>(op)) {
      std::optional<int64_t> term = getConstant(op->getOperand(1));
      if (!term)
        return std::nullopt;
      offset += isa<arith::AddIOp>(op) ? *term : -*term;
    } else if (!isa_and_nonnull<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op)) {
      return std::nullopt;
    }
    value = op->getOperand(0);
  }
  return offset;
}

static Value getContainer(Operation *access) {
  return access->getOperand(isa<sdf::WriteOp>(access) ? 1 : 0);
}

static MutableOperandRange getIndices(Operation *access) {
  auto write = dyn_cast<sdf::WriteOp>(access);
  return write ? write.getIndicesMutable() : cast<sdf::ReadOp>(access).getIndicesMutable();
}

static void redirect(Operation *access, Value container, ValueRange subscripts) {
  access->setOperand(isa<sdf::WriteOp>(access) ? 1 : 0, container);
  getIndices(access).assign(subscripts);
}

/// Moves the computation of a bound out of `loop`, if it does not vary there.
static bool hoist(Value bound, Loop loop) {
  if (!loop.defines(bound))
    return true;
  Operation *op = bound.getDefiningOp();
  if (!op || !isPure(op) || op->getNumRegions() != 0 ||
      !llvm::all_of(op->getOperands(), [&](Value operand) { return hoist(operand, loop); }))
    return false;
  op->moveBefore(*loop);
  return true;
}

/// Follows the count down through rectangular loops and then IFs, to where it grows by one.
bool Gather::matchFill(OpResult result) {
  Value next = result;
  while (auto scan = next.getDefiningOp<sdf::ScanOp>()) {
    unsigned position = cast<OpResult>(next).getResultNumber();
    Loop loop(scan);
    if (!nest.empty() &&
        (scan.getInits()[position] != counter || scan->getBlock() != nest.back().body() ||
         llvm::any_of(scan->getOperands().take_front(3),
                      [&](Value bound) { return !hoist(bound, nest.front()); })))
      return false;
    nest.push_back(loop);
    counter = scan.getCarried()[position];
    next = scan.getYield()->getOperand(position);
  }
  Block *block = nest.back().body();
  while (auto choice = next.getDefiningOp<scf::IfOp>()) {
    unsigned position = cast<OpResult>(next).getResultNumber();
    Value ifTrue = choice.thenYield().getOperand(position);
    Value ifFalse = choice.elseYield().getOperand(position);
    if (choice->getBlock() != block || (ifTrue != counter && ifFalse != counter))
      return false;
    block = counting = ifFalse == counter ? choice.thenBlock() : choice.elseBlock();
    next = ifFalse == counter ? ifTrue : ifFalse;
  }
  return counting && getOffset(next, counter) == 1;
}

/// A walk visits every entry in order, and uses its index only to subscript local lists.
bool Gather::matchWalk(Loop walk, Value count, int64_t start) {
  std::optional<int64_t> first = getConstant(walk.lower());
  std::optional<int64_t> past = getOffset(walk.upper(), count);
  if (walk.rank() != 1 || walk.constantStep() != 1 || !first || past != *first - start - 1 ||
      (lead && lead != *first - start))
    return false;
  for (Operation *user : walk.index().getUsers())
    if (!isa<sdf::ReadOp, sdf::WriteOp>(user) || getIndices(user).size() != 1 ||
        user->getOperand(0) == walk.index() ||
        !getContainer(user).getDefiningOp<sdf::TransientOp>())
      return false;
  lead = *first - start;
  walk->walk([&](Operation *op) {
    if (llvm::is_contained(op->getOperands(), walk.index()))
      lists[getContainer(op)].inWalks.push_back(op);
  });
  return true;
}

bool Gather::matchList(Value container, List &list) {
  counting->walk([&](Operation *op) {
    if (isa<sdf::ReadOp, sdf::WriteOp>(op) && getContainer(op) == container &&
        getOffset(getIndices(op)[0].get(), counter) == lead)
      list.inFill.push_back(op);
  });
  list.onlyRead = llvm::all_of(list.inWalks, llvm::IsaPred<sdf::ReadOp>);
  Block *home = nest.front()->getBlock();
  Operation *lastWalk = home->findAncestorOpInBlock(**walks.back());
  for (Operation *user : container.getUsers()) {
    if (llvm::is_contained(list.inFill, user) || llvm::is_contained(list.inWalks, user))
      continue;
    Operation *top = home->findAncestorOpInBlock(*user);
    if (top && !top->isBeforeInBlock(*nest.front()) && !lastWalk->isBeforeInBlock(top))
      return false;
    list.usedElsewhere = true;
  }
  // An entry that the fill may leave alone could hold something from an earlier use of the list.
  auto first = list.inFill.empty() ? nullptr : dyn_cast<sdf::WriteOp>(list.inFill.front());
  bool fresh = first && first->getBlock() == counting && !first.getReduction();
  if (list.usedElsewhere)
    return fresh && list.inFill.size() == 1 && list.onlyRead;
  return fresh || container.getParentBlock() == home;
}

bool Gather::match(OpResult count) {
  auto outer = cast<sdf::ScanOp>(count.getOwner());
  std::optional<int64_t> start = getConstant(outer.getInits()[count.getResultNumber()]);
  if (!start || !matchFill(count))
    return false;
  for (Operation *op = outer->getNextNode(); op; op = op->getNextNode())
    op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
      Loop loop(inner);
      if (loop && matchWalk(loop, count, *start))
        walks.push_back(loop);
    });
  return !walks.empty() &&
         llvm::all_of(lists, [&](auto &entry) { return matchList(entry.first, entry.second); });
}

Value Gather::createArray(OpBuilder &builder, StringRef name, Type element) {
  SmallVector<int64_t> shape(nest.size(), ShapedType::kDynamic);
  auto type = sdf::ArrayType::get(builder.getContext(), shape, element);
  return sdf::TransientOp::create(builder, nest.front()->getLoc(), type, name, extents);
}

/// The innermost loop runs over the first dimension.
Values Gather::getSubscripts(OpBuilder &builder, ValueRange indices) {
  Values subscripts;
  for (auto [index, shift] : llvm::reverse(llvm::zip(indices, shifts)))
    subscripts.push_back(builder.createOrFold<arith::AddIOp>(index.getLoc(), index, shift));
  return subscripts;
}

void Gather::rewriteWalk(Loop walk, Value mask, const DenseMap<Value, Value> &arrays) {
  OpBuilder builder(*walk);
  Location loc = walk->getLoc();
  Values carried(walk.initial());
  Values indices;
  SmallVector<Operation *> levels;
  for (Loop loop : nest) {
    auto scan = sdf::ScanOp::create(builder, loc, loop.label(), loop.lower(), loop.upper(),
                                    loop.step(), carried);
    nameValue(scan.getIndex(), sdf::getName(loop.index()));
    indices.push_back(scan.getIndex());
    carried.assign(scan.getCarried().begin(), scan.getCarried().end());
    for (auto [copy, original] : llvm::zip(carried, walk.body()->getArguments().drop_front()))
      copy.setLoc(original.getLoc());
    levels.push_back(scan);
    builder.setInsertionPointToStart(scan.getBody());
  }
  Values subscripts = getSubscripts(builder, indices);
  Value listed = sdf::ReadOp::create(builder, loc, builder.getI1Type(), mask, subscripts);
  auto choice = scf::IfOp::create(builder, loc, walk->getResultTypes(), listed, !carried.empty());
  levels.push_back(choice);

  for (Operation *access : llvm::to_vector(walk.index().getUsers())) {
    Value container = getContainer(access);
    if (Value array = arrays.lookup(container)) {
      redirect(access, array, subscripts);
      // With the reads of an entry side by side, the analysis sees that they test one condition.
      if (lists[container].onlyRead)
        access->moveBefore(&walk.body()->front());
      continue;
    }
    Value stored = lists[container].inFill.front()->getOperand(0);
    auto *source =
        llvm::find_if(nest, [&](Loop loop) { return getOffset(stored, loop.index()) == 0; });
    builder.setInsertionPoint(access);
    access->getResult(0).replaceAllUsesWith(arith::IndexCastOp::create(
        builder, access->getLoc(), stored.getType(), indices[source - nest.begin()]));
    access->erase();
  }

  for (auto [original, copy] : llvm::zip(walk.body()->getArguments().drop_front(), carried))
    original.replaceAllUsesWith(copy);
  builder.setInsertionPointToStart(choice.thenBlock());
  sdf::moveBody(walk.body(), builder);
  if (!carried.empty()) {
    builder.setInsertionPointToEnd(choice.thenBlock());
    scf::YieldOp::create(builder, loc, walk.body()->getTerminator()->getOperands());
    builder.setInsertionPointToEnd(choice.elseBlock());
    scf::YieldOp::create(builder, loc, carried);
    for (Operation *inner : llvm::drop_begin(levels)) {
      builder.setInsertionPointAfter(inner);
      sdf::YieldOp::create(builder, loc, inner->getResults());
    }
  }
  walk->replaceAllUsesWith(levels.front());
  walk->erase();
}

/// Whether the index is a subscript in every iteration, which proves it positive.
static bool isAlwaysSubscript(Value index, Block *body) {
  return llvm::any_of(index.getUsers(), [&](Operation *user) {
    return isa<sdf::ReadOp>(user) && user->getBlock() == body;
  });
}

void Gather::rewrite() {
  OpBuilder builder(*nest.front());
  Location loc = nest.front()->getLoc();
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  Values indices;
  for (Loop loop : nest) {
    Value low = loop.lower();
    Value high = loop.upper();
    if (!loop.constantStep()) {
      low = arith::MinSIOp::create(builder, loc, loop.lower(), loop.upper());
      high = arith::MaxSIOp::create(builder, loc, loop.lower(), loop.upper());
    } else if (loop.constantStep() < 0) {
      std::swap(low, high);
    }
    if (isAlwaysSubscript(loop.index(), nest.back().body()))
      low = one;
    shifts.push_back(builder.createOrFold<arith::SubIOp>(loc, one, low));
    extents.insert(extents.begin(), builder.createOrFold<arith::AddIOp>(loc, high, shifts.back()));
    indices.push_back(loop.index());
  }

  // A list that holds a loop's index needs no array: the walk has that index again.
  Value mask = createArray(builder, "listed", builder.getI1Type());
  DenseMap<Value, Value> arrays;
  for (auto &[container, list] : lists) {
    bool holdsIndex =
        list.inFill.size() == 1 && isa<sdf::WriteOp>(list.inFill.front()) &&
        list.inFill.front()->getBlock() == counting && list.onlyRead &&
        !sdf::getArrayType(container).getElementType().isIndex() &&
        llvm::any_of(indices, [stored = list.inFill.front()->getOperand(0)](Value index) {
          return getOffset(stored, index) == 0;
        });
    if (!holdsIndex)
      arrays[container] = createArray(builder, sdf::getName(container),
                                      sdf::getArrayType(container).getElementType());
  }

  builder.setInsertionPointToStart(nest.back().body());
  Values subscripts = getSubscripts(builder, indices);
  auto record = [&](Value listed) { sdf::WriteOp::create(builder, loc, listed, mask, subscripts); };
  auto choice = cast<scf::IfOp>(counting->getParentOp());
  if (choice->getBlock() == nest.back().body() && counting == choice.thenBlock()) {
    builder.setInsertionPoint(choice);
    record(choice.getCondition());
  } else {
    record(arith::ConstantIntOp::create(builder, loc, 0, 1));
    builder.setInsertionPointToStart(counting);
    record(arith::ConstantIntOp::create(builder, loc, 1, 1));
  }

  for (auto &[container, list] : lists)
    for (Operation *access : list.inFill) {
      builder.setInsertionPoint(access);
      if (Value array = arrays.lookup(container))
        redirect(list.usedElsewhere ? builder.clone(*access) : access, array, subscripts);
    }
  for (Loop walk : walks)
    rewriteWalk(walk, mask, arrays);
}

bool frontend::dissolveGatherList(ModuleOp module) {
  return module
      .walk([](sdf::ScanOp scan) {
        for (OpResult count : scan.getResults())
          if (Gather gather; gather.match(count)) {
            gather.rewrite();
            return WalkResult::interrupt();
          }
        return WalkResult::advance();
      })
      .wasInterrupted();
}
