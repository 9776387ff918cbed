// sdf-collapse.
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_COLLAPSEPASS
#include "transforms/Passes.h.inc"

Attempt collapse(Loop loop) {
  auto outer = dyn_cast<MapOp>(*loop);
  auto inner = dyn_cast_if_present<MapOp>(*getInnerLoop(loop));
  if (!outer || !inner)
    return Attempt::unsuited("it is not a map with a map directly inside");
  if (outer.getVector())
    return Attempt::illegal("it is vectorised");
  if (!llvm::all_of(inner->getOperands(),
                    [&](Value bound) { return canMakeAvailable(bound, outer); }))
    return Attempt::illegal("the inner range depends on the outer iteration");
  for (Operation &op : outer.getBody()->without_terminator()) {
    auto read = dyn_cast<ReadOp>(op);
    if (&op != inner && !isMovable(&op) && !(read && !writesTo(outer, read.getContainer())))
      return Attempt::illegal("it holds more than the inner map; split it first");
  }
  for (Value bound : inner->getOperands())
    makeAvailable(bound, outer);

  OpBuilder builder(outer);
  auto join = [](ValueRange a, ValueRange b) { return llvm::to_vector(llvm::concat<Value>(a, b)); };
  auto map = MapOp::create(
      builder, outer.getLoc(), outer.getLabel(), join(outer.getLowers(), inner.getLowers()),
      join(outer.getUppers(), inner.getUppers()), join(outer.getSteps(), inner.getSteps()));
  map.setVector(inner.getVector());
  for (auto [old, index] :
       llvm::zip(join(outer.getIndices(), inner.getIndices()), map.getIndices())) {
    old.replaceAllUsesWith(index);
    index.setLoc(old.getLoc());
  }
  builder.setInsertionPoint(inner);
  moveBody(inner.getBody(), builder);
  inner.erase();
  builder.setInsertionPointToStart(map.getBody());
  moveBody(outer.getBody(), builder);
  outer.erase();
  return Attempt::done();
}

namespace {
struct Collapse : impl::CollapsePassBase<Collapse> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(applyToLoops(getOperation(), label, "collapse", collapse)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
