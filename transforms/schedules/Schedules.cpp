// The named schedules, top to bottom, with the reasons for their order.
#include "transforms/schedules/Schedules.h"

#include "ir/analysis/Resources.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/SetUp.h"
#include "transforms/schedules/Grids.h"
#include "transforms/schedules/Measures.h"
#include "transforms/schedules/Sizes.h"
#include "transforms/support/Motion.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
namespace graupel::sdf {

using Pipeline = SmallVector<std::string>;

/// With a thread for each, about so many columns give every scheduler of a large GPU two warps.
static constexpr int64_t kFewColumns = 24576;

namespace {
/// Runs passes a few at a time, so that each choice sees the program as it then is.
class Scheduler {
public:
  Scheduler(ModuleOp module, const Processor &processor)
      : module(module), processor(processor), isFast(isFastMath(module)) {}

  LogicalResult apply(StringRef name) {
    // First, so that an initialiser's loops sway no choice.
    status = separateSetUp(module);
    HiddenSetUp hidden(module);
    bool isGrid = name == "grid" || (name == "auto" && isGridKernel(module));
    if (name == "reference")
      keepLoopOrder();
    else if (isGrid)
      processor.isGpu ? scheduleGridForGpu() : scheduleGridForCpu();
    else
      scheduleColumns(name);
    return status;
  }

private:
  void run(const Pipeline &passes) {
    if (succeeded(status) && !passes.empty())
      status = applySchedule(module, llvm::join(passes, ","));
  }

  /// Unrolling gives small arrays constant subscripts, which lets them become scalars.
  /// A fallback is set apart before that, while it is small.
  void flatten(bool mayVersion = false) {
    run({"sdf-inline", "sdf-normalize"});
    if (mayVersion)
      run({"sdf-version", "sdf-unswitch"});
    run({"sdf-unroll", "sdf-scalarize"});
  }

  void reduceArithmetic() {
    // Zeros go first, so that what is left is counted and shared. Powers come before sharing, since
    // it is their logarithms that different branches have in common.
    if (isFast)
      run({"sdf-algebra", "sdf-powers", "sdf-reciprocals", "sdf-algebra"});
    // Costs are final only once everything is in its branch.
    run({"sdf-share", "sdf-defer", "sdf-blend"});
    if (isFast && processor.isGpu)
      run({"sdf-estimate"});
    // Last, because it hides products and sums from the others.
    if (isFast)
      run({"sdf-contract"});
  }

  void mapToCpu(int64_t registers = 1, bool compacts = false) {
    int64_t lanes = registers * chooseLanes(module, processor);
    run({"sdf-vectorize{width=" + std::to_string(lanes) + "}", "sdf-thread"});
    if (compacts)
      run({"sdf-compact{percent=75}"});
    run({"sdf-prefetch{distance=1}"});
  }

  /// Answers a question about a copy, which may be transformed without a word.
  bool tryOnCopy(function_ref<bool(Scheduler &)> question) {
    OwningOpRef<ModuleOp> copy = module.clone();
    ScopedDiagnosticHandler quiet(module.getContext(), [](Diagnostic &) { return success(); });
    Scheduler trial(*copy, processor);
    return question(trial) && succeeded(trial.status);
  }

  bool gainsList(const Pipeline &passes) {
    auto countLists = [&] {
      int count = 0;
      module.walk([&](AppendOp) { ++count; });
      return count;
    };
    int before = countLists();
    run(passes);
    return countLists() > before;
  }

  void keepLoopOrder() {
    flatten();
    reduceArithmetic();
    processor.isGpu ? run({"sdf-blocks", "sdf-skip-idle"}) : mapToCpu();
  }

  void scheduleColumns(StringRef name) {
    gatherColumns();
    bool splits = name == "split" || (name == "auto" && processor.isGpu && isWorthSplitting());
    splits ? splitPhases() : fusePhases();
    processor.isGpu ? finishForGpu(splits) : finishForCpu();
  }

  /// One map over the columns, around everything: arrays over columns become scalars.
  void gatherColumns() {
    flatten(/*mayVersion=*/true);
    // A flag or a total over the columns must not tie them together.
    run({"sdf-reduce-in-place"});
    if (hasRealTotals(module))
      run({"sdf-reduce{outer=0 fan-in=32}"});
    // Deferring comes before fusion finds the same value in another loop, which needs it at other
    // points.
    run({"sdf-defer", "sdf-columns", "sdf-scalarize{cases=8}", "sdf-carry", "sdf-peel"});
  }

  /// One sweep over the levels: a search no longer has to end before its consumer starts, and
  /// arrays over levels become scalars.
  void fusePhases() { run({"sdf-search-to-flags", "sdf-fuse-levels", "sdf-fuse", "sdf-shrink"}); }

  /// What is parallel over the levels, searches included, is set apart from the sweeps.
  void splitPhases() {
    run({"sdf-search-to-reduction", "sdf-fuse", "sdf-shrink", "sdf-fission{around-maps=true}"});
  }

  /// Separate kernels move more data, but keep more of a GPU busy. That pays if one of them has a
  /// branch to pack, and if no more than a few numbers for each column pass between them.
  bool isWorthSplitting() {
    auto isField = [](TransientOp op) {
      bool isShared = getEnclosingLoops(op).empty();
      return WalkResult(failure(isShared && op.getExtents().size() > 1));
    };
    return tryOnCopy([&](Scheduler &trial) {
      trial.splitPhases();
      return !trial.module.walk(isField).wasInterrupted() && trial.gainsList({"sdf-pack"});
    });
  }

  void finishForCpu() {
    reduceArithmetic();
    std::optional<int64_t> tile = chooseTileWidth(module, processor);
    if (!tile)
      return mapToCpu(chooseRegistersPerVector(module, processor));
    // A column at a time would stride through memory. A tile of columns goes level by level
    // instead, and what its columns carry stays in the cache.
    run({"sdf-tile{size=" + std::to_string(*tile) + "}", "sdf-sink-maps"});
    bool compacts = tryOnCopy([](Scheduler &trial) {
      return trial.gainsList({"sdf-vectorize", "sdf-thread", "sdf-compact"});
    });
    // Two registers overlap the long chains of a costly branch. Their idle lanes would cost more
    // than that gains, if lists did not take care of those.
    constexpr int64_t kEnoughLanes = 8;
    mapToCpu(compacts && chooseLanes(module, processor) < kEnoughLanes ? 2 : 1, compacts);
  }

  /// Within one sweep a list needs barriers at every few levels, which only f64 work pays for.
  void finishForGpu(bool isSplit) {
    if (!isSplit && computesInDouble(module))
      run({"sdf-pack{columns=128 levels=4}"});
    reduceArithmetic();
    Pipeline forMany = planKernels(isSplit, /*isSmallCall=*/false);
    // An alternative takes as long to compile as the rest, which is minutes for a large scheme.
    constexpr int64_t kMostOperations = 3000;
    bool hasSweeps = module.walk([](ScanOp) { return WalkResult::interrupt(); }).wasInterrupted();
    if (!hasSweeps || countOperations(module) > kMostOperations ||
        !findColumnLoop(*module.getOps<ProgramOp>().begin()))
      return run(forMany);
    Pipeline both = {"when{columns-below=" + std::to_string(kFewColumns) + "}"};
    both.append(planKernels(isSplit, /*isSmallCall=*/true));
    both.push_back("otherwise");
    both.append(forMany);
    both.push_back("end");
    run(both);
  }

  /// A small call leaves most of a GPU idle, and takes as long as one column does. So it spends
  /// registers and instructions on not waiting, and cuts the levels into more tiles.
  Pipeline planKernels(bool isSplit, bool isSmallCall) {
    Pipeline passes;
    if (isSplit)
      passes.push_back(isSmallCall ? "sdf-pack{columns=128 levels=2}"
                                   : "sdf-pack{columns=128 levels=6}");
    // The hardware has exponentials and logarithms in f32, which makes needless ones cheap.
    if (isSplit)
      passes.push_back(isSmallCall || !computesInDouble(module) ? "sdf-speculate{most=1000}"
                                                                : "sdf-speculate");
    RegisterCaps caps;
    int64_t size = 0;
    auto chooseSizes = [&](Scheduler &trial) {
      trial.run(passes);
      caps = chooseRegisterCaps(trial.module);
      size = chooseBlockSize(trial.module);
      return true;
    };
    passes.empty() ? chooseSizes(*this) : tryOnCopy(chooseSizes);
    passes.push_back("sdf-blocks{size=" + std::to_string(size) + " registers=" +
                     std::to_string(isSmallCall ? kMostRegisters : caps.forColumns) +
                     " tile-registers=" + std::to_string(caps.forTiles) + "}");
    passes.push_back(isSmallCall ? "sdf-prefetch{distance=1 near=true}"
                                 : "sdf-prefetch{distance=1}");
    passes.push_back("sdf-skip-idle");
    return passes;
  }

  /// A processor keeps the source's loop order, and takes each tile or block through all phases
  /// while it is in the cache. Where a phase needs its neighbours, it lags, and a ring of planes is
  /// kept.
  void scheduleGridForCpu() {
    flatten();
    run({"sdf-reduce", "sdf-fuse", "sdf-shrink", "sdf-recompute{most=48}"});
    reduceArithmetic();
    mapToCpu();
  }

  /// A GPU computes a value again faster than it stores and loads it. Every nest stays perfect, so
  /// that all its loops collapse into one launch, however short each is.
  void scheduleGridForGpu() {
    flatten();
    run({"sdf-recompute", "sdf-reduce{outer=3 fan-in=32}"});
    run({"sdf-hoist-maps{from-scans=true}", "sdf-carry", "sdf-distribute"});
    // The second round joins what the first has brought under one condition.
    run({"sdf-fuse{whole-nests=true}", "sdf-fuse{whole-nests=true}", "sdf-shrink"});
    reduceArithmetic();
    run({"sdf-blocks", "sdf-coarsen"});
  }

  ModuleOp module;
  Processor processor;
  bool isFast;
  LogicalResult status = success();
};
} // namespace

LogicalResult separateSetUp(ModuleOp module) {
  if (!mayNeedSetUp(module) || getSchedule(module).contains("sdf-set-up"))
    return success();
  return applySchedule(module, "sdf-inline,sdf-set-up");
}

bool isNamedSchedule(StringRef name) {
  return llvm::is_contained({"auto", "fused", "split", "grid", "reference"}, name);
}

LogicalResult applyNamedSchedule(ModuleOp module, StringRef name, const Processor &processor) {
  assert(isNamedSchedule(name));
  return Scheduler(module, processor).apply(name);
}

std::string getVariant(char variant) {
  unsigned toggles = variant - 'A';
  auto guard = [](StringRef name, bool isOff) {
    return ("sdf-guard{name=" + name + " mode=" + (isOff ? "off" : "branch") + "}").str();
  };
  Pipeline passes = {guard("MASK", toggles & 4), guard("SIG", toggles & 1)};
  if (toggles & 2)
    passes.push_back("sdf-flip");
  return llvm::join(passes, ",");
}

} // namespace graupel::sdf
