#include "ir/analysis/Premises.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

/// How many minima and maxima one proof may take apart.
static constexpr unsigned kMostExtrema = 3;

std::optional<Linear> getMargin(Literal literal) {
  using Predicate = arith::CmpIPredicate;
  auto comparison = literal.value.getDefiningOp<arith::CmpIOp>();
  if (!comparison || comparison.getLhs().getType().isInteger(1))
    return std::nullopt;
  Linear excess = Linear::of(comparison.getLhs()) - Linear::of(comparison.getRhs());
  Predicate predicate = comparison.getPredicate();
  switch (literal.holds ? predicate : arith::invertPredicate(predicate)) {
  case Predicate::sge:
    return excess;
  case Predicate::sgt:
    return excess - 1;
  case Predicate::sle:
    return excess * -1;
  case Predicate::slt:
    return excess * -1 - 1;
  default:
    return std::nullopt;
  }
}

bool Premises::proves(const Linear &expression, unsigned depth) const {
  auto isNonNegative = [](const Linear &rest) { return rest.asConstant().value_or(-1) >= 0; };
  if (isNonNegative(expression) || llvm::any_of(premises, [&](const Premise &premise) {
        return premise.margin && isNonNegative(expression - *premise.margin);
      }))
    return true;
  for (const Linear::Term &term : expression.terms) {
    Operation *op = term.first.getDefiningOp();
    if (depth == kMostExtrema || !isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op))
      continue;
    auto holdsFor = [&](Value operand) {
      return proves(expression.without(term.first) + Linear::of(operand) * term.second, depth + 1);
    };
    return isa<arith::MaxSIOp>(op) == (term.second > 0) ? llvm::any_of(op->getOperands(), holdsFor)
                                                        : llvm::all_of(op->getOperands(), holdsFor);
  }
  return false;
}

bool Premises::implies(const Premise &premise) const {
  auto isSame = [&](const Premise &own) { return own.literal == premise.literal; };
  APInt constant;
  if (matchPattern(premise.literal.value, m_ConstantInt(&constant)))
    return constant.isOne() == premise.literal.holds;
  return llvm::any_of(premises, isSame) || (premise.margin && provesNonNegative(*premise.margin));
}

bool Premises::implies(const Premises &other) const {
  return llvm::all_of(other.premises, [&](const Premise &premise) { return implies(premise); });
}

bool Premises::add(Literal literal) {
  for (Literal part : getConjuncts(literal)) {
    Literal opposite{part.value, !part.holds};
    if (implies(Premise{opposite, getMargin(opposite)}))
      return false;
    if (Premise premise{part, getMargin(part)}; !implies(premise))
      premises.push_back(std::move(premise));
  }
  return true;
}

SmallVector<Literal> Premises::getLiterals() const {
  return llvm::map_to_vector(premises, [](const Premise &premise) { return premise.literal; });
}

} // namespace graupel::sdf
