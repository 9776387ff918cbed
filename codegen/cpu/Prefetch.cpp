#include "codegen/cpu/Prefetch.h"

#include "codegen/cpu/Prepare.h"
#include "ir/Dependence.h"

using namespace mlir;

namespace graupel::cpu {

/// The scan whose index a subscript follows, shifted or clamped, or null. A wrong guess only wastes
/// a prefetch.
static sdf::Loop findDrivingScan(Value subscript, unsigned depth = 0) {
  constexpr unsigned kDeepest = 5;
  if (sdf::Loop loop = sdf::Loop::ofIndex(subscript))
    return loop.isMap() ? sdf::Loop() : loop;
  Operation *op = subscript.getDefiningOp();
  if (depth == kDeepest || !isa_and_present<arith::AddIOp, arith::SubIOp, arith::MinSIOp,
                                            arith::MaxSIOp, arith::IndexCastOp>(op))
    return {};
  for (Value operand : op->getOperands().take_front(isa<arith::SubIOp>(op) ? 1 : 2))
    if (sdf::Loop scan = findDrivingScan(operand, depth + 1))
      return scan;
  return {};
}

static std::optional<Prefetch> findSuccessor(OperandRange subscripts) {
  for (unsigned dimension = 1; dimension < subscripts.size(); ++dimension) {
    sdf::Loop scan = findDrivingScan(subscripts[dimension]);
    // Outside every parallel map, a step of the scan covers a whole row: too much to fetch ahead.
    if (!scan || !(getThreadedMap(*scan) || getVectorMap(*scan)))
      continue;
    if (std::optional<int64_t> step = scan.constantStep())
      return Prefetch{dimension, *step};
  }
  return std::nullopt;
}

llvm::DenseMap<Operation *, Prefetch> choosePrefetches(sdf::ProgramOp program) {
  llvm::DenseMap<Operation *, Prefetch> chosen;
  program.walk([&](sdf::MapOp map) {
    if (!map.getVector())
      return;
    llvm::DenseSet<Value> covered;
    for (const sdf::Access &access : sdf::getAccesses(map)) {
      if (!access.indices || !isa<BlockArgument>(access.container))
        continue;
      std::optional<Prefetch> prefetch = findSuccessor(*access.indices);
      if (prefetch && covered.insert(access.container).second)
        chosen[access.op] = *prefetch;
    }
  });
  return chosen;
}

} // namespace graupel::cpu
