#include "ir/analysis/ValueNumbers.h"

#include "ir/analysis/Dependence.h"

using namespace mlir;
namespace graupel::sdf {

/// Deeper expressions are only equal to themselves.
static constexpr unsigned kDeepest = 12;

bool isRepetition(Operation *op) { return isa<MapOp, ScanOp, scf::WhileOp>(op); }

bool isComputation(Operation *op) {
  return op->getNumResults() == 1 && op->getNumRegions() == 0 && isPure(op);
}

/// Whether the result follows from the operands, and for a read from the container's state.
static bool isNumbered(Operation *op) {
  return isComputation(op) || isa<ReadOp, arith::DivSIOp, arith::RemSIOp>(op);
}

static Operation *findInnermostLoop(Block *block) {
  Operation *op = block->getParentOp();
  while (op && !isRepetition(op))
    op = op->getParentOp();
  return op;
}

std::pair<Block *, Operation *> ValueNumbers::findState(ReadOp read) {
  Block *home = read.getContainer().getParentBlock();
  auto [entry, isNew] = writers.try_emplace(read.getContainer());
  Writers &known = entry->second;
  if (isNew)
    for (const Access &access : getAccessesTo(read.getContainer()))
      for (Operation *op = access.op;
           access.writes && op != home->getParentOp() && known.all.insert(op).second;
           op = op->getParentOp())
        known.byBlock[op->getBlock()].push_back(op);

  Operation *op = read;
  while (op->getBlock() != home && !known.all.contains(op->getParentOp()))
    op = op->getParentOp();
  Operation *last = nullptr;
  for (Operation *writer : known.byBlock[op->getBlock()])
    if (writer->isBeforeInBlock(op) && (!last || last->isBeforeInBlock(writer)))
      last = writer;
  return {op->getBlock(), last};
}

ValueNumbers::Key ValueNumbers::makeKey(Operation *op, ArrayRef<Linear> operands) {
  auto word = [](const void *pointer) { return reinterpret_cast<intptr_t>(pointer); };
  Key key = {word(op->getName().getAsOpaquePointer()),
             word(op->getAttrDictionary().getAsOpaquePointer()),
             word(op->getResult(0).getType().getAsOpaquePointer())};
  if (auto read = dyn_cast<ReadOp>(op)) {
    auto [block, writer] = findState(read);
    key.append({word(block), word(writer)});
  }
  for (auto [type, operand] : llvm::zip_equal(op->getOperandTypes(), operands)) {
    key.append({word(type.getAsOpaquePointer()), operand.constant, std::ssize(operand.terms)});
    SmallVector<std::pair<intptr_t, intptr_t>, 2> terms;
    for (auto [value, multiple] : operand.terms)
      terms.emplace_back(word(value.getAsOpaquePointer()), multiple);
    llvm::sort(terms);
    for (auto [value, multiple] : terms)
      key.append({value, multiple});
  }
  return key;
}

ValueNumbers::Class ValueNumbers::classify(Value value, unsigned depth) {
  Block *block = value.getParentBlock();
  Operation *op = value.getDefiningOp();
  if (auto loop = dyn_cast<scf::WhileOp>(block->getParentOp());
      loop && !op && block == loop.getAfterBody())
    return get(loop.getConditionOp().getArgs()[cast<BlockArgument>(value).getArgNumber()], depth);
  if (!op || !isNumbered(op) || (depth > kDeepest && op->getNumOperands() != 0))
    return {value, count++, findInnermostLoop(block)};

  auto read = dyn_cast<ReadOp>(op);
  Operation *scope = read ? findInnermostLoop(findState(read).first) : nullptr;
  SmallVector<Linear, 3> operands;
  for (Value operand : op->getOperands())
    for (Value term :
         llvm::make_first_range(operands.emplace_back(linearize(operand, depth + 1)).terms))
      if (Operation *own = get(term, depth + 1).scope; own && (!scope || scope->isAncestor(own)))
        scope = own;
  Key key = makeKey(op, operands);
  return expressions.try_emplace(std::move(key), Class{value, count++, scope}).first->second;
}

ValueNumbers::Class ValueNumbers::get(Value value, unsigned depth) {
  if (auto known = classes.find(value); known != classes.end())
    return known->second;
  Class result = classify(value, depth);
  return classes[value] = result;
}

Linear ValueNumbers::linearize(Value value, unsigned depth) {
  Linear parts = Linear::of(value);
  Linear sum(parts.constant);
  for (auto [term, multiple] : parts.terms) {
    Linear same;
    if (Value representative = get(term, depth).representative; representative != term)
      same = linearize(representative, depth);
    else
      same.terms.emplace_back(term, 1);
    sum = sum + same * multiple;
  }
  return sum;
}

std::optional<Linear> ValueNumbers::translate(Value value, const Elsewhere &elsewhere,
                                              unsigned depth) {
  if (auto known = elsewhere.values.find(value); known != elsewhere.values.end())
    return known->second;
  if (!elsewhere.loop || !variesIn(value, elsewhere.loop))
    return linearize(value);
  Operation *op = value.getDefiningOp();
  if (!op || !isNumbered(op) || depth > kDeepest)
    return std::nullopt;
  if (auto read = dyn_cast<ReadOp>(op);
      read && elsewhere.loop->isAncestor(findState(read).first->getParentOp()))
    return std::nullopt;
  SmallVector<Linear, 3> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Linear> there = translate(linearize(operand), elsewhere, depth + 1);
    if (!there)
      return std::nullopt;
    operands.push_back(*there);
  }
  auto same = expressions.find(makeKey(op, operands));
  if (same == expressions.end())
    return std::nullopt;
  return linearize(same->second.representative);
}

std::optional<Linear> ValueNumbers::translate(const Linear &expression, const Elsewhere &elsewhere,
                                              unsigned depth) {
  Linear sum(expression.constant);
  for (auto [term, multiple] : expression.terms) {
    std::optional<Linear> there = translate(term, elsewhere, depth);
    if (!there)
      return std::nullopt;
    sum = sum + *there * multiple;
  }
  return sum;
}

bool ValueNumbers::variesIn(Value value, Operation *loop) {
  Operation *scope = get(value, 0).scope;
  return scope && loop->isAncestor(scope);
}

} // namespace graupel::sdf
