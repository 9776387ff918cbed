#include "codegen/cpu/Prefetch.h"

#include "codegen/cpu/Prepare.h"
#include "ir/analysis/Streams.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/normal/Availability.h"

using namespace mlir;

namespace graupel::cpu {

using Chosen = llvm::MapVector<Operation *, Prefetch>;

static int64_t countOperations(Operation *root) {
  int64_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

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
  return std::clamp<int64_t>(kOperationsPerMiss / countOperations(*scan), 1, kMostSteps);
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
static void chooseIndirectReads(sdf::MapOp map, Chosen &chosen) {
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

/// Lists the operations that nearly every iteration runs, one after the other. A branch that all
/// lanes agree on is entered if it is most of the body.
static void findMainPath(Block &block, int64_t total, const Divergence &divergence,
                         SmallVector<Operation *> &path) {
  for (Operation &op : block.without_terminator()) {
    auto branch = dyn_cast<scf::IfOp>(op);
    if (branch && !divergence.isVarying(branch.getCondition()) && !branch.getThenRegion().empty() &&
        !sdf::isKnownAtEntry(branch.getCondition()) && 2 * countOperations(&op) > total)
      findMainPath(*branch.thenBlock(), total, divergence, path);
    else
      path.push_back(&op);
  }
}

/// Whether `subscript` is known at `point`, or can move up to there. It must not move into a
/// branch, which would hide it from its other uses.
static bool canCompute(Value subscript, Operation *point) {
  Operation *op = subscript.getDefiningOp();
  return sdf::isAvailableAt(subscript, point) ||
         (op && op != point && point->getBlock()->findAncestorOpInBlock(*op) &&
          op->getNumRegions() == 0 && isPure(op) &&
          llvm::all_of(op->getOperands(), [&](Value input) { return canCompute(input, point); }));
}

/// Whether only its index decides if an iteration makes the access.
static bool isRegular(Operation *access, sdf::MapOp map, const Divergence &divergence) {
  for (Operation *op = access->getParentOp(); op != map; op = op->getParentOp())
    if (auto branch = dyn_cast<scf::IfOp>(op); !branch ||
                                               divergence.isVarying(branch.getCondition()) ||
                                               sdf::isKnownAtEntry(branch.getCondition()))
      return false;
  return true;
}

/// The outermost choice between a vector and a list around the access, or null. Either way, the
/// element will be needed.
static Operation *findChoiceAround(Operation *access, sdf::MapOp map) {
  Operation *found = nullptr;
  for (Operation *op = access->getParentOp(); op != map; op = op->getParentOp())
    if (isa<scf::IfOp>(op) && op->getOperand(0).getDefiningOp<sdf::ChooseOp>())
      found = op;
  return found;
}

/// A core waits for about a dozen lines at a time, and stalls at one more. Reads come first in a
/// body and writes last, so a long body deals their prefetches out over its arithmetic.
static void place(sdf::MapOp map, const Chosen &chosen, const Divergence &divergence,
                  Prefetches &placed) {
  constexpr int64_t kLinesInFlight = 16;
  int64_t regular = llvm::count_if(llvm::make_first_range(chosen), [&](Operation *access) {
    return isRegular(access, map, divergence);
  });
  SmallVector<Operation *> path;
  if (regular > kLinesInFlight)
    findMainPath(*map.getBody(), countOperations(map), divergence, path);
  SmallVector<int64_t> ends;
  for (Operation *op : path)
    ends.push_back((ends.empty() ? 0 : ends.back()) + countOperations(op));

  int64_t dealt = 0;
  SmallVector<Operation *> points;
  for (Operation *access : llvm::make_first_range(chosen)) {
    Operation *&point = points.emplace_back(access);
    Operation *wanted = findChoiceAround(access, map);
    if (!path.empty() && isRegular(access, map, divergence))
      wanted = path[llvm::upper_bound(ends, ends.back() * dealt++ / regular) - ends.begin()];
    if (wanted) {
      OperandRange subscripts = *sdf::getAccesses(access).front().indices;
      if (llvm::all_of(subscripts, [&](Value subscript) { return canCompute(subscript, wanted); }))
        point = wanted;
      for (Value subscript : subscripts)
        sdf::makeAvailable(subscript, point);
    }
  }
  // A point may itself have moved up since, as part of another access's subscript.
  for (auto [entry, point] : llvm::zip(chosen, points)) {
    bool isReady =
        llvm::all_of(*sdf::getAccesses(entry.first).front().indices,
                     [&](Value subscript) { return sdf::isAvailableAt(subscript, point); });
    placed[isReady ? point : entry.first].emplace_back(entry.first, entry.second);
  }
}

Prefetches choosePrefetches(sdf::ProgramOp program, const Divergence &divergence) {
  Prefetches placed;
  program.walk([&](sdf::MapOp map) {
    auto distance = map->getAttrOfType<IntegerAttr>(sdf::kPrefetchAttr);
    if (!map.getVector() || !distance)
      return;
    Chosen chosen;
    chooseIndirectReads(map, chosen);
    sdf::Accesses accesses = sdf::getAccesses(map);
    llvm::erase_if(accesses, [](const sdf::Access &access) {
      return !access.indices || !isa<BlockArgument>(access.container) ||
             !findSuccessor(*access.indices);
    });
    for (const sdf::Stream &stream : sdf::findStreams(accesses))
      if (std::optional<Prefetch> next = findSuccessor(*stream.first.indices)) {
        int64_t direction = next->step < 0 ? -1 : 1;
        next->step *= distance.getValue().getLimitedValue(sdf::kMostPrefetch);
        next->step += direction * stream.getLead(next->dimension, direction);
        chosen[stream.first.op] = *next;
        if (Operation *second = stream.findSecondPath())
          if (std::optional<Prefetch> own =
                  findSuccessor(*sdf::getAccesses(second).front().indices))
            chosen[second] = *own;
      }
    place(map, chosen, divergence, placed);
  });
  return placed;
}

} // namespace graupel::cpu
