#include "ir/analysis/Conditions.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

Value matchNot(Value value) {
  auto op = value.getDefiningOp<arith::XOrIOp>();
  return op && matchPattern(op.getRhs(), m_One()) ? op.getLhs() : Value();
}

std::optional<Literal> getBranchCondition(Block *block) {
  auto branch = dyn_cast<scf::IfOp>(block->getParentOp());
  if (!branch)
    return std::nullopt;
  return Literal{branch.getCondition(), block == branch.thenBlock()};
}

static void addConjuncts(Literal literal, SmallVectorImpl<Literal> &conjuncts) {
  Operation *op = literal.value.getDefiningOp();
  if (Value operand = matchNot(literal.value))
    addConjuncts({operand, !literal.holds}, conjuncts);
  else if (literal.holds ? isa_and_present<arith::AndIOp>(op) : isa_and_present<arith::OrIOp>(op))
    for (Value operand : op->getOperands())
      addConjuncts({operand, literal.holds}, conjuncts);
  else if (!llvm::is_contained(conjuncts, literal))
    conjuncts.push_back(literal);
}

SmallVector<Literal> getConjuncts(Literal literal) {
  SmallVector<Literal> conjuncts;
  addConjuncts(literal, conjuncts);
  return conjuncts;
}

SmallVector<Literal> getPathLiterals(Block *block, Block *outer) {
  if (!block || block == outer)
    return {};
  SmallVector<Literal> conjuncts = getPathLiterals(block->getParentOp()->getBlock(), outer);
  if (std::optional<Literal> condition = getBranchCondition(block))
    addConjuncts(*condition, conjuncts);
  return conjuncts;
}

} // namespace graupel::sdf
