// sdf-search-to-reduction, and the matching of searches.
#include "ir/analysis/Constraints.h"
#include "transforms/support/Searches.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SEARCHTOREDUCTIONPASS
#include "transforms/Passes.h.inc"

/// Matches `c ? k : carried`, where the last hit wins, and `c ? min(carried, k) : carried`.
static std::optional<Search> matchSearch(ScanOp scan, unsigned position) {
  Value carried = scan.getCarried()[position];
  auto select = scan.getYield()->getOperand(position).getDefiningOp<arith::SelectOp>();
  if (!select || select.getFalseValue() != carried || !select->hasOneUse())
    return std::nullopt;
  auto isIndex = [&](Value value) { return constantDifference(value, scan.getIndex()) == 0; };
  Search search{select.getCondition(), select.getTrueValue(), Loop(scan).constantStep() == -1};
  if (isIndex(search.index))
    return carried.hasOneUse() ? std::optional(search) : std::nullopt;

  Operation *extreme = select.getTrueValue().getDefiningOp();
  if (!isa_and_present<arith::MinSIOp, arith::MaxSIOp>(extreme) || !extreme->hasOneUse() ||
      !llvm::is_contained(extreme->getOperands(), carried) || !carried.hasNUses(2))
    return std::nullopt;
  search.index = extreme->getOperand(extreme->getOperand(0) == carried ? 1 : 0);
  search.findsLowest = isa<arith::MinSIOp>(extreme);
  return isIndex(search.index) ? std::optional(search) : std::nullopt;
}

Attempt matchSearches(Loop loop, SmallVectorImpl<Search> &searches) {
  auto scan = dyn_cast<ScanOp>(*loop);
  if (!scan || scan.getNumResults() == 0 || !loop.hasUnitStep())
    return Attempt::unsuited("it is not a scan that carries an index");
  for (unsigned position : llvm::seq(scan.getNumResults())) {
    std::optional<Search> search = matchSearch(scan, position);
    if (!search)
      return Attempt::unsuited("it carries more than searches for an index");
    searches.push_back(*search);
  }
  bool ascends = loop.constantStep() == 1;
  for (auto [search, init, carried] : llvm::zip(searches, scan.getInits(), scan.getCarried())) {
    Linear end = Linear::of(ascends == search.findsLowest ? loop.upper() : loop.lower());
    Linear beyond = search.findsLowest ? Linear::of(init) - end : end - Linear::of(init);
    if (!provesNonNegative(beyond - 1, scan.getYield()))
      return Attempt::illegal("'" + getName(carried) +
                              "' does not start beyond the end of the search");
  }
  return Attempt::done();
}

static Attempt searchToReduction(Loop loop) {
  SmallVector<Search> searches;
  if (Attempt attempt = matchSearches(loop, searches); !attempt)
    return attempt;
  if (std::optional<Hazard> hazard = findCarriedHazard(loop))
    return Attempt::illegal("it would stay sequential: " + hazard->describe());

  auto scan = cast<ScanOp>(*loop);
  Location loc = scan.getLoc();
  OpBuilder builder(scan);
  auto bare = ScanOp::create(builder, loc, loop.label(), loop.lower(), loop.upper(), loop.step(),
                             ValueRange());
  bare.getIndex().setLoc(scan.getIndex().getLoc());
  for (auto [search, init, carried, result] :
       llvm::zip(searches, scan.getInits(), scan.getCarried(), scan.getResults())) {
    builder.setInsertionPoint(bare);
    StringRef name = getName(carried);
    Value found =
        TransientOp::create(builder, loc, ArrayType::get(builder.getContext(), {}, init.getType()),
                            name.empty() ? "found" : name, ValueRange());
    WriteOp::create(builder, loc, init, found, ValueRange());
    builder.setInsertionPoint(scan);
    result.replaceAllUsesWith(ReadOp::create(builder, loc, found, ValueRange()));
    builder.setInsertionPoint(scan.getYield());
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, loc, search.condition, /*withElseRegion=*/false).thenBlock());
    WriteOp::create(builder, loc, search.index, found, ValueRange())
        .setReduction(search.findsLowest ? Reduction::Min : Reduction::Max);
    carried.replaceAllUsesWith(init);
  }
  scan.getIndex().replaceAllUsesWith(bare.getIndex());
  builder.setInsertionPointToStart(bare.getBody());
  moveBody(scan.getBody(), builder);
  scan.erase();
  return Attempt::done();
}

namespace {
struct SearchToReduction : impl::SearchToReductionPassBase<SearchToReduction> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(applyToLoops(getOperation(), label, "find a search in", searchToReduction)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
