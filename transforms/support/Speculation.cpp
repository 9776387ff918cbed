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

Value buildIsInBounds(OpBuilder &builder, Location loc, Value container, ValueRange subscripts) {
  Value all = arith::ConstantOp::create(builder, loc, builder.getBoolAttr(true));
  auto require = [&](Value low, Value high) {
    all = builder.createOrFold<arith::AndIOp>(
        loc, builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::sle, low, high), all);
  };
  for (auto [dimension, subscript] : llvm::enumerate(subscripts)) {
    require(arith::ConstantIndexOp::create(builder, loc, 1), subscript);
    require(subscript, ExtentOp::create(builder, loc, container, dimension));
  }
  return all;
}

} // namespace graupel::sdf
