// sdf-skip-idle.
#include "ir/analysis/Settling.h"
#include "ir/dialect/GpuMapping.h"
#include "transforms/support/Apply.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SKIPIDLEPASS
#include "transforms/Passes.h.inc"

namespace {
struct SkipIdle : impl::SkipIdlePassBase<SkipIdle> {
  using Base::Base;

  void runOnOperation() override {
    bool changed = false;
    getOperation().walk([&](ScanOp scan) {
      auto isKernel = [](Loop loop) { return loop->hasAttr(kBlockSizeAttr); };
      if (!llvm::any_of(getEnclosingLoops(scan), isKernel) || !findFirstLiveIndex(scan))
        return;
      scan->setAttr(kSkipsIdleAttr, UnitAttr::get(&getContext()));
      changed = true;
    });
    finishPass(getOperation(), changed, getArgument(), "no scan of a kernel waits for a level");
  }
};
} // namespace

} // namespace graupel::sdf
