// Removes the carried values of loops that pass nothing on. A Fortran scalar looks carried if some
// path through an iteration leaves it unset, and would keep its loop sequential. It is not if
//
// - nothing observes it: `if (c) s = ...;  if (c) b = s`, or
// - whenever something does, no iteration sets it: `if (switch) s = ...;  b = s`.
#include "ir/analysis/Demand.h"
#include "ir/normal/Normalize.h"

using namespace mlir;
namespace graupel::sdf {

static Operation *getLoop(Value value) {
  return value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp();
}

/// The values that reach the masked operand of a logical operation. They must stay defined, since
/// MLIR folds `false AND poison` to poison.
static DenseSet<Value> findMasked(Operation *root, const Demand &demand) {
  llvm::SetVector<Value> masked;
  root->walk([&](Operation *op) {
    if (OpOperand *operand = demand.getMaskedOperand(op))
      masked.insert(operand->get());
  });
  for (size_t next = 0; next < masked.size(); ++next)
    masked.insert_range(getSources(masked[next]));
  return {masked.begin(), masked.end()};
}

bool dropUnobservedCarries(Operation *root) {
  Demand demand(root);
  // Each value, and one from outside its loop that can stand for it; null if any can.
  SmallVector<std::pair<Value, Value>> replacements;
  for (Value value : demand.getLoopValues()) {
    if (value.use_empty())
      continue;
    Operation *loop = getLoop(value);
    auto origins =
        demand.findOrigins(value, loop, demand.predicates.carryOver(demand.of(value), loop));
    Value origin = origins.empty() ? nullptr : origins.front();
    if (!origin ||
        (origins.size() == 1 && !loop->isAncestor(origin.getParentBlock()->getParentOp())))
      replacements.emplace_back(value, origin);
  }
  if (replacements.empty())
    return false;

  DenseSet<Value> masked = findMasked(root, demand);
  // Backwards, since an origin may itself be replaced.
  for (auto [value, origin] : llvm::reverse(replacements)) {
    OpBuilder builder(getLoop(value));
    if (origin)
      value.replaceAllUsesWith(origin);
    else if (masked.contains(value))
      value.replaceAllUsesWith(
          arith::ConstantOp::create(builder, value.getLoc(), builder.getZeroAttr(value.getType())));
    else
      value.replaceAllUsesWith(ub::PoisonOp::create(builder, value.getLoc(), value.getType()));
  }
  return true;
}

} // namespace graupel::sdf
