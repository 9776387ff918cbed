#include "ir/normal/Confine.h"

using namespace mlir;
namespace graupel::sdf {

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

void confine(const Access &access) {
  OpBuilder builder(access.op);
  Location loc = access.op->getLoc();
  Value exists = buildIsInBounds(builder, loc, access.container, *access.indices);
  auto branch = scf::IfOp::create(builder, loc, access.op->getResultTypes(), exists,
                                  /*withElseRegion=*/!access.writes);
  access.op->replaceAllUsesWith(branch);
  access.op->moveBefore(branch.thenBlock(), branch.thenBlock()->begin());
  if (access.writes)
    return;
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, loc, access.op->getResults());
  builder.setInsertionPointToEnd(branch.elseBlock());
  Value zero = arith::ConstantOp::create(builder, loc, builder.getZeroAttr(branch.getType(0)));
  scf::YieldOp::create(builder, loc, zero);
}

} // namespace graupel::sdf
