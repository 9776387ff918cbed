#include "transforms/support/Apply.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
#define GEN_PASS_REGISTRATION
#include "transforms/Passes.h.inc"
} // namespace

void registerSdfPasses() { registerPasses(); }

void nestMaps(ModuleOp module) {
  module.walk([](MapOp map) {
    if (map.getRank() == 1)
      return;
    OpBuilder builder(map);
    SmallVector<MapOp> nest;
    for (unsigned dimension : llvm::seq(map.getRank())) {
      Loop old(map, dimension);
      Loop loop = createLoop(builder, /*isMap=*/true, old, old.lower(), old.upper(), old.step());
      old.index().replaceAllUsesWith(loop.index());
      builder.setInsertionPointToStart(loop.body());
      nest.push_back(cast<MapOp>(*loop));
    }
    moveBody(map.getBody(), builder);
    nest.front().setThreads(map.getThreads() ? std::optional<uint64_t>(1) : std::nullopt);
    nest.back().setVector(map.getVector());
    map.erase();
  });
  makeLabelsUnique(module);
}

static LogicalResult applyToOne(ModuleOp module, StringRef label, StringRef verb,
                                function_ref<Attempt(Loop)> transform) {
  SmallVector<Loop> loops = getLoops(module);
  auto *loop = llvm::find_if(loops, [&](Loop candidate) { return candidate.label() == label; });
  if (loop == loops.end())
    return emitError(UnknownLoc::get(module.getContext()))
           << "cannot " << verb << " loop '" << label << "': there is none; the labels are "
           << llvm::join(llvm::map_range(loops, [](Loop other) { return other.label(); }), ", ");
  Location loc = (*loop)->getLoc();
  if (Attempt attempt = transform(*loop); !attempt)
    return emitError(loc) << "cannot " << verb << " loop '" << label << "': " << attempt.reason;
  return success();
}

static void applyToAll(ModuleOp module, StringRef verb, function_ref<Attempt(Loop)> transform) {
  SmallVector<std::pair<Loop, std::string>> refusals;
  bool changed = false;
  // A transformation may erase other loops, so each success starts the search again.
  auto transformOne = [&] {
    refusals.clear();
    return llvm::any_of(getLoops(module), [&](Loop loop) {
      Attempt attempt = transform(loop);
      if (attempt.kind == Attempt::Illegal)
        refusals.emplace_back(loop, attempt.reason);
      return attempt.kind == Attempt::Done;
    });
  };
  while (transformOne())
    changed = true;
  for (auto &[loop, reason] : refusals)
    emitRemark(loop->getLoc()) << "cannot " << verb << " loop '" << loop.label() << "': " << reason;
  if (!changed && refusals.empty())
    emitRemark(UnknownLoc::get(module.getContext())) << "there is no loop to " << verb;
}

LogicalResult applyToLoops(ModuleOp module, StringRef label, StringRef verb,
                           function_ref<Attempt(Loop)> transform) {
  nestMaps(module);
  if (label.empty())
    applyToAll(module, verb, transform);
  else if (failed(applyToOne(module, label, verb, transform)))
    return failure();
  normalize(module);
  return success();
}

void finishPass(ModuleOp module, bool changed, StringRef pass, StringRef why) {
  if (changed)
    normalize(module);
  else
    emitRemark(UnknownLoc::get(module.getContext())) << pass << " did nothing: " << why;
}

bool checkFastMath(ModuleOp module, StringRef pass) {
  if (!isFastMath(module))
    finishPass(module, /*changed=*/false, pass, "it may change bits, and math is strict");
  return isFastMath(module);
}

} // namespace graupel::sdf
