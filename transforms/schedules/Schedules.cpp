// The named schedules, top to bottom, with the reasons for their order.
#include "transforms/schedules/Schedules.h"

#include "ir/dialect/Loop.h"
#include "transforms/schedules/Grids.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
namespace graupel::sdf {

using Pipeline = SmallVector<std::string>;

static bool usesDouble(ModuleOp module) {
  bool found = false;
  module.walk([&](Operation *op) {
    found |= llvm::any_of(op->getResultTypes(), [](Type type) { return type.isF64(); });
  });
  return found;
}

/// As many of the widest reals that the program uses as fill a vector register.
static unsigned countLanes(ModuleOp module, const Processor &processor) {
  return processor.vectorBits / (usesDouble(module) ? 64 : 32);
}

/// Unrolling gives small arrays constant subscripts, which lets them become scalars.
static void flatten(Pipeline &passes) {
  passes.append({"sdf-inline", "sdf-normalize", "sdf-unroll", "sdf-scalarize"});
}

static void reduceArithmetic(Pipeline &passes, ModuleOp module, const Processor &processor) {
  bool isFast = isFastMath(module);
  // Zeros go first, so that what is left is counted and shared. Powers come before sharing, since
  // it is their logarithms that different branches have in common.
  if (isFast)
    passes.append({"sdf-algebra", "sdf-powers", "sdf-reciprocals", "sdf-algebra"});
  // Costs are final only once everything is in its branch.
  passes.append({"sdf-share", "sdf-defer", "sdf-blend"});
  if (isFast && processor.isGpu)
    passes.push_back("sdf-estimate");
  // Last, because it hides products and sums from the others.
  if (isFast)
    passes.push_back("sdf-contract");
}

static void mapToProcessor(Pipeline &passes, unsigned lanes) {
  passes.append({"sdf-vectorize{width=" + std::to_string(lanes) + "}", "sdf-thread"});
}

static Pipeline getReference(ModuleOp module, const Processor &processor) {
  Pipeline passes;
  flatten(passes);
  reduceArithmetic(passes, module, processor);
  if (processor.isGpu)
    passes.push_back("sdf-blocks");
  else
    mapToProcessor(passes, countLanes(module, processor));
  return passes;
}

/// One map over the columns, around everything: arrays over columns become scalars.
static Pipeline gatherColumns(ModuleOp module) {
  Pipeline passes;
  flatten(passes);
  // A total over the columns must not tie them together.
  if (hasTotals(module))
    passes.push_back("sdf-reduce{outer=0 fan-in=32}");
  // Before fusion finds the same value in another loop, which needs it at other points.
  passes.push_back("sdf-defer");
  passes.append({"sdf-hoist-maps", "sdf-fuse", "sdf-shrink", "sdf-carry", "sdf-peel"});
  return passes;
}

/// One sweep over the levels: a search no longer has to end before its consumer starts, and arrays
/// over levels become scalars.
static Pipeline fusePhases(ModuleOp module) {
  Pipeline passes = gatherColumns(module);
  passes.append({"sdf-search-to-flags", "sdf-fuse", "sdf-shrink"});
  return passes;
}

/// What is parallel over the levels, searches included, is set apart from the sweeps.
static Pipeline splitPhases(ModuleOp module) {
  Pipeline passes = gatherColumns(module);
  passes.append({"sdf-search-to-reduction", "sdf-fuse", "sdf-shrink"});
  passes.push_back("sdf-fission{around-maps=true}");
  return passes;
}

static Pipeline finishForCpu(Pipeline passes, ModuleOp module, const Processor &processor) {
  reduceArithmetic(passes, module, processor);
  // A column at a time would stride through memory. A tile of columns goes level by level instead,
  // and what its columns carry stays in the cache.
  passes.append({"sdf-tile{size=512}", "sdf-sink-maps"});
  mapToProcessor(passes, countLanes(module, processor));
  return passes;
}

/// In f64 a GPU is bound by arithmetic, so idle lanes cost more than a list does. In f32 the
/// hardware has exponentials and logarithms, and a thread for each column is enough.
static Pipeline finishForGpu(Pipeline passes, ModuleOp module, const Processor &processor,
                             bool isSplit) {
  bool isDouble = usesDouble(module);
  if (isDouble)
    passes.push_back(isSplit ? "sdf-pack{columns=128 levels=6}" : "sdf-pack{columns=128 levels=4}");
  reduceArithmetic(passes, module, processor);
  // A sweep that is rid of the costly branch gains more from threads than from registers.
  passes.push_back(!isDouble ? "sdf-blocks{registers=64}"
                   : isSplit ? "sdf-blocks{registers=80 tile-registers=96}"
                             : "sdf-blocks{registers=96}");
  passes.push_back("sdf-prefetch{distance=1}");
  return passes;
}

/// A processor keeps the source's loop order, and takes each tile or block through all phases while
/// it is in the cache. Where a phase needs its neighbours, it lags, and a ring of planes is kept.
static Pipeline getGridForCpu(ModuleOp module, const Processor &processor) {
  Pipeline passes;
  flatten(passes);
  passes.append({"sdf-reduce", "sdf-fuse", "sdf-shrink", "sdf-recompute{most=48}"});
  reduceArithmetic(passes, module, processor);
  mapToProcessor(passes, countLanes(module, processor));
  return passes;
}

/// A GPU computes a value again faster than it stores and loads it. Every nest stays perfect, so
/// that all its loops collapse into one launch, however short each is.
static Pipeline getGridForGpu(ModuleOp module, const Processor &processor) {
  Pipeline passes;
  flatten(passes);
  passes.append({"sdf-recompute", "sdf-reduce{outer=3 fan-in=32}"});
  passes.append({"sdf-hoist-maps{from-scans=true}", "sdf-carry", "sdf-distribute"});
  // The second round joins what the first has brought under one condition.
  passes.append({"sdf-fuse{whole-nests=true}", "sdf-fuse{whole-nests=true}", "sdf-shrink"});
  reduceArithmetic(passes, module, processor);
  passes.append({"sdf-blocks", "sdf-coarsen"});
  return passes;
}

/// Separate kernels move more data, but keep more of a GPU busy. That pays if one of them has a
/// branch to pack, and if no more than a few numbers for each column pass between them.
static bool isWorthSplitting(ModuleOp module) {
  OwningOpRef<ModuleOp> copy = module.clone();
  ScopedDiagnosticHandler quiet(module.getContext(), [](Diagnostic &) { return success(); });
  auto countLists = [&] {
    int count = 0;
    copy->walk([&](AppendOp) { ++count; });
    return count;
  };
  auto isField = [](TransientOp op) {
    bool isShared = getEnclosingLoops(op).empty();
    return isShared && op.getExtents().size() > 1 ? WalkResult::interrupt() : WalkResult::advance();
  };
  if (failed(applySchedule(*copy, llvm::join(splitPhases(module), ","))) ||
      copy->walk(isField).wasInterrupted())
    return false;
  int before = countLists();
  return succeeded(applySchedule(*copy, "sdf-pack")) && countLists() > before;
}

std::optional<std::string> getNamedSchedule(StringRef name, ModuleOp module,
                                            const Processor &processor) {
  if (name == "reference")
    return llvm::join(getReference(module, processor), ",");
  if (name == "grid" || (name == "auto" && isGridKernel(module)))
    return llvm::join((processor.isGpu ? getGridForGpu : getGridForCpu)(module, processor), ",");
  if (name != "auto" && name != "fused" && name != "split")
    return std::nullopt;
  bool splits = name == "split" || (name == "auto" && processor.isGpu && usesDouble(module) &&
                                    isWorthSplitting(module));
  Pipeline passes = splits ? splitPhases(module) : fusePhases(module);
  return llvm::join(processor.isGpu ? finishForGpu(passes, module, processor, splits)
                                    : finishForCpu(passes, module, processor),
                    ",");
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
