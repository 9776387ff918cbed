// sdf-coarsen.
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/Iterations.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_COARSENPASS
#include "transforms/Passes.h.inc"

/// Threads are given up only to save work of this cost, which must be a quarter of all.
static constexpr int64_t kWorthSharing = 32;

/// The operations of the body that give the same results in all iterations of this dimension.
static llvm::SetVector<Operation *> findInvariants(Loop loop) {
  llvm::SetVector<Operation *> invariants;
  auto isInvariant = [&](Value value) {
    Operation *op = value.getDefiningOp();
    return value != loop.index() && (!op || !loop.defines(value) || invariants.contains(op));
  };
  auto mayChange = [&](const Access &access) { return writesTo(*loop, access.container); };
  for (Operation &op : loop.body()->without_terminator())
    if (!isa<TransientOp>(op) && wouldOpBeTriviallyDead(&op) &&
        llvm::all_of(getInputs(&op), isInvariant) && llvm::none_of(getAccesses(&op), mayChange))
      invariants.insert(&op);
  return invariants;
}

/// Makes the dimension step over runs of `size` iterations, and puts a loop over one run around all
/// that is not invariant.
static void coarsen(Loop loop, int64_t size) {
  llvm::SetVector<Operation *> invariants = findInvariants(loop);
  SmallVector<Operation *> rest;
  for (Operation &op : loop.body()->without_terminator())
    if (!invariants.contains(&op))
      rest.push_back(&op);

  bool isWhole = loop.constantTripCount().value_or(INT64_MAX) < 2 * size;
  if (isWhole)
    size *= 2;
  OpBuilder builder(loop.body()->getTerminator());
  Location loc = loop->getLoc();
  Value end = (Linear::of(loop.index()) + (size - 1)).build(builder, loc);
  Value last = arith::MinSIOp::create(builder, loc, end, loop.upper());
  Loop run = createLoop(builder, /*isMap=*/true, loop, isWhole ? loop.lower() : loop.index(),
                        isWhole ? loop.upper() : last, loop.step());
  run->setAttr("label", builder.getStringAttr(loop.label() + ".run"));
  for (Operation *op : rest)
    op->moveBefore(run.body()->getTerminator());
  loop.index().replaceUsesWithIf(
      run.index(), [&](OpOperand &use) { return run->isProperAncestor(use.getOwner()); });
  builder.setInsertionPoint(*loop);
  loop.setRange(loop.lower(), loop.upper(), Linear(size).build(builder, loc));
}

/// The dimension in which the most work is invariant, if that is enough. The last one stays with
/// the threads, so that their accesses coalesce.
static Loop chooseDimension(MapOp kernel) {
  int64_t total = 0;
  for (Operation &op : *kernel.getBody())
    total += estimateCost(&op);
  Loop best;
  int64_t mostShared = std::max(kWorthSharing, total / 4) - 1;
  for (unsigned dimension : llvm::seq(kernel.getRank() - 1)) {
    Loop loop(kernel, dimension);
    int64_t shared = 0;
    for (Operation *op : findInvariants(loop))
      shared += estimateCost(op);
    if (loop.constantStep() == 1 && shared > mostShared) {
      best = loop;
      mostShared = shared;
    }
  }
  return best;
}

namespace {
struct Coarsen : impl::CoarsenPassBase<Coarsen> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (size < 2 || size > (1 << 24)) {
      emitError(UnknownLoc::get(&getContext())) << "a run's size must lie between 2 and 16777216";
      return signalPassFailure();
    }
    bool changed = false;
    for (Loop kernel : getLoops(module)) {
      auto isShared = [](Loop inner) { return inner->hasAttr(kInBlockAttr); };
      if (!kernel.isMap() || !kernel->hasAttr(kBlockSizeAttr) || mayFail(*kernel) ||
          hasOrderedReduction(getAccesses(*kernel)) || llvm::any_of(getLoops(*kernel), isShared))
        continue;
      if (Loop loop = chooseDimension(cast<MapOp>(*kernel))) {
        coarsen(loop, size);
        changed = true;
      }
    }
    finishPass(module, changed, getArgument(), "no threads of a GPU kernel repeat much work");
  }
};
} // namespace

} // namespace graupel::sdf
