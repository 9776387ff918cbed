#include "transforms/schedules/Instrumentation.h"

#include "ir/dialect/Ops.h"

#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Support/Timing.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
namespace graupel::sdf {

static constexpr StringLiteral kStatisticsFlag = "mlir-pass-statistics";

namespace {
/// Packaged builds of LLVM have their own counters compiled out, so this counts what the IR holds.
class Statistics : public PassInstrumentation {
  using Counts = std::array<int64_t, 5>;

  static Counts count(Operation *root) {
    Counts counts = {};
    root->walk([&](Operation *op) {
      std::array matches = {true, isa<MapOp>(op), isa<ScanOp>(op), isa<scf::IfOp>(op),
                            isa<TransientOp>(op)};
      for (auto [total, isMatch] : llvm::zip(counts, matches))
        total += isMatch ? 1 : 0;
    });
    return counts;
  }

  void runBeforePass(Pass *pass, Operation *op) override { before = count(op); }

  void runAfterPass(Pass *pass, Operation *op) override {
    static constexpr std::array kNames = {"operations", "maps", "scans", "branches", "transients"};
    llvm::errs() << llvm::formatv("{0,-24}", pass->getArgument());
    Counts after = count(op);
    for (auto [name, old, now] : llvm::zip(kNames, before, after))
      llvm::errs() << llvm::formatv(
          " {0,5} {1} {2,-7}", now, name,
          old == now ? "" : (now > old ? "+" : "") + std::to_string(now - old));
    llvm::errs() << '\n';
  }

  Counts before = {};
};

/// Adds up the time of each pass over all the pipelines of a run, for one report at exit.
class Timing : public PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *) override {
    static DefaultTimingManager manager;
    applyDefaultTimingManagerCLOptions(manager);
    static TimingScope whole = manager.getRootScope();
    running = whole.nest(pass->getArgument());
  }
  void runAfterPass(Pass *, Operation *) override { running.stop(); }

  TimingScope running;
};
} // namespace

void registerInstrumentationOptions() {
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  for (auto &[name, option] : llvm::cl::getRegisteredOptions())
    if (name.starts_with("mlir-print-ir") || name.starts_with("mlir-timing") ||
        name == kStatisticsFlag)
      option->setHiddenFlag(llvm::cl::Hidden);
}

void instrument(PassManager &passes) {
  auto *statistics =
      static_cast<llvm::cl::opt<bool> *>(llvm::cl::getRegisteredOptions().lookup(kStatisticsFlag));
  if (!statistics)
    return;
  if (statistics->getNumOccurrences() != 0)
    passes.addInstrumentation(std::make_unique<Statistics>());
  statistics->setValue(false);
  std::ignore = applyPassManagerCLOptions(passes);
  passes.addInstrumentation(std::make_unique<Timing>());
}

} // namespace graupel::sdf
