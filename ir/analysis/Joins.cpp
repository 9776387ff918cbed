#include "ir/analysis/Joins.h"

using namespace mlir;
namespace graupel::sdf {

SmallVector<OpOperand *, 2> getIncoming(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned position = argument ? argument.getArgNumber() : cast<OpResult>(value).getResultNumber();
  if (auto choice = dyn_cast<scf::IfOp>(op))
    return {&choice.thenYield()->getOpOperand(position),
            &choice.elseYield()->getOpOperand(position)};
  if (auto scan = dyn_cast<ScanOp>(op); scan && value != scan.getIndex()) {
    position -= argument ? 1 : 0;
    return {&scan.getInitsMutable()[position], &scan.getYield()->getOpOperand(position)};
  }
  auto loop = dyn_cast<scf::WhileOp>(op);
  if (!loop)
    return {};
  if (argument && argument.getOwner() == loop.getBeforeBody())
    return {&loop->getOpOperand(position), &loop.getYieldOp()->getOpOperand(position)};
  return {&loop.getConditionOp().getArgsMutable()[position]};
}

SmallVector<Value, 2> getOutgoing(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (op->hasTrait<OpTrait::IsTerminator>())
    op = op->getParentOp();
  SmallVector<Value> joins(op->getResults());
  for (Region &region : op->getRegions())
    if (!region.empty())
      llvm::append_range(joins, region.getArguments());
  return llvm::filter_to_vector<2>(
      joins, [&](Value join) { return llvm::is_contained(getIncoming(join), &operand); });
}

} // namespace graupel::sdf
