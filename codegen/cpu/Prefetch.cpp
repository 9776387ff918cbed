#include "codegen/cpu/Prefetch.h"

#include "codegen/cpu/Prepare.h"
#include "ir/analysis/Streams.h"

using namespace mlir;

namespace graupel::cpu {

/// The scan whose index a subscript follows, shifted or clamped, or null. A wrong guess only wastes
/// a prefetch.
static sdf::Loop findDrivingScan(Value subscript, unsigned depth = 0) {
  constexpr unsigned kDeepest = 5;
  if (sdf::Loop loop = sdf::Loop::ofIndex(subscript))
    return loop.isMap() && !getVectorMap(*loop) ? sdf::Loop() : loop;
  Operation *op = subscript.getDefiningOp();
  if (depth == kDeepest || !isa_and_present<arith::AddIOp, arith::SubIOp, arith::MinSIOp,
                                            arith::MaxSIOp, arith::IndexCastOp>(op))
    return {};
  for (Value operand : op->getOperands().take_front(isa<arith::SubIOp>(op) ? 1 : 2))
    if (sdf::Loop scan = findDrivingScan(operand, depth + 1))
      return scan;
  return {};
}

/// How many steps of a scan it takes to hide the latency of memory. Around a vector map, one step
/// covers a row of vectors, which is enough.
static int64_t countStepsAhead(sdf::Loop scan) {
  constexpr int64_t kOperationsPerMiss = 1000, kMostSteps = 16;
  if (!getVectorMap(*scan))
    return 1;
  int64_t operations = 0;
  scan->walk([&](Operation *) { ++operations; });
  return std::clamp<int64_t>(kOperationsPerMiss / operations, 1, kMostSteps);
}

static std::optional<Prefetch> findSuccessor(OperandRange subscripts) {
  for (unsigned dimension = 1; dimension < subscripts.size(); ++dimension) {
    sdf::Loop scan = findDrivingScan(subscripts[dimension]);
    // Outside every parallel map, a step of the scan covers a whole row: too much to fetch ahead.
    if (!scan || !(getThreadedMap(*scan) || getVectorMap(*scan)))
      continue;
    if (std::optional<int64_t> step = scan.constantStep())
      return Prefetch{dimension, *step * countStepsAhead(scan), getVectorMap(*scan) != nullptr};
  }
  return std::nullopt;
}

static bool dependsOn(Value value, Value index) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (unsigned next = 0; next < sources.size(); ++next)
    if (Operation *op = Value(sources[next]).getDefiningOp())
      sources.insert_range(op->getOperands());
  return sources.contains(index);
}

/// Picks the reads whose row differs from lane to lane, and moves on with the loop around the map.
static void chooseIndirectReads(sdf::MapOp map, llvm::DenseMap<Operation *, Prefetch> &chosen) {
  constexpr int64_t kIterationsAhead = 2;
  sdf::Loop outer = map->getParentOp();
  if (!outer || outer.rank() != 1 || !outer.hasUnitStep())
    return;
  llvm::DenseSet<Value> covered;
  sdf::Accesses accesses = sdf::getAccesses(map);
  for (const sdf::Access &access : llvm::reverse(accesses)) {
    if (access.writes || access.indices->empty())
      continue;
    for (auto [dimension, subscript] : llvm::drop_begin(llvm::enumerate(*access.indices)))
      if (dependsOn(subscript, outer.index()) && dependsOn(subscript, map.getIndices().back()) &&
          covered.insert(access.container).second)
        chosen[access.op] = {static_cast<unsigned>(dimension),
                             outer.constantStep().value_or(1) * kIterationsAhead};
  }
}

llvm::DenseMap<Operation *, Prefetch> choosePrefetches(sdf::ProgramOp program) {
  llvm::DenseMap<Operation *, Prefetch> chosen;
  program.walk([&](sdf::MapOp map) {
    if (!map.getVector())
      return;
    chooseIndirectReads(map, chosen);
    sdf::Accesses accesses = sdf::getAccesses(map);
    llvm::erase_if(accesses, [](const sdf::Access &access) {
      return !access.indices || !isa<BlockArgument>(access.container) ||
             !findSuccessor(*access.indices);
    });
    for (const sdf::Stream &stream : sdf::findStreams(accesses))
      if (std::optional<Prefetch> next = findSuccessor(*stream.first.indices)) {
        int64_t direction = next->step < 0 ? -1 : 1;
        next->step += direction * stream.getLead(next->dimension, direction);
        chosen[stream.first.op] = *next;
      }
  });
  return chosen;
}

} // namespace graupel::cpu
