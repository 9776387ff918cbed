// The proof looks at a trial copy of one column's program, which is never run. In it the column is
// *outvoted* if its own part of the total would skip the work. The work is copied without its
// effects, and has a *probe* in the place of each:
//
//   count = 0                                   own = active ? 1 : 0
//   map i:  if active(i):  count += 1           outvoted = not (own > 0)
//   if count > 0:                         =>    if active:  probe(outvoted, 2*x, x)
//     map i:  if active(i):  x(i) = 2*x(i)
//
// Up to the first write that changes anything, the program and the copy see the same values. So if
// no probe that is reached by an outvoted column has two different values, there is no such write.
// One iteration with unknown carried values stands for all those that an EXIT would skip.
#include "transforms/support/IdleColumn.h"

#include "ir/analysis/Predicates.h"
#include "ir/normal/Normalize.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {

using Function = Predicates::Function;
using Predicate = arith::CmpIPredicate;

static Function differs(Value fresh, Value old, Predicates &p, unsigned depth = 0) {
  constexpr unsigned kDeepest = 8;
  if (p.numbers.represent(fresh) == p.numbers.represent(old))
    return Predicates::kFalse;
  if (fresh.getType().isInteger(1)) {
    Function was = p.of(old);
    return p.choose(p.of(fresh), p.negate(was), was);
  }
  std::optional<Choice> choice = matchChoice(fresh);
  if (!choice || depth > kDeepest)
    return Predicates::kTrue;
  Function condition = p.of(choice->condition);
  Function ifTrue = differs(choice->ifTrue, old, p, depth + 1);
  return p.choose(condition, ifTrue, differs(choice->ifFalse, old, p, depth + 1));
}

namespace {
class Trial {
public:
  Trial(Vote vote, const Vote::Decision &decision, const ColumnAxis &axis, const ColumnUses &uses)
      : vote(std::move(vote)), decision(decision), axis(axis), uses(uses),
        loc(decision.op->getLoc()), module(ModuleOp::create(loc)), builder(loc.getContext()) {
    module.get()->setAttrs(decision.op->getParentOfType<ModuleOp>()->getAttrs());
    builder.setInsertionPointToStart(module->getBody());
    function = func::FuncOp::create(builder, loc, "trial", builder.getFunctionType({}, {}));
    entry = function.addEntryBlock();
    builder.setInsertionPointToStart(entry);
    builder.setInsertionPoint(func::ReturnOp::create(builder, loc));
    column = makeUnknown(builder.getIndexType());
    outvoted = makeScalar(builder.getI1Type(), makeTruth(false));
    endOfInputs = outvoted.getDefiningOp();
    hasOneRange = llvm::all_of(uses.columnLoops,
                               [&](Loop loop) { return axis.getRange(loop) == axis.getRange(); });
  }

  bool run(ArrayRef<Operation *> statements) {
    for (Operation *statement : statements)
      copy(statement, {.seeksDecision = true});
    promoteScalars(function);
    while (forwardReads(function))
      promoteScalars(function);

    Predicates p(function);
    return llvm::all_of(probes, [&](Operation *probe) {
      Function changes = p.both(p.of(probe->getOperand(0)), p.path(probe->getBlock()));
      if (changes != Predicates::kFalse && probe->getNumOperands() > 1)
        changes = p.both(changes, differs(probe->getOperand(1), probe->getOperand(2), p));
      return changes == Predicates::kFalse || p.isImpossible(changes);
    });
  }

private:
  struct Mode {
    /// Otherwise the decision is taken on an unknown total.
    bool seeksDecision = false;
    /// If set, this is work, and only what `scope` declares is really written.
    Operation *scope = nullptr;
  };

  Value makeUnknown(Type type) { return entry->addArgument(type, loc); }
  Value makeTruth(bool holds) {
    return arith::ConstantOp::create(builder, loc, builder.getBoolAttr(holds));
  }
  Value makeScalar(Type type, Value initial) {
    Value scalar = TransientOp::create(builder, loc, ArrayType::get(loc.getContext(), {}, type),
                                       "trial", ValueRange());
    WriteOp::create(builder, loc, initial, scalar, ValueRange());
    return scalar;
  }
  Value load(Value scalar) { return ReadOp::create(builder, loc, scalar, ValueRange()); }
  Value compare(Predicate predicate, Value left, Value right) {
    return arith::CmpIOp::create(builder, loc, predicate, left, right);
  }
  /// Goes on inside a branch.
  void assume(Value condition) {
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, loc, condition, /*withElseRegion=*/false).thenBlock());
  }
  /// Predicates see through a selection, but not through MIN or MAX.
  Value pick(Predicate predicate, Value left, Value right) {
    return arith::SelectOp::create(builder, loc, compare(predicate, left, right), left, right);
  }

  /// The copy of a value. One from outside the statements is computed again, or else unknown.
  Value get(Value value) {
    if (Value known = copies.lookupOrNull(value))
      return known;
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(endOfInputs);
    if (Operation *op = value.getDefiningOp(); op && isComputation(op))
      copyAlone(op);
    else
      copies.map(value, makeUnknown(value.getType()));
    return copies.lookup(value);
  }

  Operation *copyAlone(Operation *op) {
    for (Value operand : op->getOperands())
      get(operand);
    return builder.cloneWithoutRegions(*op, copies);
  }

  /// An array with one element for each column becomes a scalar, and then an SSA value.
  bool isScalar(Value container) const {
    unsigned kinds = uses.containers.lookup(container).kinds;
    return getArrayType(container).getRank() == 1 && kinds != 0 &&
           (kinds & ~(ColumnUses::OwnRead | ColumnUses::OwnWrite)) == 0;
  }
  void declareScalar(Value container) {
    Type type = getArrayType(container).getElementType();
    scalars[container] = makeScalar(type, makeUnknown(type));
  }
  std::pair<Value, SmallVector<Value>> getElement(Value container, ValueRange indices) {
    if (!isScalar(container))
      return {get(container),
              llvm::map_to_vector<6>(indices, [&](Value index) { return get(index); })};
    if (!scalars.contains(container)) {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPoint(endOfInputs);
      declareScalar(container);
    }
    return {scalars[container], {}};
  }

  void addProbe(ValueRange values = {}) {
    SmallVector<Value> operands = {load(outvoted)};
    llvm::append_range(operands, values);
    probes.push_back(UnrealizedConversionCastOp::create(builder, loc, TypeRange(), operands));
  }

  void copyRead(ReadOp read) {
    auto [container, indices] = getElement(read.getContainer(), read.getIndices());
    Value value = ReadOp::create(builder, loc, container, indices);
    if (read == vote.read)
      own = std::exchange(value, makeUnknown(value.getType()));
    copies.map(read.getResult(), value);
  }

  void copyWrite(WriteOp write, Mode mode) {
    auto [container, indices] = getElement(write.getContainer(), write.getIndices());
    Value value = get(write.getValue());
    std::optional<Reduction> reduction = write.getReduction();
    if (mode.scope &&
        !mode.scope->isAncestor(write.getContainer().getParentBlock()->getParentOp())) {
      if (reduction)
        return addProbe();
      Value old = ReadOp::create(builder, loc, container, indices);
      return addProbe({value, old});
    }
    if (reduction && write.getContainer() == vote.total.getResult()) {
      Value old = load(container);
      if (reduction == Reduction::Add)
        value = arith::AddIOp::create(builder, loc, old, value);
      else
        value = pick(reduction == Reduction::Max ? Predicate::sgt : Predicate::slt, value, old);
      reduction.reset();
    }
    WriteOp::create(builder, loc, value, container, indices).setReduction(reduction);
  }

  /// A value that is derived from the total, as it would be with the column's own part.
  Value deriveOwn(Value value) {
    if (!vote.derived.contains(value))
      return get(value);
    Operation *op = value.getDefiningOp();
    if (op == vote.read)
      return own;
    SmallVector<Value> operands;
    for (Value operand : op->getOperands())
      operands.push_back(deriveOwn(operand));
    if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
      return pick(isa<arith::MaxSIOp>(op) ? Predicate::sgt : Predicate::slt, operands[0],
                  operands[1]);
    Operation *twin = builder.clone(*op);
    twin->setOperands(operands);
    return twin->getResult(0);
  }

  void copyComparison(arith::CmpIOp test) {
    Value left = deriveOwn(test.getLhs());
    Value outcome = compare(test.getPredicate(), left, deriveOwn(test.getRhs()));
    Value works = makeTruth(decision.worksIf);
    WriteOp::create(builder, loc, compare(Predicate::ne, outcome, works), outvoted, ValueRange());
    copies.map(test.getResult(), works);
  }

  void copyBody(Block *block, Mode mode) {
    if (mode.seeksDecision && !mode.scope && decision.work.contains(block))
      mode.scope = block->getParentOp();
    for (Operation &op : block->without_terminator())
      copy(&op, mode);
  }

  void copyColumnLoop(Loop loop, Mode mode) {
    OpBuilder::InsertionGuard guard(builder);
    Linear shift = axis.getShift(loop);
    for (Linear::Term &term : shift.terms)
      term.first = get(term.first);
    Value index = (Linear::of(column) + shift).build(builder, loc);
    copies.map(loop.index(), index);
    if (!hasOneRange) {
      Value above = compare(Predicate::sle, get(loop.lower()), index);
      Value below = compare(Predicate::sle, index, get(loop.upper()));
      assume(arith::AndIOp::create(builder, loc, above, below));
    }
    copyBody(loop.body(), mode);
  }

  /// Copies one iteration, of which nothing is known but that it comes after the index `earlier`.
  /// Returns its index. The builder stays inside it.
  Value copyIteration(Operation *op, Mode mode, Value earlier = nullptr) {
    Block *head = &op->getRegion(0).front();
    for (Value argument : head->getArguments())
      copies.map(argument, makeUnknown(argument.getType()));
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      copyBody(head, mode);
      for (auto [argument, value] :
           llvm::zip_equal(loop.getAfterArguments(), loop.getConditionOp().getArgs()))
        copies.map(argument, get(value));
      assume(get(loop.getConditionOp().getCondition()));
      copyBody(loop.getAfterBody(), mode);
      return nullptr;
    }
    Loop loop(op);
    Value index = get(loop.index());
    if (std::optional<int64_t> step = loop.constantStep()) {
      assume(compare(*step > 0 ? Predicate::sle : Predicate::sge, get(loop.lower()), index));
      if (earlier)
        assume(compare(*step > 0 ? Predicate::slt : Predicate::sgt, earlier, index));
    }
    copyBody(head, mode);
    return index;
  }

  /// The whole loop stands for the iterations before the one in which the column is outvoted.
  void copyDecidingLoop(Operation *op) {
    copy(op, {});
    OpBuilder::InsertionGuard guard(builder);
    Value last;
    if (op == decision.op) {
      last = deriveOwn(Loop(op).upper());
      WriteOp::create(builder, loc, makeTruth(true), outvoted, ValueRange());
    } else {
      last = copyIteration(op, {.seeksDecision = true});
    }
    if (op == decision.stopped)
      copyIteration(op, {.scope = op}, last);
  }

  void copy(Operation *op, Mode mode) {
    if (axis.isColumnLoop(op))
      return copyColumnLoop(op, mode);
    if (mode.seeksDecision && isRepetition(op) && op->isAncestor(decision.op))
      return copyDecidingLoop(op);
    if (mode.seeksDecision && op == decision.op)
      return copyComparison(cast<arith::CmpIOp>(op));
    if (auto read = dyn_cast<ReadOp>(op))
      return copyRead(read);
    if (auto write = dyn_cast<WriteOp>(op))
      return copyWrite(write, mode);
    if (isa<arith::ExtUIOp>(op) && op->getOperand(0).getType().isInteger(1)) {
      Type type = op->getResult(0).getType();
      Value one = arith::ConstantIntOp::create(builder, loc, type, 1);
      Value zero = arith::ConstantIntOp::create(builder, loc, type, 0);
      Value number = arith::SelectOp::create(builder, loc, get(op->getOperand(0)), one, zero);
      return copies.map(op->getResult(0), number);
    }
    if (isa<TransientOp>(op) && isScalar(op->getResult(0)))
      declareScalar(op->getResult(0));
    if (mode.scope && op->getNumRegions() == 0 && !isa<TransientOp>(op) && !isMemoryEffectFree(op))
      addProbe();

    Operation *twin = copyAlone(op);
    OpBuilder::InsertionGuard guard(builder);
    for (auto [from, to] : llvm::zip_equal(op->getRegions(), twin->getRegions()))
      for (Block &block : from) {
        Block *inside = builder.createBlock(&to);
        for (Value argument : block.getArguments())
          copies.map(argument, inside->addArgument(argument.getType(), loc));
        copyBody(&block, mode);
        copyAlone(block.getTerminator());
      }
  }

  Vote vote;
  const Vote::Decision &decision;
  const ColumnAxis &axis;
  const ColumnUses &uses;
  Location loc;
  OwningOpRef<ModuleOp> module;
  OpBuilder builder;
  func::FuncOp function;
  Block *entry;
  /// What comes from outside the statements is defined before this.
  Operation *endOfInputs;
  bool hasOneRange;
  Value column, own, outvoted;
  IRMapping copies;
  DenseMap<Value, Value> scalars;
  /// Each has the operands `outvoted` and, for a plain write, the new value and the old one.
  SmallVector<Operation *> probes;
};
} // namespace

bool isIdleWhenOutvoted(const Vote &vote, const Vote::Decision &decision, const ColumnAxis &axis,
                        ArrayRef<Operation *> statements, const ColumnUses &uses) {
  return Trial(vote, decision, axis, uses).run(statements);
}

} // namespace graupel::sdf
