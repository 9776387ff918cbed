#include "transforms/support/Fusion.h"

#include "ir/analysis/Linear.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {

/// The largest or the smallest of the bounds.
static Value buildExtreme(OpBuilder &builder, Location loc, ArrayRef<Linear> bounds,
                          bool isLargest) {
  SmallVector<Linear> rivals;
  for (const Linear &bound : bounds) {
    auto *rival = llvm::find_if(rivals, [&](auto &other) { return (bound - other).asConstant(); });
    if (rival == rivals.end())
      rivals.push_back(bound);
    else if ((bound.constant > rival->constant) == isLargest)
      *rival = bound;
  }
  Value extreme = rivals.front().build(builder, loc);
  for (const Linear &rival : llvm::drop_begin(rivals)) {
    Value value = rival.build(builder, loc);
    extreme = isLargest ? Value(arith::MaxSIOp::create(builder, loc, extreme, value))
                        : arith::MinSIOp::create(builder, loc, extreme, value);
  }
  return extreme;
}

/// Moves a loop's body to the builder's position, under the condition if there is one. Returns the
/// values that it carries on.
static SmallVector<Value> place(OpBuilder &builder, Loop loop, Value index, ValueRange carried,
                                Value condition) {
  Location loc = loop->getLoc();
  loop.index().replaceAllUsesWith(index);
  for (auto [argument, value] : llvm::zip(loop.carried(), carried))
    argument.replaceAllUsesWith(value);
  if (!condition) {
    moveBody(loop.body(), builder);
    return loop.yielded();
  }
  auto branch = scf::IfOp::create(builder, loc, carried.getTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder inside = OpBuilder::atBlockEnd(branch.thenBlock());
  moveBody(loop.body(), inside);
  scf::YieldOp::create(inside, loc, loop.yielded());
  inside.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(inside, loc, carried);
  return branch.getResults();
}

Loop fuseLoops(ArrayRef<FusedLoop> loops) {
  Loop first = loops.front().loop;
  OpBuilder builder(*first);
  Location loc = first->getLoc();
  SmallVector<Linear> lowers, uppers;
  SmallVector<Value> initial;
  Loop main = first;
  int64_t heaviest = -1;
  for (auto [loop, lag] : loops) {
    assert(constantDifference(loop.step(), first.step()) == 0 && (lag == 0 || loop.hasUnitStep()));
    makeRangeAvailable(loop, *first);
    lowers.push_back(Linear::of(loop.lower()) + Linear::of(loop.step()) * lag);
    uppers.push_back(Linear::of(loop.upper()) + Linear::of(loop.step()) * lag);
    llvm::append_range(initial, loop.initial());
    if (int64_t cost = estimateCost(*loop); cost > heaviest)
      std::tie(main, heaviest) = std::pair(loop, cost);
  }
  bool descends = first.constantStep() == -1;
  Value lower = buildExtreme(builder, loc, lowers, descends);
  Value upper = buildExtreme(builder, loc, uppers, !descends);
  auto scan =
      ScanOp::create(builder, main->getLoc(), main.label(), lower, upper, first.step(), initial);
  scan.getIndex().setLoc(main.index().getLoc());

  builder.setInsertionPointToStart(scan.getBody());
  SmallVector<Value> next;
  for (auto [part, start, end] : llvm::zip(loops, lowers, uppers)) {
    Loop loop = part.loop;
    Value index =
        (Linear::of(scan.getIndex()) - Linear::of(loop.step()) * part.lag).build(builder, loc);
    Value condition;
    auto require = [&](Value from, Value to) {
      Value holds = buildIsNonEmpty(builder, loc, from, to, loop.step());
      condition = condition ? builder.createOrFold<arith::AndIOp>(loc, holds, condition) : holds;
    };
    if (start != Linear::of(lower))
      require(loop.lower(), index);
    if (end != Linear::of(upper))
      require(index, loop.upper());
    size_t count = loop->getNumResults();
    auto carried = scan.getCarried().slice(next.size(), count);
    for (auto [argument, original] : llvm::zip(carried, loop.carried()))
      argument.setLoc(original.getLoc());
    loop->replaceAllUsesWith(scan.getResults().slice(next.size(), count));
    next.append(place(builder, loop, index, carried, condition));
  }
  if (!next.empty())
    YieldOp::create(builder, loc, next);
  for (const FusedLoop &part : loops)
    part.loop->erase();
  return {scan};
}

} // namespace graupel::sdf
