// The statements become three things, of which normalisation removes what has no effect:
//
//  1. A map over the model's columns. Each iteration runs a copy of all the statements, in which
//     every column loop is replaced by its body.
//  2. A map of the same kind over the columns that only other column loops reach, as in
//     `out(:) = 0` beside loops from `lo` to `hi`.
//  3. The uniform code by itself, which leaves the values and containers that later code expects.
#include "transforms/support/ColumnMap.h"

#include "ir/analysis/IndexLists.h"
#include "transforms/support/Accumulators.h"
#include "transforms/support/Dimensions.h"
#include "transforms/support/Motion.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {

/// `x` for `max(x, 0)`, which as an extent or as the end of a loop from 1 means the same.
static Linear unclamp(const Linear &linear) {
  auto maximum =
      linear.terms.size() == 1 && linear.terms.front().second == 1 && linear.constant == 0
          ? linear.terms.front().first.getDefiningOp<arith::MaxSIOp>()
          : nullptr;
  return maximum && Linear::of(maximum.getRhs()) == 0 ? Linear::of(maximum.getLhs()) : linear;
}

/// Whether each column builds up a part of its own of this scalar.
static bool isPartial(Value container, const ColumnUses::Use &use) {
  return use.kinds == ColumnUses::Reduce && getArrayType(container).getRank() == 0;
}

namespace {
class MapBuilder {
public:
  MapBuilder(const ColumnAxis &axis, ArrayRef<Operation *> statements, const ColumnUses &uses,
             Loop model)
      : axis(axis), statements(statements), isStatement(llvm::from_range, statements), uses(uses),
        model(model), range(axis.getRange(model)), builder(statements.front()),
        loc(model->getLoc()) {}

  SmallVector<Operation *> build() {
    for (Loop loop : uses.columnLoops) {
      ColumnAxis::Range own = axis.getRange(loop);
      for (const Linear &linear : {own.first, own.last, axis.getShift(loop)})
        for (Value value : llvm::make_first_range(linear.terms))
          makeAvailable(value, statements.front());
    }
    for (const auto &[container, use] : uses.containers)
      if ((use.kinds & ColumnUses::OwnWrite) != 0 && isLocal(container))
        demoted.insert(container);

    Value first = range.first.build(builder, loc);
    Value last = range.last.build(builder, loc);
    Loop map = createLoop(builder, /*isMap=*/true, model, first, last, model.step());
    fill(map.body(), map.index(), /*isRest=*/false);
    SmallVector<Operation *> maps = {*map};
    if (Loop rest = buildRest(first, last))
      maps.push_back(*rest);
    for (Loop loop : uses.columnLoops)
      loop->erase();
    return maps;
  }

private:
  /// Whether nothing but one execution of the statements uses the container.
  bool isLocal(Value container) const {
    Block *block = statements.front()->getBlock();
    auto transient = container.getDefiningOp<TransientOp>();
    return transient && block->findAncestorOpInBlock(*transient) &&
           llvm::all_of(container.getUsers(), [&](Operation *user) {
             return isa<ReadOp, WriteOp>(user) &&
                    isStatement.contains(block->findAncestorOpInBlock(*user));
           });
  }

  Loop buildRest(Value first, Value last) {
    Value lowest, highest;
    SmallVector<ColumnAxis::Range> seen = {range};
    for (Loop loop : uses.columnLoops) {
      ColumnAxis::Range own = axis.getRange(loop);
      if (llvm::is_contained(seen, own))
        continue;
      seen.push_back(own);
      Value low = own.first.build(builder, loc);
      Value high = own.last.build(builder, loc);
      lowest = lowest ? arith::MinSIOp::create(builder, loc, lowest, low) : low;
      highest = highest ? arith::MaxSIOp::create(builder, loc, highest, high) : high;
    }
    if (!lowest)
      return {};
    Loop map = createLoop(builder, /*isMap=*/true, model, lowest, highest, model.step());
    map->setAttr("label", builder.getStringAttr(model.label() + ".rest"));
    OpBuilder inside = OpBuilder::atBlockBegin(map.body());
    Value below = arith::CmpIOp::create(inside, loc, arith::CmpIPredicate::slt, map.index(), first);
    Value above = arith::CmpIOp::create(inside, loc, arith::CmpIPredicate::sgt, map.index(), last);
    auto outside = scf::IfOp::create(inside, loc, arith::OrIOp::create(inside, loc, below, above),
                                     /*withElseRegion=*/false);
    fill(outside.thenBlock(), map.index(), /*isRest=*/true);
    return map;
  }

  /// Writes one column's program into the block.
  void fill(Block *block, Value column, bool isRest) {
    OpBuilder at = OpBuilder::atBlockBegin(block);
    IRMapping copies;
    for (const auto &[container, use] : uses.containers)
      if (needsCopy(container, use))
        copies.map(container, createCopy(at, container, use));
    for (Operation *statement : statements)
      at.clone(*statement, copies);

    for (Loop loop : uses.columnLoops) {
      Loop copy = copies.lookup(*loop);
      if (!isRest || axis.getRange(loop) != range)
        inlineLoop(loop, copy, column, isRest);
      copy->erase();
    }
    for (const auto &[container, use] : uses.containers) {
      Value copy = copies.lookupOrDefault(container);
      if (demoted.contains(container))
        dropColumns(copy.getDefiningOp<TransientOp>(), axis.getDimension(container)->position);
      else if (isPartial(container, use) && !isDeclaredInside(container))
        reduceOnce(at, copy, container, *use.reduction);
      else if (use.kinds == ColumnUses::UniformWrite && copy == container)
        for (Operation *write : llvm::to_vector(container.getUsers()))
          if (block->findAncestorOpInBlock(*write))
            write->erase();
    }
  }

  bool isDeclaredInside(Value container) const {
    Operation *op = container.getDefiningOp();
    return op && isStatement.contains(statements.front()->getBlock()->findAncestorOpInBlock(*op));
  }

  bool needsCopy(Value container, const ColumnUses::Use &use) const {
    bool isChangedAndRead =
        (use.kinds & ColumnUses::UniformWrite) != 0 && use.kinds != ColumnUses::UniformWrite;
    return !isDeclaredInside(container) &&
           (demoted.contains(container) || isChangedAndRead || isPartial(container, use));
  }

  /// A column's own container, which starts as the shared one does unless that is undefined.
  Value createCopy(OpBuilder &at, Value container, const ColumnUses::Use &use) {
    if (isLocal(container) && !isPartial(container, use))
      return at.clone(*container.getDefiningOp())->getResult(0);
    if (!isPartial(container, use))
      return buildCopy(at, loc, container);
    ArrayType type = getArrayType(container);
    Value copy = TransientOp::create(at, loc, type, getName(container), ValueRange());
    Value identity = Combiner::of(*use.reduction).buildIdentity(at, loc, type.getElementType());
    WriteOp::create(at, loc, identity, copy, ValueRange());
    return copy;
  }

  /// Whether running the loop's body for a column outside its range is harmless: it only touches
  /// the column's private copies, of containers in which such a column does not exist.
  bool coversItsContainers(Loop loop) const {
    ColumnAxis::Range own = axis.getRange(loop);
    auto endless = [](scf::WhileOp) { return WalkResult::interrupt(); };
    return !mayFail(*loop) && !loop->walk(endless).wasInterrupted() &&
           llvm::all_of(getAccesses(*loop), [&](const Access &access) {
             if (!demoted.contains(access.container))
               return false;
             const ColumnAxis::Dimension *dimension = axis.getDimension(access.container);
             Linear extent = *getTransientExtent(access.container, dimension->position);
             return !access.reads && own.first + dimension->offset == 1 &&
                    unclamp(own.last + dimension->offset) == unclamp(extent);
           });
  }

  void inlineLoop(Loop loop, Loop copy, Value column, bool isRest) const {
    OpBuilder at(*copy);
    ColumnAxis::Range own = axis.getRange(loop);
    if (own != range && !coversItsContainers(loop)) {
      Value inRange = arith::ConstantOp::create(at, loc, at.getBoolAttr(true));
      auto require = [&](Value lower, Value upper, const Linear &margin) {
        if (isRest || margin.asConstant().value_or(-1) < 0)
          inRange = at.createOrFold<arith::AndIOp>(
              loc, arith::CmpIOp::create(at, loc, arith::CmpIPredicate::sle, lower, upper),
              inRange);
      };
      require(own.first.build(at, loc), column, range.first - own.first);
      require(column, own.last.build(at, loc), own.last - range.last);
      at = scf::IfOp::create(at, loc, inRange, /*withElseRegion=*/false).getThenBodyBuilder();
    }
    copy.index().replaceAllUsesWith((Linear::of(column) + axis.getShift(loop)).build(at, loc));
    moveBody(copy.body(), at);
  }

  static void dropColumns(TransientOp transient, unsigned dimension) {
    OpBuilder at(transient);
    TransientOp slice = createSlice(at, transient, dimension, transient.getName());
    for (Operation *access : llvm::to_vector(transient->getUsers()))
      redirect(access, slice, dimension);
    transient.erase();
  }

  /// The column builds up its own part, and combines that with the shared scalar at its end.
  void reduceOnce(OpBuilder &end, Value own, Value shared, Reduction reduction) const {
    for (Operation *user : llvm::to_vector(own.getUsers()))
      if (auto write = cast<WriteOp>(user); write.getReduction())
        expandReduction(write);
    buildReduction(end, loc, ReadOp::create(end, loc, own, ValueRange()), shared, reduction);
  }

  const ColumnAxis &axis;
  ArrayRef<Operation *> statements;
  DenseSet<Operation *> isStatement;
  const ColumnUses &uses;
  Loop model;
  ColumnAxis::Range range;
  OpBuilder builder;
  Location loc;
  /// The transients that lose their column dimension.
  DenseSet<Value> demoted;
};
} // namespace

SmallVector<Operation *> buildColumnMap(const ColumnAxis &axis, ArrayRef<Operation *> statements,
                                        const ColumnUses &uses, Loop model) {
  assert(uses.getObstacle().empty() && llvm::is_contained(uses.columnLoops, model));
  return MapBuilder(axis, statements, uses, model).build();
}

} // namespace graupel::sdf
