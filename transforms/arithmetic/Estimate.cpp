// sdf-estimate.
#include "ir/analysis/Sensitivity.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Reals.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_ESTIMATEPASS
#include "transforms/Passes.h.inc"

namespace {
struct Estimate : impl::EstimatePassBase<Estimate> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!checkFastMath(module, getArgument()))
      return;
    bool changed = false;
    markSensitive(module);
    module.walk([&](arith::DivFOp division) {
      if (isSensitive(division) || mustBeExact(division))
        return;
      division.setFastmath(arith::FastMathFlags::arcp);
      changed = true;
    });
    unmarkSensitive(module);
    finishPass(module, changed, getArgument(), "every quotient must be exact, or there is none");
  }
};
} // namespace

} // namespace graupel::sdf
