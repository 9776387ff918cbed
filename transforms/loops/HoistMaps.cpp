// sdf-hoist-maps.
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_HOISTMAPSPASS
#include "transforms/Passes.h.inc"

namespace {
struct HoistMaps : impl::HoistMapsPassBase<HoistMaps> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    nestMaps(module);
    auto isCandidate = [](Loop loop) {
      return loop.isMap() && loop.constantStep() == 1 && runsAlongFirstDimension(loop);
    };
    auto getRange = [](Loop loop) {
      return std::pair(Linear::of(loop.lower()), Linear::of(loop.upper()));
    };
    SmallVector<std::pair<Linear, Linear>> columns;
    for (Loop loop : getLoops(module))
      if (isCandidate(loop) && loop->getParentOfType<ScanOp>() && isKnownAtEntry(loop.lower()) &&
          isKnownAtEntry(loop.upper()))
        columns.push_back(getRange(loop));

    auto hoist = [&](Loop loop) {
      Loop outer = loop->getParentOp();
      if (fromScans)
        return loop.isMap() && outer && !outer.isMap()
                   ? interchange(loop, /*keepMap=*/true)
                   : Attempt::unsuited("it is not a map inside a scan");
      if (!outer || !isCandidate(loop) || isCandidate(outer) ||
          !llvm::is_contained(columns, getRange(loop)))
        return Attempt::unsuited("it is not a map over columns inside another loop");
      return interchange(loop, /*keepMap=*/true);
    };
    (void)applyToLoops(module, "", "hoist", hoist, /*changesParent=*/true);
  }
};
} // namespace

} // namespace graupel::sdf
