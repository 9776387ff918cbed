// sdf-reduce. The order of the operations is written into the IR, so no thread count changes it.
#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/Iterations.h"
#include "ir/normal/Confine.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Partials.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_REDUCEPASS
#include "transforms/Passes.h.inc"

/// A loop that is known to be no longer than this is left sequential.
static constexpr int64_t kShortLoop = 32;
/// A nest with too few loops gets more: tiles of so many rows, and rows of so many elements.
static constexpr int64_t kRowsInTile = 32, kElementsInRow = 128;

static bool isRealSum(const Accumulator &accumulator) {
  return accumulator.combiner.kind == Combiner::Sum && isa<FloatType>(accumulator.type);
}

/// Which of the accumulators are sums of reals that must keep their order.
static SmallVector<bool> findOrderedSums(ArrayRef<Accumulator> accumulators, Loop root) {
  SmallVector<bool> ordered = llvm::map_to_vector(accumulators, isRealSum);
  if (!isFastMath(*root) || !llvm::is_contained(ordered, true))
    return ordered;
  Slice rounded = sliceRoundings(root->getParentOfType<ModuleOp>());
  auto isRounded = [&](const Access &access) { return rounded.containsWrite(access.op); };
  for (auto [one, isOrdered] : llvm::zip(accumulators, ordered))
    isOrdered &= one.positions.empty()
                     ? llvm::any_of(one.accesses, isRounded)
                     : rounded.getValues().contains(root.carried()[one.positions.front()]);
  return ordered;
}

/// Turns the accumulator's updates in `root` into operations without effect.
static void removeUpdates(const Accumulator &accumulator) {
  for (const Access &access : accumulator.accesses)
    if (access.writes)
      access.op->erase();
  if (accumulator.positions.empty())
    return;
  auto scan = cast<ScanOp>(*accumulator.loops.back());
  unsigned position = accumulator.positions.back();
  scan.getYield()->setOperand(position, scan.getCarried()[position]);
}

/// Makes each iteration update its own partial result instead.
static void redirectUpdates(const Accumulator &accumulator, const Partials &partials) {
  Loop innermost = accumulator.loops.back();
  Location loc = innermost->getLoc();
  OpBuilder builder = OpBuilder::atBlockBegin(innermost.body());
  SmallVector<Value> subscripts = partials.buildSubscripts(builder);
  auto load = [&]() -> Value {
    return ReadOp::create(builder, loc, partials.getArray(), subscripts);
  };
  auto store = [&](Value value) {
    WriteOp::create(builder, loc, value, partials.getArray(), subscripts);
  };
  if (!accumulator.positions.empty()) {
    auto scan = cast<ScanOp>(*innermost);
    Value carried = scan.getCarried()[accumulator.positions.back()];
    OpOperand &next = scan.getYield()->getOpOperand(accumulator.positions.back());
    carried.replaceAllUsesWith(load());
    builder.setInsertionPoint(scan.getYield());
    store(next.get());
    next.set(carried);
  }
  for (const Access &access : accumulator.accesses) {
    builder.setInsertionPoint(access.op);
    if (auto write = dyn_cast<WriteOp>(access.op))
      store(access.reads ? accumulator.combiner.build(builder, loc, load(), write.getValue())
                         : write.getValue());
    else
      access.op->getResult(0).replaceAllUsesWith(load());
    access.op->erase();
  }
}

namespace {
/// The array elements that an accumulator stands for, as they are known before the nest.
struct Elements {
  Elements(const Accumulator &accumulator, Loop root);
  /// Combines each with its one partial result that is left.
  void update(OpBuilder &builder, const Partials &partials, Combiner combiner) const;

  Value container, areTouched;
  SmallVector<Linear> subscripts;
  bool mayNotExist;
};
} // namespace

Elements::Elements(const Accumulator &accumulator, Loop root)
    : container(accumulator.accesses.front().container), mayNotExist(accumulator.mayNotExist) {
  OpBuilder builder(*root);
  Location loc = root->getLoc();
  areTouched = arith::ConstantOp::create(builder, loc, builder.getBoolAttr(true));
  for (Loop loop : accumulator.loops) {
    makeRangeAvailable(loop, *root);
    areTouched = builder.createOrFold<arith::AndIOp>(
        loc, buildIsNonEmpty(builder, loc, loop.lower(), loop.upper(), loop.step()), areTouched);
  }
  for (Value subscript : *accumulator.accesses.front().indices)
    for (Value term : llvm::make_first_range(subscripts.emplace_back(Linear::of(subscript)).terms))
      if (canMakeAvailable(term, *root))
        makeAvailable(term, *root);
}

void Elements::update(OpBuilder &builder, const Partials &partials, Combiner combiner) const {
  Location loc = areTouched.getLoc();
  OpBuilder branch =
      scf::IfOp::create(builder, loc, areTouched, /*withElseRegion=*/false).getThenBodyBuilder();
  partials.forEach(branch, [&](OpBuilder &inside, ValueRange numbers) {
    SmallVector<Value> place;
    for (Linear subscript : subscripts) {
      for (auto [loop, number] : llvm::zip(partials.getLoops(), numbers)) {
        Linear index =
            Linear::of(loop.lower()) + (Linear::of(number) - 1) * loop.constantStep().value_or(1);
        subscript = subscript.without(loop.index()) + index * subscript.coefficient(loop.index());
      }
      place.push_back(subscript.build(inside, loc));
    }
    if (mayNotExist) {
      Value exists = buildIsInBounds(inside, loc, container, place);
      inside =
          scf::IfOp::create(inside, loc, exists, /*withElseRegion=*/false).getThenBodyBuilder();
    }
    Value sofar = ReadOp::create(inside, loc, container, place);
    Value part = ReadOp::create(inside, loc, partials.getArray(), numbers);
    WriteOp::create(inside, loc, combiner.build(inside, loc, sofar, part), container, place);
  });
}

namespace {
/// Splits the accumulators of one nest. The loop along the first dimension is the *lane* loop, and
/// the others are *row* loops.
class Splitter {
public:
  Splitter(Loop root, int64_t outer, int64_t fanIn)
      : root(root), accumulators(findAccumulators(root)), isFast(isFastMath(*root)),
        isInMap(root->getParentOfType<MapOp>()),
        outer(outer -
              llvm::count_if(getEnclosingLoops(*root), [](Loop loop) { return loop.isMap(); })),
        fanIn(isInMap ? 0 : fanIn) {}

  Attempt run() {
    if (accumulators.empty())
      return Attempt::unsuited("it builds up no sum or extremum, or uses the result on the way");
    for (const Accumulator &one : accumulators)
      for (Loop loop : one.loops)
        if (loop.rank() > 1 && !llvm::is_contained(one.selectors, loop))
          return Attempt::illegal("map '" + loop.label().str() + "' has several dimensions");
    findFreeLoops();
    SmallVector<bool> ordered = findOrderedSums(accumulators, root);
    SmallVector<Accumulator, 0> sums, others;
    for (auto [one, isOrdered] : llvm::zip(accumulators, ordered))
      (isOrdered ? sums : others).push_back(one);
    if (!sums.empty() && (others.empty() || !onlyAccumulates()))
      return Attempt::illegal(
          isFast ? "the sum in '" + sums[0].name + "' keeps its order, since it reaches a rounding"
                 : "strict math keeps the order of the sum in '" + sums[0].name + "'");
    accumulators = std::move(others);
    bool tiles = needsTiles();
    if (!tiles && llvm::all_of(accumulators, [&](auto &one) { return chooseLoops(one).empty(); }))
      return obstacle.empty() ? Attempt::unsuited("partial results would make no loop parallel")
                              : Attempt::illegal(obstacle);
    if (!sums.empty())
      setApart(sums, ordered);
    if (tiles)
      llvm::erase_if(accumulators,
                     [&](auto &one) { return llvm::is_contained(one.selectors, root); });

    SmallVector<std::optional<Elements>, 0> elements;
    for (const Accumulator &one : accumulators)
      elements.push_back(one.accesses.empty() ? std::nullopt : std::optional(Elements(one, root)));
    if (tiles)
      tile();
    OpBuilder after(root->getContext());
    after.setInsertionPointAfter(*root);
    for (auto [one, place] : llvm::zip(accumulators, elements))
      if (SmallVector<Loop> chosen = chooseLoops(one); !chosen.empty())
        split(one, chosen, place, after);
    for (Operation *op : accumulating)
      convertLoop(Loop(op), /*toMap=*/false);
    return Attempt::done();
  }

private:
  bool onlyAccumulates() const {
    auto isScalar = [](const Accumulator &one) { return one.accesses.empty(); };
    return std::cmp_equal(llvm::count_if(accumulators, isScalar), root->getNumResults()) &&
           !mayFail(*root) && llvm::all_of(getAccesses(*root), [&](const Access &access) {
             return !access.writes || isAccumulated(access, accumulators);
           });
  }

  /// Sums that must keep their order move to a copy of the nest, so that the rest can be split.
  void setApart(ArrayRef<Accumulator> sums, ArrayRef<bool> ordered) {
    Loop copy = OpBuilder(*root).clone(**root);
    for (auto [one, isOrdered] : llvm::zip_equal(findAccumulators(copy), ordered))
      if (!isOrdered)
        removeUpdates(one);
    for (const Accumulator &sum : sums) {
      removeUpdates(sum);
      if (!sum.positions.empty())
        root->getResult(sum.positions[0]).replaceAllUsesWith(copy->getResult(sum.positions[0]));
    }
  }

  void findFreeLoops() {
    // Lanes are of no use to a nest that runs in the lanes of a map around it.
    bool hasLanes = llvm::any_of(getEnclosingLoops(*root), [](Loop loop) {
      return loop.isMap() && runsAlongFirstDimension(loop);
    });
    llvm::SetVector<Operation *> loops;
    for (const Accumulator &one : accumulators)
      for (Loop loop : one.loops)
        loops.insert(*loop);
    for (Loop loop : loops) {
      bool isLane = runsAlongFirstDimension(loop);
      if (isLane)
        lanes.insert(*loop);
      if (!(isLane && hasLanes) && loop.constantTripCount().value_or(INT64_MAX) > kShortLoop &&
          (isRangeAvailable(loop, *root) || getMostIterations(loop)) &&
          explainOtherDependence(loop, accumulators).empty())
        free.insert(*loop);
    }
    if (!free.contains(*root))
      obstacle = explainOtherDependence(root, accumulators);
  }

  /// Whether the outermost loop is the only one that threads could share, and would have one
  /// partial result for each iteration.
  bool needsTiles() const {
    if (isInMap || !free.contains(*root) || root.constantStep() != 1)
      return false;
    return llvm::any_of(accumulators, [&](const Accumulator &one) {
      bool hasMoreRows = llvm::any_of(llvm::drop_begin(one.loops),
                                      [&](Loop loop) { return !lanes.contains(*loop); });
      return one.selectors.empty() && !hasMoreRows && !holdsLoops(*one.loops.back()) &&
             (lanes.contains(*root) || outer > 0);
    });
  }

  void tile() {
    Loop original = root;
    bool isLane = lanes.contains(*root);
    SmallVector<Loop> added;
    auto addTiles = [&](int64_t size) {
      (void)tileLoop(original, size);
      added.emplace_back(original->getParentOp());
    };
    addTiles(isLane ? kRowsInTile * kElementsInRow : kRowsInTile);
    if (isLane)
      addTiles(kElementsInRow);
    root = added.front();
    free.insert(*root);
    outer = std::max<int64_t>(outer, 1);
    for (Accumulator &one : accumulators) {
      one.loops.insert(one.loops.begin(), added.begin(), added.end());
      if (!one.positions.empty())
        one.positions.insert(one.positions.begin(), added.size(), unsigned{one.positions.front()});
    }
  }

  /// An extremum of reals depends on the order only in the sign of a zero.
  bool keepsOrder(const Accumulator &one) const { return !isFast && isa<FloatType>(one.type); }

  /// The loops that get a partial result for each iteration, outermost first. Some loop must be
  /// left to accumulate, or there would be as many partial results as terms.
  SmallVector<Loop> chooseLoops(const Accumulator &one) const {
    SmallVector<Loop> others = one.loops;
    llvm::erase_if(others, [&](Loop loop) { return llvm::is_contained(one.selectors, loop); });
    auto isRow = [&](Loop loop) { return !lanes.contains(*loop); };
    // Where each term takes loops to compute, the partial results are few beside that work.
    bool isCostly = holdsLoops(*one.loops.back());
    SmallVector<Loop> chosen;
    int64_t rows = 0;
    for (auto [depth, loop] : llvm::enumerate(others)) {
      bool holdsRows = llvm::any_of(llvm::drop_begin(others, depth + 1), isRow);
      bool isLast = depth + 1 == others.size();
      bool isWanted = holdsRows || (isLast ? isCostly : keepsOrder(one));
      isWanted = isRow(loop) ? isWanted && rows < outer : isWanted || chosen.size() < depth;
      if (!isWanted || !free.contains(*loop) || (keepsOrder(one) && chosen.size() < depth))
        continue;
      chosen.push_back(loop);
      rows += isRow(loop) ? 1 : 0;
    }
    return chosen;
  }

  void split(const Accumulator &one, ArrayRef<Loop> chosen, const std::optional<Elements> &elements,
             OpBuilder &after) {
    auto isLane = [&](Loop loop) { return lanes.contains(*loop); };
    SmallVector<Loop> dimensions;
    for (Loop loop : llvm::reverse(one.loops))
      if (llvm::is_contained(chosen, loop) || llvm::is_contained(one.selectors, loop))
        dimensions.push_back(loop);
      else
        accumulating.insert(*loop);
    if (auto *lane = llvm::find_if(dimensions, isLane); lane != dimensions.end())
      std::rotate(dimensions.begin(), lane, lane + 1);
    Partials partials(one, dimensions, root);
    redirectUpdates(one, partials);

    SmallVector<Loop> order(llvm::reverse(chosen));
    if (auto *lane = llvm::find_if(order, isLane); lane != order.end() && !keepsOrder(one))
      std::rotate(lane, lane + 1, order.end());
    for (Loop loop : order) {
      // With a single dimension, nothing but these steps is parallel.
      for (int step = dimensions.size() == 1 ? 2 : 1; fanIn > 1 && step > 0; --step)
        partials.fold(after, loop, fanIn);
      partials.fold(after, loop, 0);
    }
    if (elements)
      return elements->update(after, partials, one.combiner);
    auto scan = cast<ScanOp>(*root);
    Value part = ReadOp::create(after, scan.getLoc(), partials.getArray(), ValueRange());
    unsigned position = one.positions.front();
    scan.getResult(position).replaceAllUsesWith(
        one.combiner.build(after, scan.getLoc(), scan.getInits()[position], part));
  }

  Loop root;
  SmallVector<Accumulator, 0> accumulators;
  bool isFast, isInMap;
  int64_t outer, fanIn;
  /// The loops along the first dimension, and those that only accumulators keep sequential.
  DenseSet<Operation *> lanes, free;
  /// The loops whose iterations share a partial result. One that was a map, because its writes
  /// reduced, must become a scan.
  llvm::SetVector<Operation *> accumulating;
  /// What else keeps the outermost loop sequential.
  std::string obstacle;
};

struct Reduce : impl::ReducePassBase<Reduce> {
  using Base::Base;

  Attempt split(Loop loop) { return Splitter(loop, outer, fanIn).run(); }

  /// Tries each loop of the source once, outermost first. What is split then counts as a map.
  bool splitAll(ModuleOp module) {
    bool changed = false;
    for (StringRef name : llvm::map_to_vector(getLoops(module), std::mem_fn(&Loop::label))) {
      SmallVector<Loop> loops = getLoops(module);
      auto *loop = llvm::find_if(loops, [&](Loop other) { return other.label() == name; });
      Attempt attempt = loop == loops.end() ? Attempt::unsuited("") : split(*loop);
      if (attempt.kind == Attempt::Illegal)
        emitRemark((*loop)->getLoc())
            << "cannot split the reductions of loop '" << name << "': " << attempt.reason;
      if (attempt)
        normalize(module);
      changed |= static_cast<bool>(attempt);
    }
    return changed;
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (outer < 0 || fanIn < 0 || fanIn > (1 << 20)) {
      emitError(UnknownLoc::get(&getContext()))
          << "'outer' must not be negative, and 'fan-in' must lie between 0 and 1048576";
      return signalPassFailure();
    }
    if (!label.empty()) {
      if (failed(applyToLoops(module, label, "split the reductions of",
                              [&](Loop loop) { return split(loop); })))
        signalPassFailure();
      return;
    }
    nestMaps(module);
    finishPass(module, splitAll(module), getArgument(),
               "no sum, minimum or maximum keeps a loop sequential");
  }
};
} // namespace

} // namespace graupel::sdf
