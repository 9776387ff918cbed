// sdf-flip.
#include "transforms/support/LoopRewrites.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_FLIPPASS
#include "transforms/Passes.h.inc"

/// Exchanges the scan with each map in it.
static Attempt flip(Loop scan) {
  auto maps = llvm::to_vector(scan.body()->getOps<MapOp>());
  for (MapOp map : maps) {
    Loop inner(map);
    if (Attempt attempt = interchange(inner, /*keepMap=*/true); !attempt)
      return attempt;
    carryElements(inner);
  }
  return Attempt::done();
}

namespace {
struct Flip : impl::FlipPassBase<Flip> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    nestMaps(module);
    // A short loop of constant length, over species say, is not the kind of map that is meant.
    std::string label;
    for (Loop loop : getLoops(module))
      if (!loop.isMap() && !loop.body()->getOps<MapOp>().empty() &&
          (label.empty() || llvm::any_of(loop.body()->getOps<MapOp>(),
                                         [](MapOp map) { return !Loop(map).constantTripCount(); })))
        label = loop.label();
    if (label.empty())
      emitError(UnknownLoc::get(&getContext()))
          << "cannot flip: no scan stands directly around a map; see --emit=loops";
    if (label.empty() || failed(applyToLoops(module, label, "flip", flip)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
