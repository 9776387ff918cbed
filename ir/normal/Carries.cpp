// Finds the carried values of loops that nothing can observe. A Fortran scalar that is set under a
// condition and read under the same one looks carried, and would keep its loop sequential.
#include "ir/analysis/Conditions.h"
#include "ir/normal/Normalize.h"

using namespace mlir;
namespace graupel::sdf {

static Block::BlockArgListType getCarried(Operation *op) {
  if (auto scan = dyn_cast<ScanOp>(op))
    return scan.getCarried();
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return loop.getBeforeArguments();
  return {};
}

namespace {
/// The condition under which a value has an effect, given the carried values that are live.
class Demand {
public:
  explicit Demand(const DenseSet<Value> &live) : live(live) {}

  bool isObserved(Value value) { return of(value) != Conditions::kFalse; }

private:
  using Function = Conditions::Function;

  Function of(Value value) {
    if (auto known = demands.find(value); known != demands.end())
      return known->second;
    Function demand = Conditions::kFalse;
    for (OpOperand &use : value.getUses()) {
      Function reached = conditions.path(use.getOwner()->getBlock());
      for (Loop loop : getEnclosingLoops(use.getOwner()))
        reached = conditions.both(reached, runs(loop));
      demand = conditions.either(demand, conditions.both(reached, ofUse(use)));
    }
    return demands[value] = demand;
  }

  /// Whether a loop has any iteration. Loops over one range agree in that.
  Function runs(Loop loop) {
    Function &known = ranges[{loop.lower(), loop.upper(), loop.step()}];
    if (known == Conditions::kFalse)
      known = loop.constantTripCount() > 0 ? Conditions::kTrue : conditions.makeUnknown();
    return known;
  }

  /// Conditions do not carry over from one iteration to another.
  static Function always(bool observed) {
    return observed ? Conditions::kTrue : Conditions::kFalse;
  }
  Function ofCarried(Operation *loop, unsigned position) {
    return always(live.contains(getCarried(loop)[position]));
  }

  Function ofUse(OpOperand &use) {
    Operation *user = use.getOwner();
    Operation *parent = user->getParentOp();
    unsigned position = use.getOperandNumber();
    if (isa<YieldOp>(user))
      return conditions.either(ofCarried(parent, position),
                               always(isObserved(parent->getResult(position))));
    if (auto scan = dyn_cast<ScanOp>(user); scan && position >= 3) {
      Function passes =
          conditions.both(conditions.negate(runs(user)), of(scan.getResult(position - 3)));
      return conditions.either(ofCarried(scan, position - 3), passes);
    }
    if (isa<scf::WhileOp>(user))
      return ofCarried(user, position);
    if (auto loop = dyn_cast<scf::WhileOp>(parent); loop && isa<scf::YieldOp>(user))
      return ofCarried(loop, position);
    if (isa<scf::ConditionOp>(user) && position != 0)
      return always(isObserved(cast<scf::WhileOp>(parent).getAfterArguments()[position - 1]) ||
                    isObserved(parent->getResult(position - 1)));
    if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
      return of(user->getParentOp()->getResult(position));
    if (auto select = dyn_cast<arith::SelectOp>(user); select && position != 0)
      return conditions.both(conditions.of(Literal{select.getCondition(), position == 1}),
                             of(select));
    // A condition is always observed: demands are expressed in terms of it.
    if (user->getNumResults() == 1 && user->getNumRegions() == 0 && isPure(user) &&
        !user->getResult(0).getType().isInteger(1))
      return of(user->getResult(0));
    return Conditions::kTrue;
  }

  const DenseSet<Value> &live;
  Conditions conditions;
  DenseMap<Value, Function> demands;
  DenseMap<std::tuple<Value, Value, Value>, Function> ranges;
};
} // namespace

bool dropUnobservedCarries(Operation *root) {
  SmallVector<BlockArgument> candidates;
  root->walk([&](Operation *op) {
    llvm::copy_if(getCarried(op), std::back_inserter(candidates),
                  [](BlockArgument carried) { return !carried.use_empty(); });
  });
  // Start from none being live, and add those that turn out to be.
  DenseSet<Value> live;
  size_t before = 0;
  do {
    before = live.size();
    Demand demand(live);
    for (BlockArgument carried : candidates)
      if (!live.contains(carried) && demand.isObserved(carried))
        live.insert(carried);
  } while (live.size() != before);

  for (BlockArgument carried : candidates)
    if (!live.contains(carried)) {
      OpBuilder builder(carried.getOwner()->getParentOp());
      carried.replaceAllUsesWith(
          ub::PoisonOp::create(builder, carried.getLoc(), carried.getType()));
    }
  return live.size() != candidates.size();
}

} // namespace graupel::sdf
