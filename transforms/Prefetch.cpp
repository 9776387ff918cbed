// sdf-prefetch.
#include "ir/GpuMapping.h"
#include "transforms/Apply.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_PREFETCHPASS
#include "transforms/Passes.h.inc"

/// The direction in which one thread's reads go along the last dimension of an argument, or 0.
static int64_t getDirection(ReadOp read) {
  if (!isa<BlockArgument>(read.getContainer()) || read.getIndices().size() < 2)
    return 0;
  Linear subscript = Linear::of(read.getIndices().back());
  for (auto [value, multiple] : subscript.terms) {
    Loop loop = Loop::ofIndex(value);
    bool isSequential = loop && loop.hasUnitStep() && !loop->hasAttr(kBlockSizeAttr);
    if (isSequential && std::abs(multiple) == 1)
      return loop.constantStep() == 1 ? multiple : -multiple;
  }
  return 0;
}

namespace {
struct Prefetch : impl::PrefetchPassBase<Prefetch> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (distance < 1 || distance > kMostPrefetch) {
      emitError(UnknownLoc::get(&getContext()))
          << "the distance must lie between 1 and " << kMostPrefetch;
      return signalPassFailure();
    }
    bool changed = false;
    for (Loop loop : getLoops(module)) {
      // A block that goes over its tile several times needs the cache for that tile.
      auto isShared = [](Loop inner) { return inner->hasAttr(kInBlockAttr); };
      if (!loop->hasAttr(kBlockSizeAttr) || llvm::any_of(getLoops(*loop), isShared))
        continue;
      // Later reads in the same sweep find the element in the cache.
      DenseSet<std::pair<Value, Operation *>> fetched;
      loop->walk([&](ReadOp read) {
        int64_t direction = getDirection(read);
        if (direction == 0 ||
            !fetched.insert({read.getContainer(), loop.body()->findAncestorOpInBlock(*read)})
                 .second)
          return;
        read->setAttr(kPrefetchAttr, Builder(read).getI64IntegerAttr(direction * distance));
        changed = true;
      });
    }
    finishPass(module, changed, getArgument(),
               "no thread of a GPU kernel steps through an argument");
  }
};
} // namespace

} // namespace graupel::sdf
