// sdf-contract.
#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/Parentheses.h"
#include "transforms/support/Apply.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_CONTRACTPASS
#include "transforms/Passes.h.inc"

/// A product outside parentheses that has only this use. One with other users must be rounded for
/// them anyway, and they would then disagree with this one.
static arith::MulFOp matchProduct(OpOperand &use) {
  auto product = use.get().getDefiningOp<arith::MulFOp>();
  bool isFree = product && product->hasOneUse() && !isParenthesised(use) &&
                product->getBlock() == use.getOwner()->getBlock();
  return isFree ? product : nullptr;
}

static bool contract(Operation *sum) {
  arith::MulFOp left = matchProduct(sum->getOpOperand(0));
  arith::MulFOp right = matchProduct(sum->getOpOperand(1));
  bool subtracts = isa<arith::SubFOp>(sum);
  // `a*b - c*d` is exactly 0 for equal products only if both are rounded.
  if ((!left && !right) || (left && right && subtracts))
    return false;
  OpBuilder builder(sum);
  Location loc = sum->getLoc();
  auto negate = [&](Value value) {
    return subtracts ? builder.createOrFold<arith::NegFOp>(loc, value) : value;
  };
  Value fused = right ? math::FmaOp::create(builder, loc, right.getLhs(), negate(right.getRhs()),
                                            sum->getOperand(0))
                      : math::FmaOp::create(builder, loc, left.getLhs(), left.getRhs(),
                                            negate(sum->getOperand(1)));
  sum->getResult(0).replaceAllUsesWith(fused);
  sum->erase();
  return true;
}

namespace {
struct Contract : impl::ContractPassBase<Contract> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!checkFastMath(module, getArgument()))
      return;
    bool changed = false;
    markSensitive(module);
    module.walk([&](Operation *op) {
      changed |= isa<arith::AddFOp, arith::SubFOp>(op) && !isSensitive(op) && contract(op);
    });
    unmarkSensitive(module);
    finishPass(module, changed, getArgument(), "no product feeds only a sum");
  }
};
} // namespace

} // namespace graupel::sdf
