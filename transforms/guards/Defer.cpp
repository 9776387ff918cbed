// sdf-defer.
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_DEFERPASS
#include "transforms/Passes.h.inc"

/// An operand of `and` or `or` gets a branch from this cost on.
static constexpr int64_t kWorthABranch = 16;

/// Whether the operation does no more than read and compute.
static bool onlyComputes(Operation *op) {
  return !isa<TransientOp>(op) && wouldOpBeTriviallyDead(op);
}

/// Moves an operation into the one side of a branch that holds all its users.
static bool deferIntoBranch(Operation *op) {
  if (op->use_empty() || op->hasTrait<OpTrait::ConstantLike>() || !onlyComputes(op))
    return false;
  Operation *user = *op->user_begin();
  auto branch = dyn_cast<scf::IfOp>(op->getBlock()->findAncestorOpInBlock(*user));
  if (!branch)
    return false;
  for (const Access &read : getAccesses(op))
    for (Operation *between = op; between != branch; between = between->getNextNode())
      if (!isMovable(between) && writesTo(between, read.container))
        return false;
  for (Region &side : branch->getRegions())
    if (llvm::all_of(op->getUsers(),
                     [&](Operation *other) { return side.findAncestorOpInRegion(*other); })) {
      op->moveBefore(&side.front().front());
      return true;
    }
  return false;
}

/// The cost of what is computed in this block for this use alone.
static int64_t getExclusiveCost(OpOperand &use) {
  Operation *root = use.get().getDefiningOp();
  if (!root || !root->hasOneUse())
    return 0;
  llvm::SetVector<Operation *> exclusive;
  auto consider = [&](Operation *op) {
    if (op && op->getBlock() == use.getOwner()->getBlock() && onlyComputes(op) &&
        (op == root ||
         llvm::all_of(op->getUsers(), [&](Operation *user) { return exclusive.contains(user); })))
      exclusive.insert(op);
  };
  consider(root);
  int64_t cost = 0;
  // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile.
  for (unsigned next = 0; next < exclusive.size(); ++next) {
    cost += estimateCost(exclusive[next]);
    for (Value operand : exclusive[next]->getOperands())
      consider(operand.getDefiningOp());
  }
  return cost;
}

/// `a and b` becomes `if a then b else false`, and `a or b` likewise.
static bool shortCircuit(Operation *op) {
  if (!isa<arith::AndIOp, arith::OrIOp>(op) || !op->getResult(0).getType().isInteger(1))
    return false;
  // The checks of a call's arguments may depend on it, and cannot hold branches.
  if (isa<ProgramOp>(op->getParentOp()) && isKnownAtEntry(op->getResult(0)))
    return false;
  std::array<int64_t, 2> costs = {getExclusiveCost(op->getOpOperand(0)),
                                  getExclusiveCost(op->getOpOperand(1))};
  unsigned costly = costs[1] >= costs[0] ? 1 : 0;
  if (costs[costly] < kWorthABranch)
    return false;
  bool isAnd = isa<arith::AndIOp>(op);
  OpBuilder builder(op);
  Value decided = arith::ConstantOp::create(builder, op->getLoc(), builder.getBoolAttr(!isAnd));
  auto give = [](Value value) {
    return [value](OpBuilder &at, Location loc) { scf::YieldOp::create(at, loc, value); };
  };
  Value other = op->getOperand(costly);
  op->replaceAllUsesWith(scf::IfOp::create(builder, op->getLoc(), op->getOperand(1 - costly),
                                           give(isAnd ? other : decided),
                                           give(isAnd ? decided : other)));
  op->erase();
  return true;
}

static bool defer(Block &block) {
  bool changed = false;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    changed |= shortCircuit(&op) || deferIntoBranch(&op);
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        changed |= defer(inner);
  return changed;
}

namespace {
struct Defer : impl::DeferPassBase<Defer> {
  using Base::Base;

  void runOnOperation() override {
    finishPass(getOperation(), defer(*getOperation().getBody()), getArgument(),
               "everything is computed where it is needed");
  }
};
} // namespace

} // namespace graupel::sdf
