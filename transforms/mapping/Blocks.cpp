// sdf-blocks.
#include "ir/dialect/GpuMapping.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_BLOCKSPASS
#include "transforms/Passes.h.inc"

static constexpr int64_t kUsualBlockSize = 128;

static bool isKernel(Loop loop) { return loop->hasAttr(kBlockSizeAttr); }

static Attempt checkParallel(Loop loop) {
  if (!loop.isMap())
    return Attempt::illegal(explainSequential(cast<ScanOp>(*loop)));
  Accesses sums = getAccesses(*loop);
  llvm::erase_if(sums, [](const Access &access) { return !hasOrderedReduction(access); });
  if (auto hazard = findHazard(sums, sums, loop->getBlock(), Order{loop, loop, Order::Later}))
    return Attempt::illegal("the order of a sum would be lost: " + hazard->describe());
  return Attempt::done();
}

/// Joins directly nested maps, and makes the index along the first dimension the last, so that
/// neighbouring threads touch neighbouring elements.
static Loop flattenNest(Loop map) {
  if (hasOrderedReduction(getAccesses(*map)))
    return map;
  Operation *next = map->getNextNode();
  Block *block = map->getBlock();
  while (collapse(map))
    map = next ? next->getPrevNode() : &block->back();
  // The order of the indices decides which failure is reported.
  if (mayFail(*map))
    return map;
  Loop last(*map, map.rank() - 1);
  for (unsigned dimension : llvm::seq(map.rank())) {
    Loop loop(*map, dimension);
    if (runsAlongFirstDimension(last) || !runsAlongFirstDimension(loop))
      continue;
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(loop.index().getUses()));
    last.index().replaceAllUsesWith(loop.index());
    for (OpOperand *use : uses)
      use->set(last.index());
    Location name = loop.index().getLoc();
    loop.index().setLoc(last.index().getLoc());
    last.index().setLoc(name);
    std::array<Value, 3> range = {loop.lower(), loop.upper(), loop.step()};
    loop.setRange(last.lower(), last.upper(), last.step());
    last.setRange(range[0], range[1], range[2]);
  }
  return map;
}

/// The outermost maps in `root` whose iterations can go to different threads.
static SmallVector<Loop> findParallelMaps(Operation *root) {
  SmallVector<Loop> maps;
  root->walk<WalkOrder::PreOrder>([&](MapOp map) {
    if (map == root || (!isKernel(Loop(map)) && !checkParallel(Loop(map))))
      return WalkResult::advance();
    maps.emplace_back(map);
    return WalkResult::skip();
  });
  return maps;
}

namespace {
struct Blocks : impl::BlocksPassBase<Blocks> {
  using Base::Base;

  Attempt mapToBlocks(Loop map) {
    if (Attempt attempt = checkParallel(map); !attempt)
      return attempt;
    if (llvm::any_of(getEnclosingLoops(*map), isKernel) ||
        llvm::any_of(llvm::drop_begin(getLoops(*map)), isKernel))
      return Attempt::illegal("another map of its nest is dealt to blocks");
    map = flattenNest(map);
    Loop last(*map, map.rank() - 1);
    bool isContiguous = last.hasUnitStep() && runsAlongFirstDimension(last);
    SmallVector<Loop> inner = findParallelMaps(*map);
    bool isShared = !isContiguous && !mayFail(*map) && llvm::any_of(getLoops(*map), [&](Loop loop) {
      return loop != map && loop.isMap() && runsAlongFirstDimension({*loop, loop.rank() - 1});
    });
    Builder builder(&getContext());
    if (isShared)
      for (Loop loop : inner)
        flattenNest(loop)->setAttr(kInBlockAttr, builder.getUnitAttr());

    int64_t tile = last.constantStep().value_or(0);
    bool fitsTile = isShared && tile > 0 && tile % 32 == 0 && tile <= kMostBlockSize;
    map->setAttr(kBlockSizeAttr, builder.getI64IntegerAttr(size != 0  ? size
                                                           : fitsTile ? tile
                                                                      : kUsualBlockSize));
    if (int64_t most = isShared && tileRegisters != 0 ? tileRegisters : registers; most != 0)
      map->setAttr(kRegistersAttr, builder.getI64IntegerAttr(most));
    return Attempt::done();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto refuse = [&](StringRef what, int64_t least, int64_t most) {
      emitError(UnknownLoc::get(&getContext()))
          << what << " must lie between " << least << " and " << most;
      signalPassFailure();
    };
    if (size < 0 || size > kMostBlockSize)
      return refuse("a block's size", 1, kMostBlockSize);
    for (int64_t most : {registers.getValue(), tileRegisters.getValue()})
      if (most != 0 && (most < kFewestRegisters || most > kMostRegisters))
        return refuse("the number of registers", kFewestRegisters, kMostRegisters);
    if (!label.empty()) {
      if (failed(applyToLoops(module, label, "make a kernel of",
                              [&](Loop loop) { return mapToBlocks(loop); })))
        signalPassFailure();
      return;
    }
    bool changed = false;
    for (Loop map : findParallelMaps(module))
      changed |= !isKernel(map) && mapToBlocks(map);
    finishPass(module, changed, getArgument(), "every map is dealt to blocks, or there is none");
  }
};
} // namespace

} // namespace graupel::sdf
