#include "codegen/cpu/Divergence.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace graupel::cpu {

Divergence::Divergence(sdf::ProgramOp program) {
  program.walk([&](sdf::MapOp map) {
    if (!map.getVector())
      return;
    mark(map.getIndices().back());
    // One sweep settles all but what loops carry round.
    for (size_t known = 0; known != varying.size();) {
      known = varying.size();
      for (Operation &op : *map.getBody())
        visit(&op);
    }
  });
}

bool Divergence::endsTogether(Value lower, Value upper, Value step) const {
  return isVarying(lower) && !isVarying(upper) &&
         (isConstantIntValue(step, 1) || isConstantIntValue(step, -1));
}

bool Divergence::splitsLanes(Operation *op) const {
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return isVarying(loop.getConditionOp().getCondition());
  if (auto scan = dyn_cast<sdf::ScanOp>(op))
    return isVarying(scan.getLower()) || isVarying(scan.getUpper()) || isVarying(scan.getStep());
  return llvm::any_of(op->getOperands(), [&](Value value) { return isVarying(value); });
}

void Divergence::mark(ValueRange values) { varying.insert_range(values); }

void Divergence::pass(ValueRange from, ValueRange to) {
  for (auto [source, target] : llvm::zip_equal(from, to))
    if (isVarying(source))
      mark(target);
}

/// Returns whether the lanes may make different numbers of iterations.
bool Divergence::visitRange(Value index, Value lower, Value upper, Value step) {
  bool ownIndices = isVarying(lower) || isVarying(step);
  if (ownIndices && !endsTogether(lower, upper, step))
    mark(index);
  return ownIndices || isVarying(upper);
}

void Divergence::visit(Operation *op) {
  auto visitRegions = [&] {
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        visit(&nested);
  };
  if (auto map = dyn_cast<sdf::MapOp>(op)) {
    for (auto [index, lower, upper, step] :
         llvm::zip(map.getIndices(), map.getLowers(), map.getUppers(), map.getSteps()))
      visitRange(index, lower, upper, step);
    visitRegions();
  } else if (auto scan = dyn_cast<sdf::ScanOp>(op)) {
    if (visitRange(scan.getIndex(), scan.getLower(), scan.getUpper(), scan.getStep()))
      mark(scan.getCarried());
    pass(scan.getInits(), scan.getCarried());
    visitRegions();
    pass(scan.getYield()->getOperands(), scan.getCarried());
    pass(scan.getCarried(), scan.getResults());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    pass(loop.getInits(), loop.getBeforeArguments());
    pass(loop.getConditionOp().getArgs(), loop.getAfterArguments());
    visitRegions();
    pass(loop.getYieldOp().getOperands(), loop.getBeforeArguments());
    pass(loop.getConditionOp().getArgs(), loop.getResults());
    // The lanes that are still looping may agree, but each leaves with values of its own.
    if (isVarying(loop.getConditionOp().getCondition()))
      mark(loop.getResults());
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    visitRegions();
    if (isVarying(branch.getCondition()))
      mark(branch.getResults());
    if (branch.getNumResults() != 0) {
      pass(branch.thenYield().getOperands(), branch.getResults());
      pass(branch.elseYield().getOperands(), branch.getResults());
    }
  } else if (isa<sdf::TransientOp>(op) ||
             llvm::any_of(op->getOperands(), [&](Value value) { return isVarying(value); })) {
    mark(op->getResults());
  }
}

} // namespace graupel::cpu
