#include "transforms/schedules/Sizes.h"

#include "ir/analysis/Resources.h"
#include "ir/dialect/GpuMapping.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {

static SmallVector<MapOp> getOutermostMaps(ModuleOp module) {
  SmallVector<MapOp> maps;
  for (ProgramOp program : module.getOps<ProgramOp>())
    program.walk<WalkOrder::PreOrder>([&](MapOp map) {
      maps.push_back(map);
      return WalkResult::skip();
    });
  return maps;
}

int64_t chooseLanes(ModuleOp module, const Processor &processor) {
  return processor.vectorBits / (computesInDouble(module) ? 64 : 32);
}

/// Two registers use whole cache lines, and overlap the steps of recurrences over the levels. More
/// overlap them better, but a wider vector takes more branches.
int64_t chooseRegistersPerVector(ModuleOp module, const Processor &processor) {
  constexpr double kFewBranches = 0.1;
  constexpr int64_t kWidestBits = 1024;
  if (estimateDivergentShare(module) > kFewBranches)
    return 2;
  return std::clamp<int64_t>(kWidestBits / processor.vectorBits, 2, 4);
}

std::optional<int64_t> chooseTileWidth(ModuleOp module, const Processor &processor) {
  // Half of the smallest cache in use. Rows beyond the widest tile gain no more from prefetching,
  // and leave fewer tiles for the threads.
  constexpr int64_t kCacheBytes = int64_t{256} * 1024, kNarrowest = 32, kWidest = 512;
  int64_t bytes = 1;
  for (MapOp map : getOutermostMaps(module))
    bytes = std::max(bytes, estimateWorkingSet(map));
  auto fitting = static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(kCacheBytes / bytes)));
  if (fitting < kNarrowest)
    return std::nullopt;
  return std::clamp(fitting, 4 * chooseLanes(module, processor), kWidest);
}

/// A multiprocessor has 65,536 registers, so these caps let 8, 6, 5, 4, 3 and 2 blocks of 128
/// threads run at once.
static int64_t roundUpToOccupancyStep(int64_t registers) {
  for (int64_t step : {64, 80, 96, 128, 168})
    if (registers <= step)
      return step;
  return kMostRegisters;
}

/// Beside the values, a few hold addresses. Short spills cost less than a lost block does.
static int64_t estimateRegisters(MapOp map) {
  constexpr int64_t kAddressRegisters = 6;
  return countLiveRegisters(map) + kAddressRegisters;
}

/// A multiprocessor's registers are in four parts, so occupancy changes in steps of four warps, and
/// 128 threads are the largest block that loses none at any cap. Threads with up to 32 registers
/// fill it in blocks of any size. If they also have no loop, fewer blocks are cheaper to start.
int64_t chooseBlockSize(ModuleOp module) {
  constexpr int64_t kRegistersAtFullOccupancy = 32, kLargeBlock = 256;
  auto isLight = [](MapOp map) {
    return !holdsLoops(map) && estimateRegisters(map) <= kRegistersAtFullOccupancy;
  };
  return llvm::all_of(getOutermostMaps(module), isLight) ? kLargeBlock : 0;
}

RegisterCaps chooseRegisterCaps(ModuleOp module) {
  RegisterCaps caps;
  for (MapOp map : getOutermostMaps(module)) {
    int64_t needed = roundUpToOccupancyStep(estimateRegisters(map));
    int64_t &cap = runsAlongFirstDimension(Loop(map, map.getRank() - 1)) &&
                           Loop(map, map.getRank() - 1).hasUnitStep()
                       ? caps.forColumns
                       : caps.forTiles;
    cap = std::max(cap, needed);
  }
  return caps;
}

} // namespace graupel::sdf
