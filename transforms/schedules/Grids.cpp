#include "transforms/schedules/Grids.h"

#include "ir/analysis/Linear.h"
#include "transforms/support/Accumulators.h"

using namespace mlir;
namespace graupel::sdf {

bool isLong(Loop loop) {
  constexpr int64_t kMostSpecies = 15;
  return loop.constantTripCount().value_or(INT64_MAX) > kMostSpecies;
}

bool movesThroughArrays(Loop loop) {
  return llvm::any_of(getAccesses(*loop), [&](const Access &access) {
    return access.indices && llvm::any_of(*access.indices, [&](Value subscript) {
             return Linear::of(subscript).coefficient(loop.index()) != 0;
           });
  });
}

static bool readsNeighbours(Loop loop) {
  DenseMap<Value, Value> firstSeen;
  return llvm::any_of(getAccesses(*loop), [&](const Access &access) {
    if (!access.indices || access.indices->size() < 2 ||
        Linear::of(access.indices->front()).coefficient(loop.index()) == 0)
      return false;
    Value other = firstSeen.try_emplace(access.container, access.indices->front()).first->second;
    return constantDifference(access.indices->front(), other).value_or(0) != 0;
  });
}

bool isGridKernel(ModuleOp module) {
  SmallVector<Loop> loops = getLoops(module);
  auto isAxis = [](Loop loop) { return isLong(loop) && movesThroughArrays(loop); };
  auto isInGrid = [&](Loop loop) {
    return readsNeighbours(loop) ||
           llvm::count_if(getEnclosingLoops(loop.body()->getTerminator()), isAxis) >= 3;
  };
  auto isSweep = [&](Loop loop) {
    return !loop.isMap() && isAxis(loop) &&
           !explainOtherDependence(loop, findAccumulators(loop)).empty();
  };
  return llvm::any_of(loops, isInGrid) && llvm::none_of(loops, isSweep);
}

bool hasRealTotals(ModuleOp module) {
  return llvm::any_of(getLoops(module), [](Loop loop) {
    return !loop->getParentOfType<MapOp>() && isLong(loop) &&
           llvm::any_of(findAccumulators(loop), [](auto &one) {
             return one.selectors.empty() && isa<FloatType>(one.type);
           });
  });
}

} // namespace graupel::sdf
