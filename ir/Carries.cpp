// Finds the carried values of scans that nothing can observe. A Fortran scalar that is set under a
// condition and read under the same one looks carried, and would keep its loop sequential.
#include "ir/Conditions.h"
#include "ir/Normalize.h"

using namespace mlir;
namespace graupel::sdf {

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
      Function path = conditions.path(use.getOwner()->getBlock());
      demand = conditions.either(demand, conditions.both(path, ofUse(use)));
    }
    return demands[value] = demand;
  }

  /// Conditions do not carry over from one iteration to another.
  Function ofCarried(ScanOp scan, unsigned position) {
    bool observed =
        live.contains(scan.getCarried()[position]) || isObserved(scan.getResult(position));
    return observed ? Conditions::kTrue : Conditions::kFalse;
  }

  Function ofUse(OpOperand &use) {
    Operation *user = use.getOwner();
    unsigned position = use.getOperandNumber();
    if (isa<YieldOp>(user))
      return ofCarried(cast<ScanOp>(user->getParentOp()), position);
    if (auto scan = dyn_cast<ScanOp>(user); scan && position >= 3)
      return ofCarried(scan, position - 3);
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
};
} // namespace

bool dropUnobservedCarries(Operation *root) {
  SmallVector<BlockArgument> candidates;
  root->walk([&](ScanOp scan) {
    llvm::copy_if(scan.getCarried(), std::back_inserter(candidates),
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
