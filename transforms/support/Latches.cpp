// A latch is a flag that a loop carries, and that stays set once a total has set it. The total
// matters only until then, so a dry run with the flag off finds every value that matters:
//
//   scan k                                  scan k   (on copies, and only what the totals need)
//     total = sum over i of p(i,k)            totals(k) = sum over i of p(i,k)
//     on = on or total > 0           =>     scan k
//     if on:  ...                             on = on or totals(k) > 0
//                                             if on:  ...
//
// Neither loop needs a total before it ends. Past the level at which the flag is set, the dry run
// computes what the source never does, so it tests every subscript and cannot fail.
#include "transforms/support/Latches.h"

#include "ir/analysis/ColumnAxis.h"
#include "ir/analysis/Conditions.h"
#include "ir/analysis/Slice.h"
#include "ir/normal/Confine.h"
#include "transforms/support/Dimensions.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
struct Latch {
  ScanOp scan;
  BlockArgument flag;
  /// The flag for this iteration.
  Value next;
  TransientOp total;
  WriteOp start;
  SmallVector<WriteOp> parts;
  ReadOp read;
};
} // namespace

/// The condition under which `next` is true although `flag` is not, or null.
static Value matchSetting(Value next, Value flag) {
  if (auto select = next.getDefiningOp<arith::SelectOp>())
    return select.getFalseValue() == flag && matchPattern(select.getTrueValue(), m_One())
               ? select.getCondition()
               : Value();
  auto either = next.getDefiningOp<arith::OrIOp>();
  if (!either || !llvm::is_contained(either->getOperands(), flag))
    return {};
  return either.getLhs() == flag ? either.getRhs() : either.getLhs();
}

static std::optional<Latch> matchLatch(ScanOp scan, BlockArgument flag) {
  Latch latch{scan, flag, scan.getTiedLoopYieldedValue(flag)->get(), {}, {}, {}, {}};
  Value setting = flag.getType().isInteger(1) ? matchSetting(latch.next, flag) : Value();
  auto test = setting && setting.hasOneUse() ? setting.getDefiningOp<arith::CmpIOp>() : nullptr;
  latch.read = test ? test.getLhs().getDefiningOp<ReadOp>() : nullptr;
  if (!latch.read || !latch.read->hasOneUse() || !latch.read.getIndices().empty())
    return std::nullopt;
  latch.total = latch.read.getContainer().getDefiningOp<TransientOp>();
  if (!latch.total || latch.total->getBlock() != scan.getBody())
    return std::nullopt;
  for (Operation *user : latch.total->getUsers()) {
    auto write = dyn_cast<WriteOp>(user);
    if (write && write.getReduction())
      latch.parts.push_back(write);
    else if (write && !latch.start && write->getBlock() == scan.getBody())
      latch.start = write;
    else if (user != latch.read)
      return std::nullopt;
  }
  auto isBetween = [&](WriteOp part) {
    Operation *statement = scan.getBody()->findAncestorOpInBlock(*part);
    return latch.start->isBeforeInBlock(statement) && statement->isBeforeInBlock(latch.read);
  };
  if (!latch.start || latch.parts.empty() || !canMakeAvailable(latch.start.getValue(), scan) ||
      !llvm::all_of(latch.parts, isBetween))
    return std::nullopt;
  return latch;
}

/// A copy of the loop before it, with the flag off, whose only lasting effect is on `totals`.
static ScanOp buildDryRun(Latch &latch, Value totals) {
  OpBuilder builder(latch.scan);
  Location loc = latch.scan.getLoc();
  Value off = arith::ConstantOp::create(builder, loc, builder.getBoolAttr(false));
  IRMapping copies;
  auto dry = cast<ScanOp>(builder.clone(*latch.scan, copies));
  dry.setLabel((latch.scan.getLabel() + ".dry").str());
  for (WriteOp part : latch.parts) {
    auto copy = cast<WriteOp>(copies.lookup(part.getOperation()));
    OpBuilder at(copy);
    copy.getContainerMutable().set(totals);
    copy.getIndicesMutable().assign(buildIterationNumber(at, Loop(dry), dry.getIndex()));
  }
  for (Value flag : {Value(latch.flag), latch.next})
    copies.lookup(flag).replaceAllUsesWith(off);
  dry.walk([&](Operation *op) {
    auto isSkipped = [&](Operation *inner) {
      std::optional<Literal> condition = getBranchCondition(inner->getBlock());
      return condition && condition->value == off && condition->holds;
    };
    Operation *outer = op;
    while (outer != dry && !isSkipped(outer))
      outer = outer->getParentOp();
    if (isa<FailOp>(op) || (isa<WriteOp>(op) && outer != dry))
      op->erase();
  });

  // One read of an unknown element stands for all that the totals are used for.
  Value anywhere = ub::PoisonOp::create(builder, loc, builder.getIndexType());
  auto result = ReadOp::create(builder, loc, totals, anywhere);
  Slice needed(Slice::Influences, result.getResult());
  dry.walk([&](WriteOp write) {
    if (write.getContainer() != totals && !needed.containsWrite(write))
      write.erase();
  });
  result.erase();
  dry.getBody()->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
  return dry;
}

/// Moves the dry run's writes to copies of their containers, and makes all its accesses safe.
static void isolate(ScanOp dry, Value totals) {
  IRMapping copies;
  OpBuilder builder(dry);
  for (const Access &access : getAccesses(dry))
    if (access.writes && access.container != totals && !copies.contains(access.container))
      copies.map(access.container, buildCopy(builder, dry.getLoc(), access.container));
  SmallVector<Operation *> accesses;
  dry.walk([&](Operation *op) {
    if (isa<ReadOp, WriteOp>(op))
      accesses.push_back(op);
  });
  for (Operation *op : accesses) {
    Value container = getAccesses(op).front().container;
    op->replaceUsesOfWith(container, copies.lookupOrDefault(container));
    if (container != totals && getArrayType(container).getRank() > 0)
      confine(getAccesses(op).front());
  }
}

static bool precompute(ProgramOp program, Latch latch) {
  Loop loop(latch.scan);
  SmallVector<Loop> around = getEnclosingLoops(latch.parts.front(), *loop);
  auto *columns = llvm::find_if(
      around, [](Loop inner) { return inner.isMap() && runsAlongFirstDimension(inner); });
  if (columns == around.end())
    return false;
  OpBuilder builder(*loop);
  Location loc = loop->getLoc();
  Value totals = createIterationArray(loop, latch.total.getName(), latch.total.getType(), {});
  ScanOp dry = buildDryRun(latch, totals);
  auto mayNotEnd = [](scf::WhileOp) { return WalkResult::interrupt(); };
  if (dry.walk(mayNotEnd).wasInterrupted() || mayFail(dry) ||
      !ColumnUses(ColumnAxis(program, *columns), dry).getObstacle().empty()) {
    dry.erase();
    return false;
  }

  makeAvailable(latch.start.getValue(), dry);
  builder.setInsertionPoint(dry);
  Loop fill = createLoop(builder, /*isMap=*/true, loop, loop.lower(), loop.upper(), loop.step());
  fill->setAttr("label", builder.getStringAttr(latch.total.getName()));
  builder.setInsertionPointToStart(fill.body());
  WriteOp::create(builder, loc, latch.start.getValue(), totals,
                  buildIterationNumber(builder, fill, fill.index()));
  isolate(dry, totals);
  builder.setInsertionPoint(latch.read);
  latch.read.getContainerMutable().set(totals);
  latch.read.getIndicesMutable().assign(buildIterationNumber(builder, loop, loop.index()));
  return true;
}

bool precomputeLatches(ProgramOp program) {
  bool changed = false;
  SmallVector<ScanOp> scans;
  program.walk([&](ScanOp scan) {
    if (!scan->getParentOfType<MapOp>() && Loop(scan).hasUnitStep())
      scans.push_back(scan);
  });
  for (ScanOp scan : scans)
    for (BlockArgument flag : scan.getCarried())
      if (std::optional<Latch> latch = matchLatch(scan, flag))
        changed |= precompute(program, *latch);
  return changed;
}

} // namespace graupel::sdf
