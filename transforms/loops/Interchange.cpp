// sdf-interchange, and the exchange of loops that other passes use.
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_INTERCHANGEPASS
#include "transforms/Passes.h.inc"

Loop getInnerLoop(Loop loop) {
  for (Operation &op : *loop.body())
    if (Loop inner = &op)
      return inner;
  return {};
}

static Attempt checkOrder(Loop outer, Loop inner, bool keepMap) {
  Accesses accesses = getAccesses(*inner);
  llvm::erase_if(accesses, [&](const Access &access) { return outer.defines(access.container); });
  if (mayFail(*inner))
    return Attempt::illegal("it holds an error path, and another failure might be reported");
  if (outer.isMap())
    llvm::erase_if(accesses, [](const Access &access) { return !hasOrderedReduction(access); });
  std::array<Order, 2> orders = {
      {{outer, outer, Order::Later}, {inner, inner, keepMap ? Order::Different : Order::Earlier}}};
  if (auto hazard = findHazard(accesses, accesses, outer->getBlock(), orders))
    return Attempt::illegal(hazard->describe() + " in a later iteration of '" + outer.label() +
                            "' and another of '" + inner.label() + "'; keep this order");
  return Attempt::done();
}

static Attempt checkInterchange(Loop outer, Loop inner, bool keepMap) {
  if (!isRangeAvailable(inner, *outer))
    return Attempt::illegal("the range of '" + inner.label() + "' depends on the outer iteration");
  if (inner->getNumResults() != 0 && !outer.isMap())
    return Attempt::illegal(explainSequential(cast<ScanOp>(*inner)));
  for (Operation *first : {*inner, inner->getNextNode()})
    if (Attempt attempt = checkSplit(outer, first); !attempt)
      return attempt;
  return checkOrder(outer, inner, keepMap);
}

Attempt interchange(Loop &inner, bool keepMap) {
  Loop outer = inner->getParentOp();
  if (Attempt attempt = checkInterchange(outer, inner, keepMap); !attempt)
    return attempt;
  bool staysMap = inner.isMap() && (outer.isMap() || keepMap);
  makeRangeAvailable(inner, *outer);
  if (inner->getNumResults() != 0)
    inner = storeCarriedValues(cast<ScanOp>(*inner));
  Loop rest = split(outer, inner->getNextNode());
  Loop middle = split(outer, *inner);

  // All that is left beside the inner loop reads and computes, and can be repeated inside it.
  OpBuilder builder(*middle);
  Loop newOuter = createLoop(builder, staysMap, inner, inner.lower(), inner.upper(), inner.step());
  middle->moveBefore(newOuter.body()->getTerminator());
  inner.index().replaceAllUsesWith(newOuter.index());
  builder.setInsertionPoint(*inner);
  moveBody(inner.body(), builder);
  inner->erase();
  for (auto [part, suffix] : {std::pair(outer, ".before"), std::pair(rest, ".after")}) {
    part->setAttr("label", builder.getStringAttr(middle.label() + suffix));
    if (wouldOpBeTriviallyDead(*part))
      part->erase();
  }
  inner = middle;
  return Attempt::done();
}

namespace {
struct Interchange : impl::InterchangePassBase<Interchange> {
  using Base::Base;

  void runOnOperation() override {
    auto exchange = [](Loop loop) {
      Loop inner = getInnerLoop(loop);
      return inner ? interchange(inner, /*keepMap=*/false)
                   : Attempt::unsuited("no loop stands directly inside it");
    };
    if (label.empty())
      emitError(UnknownLoc::get(&getContext()))
          << getArgument() << " needs the outer loop's label, as in loop=k.1; see --emit=loops";
    if (label.empty() || failed(applyToLoops(getOperation(), label, "interchange", exchange)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
