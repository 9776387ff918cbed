// sdf-algebra.
#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/Parentheses.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Reals.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_ALGEBRAPASS
#include "transforms/Passes.h.inc"

/// Whether an operand is a zero that fast math may drop.
static bool isZero(OpOperand &use) {
  return matchReal(use.get()) == 0.0 && !isSensitive(use.getOwner());
}

static LogicalResult replace(Operation *op, Value value, PatternRewriter &rewriter) {
  rewriter.replaceOp(op, value);
  return success();
}

static LogicalResult addZero(arith::AddFOp op, PatternRewriter &rewriter) {
  return isZero(op.getRhsMutable()) ? replace(op, op.getLhs(), rewriter) : failure();
}

static LogicalResult subtractZero(arith::SubFOp op, PatternRewriter &rewriter) {
  if (!isZero(op.getLhsMutable()))
    return failure();
  rewriter.replaceOpWithNewOp<arith::NegFOp>(op, op.getRhs());
  return success();
}

static LogicalResult multiplyZero(arith::MulFOp op, PatternRewriter &rewriter) {
  return isZero(op.getRhsMutable()) ? replace(op, op.getRhs(), rewriter) : failure();
}

static LogicalResult divideZero(arith::DivFOp op, PatternRewriter &rewriter) {
  return isZero(op.getLhsMutable()) ? replace(op, op.getLhs(), rewriter) : failure();
}

/// Finds a constant factor among the products that feed only this operand, outside parentheses.
static OpOperand *findConstantFactor(OpOperand &use, unsigned depth = 0) {
  constexpr unsigned kDeepest = 4;
  auto product = use.get().getDefiningOp<arith::MulFOp>();
  if (!product || !product->hasOneUse() || isParenthesised(use) || depth == kDeepest)
    return nullptr;
  if (matchReal(product.getRhs()))
    return &product.getRhsMutable();
  OpOperand *left = findConstantFactor(product.getLhsMutable(), depth + 1);
  return left ? left : findConstantFactor(product.getRhsMutable(), depth + 1);
}

/// `x*a*y*b` is `x*(a*b)*y`. A factor passes `y` only if it changes magnitudes little, and if `a`
/// is not there to bring them near the ends of the range.
static LogicalResult mergeFactors(arith::MulFOp op, PatternRewriter &rewriter) {
  constexpr double kMostScale = 1024;
  std::optional<double> outer = matchReal(op.getRhs());
  OpOperand *factor = outer && !isSensitive(op) ? findConstantFactor(op.getLhsMutable()) : nullptr;
  if (!factor)
    return failure();
  double merged = *outer * matchReal(factor->get()).value_or(0);
  bool isAdjacent = factor->getOwner() == op.getLhs().getDefiningOp();
  bool isModest = std::abs(*outer) <= kMostScale && std::abs(*outer) >= 1 / kMostScale &&
                  isNormalIn(merged * merged, op.getType());
  if (!isNormalIn(merged, op.getType()) || (!isAdjacent && !isModest))
    return failure();
  rewriter.setInsertionPoint(factor->getOwner());
  Value constant = buildReal(rewriter, op.getLoc(), op.getType(), merged);
  rewriter.modifyOpInPlace(factor->getOwner(), [&] { factor->set(constant); });
  return replace(op, op.getLhs(), rewriter);
}

/// `max(a, b) > c` is `a > c or b > c`, which is cheaper if one of those tests is made anyway.
static LogicalResult testOperands(arith::CmpFOp op, PatternRewriter &rewriter) {
  auto maximum = op.getLhs().getDefiningOp<arith::MaxNumFOp>();
  if (!maximum || !maximum->hasOneUse() || op.getPredicate() != arith::CmpFPredicate::OGT)
    return failure();
  auto isTested = [&](Value operand) {
    return llvm::any_of(operand.getUsers(), [&](Operation *user) {
      auto test = dyn_cast<arith::CmpFOp>(user);
      return test && test.getPredicate() == op.getPredicate() && test.getLhs() == operand &&
             test.getRhs() == op.getRhs();
    });
  };
  if (llvm::none_of(maximum->getOperands(), isTested))
    return failure();
  auto test = [&](Value operand) -> Value {
    return arith::CmpFOp::create(rewriter, op.getLoc(), op.getPredicate(), operand, op.getRhs());
  };
  Value first = test(maximum.getLhs());
  rewriter.replaceOpWithNewOp<arith::OrIOp>(op, first, test(maximum.getRhs()));
  return success();
}

namespace {
struct Algebra : impl::AlgebraPassBase<Algebra> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!checkFastMath(module, getArgument()))
      return;
    RewritePatternSet patterns(&getContext());
    patterns.add(addZero).add(subtractZero).add(multiplyZero).add(divideZero).add(mergeFactors);
    patterns.add(testOperands);
    FrozenRewritePatternSet frozen(std::move(patterns));
    // A zero that leaves a branch on both sides is found by simplifying, and feeds further zeros.
    bool everChanged = false;
    for (bool changed = true; changed; everChanged |= changed) {
      simplify(module);
      markSensitive(module);
      (void)applyPatternsGreedily(module, frozen, GreedyRewriteConfig(), &changed);
      unmarkSensitive(module);
    }
    finishPass(module, everChanged, getArgument(),
               "there are no zeros or constant factors to merge");
  }
};
} // namespace

} // namespace graupel::sdf
