#include "ir/dialect/Loop.h"

#include "ir/analysis/Linear.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
namespace graupel::sdf {

Loop Loop::ofIndex(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return {};
  Loop loop(argument.getOwner()->getParentOp(), argument.getArgNumber());
  return loop && argument.getArgNumber() < loop.rank() ? loop : Loop();
}

StringRef Loop::label() const { return op->getAttrOfType<StringAttr>("label"); }

std::optional<int64_t> Loop::constantStep() const { return getConstantIntValue(step()); }

std::optional<int64_t> Loop::constantTripCount() const {
  std::optional<int64_t> stride = constantStep();
  std::optional<int64_t> span = constantDifference(upper(), lower());
  if (!stride || !span)
    return std::nullopt;
  return std::max<int64_t>((*span + *stride) / *stride, 0);
}

void Loop::setRange(Value lower, Value upper, Value step) const {
  op->setOperand(dimension, lower);
  op->setOperand(rank() + dimension, upper);
  op->setOperand(2 * rank() + dimension, step);
}

bool Loop::defines(Value value) const {
  return op->isAncestor(value.getParentBlock()->getParentOp());
}

SmallVector<Loop> getEnclosingLoops(Operation *op, Operation *scope) {
  SmallVector<Loop> loops;
  for (op = op->getParentOp(); op && op != scope; op = op->getParentOp())
    if (Loop loop = op)
      for (unsigned dimension : llvm::reverse(llvm::seq(loop.rank())))
        loops.emplace_back(op, dimension);
  std::ranges::reverse(loops);
  return loops;
}

SmallVector<Loop> getLoops(Operation *root) {
  SmallVector<Loop> loops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (Loop loop = op)
      loops.push_back(loop);
  });
  return loops;
}

Loop createLoop(OpBuilder &builder, bool isMap, Loop like, Value lower, Value upper, Value step) {
  Loop loop = isMap
                  ? Loop(MapOp::create(builder, like->getLoc(), like.label(), lower, upper, step))
                  : Loop(ScanOp::create(builder, like->getLoc(), like.label(), lower, upper, step));
  loop.index().setLoc(like.index().getLoc());
  return loop;
}

void moveBody(Block *from, OpBuilder &builder) {
  builder.getInsertionBlock()->getOperations().splice(
      builder.getInsertionPoint(), from->getOperations(), from->begin(), std::prev(from->end()));
}

Loop convertLoop(Loop loop, bool toMap) {
  if (loop.isMap() == toMap)
    return loop;
  OpBuilder builder(*loop);
  Loop converted = createLoop(builder, toMap, loop, loop.lower(), loop.upper(), loop.step());
  converted->getRegion(0).takeBody(loop->getRegion(0));
  loop->erase();
  return converted;
}

void reverseLoop(Loop loop) {
  OpBuilder builder(*loop);
  loop.setRange(
      loop.upper(), loop.lower(),
      arith::ConstantIndexOp::create(builder, loop->getLoc(), loop.constantStep() == 1 ? -1 : 1));
}

Value buildIsNonEmpty(OpBuilder &builder, Location loc, Value lower, Value upper, Value step) {
  auto compare = [&](arith::CmpIPredicate predicate, Value left, Value right) {
    return builder.createOrFold<arith::CmpIOp>(loc, predicate, left, right);
  };
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value ascends = compare(arith::CmpIPredicate::sgt, step, zero);
  Value upwards = compare(arith::CmpIPredicate::sle, lower, upper);
  Value downwards = compare(arith::CmpIPredicate::sle, upper, lower);
  return builder.createOrFold<arith::SelectOp>(loc, ascends, upwards, downwards);
}

void makeLabelsUnique(Operation *root) {
  SmallVector<Loop> loops = getLoops(root);
  llvm::StringSet<> taken;
  for (Loop loop : loops)
    taken.insert(loop.label());
  llvm::StringMap<unsigned> copies;
  for (Loop loop : loops) {
    unsigned &count = copies[loop.label()];
    if (++count == 1)
      continue;
    std::string label;
    while (!taken.insert(label = (loop.label() + "." + Twine(count)).str()).second)
      ++count;
    loop->setAttr("label", StringAttr::get(root->getContext(), label));
  }
}

Operation *appendResults(Operation *op, TypeRange types) {
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), op->getResultTypes(),
                       op->getAttrs());
  state.addTypes(types);
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *wider = OpBuilder(op).create(state);
  op->replaceAllUsesWith(wider->getResults().take_front(op->getNumResults()));
  op->erase();
  return wider;
}

} // namespace graupel::sdf
