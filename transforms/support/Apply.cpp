#include "transforms/support/Apply.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
#define GEN_PASS_REGISTRATION
#include "transforms/Passes.h.inc"
} // namespace

void registerSdfPasses() { registerPasses(); }

bool nestMaps(ModuleOp module) {
  bool changed = false;
  module.walk([&](MapOp map) {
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
    changed = true;
  });
  makeLabelsUnique(module);
  return changed;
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

/// The operation after `op` in a walk that visits outer before inner, or null at the end of `root`.
static Operation *findNext(Operation *op, Operation *root) {
  for (Region &region : op->getRegions())
    if (!region.empty() && !region.front().empty())
      return &region.front().front();
  for (; op != root; op = op->getParentOp()) {
    if (Operation *next = op->getNextNode())
      return next;
    for (Region &region :
         op->getParentOp()->getRegions().drop_front(op->getParentRegion()->getRegionNumber() + 1))
      if (!region.empty())
        return &region.front().front();
  }
  return nullptr;
}

static bool applyToAll(ModuleOp module, StringRef verb, function_ref<Attempt(Loop)> transform,
                       bool changesParent) {
  SmallVector<std::pair<Loop, std::string>> refusals;
  // After a success, the walk goes on from a marker that stands before all that was rewritten.
  OpBuilder builder(module.getContext());
  OwningOpRef<ub::PoisonOp> marker =
      ub::PoisonOp::create(builder, module.getLoc(), builder.getIndexType());
  auto walkOnce = [&] {
    refusals.clear();
    bool succeeded = false;
    for (Operation *op = module; op;) {
      Loop loop = op;
      if (!loop) {
        op = findNext(op, module);
        continue;
      }
      builder.setInsertionPoint(changesParent && Loop(op->getParentOp()) ? op->getParentOp() : op);
      builder.insert(*marker);
      Attempt attempt = transform(loop);
      succeeded |= static_cast<bool>(attempt);
      if (attempt.kind == Attempt::Illegal)
        refusals.emplace_back(loop, attempt.reason);
      op = findNext(attempt ? *marker : op, module);
      (*marker)->remove();
    }
    return succeeded;
  };
  // A success may open the way for a loop that the walk has passed.
  bool changed = false;
  while (walkOnce())
    changed = true;
  for (auto &[loop, reason] : refusals)
    emitRemark(loop->getLoc()) << "cannot " << verb << " loop '" << loop.label() << "': " << reason;
  if (!changed && refusals.empty())
    emitRemark(UnknownLoc::get(module.getContext())) << "there is no loop to " << verb;
  return changed;
}

LogicalResult applyToLoops(ModuleOp module, StringRef label, StringRef verb,
                           function_ref<Attempt(Loop)> transform, bool changesParent) {
  bool changed = nestMaps(module) || !label.empty();
  if (label.empty())
    changed |= applyToAll(module, verb, transform, changesParent);
  else if (failed(applyToOne(module, label, verb, transform)))
    return failure();
  if (changed)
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
