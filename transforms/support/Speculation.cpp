#include "transforms/support/Speculation.h"

#include "ir/analysis/Constraints.h"
#include "ir/analysis/Premises.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

bool canSpeculate(const Access &access, Loop loop) {
  auto isRegular = [](Value subscript) {
    return llvm::all_of(Linear::of(subscript).terms, [](const Linear::Term &term) {
      return Loop::ofIndex(term.first) || isKnownAtEntry(term.first);
    });
  };
  return access.indices && getEnclosingLoops(access.op).back() == loop &&
         llvm::all_of(*access.indices, isRegular) &&
         llvm::none_of(getPathLiterals(access.op->getBlock(), loop.body()),
                       [](Literal literal) { return isKnownAtEntry(literal.value); });
}

bool isCheckedAtEntry(const Access &access, Loop loop) {
  Operation *end = loop.body()->getTerminator();
  SmallVector<Literal> path = getPathLiterals(loop.body());
  auto holds = [&](Literal literal) {
    std::optional<Linear> margin = getMargin(literal);
    return llvm::is_contained(path, literal) || (margin && provesNonNegative(*margin, end)) ||
           (literal.holds && matchPattern(literal.value, m_One()));
  };
  SmallVector<ExpectOp> checks;
  for (Operation *user : access.container.getUsers())
    if (auto check = dyn_cast<ExpectOp>(user);
        check && llvm::all_of(getConjuncts({check.getCondition(), true}), holds))
      checks.push_back(check);
  return llvm::all_of(llvm::seq(access.indices->size()), [&](size_t dimension) {
    Linear subscript = Linear::of((*access.indices)[dimension]);
    return llvm::any_of(checks, [&](ExpectOp check) {
      return provesNonNegative(subscript - Linear::of(check.getFirst()[dimension]), end) &&
             provesNonNegative(Linear::of(check.getLast()[dimension]) - subscript, end);
    });
  });
}

} // namespace graupel::sdf
