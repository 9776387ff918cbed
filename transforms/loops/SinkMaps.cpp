// sdf-sink-maps, and the storing of carried values that it needs.
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SINKMAPSPASS
#include "transforms/Passes.h.inc"

/// Writes `value` at the end of `block`, or inside the branches that give it, where it differs.
static void storeWhereChanged(Value value, Block *block, BlockArgument carried, Value variable) {
  if (value == carried)
    return;
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (branch && branch->getBlock() == block) {
    unsigned position = cast<OpResult>(value).getResultNumber();
    for (Block *side : {branch.thenBlock(), branch.elseBlock()})
      storeWhereChanged(side->getTerminator()->getOperand(position), side, carried, variable);
    return;
  }
  OpBuilder builder(block->getTerminator());
  WriteOp::create(builder, carried.getLoc(), value, variable, {});
}

/// Replaces the uses of `carried` in `block` with reads, as late as the writes allow.
static void loadWhereUsed(Block *block, BlockArgument carried, Value variable) {
  auto inBlock = [&](Operation *op) { return block->findAncestorOpInBlock(*op); };
  SmallVector<Operation *> users;
  for (Operation *user : carried.getUsers())
    if (Operation *ancestor = inBlock(user); ancestor && !llvm::is_contained(users, ancestor))
      users.push_back(ancestor);
  llvm::sort(users, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  auto writer = llvm::find_if(*block, [&](Operation &op) { return writesTo(&op, variable); });

  for (Operation *user : users) {
    bool outlivesWrite = writer != block->end() && writer->isBeforeInBlock(users.back());
    bool isLate = outlivesWrite && !user->isBeforeInBlock(&*writer);
    if (!isLate && isa<scf::IfOp>(user) && user->getOperand(0) != carried) {
      for (Region &side : user->getRegions())
        for (Block &inner : side)
          loadWhereUsed(&inner, carried, variable);
      continue;
    }
    OpBuilder builder(isLate ? &*writer : user);
    carried.replaceUsesWithIf(ReadOp::create(builder, carried.getLoc(), variable, ValueRange()),
                              [&](OpOperand &use) { return inBlock(use.getOwner()) != nullptr; });
    return;
  }
}

Loop storeCarriedValues(ScanOp scan) {
  OpBuilder before(scan);
  OpBuilder after(scan->getNextNode());
  SmallVector<Value> next(scan.getYield()->getOperands());
  SmallVector<Value> variables;
  for (auto [carried, init, result] :
       llvm::zip(scan.getCarried(), scan.getInits(), scan.getResults())) {
    StringRef name = getName(carried);
    Value variable = TransientOp::create(before, scan.getLoc(),
                                         ArrayType::get(scan.getContext(), {}, init.getType()),
                                         name.empty() ? "carried" : name, ValueRange());
    WriteOp::create(before, scan.getLoc(), init, variable, {});
    result.replaceAllUsesWith(ReadOp::create(after, scan.getLoc(), variable, ValueRange()));
    variables.push_back(variable);
  }
  scan.getYield()->setOperands({});
  for (auto [value, carried, variable] : llvm::zip(next, scan.getCarried(), variables))
    storeWhereChanged(value, scan.getBody(), carried, variable);
  for (auto [carried, variable] : llvm::zip(scan.getCarried(), variables))
    loadWhereUsed(scan.getBody(), carried, variable);

  Loop plain = createLoop(before, /*isMap=*/false, Loop(scan), scan.getLower(), scan.getUpper(),
                          scan.getStep());
  scan.getBody()->eraseArguments(1, variables.size());
  plain->getRegion(0).takeBody(scan.getRegion());
  scan.erase();
  return plain;
}

namespace {
struct SinkMaps : impl::SinkMapsPassBase<SinkMaps> {
  using Base::Base;

  void runOnOperation() override {
    auto sink = [&](Loop map) {
      if (!map.isMap() || (label.empty() && !runsAlongFirstDimension(map)))
        return Attempt::unsuited("it is not a map");
      Attempt attempt = Attempt::unsuited("no loop stands directly inside it");
      for (Operation &op : *map.body())
        if (Loop inner = &op; inner && !(inner.isMap() && runsAlongFirstDimension(inner))) {
          attempt = interchange(inner, /*keepMap=*/false);
          if (attempt)
            break;
        }
      return attempt;
    };
    if (failed(applyToLoops(getOperation(), label, "sink", sink)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
