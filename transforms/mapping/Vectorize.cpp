// sdf-vectorize.
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "transforms/Passes.h.inc"

static bool isVector(Loop loop) { return loop.isMap() && cast<MapOp>(*loop).getVector(); }

/// Chooses the maps in `op` to vectorise, and returns the cost of the work that they cover.
static int64_t choose(Operation *op, SmallVectorImpl<MapOp> &chosen) {
  auto map = dyn_cast<MapOp>(op);
  if (map && map.getVector())
    return estimateCost(op);
  size_t before = chosen.size();
  int64_t covered = 0;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      covered += choose(&inner, chosen);
  Loop loop = op;
  if (loop)
    covered *= std::min<int64_t>(loop.constantTripCount().value_or(kUsualTripCount), 1 << 20);
  if (!map || llvm::any_of(getLoops(map), isVector))
    return std::min(covered, estimateCost(op));

  // Lanes that lie apart in memory are the last resort, for work that no inner map can take.
  bool isContiguous = runsAlongFirstDimension(Loop(map, map.getRank() - 1)) &&
                      Loop(map, map.getRank() - 1).hasUnitStep();
  bool isBetter = chosen.size() == before || 3 * covered < 2 * estimateCost(op);
  if (!isContiguous && !isBetter)
    return std::min(covered, estimateCost(op));
  chosen.truncate(before);
  chosen.push_back(map);
  return estimateCost(op);
}

namespace {
struct Vectorize : impl::VectorizePassBase<Vectorize> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (width < 1 || width > 64 || !llvm::isPowerOf2_64(width)) {
      emitError(UnknownLoc::get(&getContext()))
          << "a vector's width must be 1, 2, 4, 8, 16, 32 or 64";
      return signalPassFailure();
    }
    if (label.empty()) {
      SmallVector<MapOp> chosen;
      choose(module, chosen);
      for (MapOp map : chosen)
        map.setVector(width);
      return finishPass(module, !chosen.empty(), getArgument(),
                        "every map has been vectorised, or there is none");
    }
    auto vectorize = [&](Loop loop) {
      if (!loop.isMap())
        return Attempt::illegal(explainSequential(cast<ScanOp>(*loop)));
      cast<MapOp>(*loop).removeVectorAttr();
      if (llvm::any_of(getEnclosingLoops(*loop), isVector) ||
          llvm::any_of(getLoops(*loop), isVector))
        return Attempt::illegal("another map of its nest is vectorised");
      cast<MapOp>(*loop).setVector(width);
      return Attempt::done();
    };
    if (failed(applyToLoops(module, label, "vectorize", vectorize)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
