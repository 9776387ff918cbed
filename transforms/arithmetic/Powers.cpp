// sdf-powers.
#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/Parentheses.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Logarithms.h"
#include "transforms/support/Reals.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_POWERSPASS
#include "transforms/Passes.h.inc"

/// Integer powers up to this one become products.
static constexpr double kMostFactors = 16;

/// Powers that need no logarithm.
static bool simplifyPower(math::PowFOp power) {
  std::optional<double> exponent = matchReal(power.getRhs());
  OpBuilder builder(power);
  Location loc = power.getLoc();
  // A square and a square root are rounded once, and so are as good as the library's power.
  if (isSensitive(power) && exponent != 0.5 && exponent != 2.0)
    return false;
  Value simpler;
  if (exponent == 0.5)
    simpler = math::SqrtOp::create(builder, loc, power.getLhs());
  else if (exponent && *exponent == std::trunc(*exponent) && std::abs(*exponent) <= kMostFactors)
    simpler = math::FPowIOp::create(
        builder, loc, power.getLhs(),
        arith::ConstantIntOp::create(builder, loc, static_cast<int64_t>(*exponent), 32));
  else
    return false;
  if (isSensitive(power))
    setSensitive(simpler.getDefiningOp());
  power.replaceAllUsesWith(simpler);
  power.erase();
  return true;
}

/// The values to compute as the exponential of their logarithm.
static SmallVector<Value> findExponentials(ModuleOp module, Logarithms &logarithms) {
  SmallVector<Value> found;
  module.walk([&](Operation *op) {
    if (op->getNumResults() != 1 || op->getNumRegions() != 0 || isSensitive(op) ||
        !isa<FloatType>(op->getResult(0).getType()))
      return;
    // The checks of a call's arguments may depend on it, and cannot hold a logarithm's branches.
    if (isa<ProgramOp>(op->getParentOp()) && isKnownAtEntry(op->getResult(0)))
      return;
    auto power = dyn_cast<math::PowFOp>(op);
    if (power ? isExponential(power) || logarithms.isPositive(power.getLhs())
              : logarithms.countReplaceable(op->getResult(0)) >= 2)
      found.push_back(op->getResult(0));
  });
  return found;
}

static constexpr unsigned kDeepestProduct = 4;

/// Finds an exponential after `first` among the factors that feed only this operand.
static OpOperand *findExponentialFactor(OpOperand &operand, Operation *first, unsigned depth = 0) {
  Operation *op = operand.get().getDefiningOp();
  if (!op || !op->hasOneUse() || isParenthesised(operand) || depth == kDeepestProduct ||
      !DominanceInfo().properlyDominates(first, operand.getOwner()))
    return nullptr;
  if (isa<math::Exp2Op>(op))
    return &operand;
  if (isa<arith::MulFOp>(op))
    for (OpOperand &factor : op->getOpOperands())
      if (OpOperand *found = findExponentialFactor(factor, first, depth + 1))
        return found;
  return nullptr;
}

/// Follows the products that `factor` enters, and collects the exponentials at which they end.
static bool findAbsorbers(Value factor, Operation *first, SmallVectorImpl<OpOperand *> &absorbers,
                          unsigned depth = 0) {
  auto isAbsorbed = [&](OpOperand &use) {
    auto product = dyn_cast<arith::MulFOp>(use.getOwner());
    if (!product || isParenthesised(use))
      return false;
    OpOperand *absorber =
        findExponentialFactor(product->getOpOperand(1 - use.getOperandNumber()), first);
    if (!absorber)
      return findAbsorbers(product, first, absorbers, depth + 1);
    absorbers.push_back(absorber);
    return true;
  };
  return depth < kDeepestProduct && llvm::all_of(factor.getUses(), isAbsorbed);
}

/// An exponential that is only ever multiplied with others goes into their exponents.
static void mergeExponential(math::Exp2Op exponential) {
  SmallVector<OpOperand *> absorbers;
  if (isSensitive(exponential) || !findAbsorbers(exponential, exponential, absorbers))
    return;
  OpBuilder builder(exponential);
  Location loc = exponential.getLoc();
  exponential.replaceAllUsesWith(buildReal(builder, loc, exponential.getType(), 1));
  for (OpOperand *absorber : absorbers) {
    builder.setInsertionPoint(absorber->getOwner());
    Value sum = arith::AddFOp::create(builder, loc, exponential.getOperand(),
                                      absorber->get().getDefiningOp()->getOperand(0));
    absorber->set(math::Exp2Op::create(builder, loc, sum));
  }
}

namespace {
struct Powers : impl::PowersPassBase<Powers> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!checkFastMath(module, getArgument()))
      return;
    bool changed = false;
    markSensitive(module);
    module.walk([&](math::PowFOp power) { changed |= simplifyPower(power); });

    // All logarithms are derived from the expressions as they stand; only then does anything
    // change. What a larger replacement makes needless is dead afterwards.
    Logarithms logarithms;
    SmallVector<std::pair<Value, Value>> replacements;
    for (Value value : findExponentials(module, logarithms)) {
      OpBuilder builder(value.getDefiningOp());
      replacements.emplace_back(
          value, math::Exp2Op::create(builder, value.getLoc(), logarithms.build(builder, value)));
    }
    for (auto [value, replacement] : replacements)
      value.replaceAllUsesWith(replacement);
    unmarkSensitive(module);
    if (!replacements.empty()) {
      normalize(module);
      markSensitive(module);
      module.walk(mergeExponential);
      unmarkSensitive(module);
    }
    finishPass(module, changed || !replacements.empty(), getArgument(), "there are no real powers");
  }
};
} // namespace

} // namespace graupel::sdf
