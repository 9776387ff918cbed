// The prefetches that go with a kernel's reads. Each stays within its array.
#include "codegen/gpu/KernelEmitter.h"

#include "ir/analysis/Streams.h"
#include "ir/dialect/GpuMapping.h"

using namespace mlir;
using Compare = arith::CmpIPredicate;

namespace graupel::gpu {

static IntegerAttr getPrefetchDistance(sdf::ReadOp op) {
  bool canPrefetch = !op.getIndices().empty() && isa<BlockArgument>(op.getContainer());
  return canPrefetch ? op->getAttrOfType<IntegerAttr>(sdf::kPrefetchAttr) : nullptr;
}

/// Neighbouring prefetches stop at the shortest of their arrays, so that they share one offset.
Value KernelEmitter::findCommonExtent(sdf::ReadOp op, unsigned dimension) {
  Type type = b.getIntegerType(containers.at(op.getContainer()).isNarrow ? 32 : 64);
  Value extent;
  for (sdf::ReadOp other : op->getBlock()->getOps<sdf::ReadOp>())
    if (getPrefetchDistance(other) && dimension < other.getIndices().size() &&
        other.getIndices()[dimension] == op.getIndices()[dimension]) {
      Value own = convert(containers.at(other.getContainer()).extents[dimension], type);
      extent = extent ? arith::MinUIOp::create(b, extent, own) : own;
    }
  return extent;
}

void KernelEmitter::emitPrefetch(sdf::ReadOp op) {
  Values subscripts = get(op.getIndices());
  IntegerAttr distance = getPrefetchDistance(op);
  if (!distance || kernels.target.isHip())
    return;
  Type type = b.getIntegerType(containers.at(op.getContainer()).isNarrow ? 32 : 64);
  Value extent = findCommonExtent(op, getPrefetchDimension(op));
  // What lies beyond a tile is another block's, and may leave the cache before that one runs.
  sdf::Loop loop = sdf::Loop::ofIndex(op.getIndices()[getPrefetchDimension(op)]);
  if (loop && loop->hasAttr(sdf::kInBlockAttr) && loop.constantStep() == 1)
    extent = arith::MinUIOp::create(b, extent, convert(get(loop.upper()), type));
  Value &last = subscripts[getPrefetchDimension(op)];
  Value ahead = arith::AddIOp::create(b, last, number(distance.getInt()));
  Value position = convert(arith::SubIOp::create(b, ahead, number(1)), type);
  last = arith::SelectOp::create(b, test(position, Compare::ult, extent), ahead, last);
  bool isNear = launch.shape == Launch::ThreadEach &&
                launch.ops.front()->hasAttr(sdf::kPrefetchNearAttr) &&
                getStoredType(op.getType()).getIntOrFloatBitWidth() >= 32;
  LLVM::CallIntrinsicOp::create(
      b, b.getStringAttr(isNear ? kNearPrefetchIntrinsic : kPrefetchIntrinsic),
      getAddress(op.getContainer(), subscripts));
}

} // namespace graupel::gpu
