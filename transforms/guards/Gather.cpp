// A branch in a map becomes a list of indices and a map over that list.
#include "transforms/support/LoopRewrites.h"

using namespace mlir;
namespace graupel::sdf {

static Attempt checkGather(Loop map, scf::IfOp branch) {
  if (!map || !map.isMap())
    return Attempt::illegal("the branch does not stand directly in a map");
  if (branch.getNumResults() != 0 || branch.elseBlock())
    return Attempt::illegal("the branch has an ELSE, or sets a scalar that is used after it");
  if (mayFail(branch) || hasOrderedReduction(getAccesses(branch)))
    return Attempt::illegal(
        "the branch holds an error path or a sum, whose order a list would lose");
  if (Attempt attempt = checkSplit(map, branch->getNextNode()); !attempt)
    return attempt;
  return checkSplit(map, branch);
}

Attempt gatherBranch(scf::IfOp branch) {
  Loop map = branch->getParentOp();
  if (Attempt attempt = checkGather(map, branch); !attempt)
    return attempt;
  split(map, branch->getNextNode());

  OpBuilder builder(*map);
  Location loc = branch.getLoc();
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  Value list = createIterationArray(
      map, "list", ArrayType::get(builder.getContext(), {}, builder.getI32Type()), {});
  Value count = TransientOp::create(
      builder, loc, ArrayType::get(builder.getContext(), {}, builder.getIndexType()), "count",
      ValueRange());
  WriteOp::create(builder, loc, zero, count, {});

  // The list holds offsets from the lower bound, which fit its 32 bits better than indices do.
  builder.setInsertionPoint(branch);
  Value offset = arith::SubIOp::create(builder, loc, map.index(), map.lower());
  builder = scf::IfOp::create(builder, loc, branch.getCondition(), /*withElseRegion=*/false)
                .getThenBodyBuilder();
  AppendOp::create(builder, loc, offset, list, count);
  builder.setInsertionPoint(branch);
  branch.getConditionMutable().assign(
      arith::ConstantOp::create(builder, loc, builder.getBoolAttr(true)));

  Loop work = split(map, branch);
  builder.setInsertionPoint(*work);
  work.setRange(one, ReadOp::create(builder, loc, count, ValueRange()), one);
  work->setAttr("label", builder.getStringAttr(map.label() + ".list"));
  builder.setInsertionPointToStart(work.body());
  auto entry = ReadOp::create(builder, loc, list, work.index());
  Value index = arith::AddIOp::create(
      builder, loc, arith::IndexCastOp::create(builder, loc, builder.getIndexType(), entry),
      map.lower());
  work.index().replaceAllUsesExcept(index, entry);
  return Attempt::done();
}

} // namespace graupel::sdf
