// sdf-peel.
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_PEELPASS
#include "transforms/Passes.h.inc"

/// Matches `first iteration ? start : carried`, as the only use of the carried value.
static bool peelCarried(ScanOp scan, unsigned position) {
  BlockArgument carried = scan.getCarried()[position];
  auto select = carried.hasOneUse() ? dyn_cast<arith::SelectOp>(*carried.user_begin()) : nullptr;
  auto test = select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!test)
    return false;
  bool isEqual = test.getPredicate() == arith::CmpIPredicate::eq;
  if (!isEqual && test.getPredicate() != arith::CmpIPredicate::ne)
    return false;
  Linear tested = Linear::of(test.getLhs()) - Linear::of(test.getRhs());
  Linear elapsed = Linear::of(scan.getIndex()) - Linear::of(scan.getLower());
  Value start = isEqual ? select.getTrueValue() : select.getFalseValue();
  if ((tested != elapsed && tested != elapsed * -1) || !canMakeAvailable(start, scan))
    return false;

  makeAvailable(start, scan);
  OpBuilder builder(scan);
  OpOperand &init = scan.getInitsMutable()[position];
  Value runs =
      buildIsNonEmpty(builder, scan.getLoc(), scan.getLower(), scan.getUpper(), scan.getStep());
  init.set(builder.createOrFold<arith::SelectOp>(scan.getLoc(), runs, start, init.get()));
  select.replaceAllUsesWith(Value(carried));
  select.erase();
  return true;
}

namespace {
struct Peel : impl::PeelPassBase<Peel> {
  using Base::Base;

  void runOnOperation() override {
    auto peel = [](Loop loop) {
      bool changed = false;
      for (unsigned position : llvm::seq(loop->getNumResults()))
        changed |= peelCarried(cast<ScanOp>(*loop), position);
      return changed ? Attempt::done()
                     : Attempt::unsuited("its first iteration initialises no carried value");
    };
    if (failed(applyToLoops(getOperation(), label, "peel", peel)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
