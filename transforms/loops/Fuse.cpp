// sdf-fuse.
#include "transforms/support/Apply.h"
#include "transforms/support/Fusion.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_FUSEPASS
#include "transforms/Passes.h.inc"

/// Ranges whose ends lie further apart than this are not the same range.
static constexpr int64_t kMostGap = 4;

/// Whether the loops cover the same indices, up to a few at each end.
static bool haveSameRange(Loop first, Loop second) {
  bool areUnit = first.hasUnitStep() && second.hasUnitStep();
  bool isOpposed = constantDifference(first.step(), second.step()) != 0;
  if (isOpposed && (!areUnit || (!first.isMap() && !second.isMap())))
    return false;
  auto areClose = [&](Value a, Value b) {
    return std::abs(constantDifference(a, b).value_or(kMostGap + 1)) <= (areUnit ? kMostGap : 0);
  };
  return areClose(first.lower(), isOpposed ? second.upper() : second.lower()) &&
         areClose(first.upper(), isOpposed ? second.lower() : second.upper());
}

/// The outermost maps inside the loop.
static SmallVector<Loop> getInnerMaps(Loop loop) {
  SmallVector<Loop> maps = getLoops(*loop);
  llvm::erase_if(
      maps, [&](Loop inner) { return !inner.isMap() || inner->getParentOfType<MapOp>() != *loop; });
  return maps;
}

/// Whether two scans, or two perfect nests of maps, would become one such again.
static bool fuseWhole(Loop first, Loop second) {
  if (!first.isMap() || !second.isMap())
    return !first.isMap() && !second.isMap();
  Accesses earlier = getAccesses(*first);
  Accesses later = getAccesses(*second);
  Block *block = first->getBlock();
  while (true) {
    if (llvm::any_of(llvm::zip(first->getOperands(), second->getOperands()),
                     [](auto pair) { return std::apply(constantDifference, pair) != 0; }) ||
        findHazard(earlier, later, block, Order{first, second, Order::Different}))
      return false;
    SmallVector<Loop> ofFirst = getInnerMaps(first);
    SmallVector<Loop> ofSecond = getInnerMaps(second);
    if (ofFirst.size() != 1 || ofSecond.size() != 1)
      return ofFirst.empty() && ofSecond.empty();
    if (ofFirst[0]->getParentOp() != *first || ofSecond[0]->getParentOp() != *second)
      return false;
    first = ofFirst[0];
    second = ofSecond[0];
  }
}

static Loop findPartner(Loop first, bool wholeNests) {
  for (Operation *op = first->getNextNode(); op; op = op->getNextNode())
    if (Loop second = op;
        second && haveSameRange(first, second) && (!wholeNests || fuseWhole(first, second)))
      return second;
  return {};
}

static bool usesResultOf(Operation *user, Operation *producer) {
  return llvm::any_of(producer->getUsers(), [&](Operation *op) { return user->isAncestor(op); });
}

/// Why `later` cannot move above `earlier`, or "".
static std::string explainOrder(Operation *earlier, Operation *later) {
  if (usesResultOf(later, earlier))
    return "a value that is computed by the first is needed by the second";
  if (!isMovable(later) && !isa<TransientOp>(later) && mayFail(earlier))
    return "an error path stands in the way";
  std::optional<Hazard> hazard =
      findHazard(getAccesses(earlier), getAccesses(later), earlier->getBlock());
  return hazard ? hazard->describe() : "";
}

/// Sorts what stands between the loops into what goes above the first, and below the second.
static Attempt planMoves(Loop first, Loop second, SmallVector<Operation *> &above) {
  SmallVector<Operation *> staying = {*first};
  for (Operation *op = first->getNextNode(); op != *second; op = op->getNextNode()) {
    bool isFree = llvm::all_of(staying, [&](Operation *s) { return explainOrder(s, op).empty(); });
    (isFree ? above : staying).push_back(op);
  }
  if (usesResultOf(*second, *first))
    return Attempt::illegal("'" + second.label() + "' needs a value that it has only at its end");
  for (Operation *op : llvm::drop_begin(staying))
    if (std::string reason = explainOrder(op, *second); !reason.empty())
      return Attempt::illegal("what stands between it and '" + second.label() +
                              "' cannot move: " + reason);
  return Attempt::done();
}

namespace {
struct Fuse : impl::FusePassBase<Fuse> {
  using Base::Base;

  /// Whether it is no loss to run this loop as part of a scan.
  bool maySerialize(Loop loop) {
    return !loop.isMap() || !label.empty() ||
           (loop->getParentOfType<MapOp>() && !runsAlongFirstDimension(loop));
  }

  Attempt fuseInOrder(Loop first, Loop second) {
    SmallVector<Operation *> above;
    if (Attempt attempt = planMoves(first, second, above); !attempt)
      return attempt;
    auto findConflict = [&](Order::Kind kind, int64_t distance) {
      return findHazard(getAccesses(*first), getAccesses(*second), first->getBlock(),
                        Order{first, second, kind, distance});
    };
    bool isMap = first.isMap() && second.isMap() && !findConflict(Order::Different, 1);
    if (!isMap && (!maySerialize(first) || !maySerialize(second)))
      return Attempt::illegal("together with '" + second.label() +
                              "' it would be sequential; give its label to fuse them anyway");
    int64_t shift = 0;
    while (std::optional<Hazard> hazard = findConflict(Order::Earlier, shift + 1)) {
      if (++shift > mostShift || !first.hasUnitStep())
        return Attempt::illegal(hazard->describe() + " in '" + second.label() +
                                "', further ahead than the shift allows; keep the loops apart");
    }
    for (Operation *op : above)
      op->moveBefore(*first);
    second->moveAfter(*first);
    convertLoop(fuseLoops({{first, 0}, {second, shift}}), isMap);
    return Attempt::done();
  }

  Attempt fuseWithNext(Loop first) {
    Loop second = findPartner(first, wholeNests);
    if (!second)
      return Attempt::unsuited("no loop over the same range follows it");
    if (mayFail(*first))
      return Attempt::illegal("it holds an error path, which must be checked before what follows");
    if (constantDifference(first.step(), second.step()) == 0)
      return fuseInOrder(first, second);
    Loop map = first.isMap() ? first : second;
    if (mayFail(*map) || hasOrderedReduction(getAccesses(*map)))
      return Attempt::illegal("'" + second.label() + "' runs the other way");
    Value step = map.step();
    reverseLoop(map);
    Attempt attempt = fuseInOrder(first, second);
    if (!attempt)
      map.setRange(map.upper(), map.lower(), step);
    return attempt;
  }

  void runOnOperation() override {
    if (failed(checkCount(getOperation(), getArgument(), mostShift)))
      return signalPassFailure();
    if (failed(applyToLoops(getOperation(), label, "fuse",
                            [&](Loop loop) { return fuseWithNext(loop); })))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
