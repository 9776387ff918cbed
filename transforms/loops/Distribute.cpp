// sdf-distribute.
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_DISTRIBUTEPASS
#include "transforms/Passes.h.inc"

static bool isAlongFirstDimension(Loop loop) {
  return loop.isMap() && runsAlongFirstDimension(loop);
}

/// Whether the maps inside this one should have threads of their own.
static bool isOuterMap(Loop map) {
  SmallVector<Loop> around = getEnclosingLoops(*map);
  SmallVector<Loop> nest = getLoops(*map);
  if (!isAlongFirstDimension(map))
    return llvm::none_of(around, isAlongFirstDimension) &&
           llvm::any_of(nest, isAlongFirstDimension);
  return !map->getParentOfType<MapOp>() && llvm::any_of(llvm::drop_begin(nest), [](Loop inner) {
    return inner.isMap() && !inner.constantTripCount() && holdsLoops(*inner);
  });
}

namespace {
struct Distribute : impl::DistributePassBase<Distribute> {
  using Base::Base;

  void runOnOperation() override {
    auto distribute = [&](Loop loop) {
      if (!loop.isMap() || (label.empty() && !isOuterMap(loop)))
        return Attempt::unsuited("it is not a map");
      return splitAroundMaps(loop);
    };
    if (failed(applyToLoops(getOperation(), label, "distribute", distribute)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
