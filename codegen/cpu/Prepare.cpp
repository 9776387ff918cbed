#include "codegen/cpu/Prepare.h"

#include "codegen/cpu/Avx512Math.h"
#include "codegen/cpu/Scratch.h"
#include "codegen/lowering/Inline.h"
#include "codegen/lowering/Reductions.h"
#include "codegen/math/Elementary.h"
#include "codegen/math/Shortcuts.h"
#include "ir/analysis/Sensitivity.h"

using namespace mlir;

namespace graupel::cpu {

/// Lanes take their turns at each site, which is the order of the iterations only if an iteration
/// reaches one site once. The order of integers and of a list's entries does not matter.
static bool keepsOrderInLanes(sdf::MapOp map, Value container, ArrayRef<Operation *> sites) {
  auto reduction = [](Operation *site) { return site->getAttr("reduction"); };
  if (!isa<FloatType>(sdf::getArrayType(container).getElementType()) &&
      llvm::all_equal(llvm::map_range(sites, reduction)))
    return true;
  Operation *parent = sites.front()->getParentOp();
  while (isa<scf::IfOp>(parent))
    parent = parent->getParentOp();
  return (sites.size() == 1 && parent == map) ||
         lowering::areSeparatedBy(sites, map, map.getRank() - 1);
}

std::optional<sdf::Reduction> getSharedReduction(sdf::MapOp map, Value container,
                                                 ArrayRef<Operation *> sites) {
  sdf::ArrayType type = sdf::getArrayType(container);
  auto reduction = [](Operation *site) { return site->getAttr("reduction"); };
  auto write = dyn_cast<sdf::WriteOp>(sites.front());
  bool isWord = type.getElementType().isIndex() || type.getElementType().isInteger(32) ||
                type.getElementType().isInteger(64);
  auto isAtFewPlaces = [&](const sdf::Access &access) { return isAtLoopIndices(access, map); };
  if (!write || !isWord || !llvm::all_of(sdf::getAccesses(sites), isAtFewPlaces) ||
      !llvm::all_equal(llvm::map_range(sites, reduction)))
    return std::nullopt;
  return write.getReduction();
}

static void dropUnsafeMappings(sdf::MapOp map) {
  if (getVectorMap(map) || map.getVector() == 1U)
    map.removeVectorAttr();
  if (getVectorMap(map) || getThreadedMap(map))
    map.removeThreadsAttr();
  if (!map.getVector() && !map.getThreads())
    return;

  for (const auto &entry : lowering::findAccumulations(map)) {
    auto explain = [&](StringRef what) {
      emitRemark(map.getLoc()) << "map '" << map.getLabel() << "' runs without " << what
                               << ", to keep the order in which its iterations update '"
                               << sdf::getName(entry.first) << "'";
    };
    if (map.getThreads() && !getSharedReduction(map, entry.first, entry.second) &&
        !lowering::areSeparated(entry.second, map)) {
      explain("threads");
      map.removeThreadsAttr();
    }
    if (map.getVector() && !keepsOrderInLanes(map, entry.first, entry.second)) {
      explain("vectors");
      map.removeVectorAttr();
    }
  }
}

static sdf::MapOp findMapAround(Operation *op, function_ref<bool(sdf::MapOp)> matches) {
  auto map = op->getParentOfType<sdf::MapOp>();
  while (map && !matches(map))
    map = map->getParentOfType<sdf::MapOp>();
  return map;
}

sdf::MapOp getVectorMap(Operation *op) {
  return findMapAround(op, [](sdf::MapOp map) { return map.getVector().has_value(); });
}

sdf::MapOp getThreadedMap(Operation *op) {
  return findMapAround(op, [](sdf::MapOp map) { return map.getThreads().has_value(); });
}

LogicalResult prepare(sdf::ProgramOp program, const Target &target) {
  if (failed(lowering::inlineAndCheck(program)))
    return failure();
  if (sdf::isFastMath(program)) {
    auto module = cast<ModuleOp>(program->getParentOp());
    sdf::markSensitive(module);
    sdf::markDistant(module);
    // What the checks of a call's arguments depend on cannot hold a branch.
    program.walk([](Operation *op) {
      if (isa<math::MathDialect>(op->getDialect()) && getVectorMap(op) &&
          !sdf::isKnownAtEntry(op->getResult(0)))
        tryFastFormFirst(op);
    });
    expandPowers(program);
    if (!hasAvx512Math(target))
      expandExpAndLog(program);
  }
  program.walk<WalkOrder::PreOrder>(dropUnsafeMappings);
  arrangeScratch(program);
  return success();
}

} // namespace graupel::cpu
