// sdf-tile.
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_TILEPASS
#include "transforms/Passes.h.inc"

Attempt tileLoop(Loop loop, int64_t size) {
  if (!loop.hasUnitStep())
    return Attempt::illegal("its step is not 1 or -1");
  bool ascends = loop.constantStep() == 1;
  OpBuilder builder(*loop);
  Location loc = loop->getLoc();
  std::string label = (loop.label() + ".tile").str();
  Value stride = arith::ConstantIndexOp::create(builder, loc, ascends ? size : -size);
  Loop tiles;
  if (auto scan = dyn_cast<ScanOp>(*loop); scan && scan.getNumResults() != 0) {
    auto outer =
        ScanOp::create(builder, loc, label, loop.lower(), loop.upper(), stride, scan.getInits());
    scan.replaceAllUsesWith(outer);
    scan.getInitialMutable().assign(outer.getCarried());
    builder.setInsertionPointToEnd(outer.getBody());
    YieldOp::create(builder, loc, scan.getResults());
    tiles = Loop(outer);
  } else {
    tiles = createLoop(builder, loop.isMap(), loop, loop.lower(), loop.upper(), stride);
    tiles->setAttr("label", builder.getStringAttr(label));
  }
  tiles.index().setLoc(NameLoc::get(builder.getStringAttr("tile"), loc));
  loop->moveBefore(tiles.body()->getTerminator());
  builder.setInsertionPoint(*loop);
  Value end = (Linear::of(tiles.index()) + (ascends ? size - 1 : 1 - size)).build(builder, loc);
  Value last = ascends ? Value(arith::MinSIOp::create(builder, loc, end, loop.upper()))
                       : arith::MaxSIOp::create(builder, loc, end, loop.upper());
  loop.setRange(tiles.index(), last, loop.step());
  return Attempt::done();
}

namespace {
struct Tile : impl::TilePassBase<Tile> {
  using Base::Base;

  void runOnOperation() override {
    if (size < 1 || size > (1 << 24)) {
      emitError(UnknownLoc::get(&getContext())) << "a tile's size must lie between 1 and 16777216";
      return signalPassFailure();
    }
    auto tileOne = [&](Loop loop) {
      bool qualifies = loop.isMap() && loop.constantStep() == 1 &&
                       !loop->getParentOfType<MapOp>() && getInnerLoop(loop) &&
                       runsAlongFirstDimension(loop);
      return qualifies || !label.empty() ? tileLoop(loop, size) : Attempt::unsuited("");
    };
    if (failed(applyToLoops(getOperation(), label, "tile", tileOne)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
