// Fuses the loops of one column's program in groups, each grown outwards from a costly sweep:
//
//   map k = 1 .. nz + 1:   flux(k) = 0               scan k = min(0, top) .. nz
//   map k = 1 .. nz:       w(k) = exp(a(k))     =>     if k >= 0:    flux(k+1) = 0
//   scan k = top .. nz:    flux(k+1) = w(k)            if k >= 1:    w(k) = exp(a(k))
//                                                      if k >= top:  flux(k+1) = w(k)
//
// A loop that joins from above runs as late as its consumers allow, and one that joins from below
// as early as its producers allow. So one loop that must run ahead takes no other with it, and the
// arrays between the loops shrink to as few scalars as possible.
#include "ir/analysis/Footprint.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Fusion.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"

#include <deque>

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_FUSELEVELSPASS
#include "transforms/Passes.h.inc"

/// A group looks at no more loops than this in each direction, which keeps the pass linear.
static constexpr unsigned kMostCandidates = 96;

namespace {
/// A loop with the summaries that every comparison with another needs.
struct Member {
  explicit Member(Loop loop)
      : loop(loop), footprint(*loop), accesses(getAccesses(*loop)), cost(estimateCost(*loop)) {}

  Loop loop;
  Footprint footprint;
  Accesses accesses;
  int64_t cost, lag = 0;
  bool followsAnother = false;
};

class Group {
public:
  Group(Loop seed, int64_t mostShift)
      : seed(seed), column(seed->getParentOfType<MapOp>()), mostShift(mostShift) {
    whole.add(members.emplace_back(seed).footprint);
  }

  /// Brings the loops that can join next to the seed, upwards or downwards.
  void grow(bool isUpwards, const DenseSet<Operation *> &unfused) {
    Footprint between;
    auto inOrder = [&](const Footprint &inner, const Footprint &outer) {
      return isUpwards ? outer.commutesWith(inner) : inner.commutesWith(outer);
    };
    auto step = [&](Operation *op) { return isUpwards ? op->getPrevNode() : op->getNextNode(); };
    auto getEnd = [&](bool isTop) { return *(isTop ? members.front() : members.back()).loop; };
    unsigned candidates = 0;
    for (Operation *op = step(getEnd(isUpwards)), *next = nullptr;
         op && !op->hasTrait<OpTrait::IsTerminator>() && candidates < kMostCandidates; op = next) {
      next = step(op);
      candidates += Loop(op) ? 1 : 0;
      Footprint footprint(op);
      bool isFree = inOrder(between, footprint);
      if (isFree && unfused.contains(op) && join(op, isUpwards))
        continue;
      if (!isFree || !inOrder(whole, footprint))
        between.add(footprint);
      else if (isUpwards)
        op->moveAfter(getEnd(/*isTop=*/false));
      else
        op->moveBefore(getEnd(/*isTop=*/true));
    }
  }

  /// Returns whether there was anything to fuse. Takes the loops out of `unfused`.
  bool fuse(DenseSet<Operation *> &unfused) {
    // The fused loop counts as its costliest part does.
    int64_t origin = llvm::max_element(members, [](const Member &a, const Member &b) {
                       return a.cost < b.cost;
                     })->lag;
    for (Member &member : members)
      member.lag -= origin;
    // What runs ahead and waits for nothing goes first, so that loops with one range are adjacent.
    SmallVector<FusedLoop> loops;
    for (bool isEarly : {true, false})
      for (const Member &member : members) {
        if (isEarly != (member.lag < 0 && !member.followsAnother))
          continue;
        if (!loops.empty())
          member.loop->moveAfter(*loops.back().loop);
        loops.push_back({member.loop, member.lag});
        unfused.erase(*member.loop);
      }
    if (loops.size() == 1)
      return false;
    fuseLoops(loops);
    return true;
  }

private:
  /// Whether the loop runs over levels too, and all columns agree on how the ranges differ.
  bool hasRelatedRange(Loop loop) const {
    auto isUniform = [&](Value a, Value b) {
      return llvm::all_of((Linear::of(a) - Linear::of(b)).terms, [&](const Linear::Term &term) {
        return canMakeAvailable(term.first, column);
      });
    };
    auto sharesVariable = [](Value a, Value b) {
      return !Linear::of(a).asConstant() && constantDifference(a, b).has_value();
    };
    constexpr int64_t kMostGap = 4;
    auto isClose = [](Value a, Value b) {
      return std::abs(constantDifference(a, b).value_or(kMostGap + 1)) <= kMostGap;
    };
    return isUniform(loop.lower(), seed.lower()) && isUniform(loop.upper(), seed.upper()) &&
           (sharesVariable(loop.lower(), seed.lower()) ||
            sharesVariable(loop.upper(), seed.upper()) ||
            (isClose(loop.lower(), seed.lower()) && isClose(loop.upper(), seed.upper())));
  }

  /// The fewest iterations by which `later` must lag behind `earlier`, if that is few enough.
  std::optional<int64_t> findLag(const Member &earlier, const Member &later) const {
    for (int64_t lag = 0; lag <= mostShift; ++lag)
      if (!findHazard(earlier.accesses, later.accesses, seed->getBlock(),
                      Order{earlier.loop, later.loop, Order::Earlier, lag + 1}))
        return lag;
    return std::nullopt;
  }

  bool join(Loop loop, bool isAbove) {
    if (loop.constantStep() == seed.constantStep())
      return hasRelatedRange(loop) && joinInOrder(loop, isAbove);
    if (!loop.isMap() || mayFail(*loop) || hasOrderedReduction(getAccesses(*loop)))
      return false;
    Value step = loop.step();
    loop.setRange(loop.upper(), loop.lower(), buildStepBefore(loop));
    if (hasRelatedRange(loop) && joinInOrder(loop, isAbove))
      return true;
    loop.setRange(loop.upper(), loop.lower(), step);
    return false;
  }

  /// The seed's step, as a constant that every loop of the block can use.
  Value buildStepBefore(Loop loop) const {
    OpBuilder builder(column);
    return arith::ConstantIndexOp::create(builder, loop->getLoc(), seed.constantStep().value_or(1));
  }

  bool joinInOrder(Loop loop, bool isAbove) {
    Member added(loop);
    if (isAbove ? !added.footprint.allowsEarlyStartOf(whole)
                : !whole.allowsEarlyStartOf(added.footprint))
      return false;
    SmallVector<Member *> tied;
    for (Member &member : members) {
      if (!member.footprint.sharesStorageWith(added.footprint))
        continue;
      std::optional<int64_t> lag = isAbove ? findLag(added, member) : findLag(member, added);
      if (!lag)
        return false;
      int64_t limit = isAbove ? member.lag - *lag : member.lag + *lag;
      added.lag = tied.empty() ? limit
                  : isAbove    ? std::min(added.lag, limit)
                               : std::max(added.lag, limit);
      tied.push_back(&member);
    }
    for (Member *member : tied)
      (isAbove ? *member : added).followsAnother = true;
    whole.add(added.footprint);
    if (isAbove) {
      loop->moveBefore(*members.front().loop);
      members.push_front(std::move(added));
    } else {
      loop->moveAfter(*members.back().loop);
      members.push_back(std::move(added));
    }
    return true;
  }

  Loop seed;
  MapOp column;
  int64_t mostShift;
  std::deque<Member> members;
  Footprint whole;
};

struct FuseLevels : impl::FuseLevelsPassBase<FuseLevels> {
  using Base::Base;

  void fuseIn(Block &block) {
    // A scan has a direction, which maps can follow.
    SmallVector<std::pair<std::tuple<bool, int64_t, size_t>, Operation *>> seeds;
    DenseSet<Operation *> unfused;
    for (Operation &op : block)
      if (Loop loop = &op; loop && loop.hasUnitStep()) {
        seeds.push_back({{loop.isMap(), -estimateCost(&op), seeds.size()}, &op});
        unfused.insert(&op);
      }
    llvm::sort(seeds, llvm::less_first());
    for (Operation *seed : llvm::make_second_range(seeds)) {
      if (!unfused.contains(seed))
        continue;
      Group group(seed, mostShift);
      group.grow(/*isUpwards=*/true, unfused);
      group.grow(/*isUpwards=*/false, unfused);
      changed |= group.fuse(unfused);
    }
    visitInside(block, /*isInColumn=*/true);
  }

  void visitInside(Block &block, bool isInColumn) {
    for (Operation &op : block) {
      bool isColumn = isInColumn || (isa<MapOp>(op) && runsAlongFirstDimension(&op));
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          isColumn ? fuseIn(inner) : visitInside(inner, /*isInColumn=*/false);
    }
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkCount(module, getArgument(), mostShift)))
      return signalPassFailure();
    nestMaps(module);
    changed = false;
    visitInside(*module.getBody(), /*isInColumn=*/false);
    finishPass(module, changed, getArgument(), "no map over columns holds two loops that can join");
  }

  bool changed = false;
};
} // namespace

} // namespace graupel::sdf
