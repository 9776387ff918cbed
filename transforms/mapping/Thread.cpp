// sdf-thread.
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_THREADPASS
#include "transforms/Passes.h.inc"

/// Dealing work to a thread is worth it from about this cost on.
static constexpr int64_t kWorthwhileCost = 1 << 16;

static int64_t chooseGrain(MapOp map) {
  int64_t cost = 1;
  for (Operation &op : *map.getBody())
    cost += estimateCost(&op);
  int64_t grain = llvm::PowerOf2Ceil(llvm::divideCeil(kWorthwhileCost, cost));
  // Threads that write neighbouring columns should not share cache lines.
  if (runsAlongFirstDimension(Loop(map, map.getRank() - 1)))
    return std::max<int64_t>(grain, 64);
  return holdsLoops(map) ? 1 : grain;
}

namespace {
struct Thread : impl::ThreadPassBase<Thread> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkCount(getOperation(), getArgument(), grain)))
      return signalPassFailure();
    ModuleOp module = getOperation();
    auto thread = [&](Loop loop) {
      if (!loop.isMap())
        return Attempt::illegal(explainSequential(cast<ScanOp>(*loop)));
      auto map = cast<MapOp>(*loop);
      map.setThreads(grain > 0 ? grain : chooseGrain(map));
      return Attempt::done();
    };
    if (!label.empty()) {
      if (failed(applyToLoops(module, label, "thread", thread)))
        signalPassFailure();
      return;
    }
    auto isThreaded = [](Loop loop) { return loop.isMap() && cast<MapOp>(*loop).getThreads(); };
    bool changed = false;
    for (Loop loop : getLoops(module))
      if (loop.isMap() && !loop->getParentOfType<MapOp>() &&
          llvm::none_of(getLoops(*loop), isThreaded))
        changed |= static_cast<bool>(thread(loop));
    finishPass(module, changed, getArgument(), "every map has threads, or there is none");
  }
};
} // namespace

} // namespace graupel::sdf
