// Where a warp starts a scan that does nothing until its index reaches some level.
#include "codegen/gpu/KernelEmitter.h"

#include "ir/analysis/Settling.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/Loop.h"

using namespace mlir;

namespace graupel::gpu {

/// Computes a value of the scan's body ahead of it. Null if it differs between iterations.
Value KernelEmitter::emitInvariant(Value value, sdf::ScanOp scan) {
  if (!sdf::Loop(scan).defines(value))
    return get(value);
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() != 0 || !isPure(op) ||
      !llvm::all_of(op->getOperands(), [&](Value input) { return emitInvariant(input, scan); }))
    return {};
  emit(op);
  return get(value);
}

/// The lanes start together, at the earliest of their levels, so that their accesses coalesce.
Value KernelEmitter::countIdleIterations(sdf::ScanOp scan) {
  bool skips = scan->hasAttr(sdf::kSkipsIdleAttr) && !isUniform && !kernels.target.isHip();
  Value first = skips ? sdf::findFirstLiveIndex(scan) : Value();
  first = first ? emitInvariant(first, scan) : first;
  if (!first)
    return number(0);
  Value lower = get(sdf::Loop(scan).lower());
  Value idle = arith::SubIOp::create(b, arith::MaxSIOp::create(b, first, lower), lower);
  Type word = b.getI32Type();
  idle = convert(arith::MinUIOp::create(b, idle, number(INT32_MAX)), word);
  auto call = [&](StringRef name, ValueRange operands) {
    return LLVM::CallIntrinsicOp::create(b, word, b.getStringAttr(name), operands).getResult(0);
  };
  Value lanes = call("llvm.nvvm.activemask", {});
  return convert(call("llvm.nvvm.redux.sync.min", {idle, lanes}), b.getIndexType());
}

} // namespace graupel::gpu
