// sdf-prefetch.
#include "ir/analysis/Streams.h"
#include "ir/dialect/GpuMapping.h"
#include "transforms/support/Apply.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_PREFETCHPASS
#include "transforms/Passes.h.inc"

static bool isDealtToThreads(Loop loop) {
  return loop->hasAttr(kBlockSizeAttr) ||
         (loop->hasAttr(kInBlockAttr) && loop.index() == Loop(*loop, loop.rank() - 1).index());
}

/// The direction in which one thread's reads go through an argument, or 0.
static int64_t getDirection(ReadOp read) {
  if (!isa<BlockArgument>(read.getContainer()) || read.getIndices().size() < 2)
    return 0;
  Linear subscript = Linear::of(read.getIndices()[getPrefetchDimension(read)]);
  for (auto [value, multiple] : subscript.terms) {
    Loop loop = Loop::ofIndex(value);
    if (loop && loop.hasUnitStep() && !isDealtToThreads(loop) && std::abs(multiple) == 1)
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
      if (loop.isMap() && cast<MapOp>(*loop).getVector()) {
        loop->setAttr(kPrefetchAttr, Builder(*loop).getI64IntegerAttr(distance));
        changed = true;
      }
      // A block that goes over its tile several times needs the cache for that tile.
      auto isRepeated = [&](Loop inner) {
        return inner->hasAttr(kInBlockAttr) && inner->getParentOp() != *loop;
      };
      if (!loop->hasAttr(kBlockSizeAttr) || llvm::any_of(getLoops(*loop), isRepeated))
        continue;
      bool isShared =
          llvm::any_of(getLoops(*loop), [](Loop inner) { return inner->hasAttr(kInBlockAttr); });
      if (near && !isShared)
        loop->setAttr(kPrefetchNearAttr, UnitAttr::get(&getContext()));
      // Later reads in the same sweep find the element in the cache.
      for (Operation &sweep : *loop.body()) {
        Accesses reads;
        for (bool moves : {true, false})
          for (const Access &access : getAccesses(&sweep))
            if (auto read = dyn_cast<ReadOp>(access.op); read && (getDirection(read) != 0) == moves)
              reads.push_back(access);
        for (const Stream &stream : findStreams(reads)) {
          auto read = cast<ReadOp>(stream.first.op);
          int64_t direction = getDirection(read);
          if (direction == 0)
            continue;
          int64_t ahead = distance + stream.getLead(getPrefetchDimension(read), direction);
          read->setAttr(kPrefetchAttr, Builder(read).getI64IntegerAttr(
                                           direction * std::min(ahead, kMostPrefetch)));
          if (auto second = cast_if_present<ReadOp>(stream.findSecondPath());
              second && getDirection(second) != 0)
            second->setAttr(kPrefetchAttr,
                            Builder(read).getI64IntegerAttr(getDirection(second) * distance));
          changed = true;
        }
      }
    }
    finishPass(module, changed, getArgument(),
               "there is no vector map, and no thread of a GPU steps through an argument");
  }
};
} // namespace

} // namespace graupel::sdf
