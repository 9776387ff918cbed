#include "codegen/cpu/Scratch.h"

#include "codegen/cpu/Prepare.h"
#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"

using namespace mlir;

namespace graupel::cpu {

static constexpr StringLiteral kBlockWidthAttr = "block_width";

unsigned getBlockWidth(Value container) {
  Operation *op = container.getDefiningOp();
  auto width = op ? op->getAttrOfType<IntegerAttr>(kBlockWidthAttr) : nullptr;
  return width ? width.getInt() : 0;
}

/// The width of the vector map around an access whose first subscript is n in that map's n-th
/// iteration, or 0.
static unsigned getAlignedWidth(const sdf::Access &access) {
  sdf::MapOp map = getVectorMap(access.op);
  if (!map || !isa<sdf::ReadOp, sdf::WriteOp>(access.op))
    return 0;
  // A block is stored whole, so only one thread may use it.
  if (map.getRank() != 1 || getThreadedMap(map) != getThreadedMap(access.container.getDefiningOp()))
    return 0;
  sdf::Loop lanes(map, 0);
  sdf::Linear number = sdf::Linear::of(lanes.index()) - sdf::Linear::of(lanes.lower()) + 1;
  bool isAligned = lanes.constantStep() == 1 && sdf::Linear::of(access.indices->front()) == number;
  return isAligned ? map.getVector().value_or(0) : 0;
}

static void chooseBlocks(sdf::TransientOp op) {
  if (getVectorMap(op) || !ShapedType::isDynamic(op.getType().getShape().front()))
    return;
  auto widths = llvm::map_to_vector(sdf::getAccessesTo(op), getAlignedWidth);
  if (widths.size() == op.getResult().getNumUses() && !widths.empty() && widths.front() != 0 &&
      llvm::all_equal(widths))
    op->setAttr(kBlockWidthAttr, mlir::Builder(op).getI32IntegerAttr(widths.front()));
}

namespace {
/// The first and the last operation in a transient's own block that use it.
struct Lifetime {
  sdf::TransientOp transient;
  Operation *first, *last;
};
} // namespace

static bool isBefore(Operation *a, Operation *b) { return a->isBeforeInBlock(b); }

static bool areAlike(sdf::TransientOp a, sdf::TransientOp b) {
  return a.getType() == b.getType() && getBlockWidth(a) == getBlockWidth(b) &&
         llvm::equal(a.getExtents(), b.getExtents());
}

static void shareStorage(Block *block) {
  SmallVector<Lifetime> lifetimes;
  for (auto op : block->getOps<sdf::TransientOp>()) {
    if (op.getExtents().empty() || op->use_empty())
      continue;
    auto users = llvm::map_to_vector(
        op->getUsers(), [&](Operation *user) { return block->findAncestorOpInBlock(*user); });
    lifetimes.push_back(
        {op, *llvm::min_element(users, isBefore), *llvm::max_element(users, isBefore)});
  }
  llvm::sort(lifetimes, [](Lifetime a, Lifetime b) {
    return a.first == b.first ? isBefore(a.transient, b.transient) : isBefore(a.first, b.first);
  });

  SmallVector<Lifetime> stores;
  for (Lifetime &next : lifetimes) {
    // Of those that are free, the one that was used last is likeliest to be in the cache.
    Lifetime *free = nullptr;
    for (Lifetime &store : stores)
      if (isBefore(store.last, next.first) && areAlike(store.transient, next.transient) &&
          (!free || isBefore(free->last, store.last)))
        free = &store;
    if (!free) {
      stores.push_back(next);
      continue;
    }
    free->last = next.last;
    next.transient.replaceAllUsesWith(free->transient.getResult());
    next.transient.erase();
  }
}

void arrangeScratch(sdf::ProgramOp program) {
  llvm::SetVector<Block *> blocks;
  program.walk([&](sdf::TransientOp op) {
    if (op.getExtents().empty())
      return;
    chooseBlocks(op);
    blocks.insert(op->getBlock());
  });
  llvm::for_each(blocks, shareStorage);
}

} // namespace graupel::cpu
