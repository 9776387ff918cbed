#include "frontend/messages/Continuation.h"

#include "ir/analysis/Constraints.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static bool agree(Value left, Value right) {
  return left == right ||
         (left && right && getConstant(left) && getConstant(left) == getConstant(right));
}

Value Continuation::getInitial(Value container) {
  auto [entry, isNew] = initial.try_emplace(container);
  Operation *home = container.getParentBlock()->findAncestorOpInBlock(*start);
  Operation *definition = container.getDefiningOp();
  if (isNew && home && (!definition || definition->isBeforeInBlock(home))) {
    entry->second = sdf::ReadOp::create(builder, start->getLoc(), container, ValueRange());
    own.insert(entry->second.getDefiningOp());
  }
  return entry->second;
}

Value Continuation::load(const Memory &state, Value container) {
  auto found = state.find(container);
  return found == state.end() ? getInitial(container) : found->second;
}

/// What has not been run here was computed before the start.
Value Continuation::lookUp(Value value) const {
  auto found = values.find(value);
  return found == values.end() ? value : found->second;
}

/// Whether `left` and `right` cannot be in this relation at `start`.
static bool excludes(Operation *start, arith::CmpIPredicate relation, Value left, int64_t right) {
  using enum arith::CmpIPredicate;
  sdf::Constraints system;
  system.addPath(start);
  sdf::Constraints::Row excess = system.row(left) - right;
  if (relation == eq)
    system.addZero(excess);
  else if (relation == ne)
    system.addAnyOf({{excess - 1}, {excess * -1 - 1}});
  else if (relation == sge || relation == sgt)
    system.addNonNegative(excess - (relation == sgt ? 1 : 0));
  else if (relation == sle || relation == slt)
    system.addNonNegative(excess * -1 - (relation == slt ? 1 : 0));
  return system.isContradictory();
}

bool Continuation::isNonZero(Value value) {
  if (std::optional<int64_t> known = value ? getConstant(value) : 0)
    return *known != 0;
  return excludes(start, arith::CmpIPredicate::eq, value, 0);
}

std::optional<bool> Continuation::decide(Value condition) {
  if (!condition)
    return std::nullopt;
  if (std::optional<int64_t> known = getConstant(condition))
    return *known != 0;
  auto [entry, isNew] = decided.try_emplace(condition);
  if (isNew)
    entry->second = prove(condition);
  return entry->second;
}

std::optional<bool> Continuation::prove(Value condition) {
  auto comparison = condition.getDefiningOp<arith::CmpIOp>();
  std::optional<int64_t> limit = comparison && !comparison.getLhs().getType().isInteger(1)
                                     ? getConstant(comparison.getRhs())
                                     : std::nullopt;
  for (bool holds : {true, false}) {
    if (conditions.implies(conditions.path(start->getBlock()),
                           conditions.of(sdf::Literal{condition, holds})))
      return holds;
    if (limit && excludes(start,
                          holds ? arith::invertPredicate(comparison.getPredicate())
                                : comparison.getPredicate(),
                          comparison.getLhs(), *limit))
      return holds;
  }
  return std::nullopt;
}

/// Repeats an operation without effects at the start, unless it folds or has been repeated before.
Value Continuation::compute(Operation *op) {
  Values operands = llvm::map_to_vector<4>(op->getOperands(), [&](Value in) { return lookUp(in); });
  Type type = op->getResult(0).getType();
  auto constant = [&](TypedAttr value) {
    Value &pooled = constants[value];
    if (!pooled) {
      pooled = arith::ConstantOp::create(builder, op->getLoc(), value);
      own.insert(pooled.getDefiningOp());
    }
    return pooled;
  };
  if (isa<arith::SelectOp>(op)) {
    if (std::optional<bool> known = decide(operands[0]))
      return operands[*known ? 1 : 2];
    if (agree(operands[1], operands[2]))
      return operands[1];
  }
  if (type.isInteger(1) && isa<arith::AndIOp, arith::OrIOp>(op))
    for (Value operand : operands)
      if (decide(operand) == isa<arith::OrIOp>(op))
        return constant(builder.getBoolAttr(isa<arith::OrIOp>(op)));
  if (llvm::is_contained(operands, nullptr) || isa<ub::PoisonOp>(op))
    return {};
  if (TypedAttr value; matchPattern(op, m_Constant(&value)))
    return constant(value);
  auto &similar = ownByFirstOperand[operands.empty() ? Value() : operands.front()];
  for (Operation *other : similar)
    if (other->getName() == op->getName() && llvm::equal(other->getOperands(), operands) &&
        other->getResult(0).getType() == type &&
        other->getAttrDictionary() == op->getAttrDictionary())
      return other->getResult(0);

  Operation *copy = builder.clone(*op);
  own.insert(copy);
  similar.push_back(copy);
  copy->setOperands(operands);
  SmallVector<OpFoldResult> folded;
  if (succeeded(copy->fold(folded)) && !folded.empty()) {
    if (auto value = dyn_cast<Value>(folded.front()))
      return value;
    if (auto value = dyn_cast<TypedAttr>(cast<Attribute>(folded.front())))
      return constant(value);
  }
  std::optional<bool> known = type.isInteger(1) ? decide(copy->getResult(0)) : std::nullopt;
  return known ? constant(builder.getBoolAttr(*known)) : copy->getResult(0);
}

/// Keeps what both states agree on. Returns whether `into` has lost anything.
bool Continuation::merge(Memory &into, const Memory &other) {
  SmallVector<Value> lost;
  for (const Memory *state : {&std::as_const(into), &other})
    for (Value container : llvm::make_first_range(*state))
      if (Value held = load(into, container); held && !agree(held, load(other, container)))
        lost.push_back(container);
  for (Value container : lost)
    into[container] = nullptr;
  return !lost.empty();
}

static bool isWork(sdf::WriteOp write) {
  return isa<BlockArgument>(write.getContainer()) &&
         (!write.getIndices().empty() || isa<FloatType>(write.getValue().getType()));
}

void Continuation::runIf(scf::IfOp op) {
  std::optional<bool> known = decide(lookUp(op.getCondition()));
  std::array<Memory, 2> states;
  std::array<Values, 2> yielded;
  Memory before = memory;
  for (unsigned side : {0, 1}) {
    if (known == (side == 1))
      continue;
    memory = before;
    for (Block &block : op->getRegion(side)) {
      run(block.begin(), block.end());
      for (Value value : block.getTerminator()->getOperands())
        yielded[side].push_back(lookUp(value));
    }
    states[side] = memory;
  }
  if (!known)
    merge(memory, states[0]);
  for (auto [place, result] : llvm::enumerate(op.getResults())) {
    Value value = yielded[known.value_or(true) ? 0 : 1][place];
    values[result] = known || agree(value, yielded[1][place]) ? value : Value();
  }
}

static Continuation::LoopEffects findEffects(Operation *loop) {
  Continuation::LoopEffects effects;
  loop->walk([&](Operation *op) {
    effects.mayFail |= isa<sdf::FailOp>(op);
    auto write = dyn_cast<sdf::WriteOp>(op);
    if (!write)
      return;
    effects.works |= isWork(write);
    if (!write.getIndices().empty() || isDefinedIn(write.getContainer(), loop))
      return;
    Value &constant =
        effects.scalars.try_emplace(write.getContainer(), write.getValue()).first->second;
    if (!getConstant(write.getValue()) || !agree(constant, write.getValue()))
      constant = nullptr;
  });
  return effects;
}

/// A loop that begins after the start is not looked into.
void Continuation::skipLoop(Operation *loop) {
  auto [known, isNew] = knownLoops->try_emplace(loop);
  if (isNew)
    known->second = findEffects(loop);
  mayFail |= known->second.mayFail;
  works |= known->second.works;
  for (auto [container, constant] : known->second.scalars)
    if (!constant || !agree(constant, load(memory, container)))
      memory[container] = nullptr;
}

void Continuation::run(Block::iterator begin, Block::iterator end) {
  for (Operation &op : llvm::make_range(begin, end)) {
    if (own.contains(&op) || mayFail)
      continue;
    for (Value result : op.getResults())
      values[result] = nullptr;
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      runIf(branch);
    } else if (op.getNumRegions() != 0) {
      skipLoop(&op);
    } else if (auto read = dyn_cast<sdf::ReadOp>(op)) {
      if (read.getIndices().empty())
        values[read] = load(memory, read.getContainer());
    } else if (auto write = dyn_cast<sdf::WriteOp>(op)) {
      works |= isWork(write);
      if (write.getIndices().empty())
        memory[write.getContainer()] = lookUp(write.getValue());
    } else if (isa<sdf::TransientOp>(op)) {
      memory[op.getResult(0)] = nullptr;
    } else if (op.getNumResults() == 1 && isPure(&op)) {
      Value result = compute(&op);
      values[op.getResult(0)] = result;
    }
    mayFail |= isa<sdf::FailOp>(op);
  }
}

/// Any number of further iterations may follow the one that has just ended.
void Continuation::finishScan(sdf::ScanOp scan) {
  values[scan.getIndex()] = nullptr;
  Memory steady = memory;
  do {
    memory = steady;
    run(scan.getBody()->begin(), scan.getBody()->end());
  } while (merge(steady, memory));
  memory = steady;
}

void Continuation::finishWhile(scf::WhileOp loop, bool fromTest) {
  scf::ConditionOp test = loop.getConditionOp();
  auto runBlock = [&](Block *block) { run(block->begin(), block->end()); };
  if (!fromTest)
    runBlock(loop.getBeforeBody());
  bool leaves = decide(lookUp(test.getCondition())) == false;
  for (auto [result, passed] : llvm::zip(loop.getResults(), test.getArgs())) {
    Value value = leaves ? lookUp(passed) : Value();
    values[result] = value;
  }
  if (leaves)
    return;
  Memory steady = memory;
  do {
    memory = steady;
    runBlock(loop.getAfterBody());
    runBlock(loop.getBeforeBody());
  } while (merge(steady, memory));
  memory = steady;
}

LogicalResult Continuation::runTo(Operation *end, KnownLoops &loops) {
  knownLoops = &loops;
  Operation *op = start;
  for (; op->getBlock() != end->getBlock(); op = op->getParentOp()) {
    Block *block = op->getBlock();
    run(std::next(op->getIterator()), block->end());
    Operation *parent = op->getParentOp();
    if (auto scan = dyn_cast<sdf::ScanOp>(parent))
      finishScan(scan);
    else if (auto loop = dyn_cast<scf::WhileOp>(parent))
      finishWhile(loop, block == loop.getBeforeBody());
    else
      for (auto [result, yielded] : llvm::zip(parent->getResults(), block->back().getOperands())) {
        Value value = lookUp(yielded);
        values[result] = value;
      }
  }
  run(std::next(op->getIterator()), end->getIterator());
  return failure(mayFail);
}
