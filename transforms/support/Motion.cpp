#include "transforms/support/Motion.h"

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"
#include "ir/dialect/Iterations.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
namespace graupel::sdf {

bool isMovable(Operation *op) { return op->getNumRegions() == 0 && isPure(op); }

bool canMakeAvailable(Value value, Operation *point, int64_t budget) {
  llvm::SetVector<Value> needed;
  needed.insert(value);
  for (unsigned next = 0; next < needed.size(); ++next) {
    if (isAvailableAt(needed[next], point))
      continue;
    Operation *op = Value(needed[next]).getDefiningOp();
    if (!op || op == point || !isMovable(op))
      return false;
    budget -= estimateCost(op);
    needed.insert_range(op->getOperands());
  }
  return budget >= 0;
}

bool isRangeAvailable(Loop loop, Operation *point) {
  return canMakeAvailable(loop.lower(), point) && canMakeAvailable(loop.upper(), point) &&
         canMakeAvailable(loop.step(), point);
}

void makeRangeAvailable(Loop loop, Operation *point) {
  for (Value bound : {loop.lower(), loop.upper(), loop.step()})
    makeAvailable(bound, point);
}

bool dependsOnData(Value value) {
  llvm::SetVector<Value> values;
  values.insert(value);
  for (unsigned next = 0; next < values.size(); ++next)
    if (Operation *op = Value(values[next]).getDefiningOp()) {
      if (!getAccesses(op).empty())
        return true;
      values.insert_range(getInputs(op));
    }
  return false;
}

int64_t countOperations(Operation *root) {
  int64_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

int64_t estimateCost(Operation *op) {
  constexpr int64_t kMost = int64_t(1) << 30;
  if (op->hasTrait<OpTrait::ConstantLike>() || op->hasTrait<OpTrait::IsTerminator>() ||
      isa<GuardOp, TableOp, TransientOp, arith::IndexCastOp>(op))
    return 0;
  if (isa<arith::DivFOp, arith::DivSIOp, arith::RemSIOp, math::SqrtOp>(op))
    return 8;
  if (isa<math::PowFOp, func::CallOp>(op))
    return 40;
  if (isa<math::MathDialect>(op->getDialect()) &&
      !isa<math::FmaOp, math::AbsFOp, math::AbsIOp, math::CopySignOp, math::FPowIOp>(op))
    return 16;
  int64_t cost = 1;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      cost = std::min(cost + estimateCost(&inner), kMost);
  if (Loop loop = op)
    cost *= std::min(loop.constantTripCount().value_or(kUsualTripCount), kMost);
  return std::min(isa<scf::WhileOp>(op) ? cost * 4 : cost, kMost);
}

double estimateTotalCost(Loop loop) {
  auto cost = static_cast<double>(estimateCost(*loop));
  for (Loop outer : getEnclosingLoops(*loop))
    cost *= static_cast<double>(outer.constantTripCount().value_or(kUsualTripCount));
  return cost;
}

/// A part of a function's cost below this is small.
static constexpr double kSmallShare = 1.0 / 16;

/// The part of the cost of the function around `member` that lies in the chosen loops.
static double getShare(Loop member, function_ref<bool(Loop)> isChosen) {
  double chosen = 0, all = 0;
  auto visit = [&](auto &self, Operation *op, double times, bool counts) -> void {
    if (op->getNumRegions() == 0) {
      double cost = times * static_cast<double>(estimateCost(op));
      all += cost;
      chosen += counts ? cost : 0;
    } else if (Loop loop = op) {
      times *= static_cast<double>(loop.constantTripCount().value_or(kUsualTripCount));
      counts |= isChosen(loop);
    }
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        self(self, &inner, times, counts);
  };
  visit(visit, member->getParentWithTrait<OpTrait::IsIsolatedFromAbove>(), 1, false);
  return all == 0 ? 1 : chosen / all;
}

bool isMostOfTheWork(Loop loop) {
  return getShare(loop, [&](Loop other) { return other == loop; }) > 1 - kSmallShare;
}

bool isOffTheGrid(Loop loop) {
  auto getEnd = [](Loop any) {
    return any.constantStep().value_or(1) > 0 ? any.upper() : any.lower();
  };
  auto stepsThroughField = [&](const Access &access) {
    return access.indices && access.indices->size() > 1 &&
           llvm::any_of(*access.indices, [&](Value subscript) {
             return Linear::of(subscript).coefficient(loop.index()) != 0;
           });
  };
  return llvm::none_of(getAccesses(*loop), stepsThroughField) &&
         getShare(loop, [&](Loop other) {
           return constantDifference(getEnd(loop), getEnd(other)).has_value();
         }) < kSmallShare;
}

bool runsAlongFirstDimension(Loop loop) {
  // A vector has one dimension to run along, so vectors decide only where there is nothing else.
  std::array<int64_t, 2> balance = {0, 0};
  std::array<bool, 2> seen = {false, false};
  for (const Access &access : getAccesses(*loop)) {
    if (!access.indices)
      continue;
    bool isVector = access.indices->size() == 1;
    for (auto [dimension, subscript] : llvm::enumerate(*access.indices))
      if (int64_t multiple = Linear::of(subscript).coefficient(loop.index())) {
        balance[isVector] += dimension == 0 && std::abs(multiple) == 1 ? 1 : -1;
        seen[isVector] = true;
      }
  }
  return seen[0] ? balance[0] >= 0 : seen[1] && balance[1] >= 0;
}

bool holdsLoops(Operation *op) { return getLoops(op).size() > (Loop(op) ? 1 : 0); }

} // namespace graupel::sdf
