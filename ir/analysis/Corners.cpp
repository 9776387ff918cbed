#include "ir/analysis/Corners.h"

#include "ir/analysis/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

/// Loops that lie deeper share the last bit.
static constexpr unsigned kLastBit = 30;

/// What a value that a scan or a WHILE carries is in the first iteration. Null for other values.
static Value getFirstValue(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return {};
  unsigned position = argument.getArgNumber();
  Operation *owner = argument.getOwner()->getParentOp();
  if (auto scan = dyn_cast<ScanOp>(owner); scan && argument != scan.getIndex())
    return scan.getInits()[position - 1];
  if (auto loop = dyn_cast<scf::WhileOp>(owner))
    return argument.getOwner() == loop.getBeforeBody() ? loop.getInits()[position]
                                                       : loop.getConditionOp().getArgs()[position];
  return {};
}

/// The values that a result follows from, if it follows from values alone. For a branch, they are
/// the operands of the equivalent selection.
static std::optional<SmallVector<Value, 3>> getSources(OpResult result) {
  Operation *op = result.getOwner();
  if (std::optional<Choice> choice = matchChoice(result))
    return SmallVector<Value, 3>{choice->condition, choice->ifTrue, choice->ifFalse};
  if (op->getNumRegions() != 0 || op->getNumResults() != 1 || !isMemoryEffectFree(op) ||
      isa<ub::PoisonOp, TableOp>(op))
    return std::nullopt;
  return SmallVector<Value, 3>(op->getOperands());
}

CornerEvaluator::CornerEvaluator(ProgramOp program)
    : builder(OpBuilder::atBlockBegin(program.getBody())), loc(program.getLoc()) {
  computable.insert_range(program.getArguments());
  findComputable(*program.getBody(), 0);
}

CornerEvaluator::~CornerEvaluator() {
  SmallVector<Operation *> inserted(llvm::make_pointer_range(
      llvm::make_range(builder.getBlock()->begin(), builder.getInsertionPoint())));
  for (Operation *op : llvm::reverse(inserted))
    if (op->getNumResults() != 0 && op->use_empty())
      op->erase();
}

void CornerEvaluator::findComputable(Block &block, unsigned depth) {
  auto isComputable = [&](Value value) { return computable.contains(value); };
  for (Value argument : block.getArguments()) {
    if (Loop loop = Loop::ofIndex(argument)) {
      bits[argument] = Corner{1} << std::min(depth++, kLastBit);
      if (isComputable(loop.lower()) && isComputable(loop.upper()) && isComputable(loop.step()))
        computable.insert(argument);
    } else if (Value first = getFirstValue(argument); first && isComputable(first)) {
      computable.insert(argument);
    }
  }
  for (Operation &op : block) {
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        findComputable(inner, depth);
    for (OpResult result : op.getResults())
      if (auto sources = getSources(result); sources && llvm::all_of(*sources, isComputable))
        computable.insert(result);
  }
}

Value CornerEvaluator::intern(Operation *op) {
  if (SmallVector<Value> folded; succeeded(builder.tryFold(op, folded)) && !folded.empty()) {
    op->erase();
    op = folded.front().getDefiningOp<arith::ConstantOp>();
    if (!op)
      return folded.front();
  }
  Value result = op->getResult(0);
  auto entry = interned.try_emplace({op->getName().getAsOpaquePointer(), op->getAttrDictionary(),
                                     result.getType(), SmallVector<Value, 3>(op->getOperands())},
                                    result);
  return entry.first->second;
}

/// A division may now run where the source did not reach it.
Value CornerEvaluator::replaceZero(Value divisor) {
  auto constant = [&](int64_t n) {
    return make<arith::ConstantOp>(TypedAttr(builder.getIntegerAttr(divisor.getType(), n)));
  };
  Value isZero = make<arith::CmpIOp>(arith::CmpIPredicate::eq, divisor, constant(0));
  return make<arith::SelectOp>(isZero, constant(1), divisor);
}

/// Zero or negative if the loop is empty.
Value CornerEvaluator::countIterations(Loop loop, Corner corner) {
  Value lower = evaluate(loop.lower(), corner);
  Value upper = evaluate(loop.upper(), corner);
  Value step = evaluate(loop.step(), corner);
  if (!lower || !upper || !step)
    return {};
  Value span = make<arith::AddIOp>(make<arith::SubIOp>(upper, lower), step);
  return make<arith::DivSIOp>(span, replaceZero(step));
}

Value CornerEvaluator::evaluateIsNonEmpty(Loop loop, Corner corner) {
  Value first;
  Value last;
  if (std::optional<int64_t> step = loop.constantStep()) {
    first = evaluate(loop.lower(), corner);
    last = evaluate(loop.upper(), corner);
    if (*step < 0)
      std::swap(first, last);
  } else {
    first = number(1);
    last = countIterations(loop, corner);
  }
  return first && last ? make<arith::CmpIOp>(arith::CmpIPredicate::sle, first, last) : Value();
}

Value CornerEvaluator::computeIndex(Loop loop, Corner corner) {
  if (!(corner & getBit(loop)))
    return evaluate(loop.lower(), corner);
  if (loop.hasUnitStep())
    return evaluate(loop.upper(), corner);
  Value count = countIterations(loop, corner);
  if (!count)
    return {};
  Value steps = make<arith::SubIOp>(count, number(1));
  Value span = make<arith::MulIOp>(steps, evaluate(loop.step(), corner));
  return make<arith::AddIOp>(span, evaluate(loop.lower(), corner));
}

Value CornerEvaluator::compute(Value value, Corner corner) {
  if (Loop loop = Loop::ofIndex(value))
    return computeIndex(loop, corner);
  if (Value first = getFirstValue(value)) {
    Loop scan = value.getParentBlock()->getParentOp();
    return scan && (corner & getBit(scan)) ? Value() : evaluate(first, corner);
  }
  Operation *op = value.getDefiningOp();
  if (!op)
    return value;
  auto operands = getSources(cast<OpResult>(value)).value_or(SmallVector<Value, 3>());
  for (Value &operand : operands)
    if (operand = evaluate(operand, corner); !operand)
      return {};
  if (isa<scf::IfOp>(op))
    return make<arith::SelectOp>(operands[0], operands[1], operands[2]);
  if (!isSpeculatable(op) && operands.size() == 2 && operands[1].getType().isIntOrIndex())
    operands[1] = replaceZero(operands[1]);
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  return intern(copy);
}

Value CornerEvaluator::evaluate(Value value, Corner corner) {
  if (!computable.contains(value))
    return {};
  if (auto known = evaluated.find({value, corner}); known != evaluated.end())
    return known->second;
  Value result = compute(value, corner);
  return evaluated[{value, corner}] = result;
}

} // namespace graupel::sdf
