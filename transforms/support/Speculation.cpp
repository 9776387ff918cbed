#include "transforms/support/Speculation.h"

#include "ir/analysis/Conditions.h"
#include "ir/analysis/Linear.h"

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
