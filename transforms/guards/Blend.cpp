// sdf-blend.
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_BLENDPASS
#include "transforms/Passes.h.inc"

static bool isCheap(scf::IfOp branch, int64_t most) {
  return !branch.getCondition().getDefiningOp<GuardOp>() && estimateCost(branch) <= most &&
         llvm::all_of(branch->getRegions(), [](Region &side) {
           return llvm::all_of(side.getOps(), [](Operation &op) { return isMovable(&op); });
         });
}

static void blend(scf::IfOp branch) {
  OpBuilder builder(branch);
  moveBody(branch.thenBlock(), builder);
  moveBody(branch.elseBlock(), builder);
  for (auto [result, ifTrue, ifFalse] : llvm::zip(
           branch.getResults(), branch.thenYield().getOperands(), branch.elseYield().getOperands()))
    result.replaceAllUsesWith(
        arith::SelectOp::create(builder, branch.getLoc(), branch.getCondition(), ifTrue, ifFalse));
  branch.erase();
}

namespace {
struct Blend : impl::BlendPassBase<Blend> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkCount(getOperation(), getArgument(), most)))
      return signalPassFailure();
    bool changed = false;
    getOperation().walk([&](scf::IfOp branch) {
      if (branch.getNumResults() == 0 || !isCheap(branch, most))
        return;
      blend(branch);
      changed = true;
    });
    finishPass(getOperation(), changed, getArgument(), "no branch is cheap and free of effects");
  }
};
} // namespace

} // namespace graupel::sdf
