#include "codegen/gpu/HostValues.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace graupel::gpu {

bool HostValues::isInLaunch(Value value) const {
  Operation *owner =
      value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp();
  return llvm::any_of(ops, [&](Operation *op) { return op->isAncestor(owner); });
}

Value HostValues::getExactly(Value value) {
  Operation *op = value.getDefiningOp();
  if (partition.onDevice.contains(value))
    return {};
  bool isLater = op && op->getBlock() == b.getBlock() && !op->isBeforeInBlock(ops.front());
  if (!isInLaunch(value) && !isLater)
    return value;
  if (!op || op->getNumRegions() != 0 || !isPure(op))
    return {};
  IRMapping copies;
  for (Value operand : op->getOperands()) {
    Value copy = getExactly(operand);
    if (!copy)
      return {};
    copies.map(operand, copy);
  }
  return b.clone(*op, copies)->getResult(cast<OpResult>(value).getResultNumber());
}

Value HostValues::getBound(Value value, bool isUpper) {
  Value bound = deriveBound(value, isUpper);
  return bound || !guess ? bound : guess(value, isUpper);
}

Value HostValues::deriveBound(Value value, bool isUpper) {
  if (Value exact = getExactly(value))
    return exact.getType().isIndex() ? exact
                                     : arith::IndexCastOp::create(b, b.getIndexType(), exact);
  auto extreme = [&](Value x, Value y, bool larger) -> Value {
    x = getBound(x, isUpper);
    y = getBound(y, isUpper);
    if (!x || !y)
      return larger == isUpper ? Value() : x ? x : y;
    return larger ? Value(arith::MaxSIOp::create(b, x, y)) : arith::MinSIOp::create(b, x, y);
  };
  if (sdf::Loop loop = sdf::Loop::ofIndex(value))
    return extreme(loop.lower(), loop.upper(), isUpper);
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op))
    return getBound(op->getOperand(0), isUpper);
  if (isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op))
    return extreme(op->getOperand(0), op->getOperand(1), isa<arith::MaxSIOp>(op));
  if (isa_and_present<arith::SelectOp>(op))
    return extreme(op->getOperand(1), op->getOperand(2), isUpper);
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp>(op) ||
      (isa<arith::MulIOp, arith::DivSIOp>(op) &&
       getConstantIntValue(op->getOperand(1)).value_or(0) <= 0))
    return {};
  Value x = getBound(op->getOperand(0), isUpper);
  Value y = getBound(op->getOperand(1), isUpper != isa<arith::SubIOp>(op));
  if (!x || !y)
    return {};
  return b.OpBuilder::create(b.getLoc(), op->getName().getIdentifier(), {x, y}, x.getType())
      ->getResult(0);
}

} // namespace graupel::gpu
