// sdf-search-to-flags.
#include "ir/analysis/Constraints.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Searches.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SEARCHTOFLAGSPASS
#include "transforms/Passes.h.inc"

namespace {
/// A test that the search has got to `index`, or the opposite.
struct Test {
  arith::CmpIOp op;
  unsigned position; ///< Of the operand that the search gives.
  Linear index;
  bool isNegated;
};
} // namespace

static bool isCast(Operation *op) {
  return isa_and_present<arith::IndexCastOp, arith::ExtSIOp>(op);
}

static bool combines(Operation *op, bool findsLowest) {
  return findsLowest ? isa_and_present<arith::MinSIOp>(op) : isa_and_present<arith::MaxSIOp>(op);
}

/// Collects the tests of `found`, and fails if it has any other use.
static bool collectTests(Value found, bool findsLowest, llvm::MapVector<Operation *, Test> &tests) {
  using Predicate = arith::CmpIPredicate;
  return llvm::all_of(found.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isCast(user) || combines(user, findsLowest))
      return collectTests(user->getResult(0), findsLowest, tests);
    auto comparison = dyn_cast<arith::CmpIOp>(user);
    Predicate predicate = comparison ? comparison.getPredicate() : Predicate::eq;
    bool isGreater = predicate == Predicate::sge || predicate == Predicate::sgt;
    if (!isGreater && predicate != Predicate::sle && predicate != Predicate::slt)
      return false;
    // Whether the test holds when the other operand lies beyond what was found.
    bool holdsBeyond = (isGreater == (use.getOperandNumber() == 1)) == findsLowest;
    bool holdsAt = predicate == Predicate::sge || predicate == Predicate::sle;
    Linear index = Linear::of(user->getOperand(1 - use.getOperandNumber()));
    if (holdsAt != holdsBeyond)
      index = index - (findsLowest ? 1 : -1);
    auto [entry, isNew] =
        tests.insert({user, Test{comparison, use.getOperandNumber(), index, !holdsBeyond}});
    return isNew || entry->second.position == use.getOperandNumber();
  });
}

/// Whether the search for `found` has ended by `index`.
static Value buildReached(OpBuilder &builder, Value found, Value index, bool findsLowest,
                          function_ref<Value(Value)> readFlag) {
  Location loc = builder.getInsertionPoint()->getLoc();
  Operation *op = found.getDefiningOp();
  auto operand = [&](unsigned n) {
    return buildReached(builder, op->getOperand(n), index, findsLowest, readFlag);
  };
  if (Value flag = readFlag(found))
    return flag;
  if (isCast(op))
    return operand(0);
  if (combines(op, findsLowest)) {
    Value left = operand(0);
    return arith::OrIOp::create(builder, loc, left, operand(1));
  }
  return arith::CmpIOp::create(builder, loc,
                               findsLowest ? arith::CmpIPredicate::sge : arith::CmpIPredicate::sle,
                               index, Linear::of(found).build(builder, loc));
}

/// Makes the scan carry and record flags in place of indices, and the tests read them.
static void rewrite(ScanOp scan, ArrayRef<Search> searches,
                    llvm::MapVector<Operation *, Test> &tests) {
  Loop loop(scan);
  bool findsLowest = searches.front().findsLowest;
  if (findsLowest != (loop.constantStep() == 1))
    reverseLoop(loop);
  OpBuilder builder(scan);
  Location loc = scan.getLoc();
  Type flagType = builder.getI1Type();
  Value none = arith::ConstantOp::create(builder, loc, builder.getBoolAttr(false));
  size_t count = searches.size();
  scan.getInitialMutable().append(SmallVector<Value>(count, none));
  scan = cast<ScanOp>(appendResults(scan, SmallVector<Type>(count, flagType)));
  loop = Loop(scan);

  DenseMap<Value, Value> arrays;
  builder.setInsertionPoint(scan.getYield());
  for (auto [position, search] : llvm::enumerate(searches)) {
    StringAttr name = builder.getStringAttr(getName(scan.getCarried()[position]) + "_reached");
    Value before = scan.getBody()->addArgument(flagType, NameLoc::get(name, loc));
    Value now = arith::OrIOp::create(builder, loc, before, search.condition);
    Value array =
        createIterationArray(loop, name, ArrayType::get(builder.getContext(), {}, flagType), {});
    WriteOp::create(builder, loc, now, array, buildIterationNumber(builder, loop, loop.index()));
    scan.getYield()->insertOperands(count + position, now);
    arrays[scan.getResult(position)] = array;
  }
  for (Test &test : llvm::make_second_range(tests)) {
    builder.setInsertionPoint(test.op);
    Value index = test.index.build(builder, test.op.getLoc());
    auto readFlag = [&](Value found) -> Value {
      if (!arrays.contains(found))
        return {};
      return ReadOp::create(builder, loc, arrays[found],
                            buildIterationNumber(builder, loop, index));
    };
    Value reached =
        buildReached(builder, test.op->getOperand(test.position), index, findsLowest, readFlag);
    Value flip = arith::ConstantOp::create(builder, loc, builder.getBoolAttr(test.isNegated));
    test.op.replaceAllUsesWith(builder.createOrFold<arith::XOrIOp>(loc, reached, flip));
    test.op.erase();
  }
}

static Attempt searchToFlags(Loop loop) {
  SmallVector<Search> searches;
  if (Attempt attempt = matchSearches(loop, searches); !attempt)
    return attempt;
  bool findsLowest = searches.front().findsLowest;
  if (llvm::any_of(searches, [&](Search search) { return search.findsLowest != findsLowest; }))
    return Attempt::unsuited("it searches from both ends");
  auto scan = cast<ScanOp>(*loop);
  bool ascends = loop.constantStep() == 1;
  Linear lowest = Linear::of(ascends ? loop.lower() : loop.upper());
  Linear highest = Linear::of(ascends ? loop.upper() : loop.lower());

  llvm::MapVector<Operation *, Test> tests;
  for (auto [result, carried] : llvm::zip(scan.getResults(), scan.getCarried()))
    if (!collectTests(result, findsLowest, tests))
      return Attempt::illegal(
          "'" + getName(carried) +
          "' is used as a number, not only to test whether it has been reached");
  for (Test &test : llvm::make_second_range(tests))
    if (!provesNonNegative(test.index - lowest, test.op) ||
        !provesNonNegative(highest - test.index, test.op))
      return Attempt::illegal("its result is tested at an index that may lie outside the search");
  if (findsLowest != ascends) {
    if (std::optional<Hazard> hazard = findCarriedHazard(loop))
      return Attempt::illegal("it cannot run the other way: " + hazard->describe());
    if (mayFail(scan) || hasOrderedReduction(getAccesses(scan)))
      return Attempt::illegal("it cannot run the other way: it holds an error path or a sum");
  }
  rewrite(scan, searches, tests);
  return Attempt::done();
}

namespace {
struct SearchToFlags : impl::SearchToFlagsPassBase<SearchToFlags> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(applyToLoops(getOperation(), label, "find a search in", searchToFlags)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
