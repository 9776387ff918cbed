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

ValueNumbers::Class ValueNumbers::classify(Value value, unsigned depth) {
  Block *block = value.getParentBlock();
  Operation *op = value.getDefiningOp();
  if (auto loop = dyn_cast<scf::WhileOp>(block->getParentOp());
      loop && !op && block == loop.getAfterBody())
    return get(loop.getConditionOp().getArgs()[cast<BlockArgument>(value).getArgNumber()], depth);
  if (!op || (depth > kDeepest && op->getNumOperands() != 0) ||
      !(isComputation(op) || isa<ReadOp, arith::DivSIOp, arith::RemSIOp>(op)))
    return {value, count++, findInnermostLoop(block)};

  SmallVector<const void *, 6> key = {op->getName().getAsOpaquePointer(),
                                      op->getAttrDictionary().getAsOpaquePointer(),
                                      value.getType().getAsOpaquePointer()};
  Operation *scope = nullptr;
  if (auto read = dyn_cast<ReadOp>(op)) {
    auto [where, writer] = findState(read);
    key.append({where, writer});
    scope = findInnermostLoop(where);
  }
  for (Value operand : op->getOperands()) {
    Class input = get(operand, depth + 1);
    key.push_back(input.representative.getAsOpaquePointer());
    if (input.scope && (!scope || scope->isAncestor(input.scope)))
      scope = input.scope;
  }
  return expressions.try_emplace(std::move(key), Class{value, count++, scope}).first->second;
}

ValueNumbers::Class ValueNumbers::get(Value value, unsigned depth) {
  if (auto known = classes.find(value); known != classes.end())
    return known->second;
  Class result = classify(value, depth);
  return classes[value] = result;
}

Linear ValueNumbers::linearize(Value value) {
  Linear parts = Linear::of(value);
  Linear sum(parts.constant);
  for (auto [term, multiple] : parts.terms) {
    Linear same;
    if (Value representative = represent(term); representative != term)
      same = linearize(representative);
    else
      same.terms.emplace_back(term, 1);
    sum = sum + same * multiple;
  }
  return sum;
}

bool ValueNumbers::variesIn(Value value, Operation *loop) {
  Operation *scope = get(value, 0).scope;
  return scope && loop->isAncestor(scope);
}

} // namespace graupel::sdf
