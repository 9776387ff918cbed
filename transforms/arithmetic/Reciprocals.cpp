// sdf-reciprocals.
#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/Parentheses.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Reals.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_RECIPROCALSPASS
#include "transforms/Passes.h.inc"

bool mustBeExact(Value quotient) {
  return llvm::any_of(quotient.getUsers(), [&](Operation *user) {
    if (isa<arith::NegFOp, arith::MinNumFOp, arith::MaxNumFOp, arith::SelectOp, math::AbsFOp,
            arith::ExtFOp, arith::TruncFOp>(user))
      return mustBeExact(user->getResult(0));
    if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
      return llvm::any_of(llvm::zip(user->getOperands(), user->getParentOp()->getResults()),
                          [&](auto pair) {
                            return std::get<0>(pair) == quotient && mustBeExact(std::get<1>(pair));
                          });
    bool hasConstant = llvm::any_of(
        user->getOperands(), [](Value operand) { return matchReal(operand).value_or(0) != 0; });
    if (auto comparison = dyn_cast<arith::CmpFOp>(user))
      return hasConstant || comparison.getPredicate() == arith::CmpFPredicate::OEQ ||
             comparison.getPredicate() == arith::CmpFPredicate::UNE;
    return isa<arith::SubFOp, math::LogOp, math::AcosOp, math::AsinOp>(user) ||
           (isa<arith::AddFOp>(user) && hasConstant);
  });
}

/// Whether the value can be computed outside the innermost loop around `op`.
static bool isInvariant(Value value, Operation *op) {
  SmallVector<Loop> loops = getEnclosingLoops(op);
  return !loops.empty() && canMakeAvailable(value, *loops.back());
}

/// The reciprocal of `a/b` is `b/a`, which needs no division at all if `a` is invariant.
static Value buildReciprocal(OpBuilder &builder, Location loc, OpOperand &use) {
  Value divisor = use.get();
  auto quotient = divisor.getDefiningOp<arith::DivFOp>();
  if (quotient && !isParenthesised(use) && !isSensitive(quotient) &&
      isInvariant(quotient.getLhs(), quotient) && matchReal(quotient.getLhs()) != 0.0)
    return builder.createOrFold<arith::MulFOp>(
        loc, quotient.getRhs(), buildReciprocal(builder, loc, quotient.getLhsMutable()));
  return builder.createOrFold<arith::DivFOp>(loc, buildReal(builder, loc, divisor.getType(), 1),
                                             divisor);
}

namespace {
struct Reciprocals : impl::ReciprocalsPassBase<Reciprocals> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!checkFastMath(module, getArgument()))
      return;
    markSensitive(module);
    llvm::MapVector<Value, SmallVector<arith::DivFOp>> byDivisor;
    module.walk([&](arith::DivFOp division) {
      std::optional<double> constant = matchReal(division.getRhs());
      int exponent = 0;
      bool isExact = constant && std::abs(std::frexp(*constant, &exponent)) == 0.5;
      if ((!constant || isNormalIn(1 / *constant, division.getType())) &&
          (isExact || (!isSensitive(division) && !mustBeExact(division))))
        byDivisor[division.getRhs()].push_back(division);
    });
    bool changed = false;
    for (auto &[divisor, divisions] : byDivisor)
      for (arith::DivFOp division : divisions) {
        if (matchReal(division.getLhs()) == 1.0 || (divisions.size() < 2 && !matchReal(divisor) &&
                                                    !isInvariant(division.getRhs(), division)))
          continue;
        OpBuilder builder(division);
        Location loc = division.getLoc();
        Value reciprocal = buildReciprocal(builder, loc, division.getRhsMutable());
        auto product = arith::MulFOp::create(builder, loc, division.getLhs(), reciprocal);
        if (isParenthesised(division.getLhsMutable()))
          parenthesise(product.getLhsMutable());
        division.replaceAllUsesWith(product.getResult());
        changed = true;
      }
    unmarkSensitive(module);
    finishPass(module, changed, getArgument(), "no divisor is constant, invariant or shared");
  }
};
} // namespace

} // namespace graupel::sdf
