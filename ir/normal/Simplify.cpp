// Local clean-up that keeps every result to the bit.
#include "ir/analysis/Conditions.h"
#include "ir/analysis/Linear.h"
#include "ir/normal/Normalize.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
namespace graupel::sdf {

/// `a < b ? a : b` is `min(a, b)`, which the analysis understands.
static LogicalResult selectToMinMax(arith::SelectOp op, PatternRewriter &rewriter) {
  using Predicate = arith::CmpIPredicate;
  auto comparison = op.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!comparison)
    return failure();
  Predicate predicate = comparison.getPredicate();
  bool isLess = predicate == Predicate::slt || predicate == Predicate::sle;
  if (!isLess && predicate != Predicate::sgt && predicate != Predicate::sge)
    return failure();
  Value left = comparison.getLhs();
  Value right = comparison.getRhs();
  bool inOrder = op.getTrueValue() == left && op.getFalseValue() == right;
  if (!inOrder && (op.getTrueValue() != right || op.getFalseValue() != left))
    return failure();
  if (inOrder == isLess)
    rewriter.replaceOpWithNewOp<arith::MinSIOp>(op, left, right);
  else
    rewriter.replaceOpWithNewOp<arith::MaxSIOp>(op, left, right);
  return success();
}

/// A comparison of integers that differ by a constant.
static LogicalResult foldComparison(arith::CmpIOp op, PatternRewriter &rewriter) {
  std::optional<int64_t> difference = constantDifference(op.getLhs(), op.getRhs());
  if (!difference || op.getPredicate() > arith::CmpIPredicate::sge)
    return failure();
  bool holds = arith::applyCmpPredicate(
      op.getPredicate(), APInt(64, *difference, /*isSigned=*/true), APInt::getZero(64));
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, rewriter.getBoolAttr(holds));
  return success();
}

/// Lifts a little index arithmetic out of a branch, which then becomes selections.
static LogicalResult flattenIndexBranch(scf::IfOp op, PatternRewriter &rewriter) {
  constexpr size_t kMostOperations = 4;
  SmallVector<Operation *> inner;
  for (Region &side : op->getRegions())
    for (Operation &candidate : side.getOps())
      if (isa<arith::IndexCastOp, arith::AddIOp, arith::SubIOp, arith::MinSIOp, arith::MaxSIOp>(
              candidate))
        inner.push_back(&candidate);
      else if (!isa<scf::YieldOp>(candidate))
        return failure();
  if (inner.empty() || inner.size() > kMostOperations)
    return failure();
  for (Operation *moved : inner)
    rewriter.moveOpBefore(moved, op);
  rewriter.modifyOpInPlace(op, [] {});
  return success();
}

/// An array that is only ever filled with one value holds that, where it holds anything.
static LogicalResult forwardFill(TransientOp op, PatternRewriter &rewriter) {
  Value fill;
  SmallVector<ReadOp> reads;
  for (Operation *user : op->getUsers()) {
    auto write = dyn_cast<WriteOp>(user);
    if (auto read = dyn_cast<ReadOp>(user))
      reads.push_back(read);
    else if (!write || write.getReduction() || (fill && fill != write.getValue()))
      return failure();
    else
      fill = write.getValue();
  }
  DominanceInfo dominance;
  auto isAvailable = [&](ReadOp read) { return dominance.properlyDominates(fill, read); };
  if (!fill || reads.empty() || !fill.getParentRegion()->isAncestor(op->getParentRegion()) ||
      !llvm::all_of(reads, isAvailable))
    return failure();
  for (ReadOp read : reads)
    rewriter.replaceOp(read, fill);
  return success();
}

/// A loop that never runs.
template <typename LoopOp>
static LogicalResult eraseEmptyLoop(LoopOp op, PatternRewriter &rewriter) {
  if (Loop(op).constantTripCount() != 0)
    return failure();
  rewriter.replaceOp(op, op->getOperands().take_back(op->getNumResults()));
  return success();
}

/// Whether `kept` can stand for `dropped`, which it can if that is undefined.
static bool canStandFor(Value kept, Value dropped) {
  return kept == dropped ||
         (kept.getType() == dropped.getType() && dropped.getDefiningOp<ub::PoisonOp>());
}

/// Merges results, given for each result the two values that decide it.
static LogicalResult mergeResults(Operation *op, ValueRange first, ValueRange second,
                                  ValueRange carried, PatternRewriter &rewriter) {
  bool changed = false;
  for (unsigned dropped : llvm::seq(op->getNumResults()))
    for (unsigned kept : llvm::seq(op->getNumResults())) {
      auto isUsed = [&](unsigned n) {
        return !op->getResult(n).use_empty() || (!carried.empty() && !carried[n].use_empty());
      };
      if (kept == dropped || !canStandFor(first[kept], first[dropped]) ||
          !canStandFor(second[kept], second[dropped]) || !isUsed(kept) || !isUsed(dropped))
        continue;
      rewriter.replaceAllUsesWith(op->getResult(dropped), op->getResult(kept));
      if (!carried.empty())
        rewriter.replaceAllUsesWith(carried[dropped], carried[kept]);
      changed = true;
    }
  return success(changed);
}

static LogicalResult mergeIfResults(scf::IfOp op, PatternRewriter &rewriter) {
  if (op.getNumResults() < 2)
    return failure();
  return mergeResults(op, op.thenYield().getOperands(), op.elseYield().getOperands(), {}, rewriter);
}

static LogicalResult mergeCarried(ScanOp op, PatternRewriter &rewriter) {
  return mergeResults(op, op.getInits(), op.getYield()->getOperands(), op.getCarried(), rewriter);
}

/// MLIR 22 moves an IF that ends a WHILE's test into the loop's body, and leaves invalid IR if the
/// IF only passes on a value of the test. This runs first, and makes such a result a selection.
static LogicalResult selectBeforeTest(scf::WhileOp loop, PatternRewriter &rewriter) {
  auto branch = dyn_cast_if_present<scf::IfOp>(loop.getConditionOp()->getPrevNode());
  if (!branch)
    return failure();
  for (OpResult result : branch.getResults()) {
    Value taken = branch.thenYield().getOperand(result.getResultNumber());
    Value other = branch.elseYield().getOperand(result.getResultNumber());
    if (result.use_empty() || taken.getParentBlock() == branch.thenBlock() ||
        other.getParentBlock() == branch.elseBlock())
      continue;
    rewriter.setInsertionPoint(branch);
    rewriter.replaceAllUsesWith(
        result,
        arith::SelectOp::create(rewriter, branch.getLoc(), branch.getCondition(), taken, other));
    return success();
  }
  return failure();
}

/// After each change MLIR's driver examines all the operations around it, which takes time in
/// proportion to their blocks. So in a large program, those without regions go first, by
/// themselves.
static void simplifyLeaves(Operation *root, const FrozenRewritePatternSet &patterns) {
  constexpr size_t kLarge = 20000;
  SmallVector<Operation *> leaves;
  root->walk([&](Operation *op) {
    if (op->getNumRegions() == 0 && !op->hasTrait<OpTrait::IsTerminator>())
      leaves.push_back(op);
  });
  if (leaves.size() < kLarge)
    return;
  std::ranges::reverse(leaves);
  (void)applyOpPatternsGreedily(
      leaves, patterns,
      GreedyRewriteConfig().setStrictness(GreedyRewriteStrictness::ExistingAndNewOps));
}

void simplify(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (llvm::is_contained({"arith", "math", "scf", "sdf"}, name.getDialectNamespace()))
      name.getCanonicalizationPatterns(patterns, context);
  patterns.add(selectToMinMax).add(foldComparison).add(mergeIfResults).add(mergeCarried);
  patterns.add(selectBeforeTest, /*benefit=*/2);
  patterns.add(forwardFill)
      .add(flattenIndexBranch)
      .add(eraseEmptyLoop<MapOp>)
      .add(eraseEmptyLoop<ScanOp>);
  FrozenRewritePatternSet frozen(std::move(patterns));
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);

  bool changed = true;
  while (changed) {
    simplifyLeaves(root, frozen);
    (void)applyPatternsGreedily(root, frozen, config);
    IRRewriter rewriter(context);
    DominanceInfo dominance;
    changed = false;
    eliminateCommonSubExpressions(rewriter, dominance, root, &changed);
    changed |= forwardReads(root);
  }
}

} // namespace graupel::sdf
