#include "ir/analysis/Settling.h"

#include "ir/analysis/Conditions.h"
#include "ir/dialect/Loop.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
/// Follows one iteration, knowing only the value of a flag.
class Iteration {
public:
  Iteration(Value flag, bool value) { truths[flag] = value; }

  /// Whether the block certainly has no effect.
  bool isIdle(Block &block) {
    return llvm::all_of(block.without_terminator(), [&](Operation &op) { return isIdle(&op); });
  }

  bool areEqual(Value left, Value right) const {
    std::optional<bool> truth = getTruth(left);
    return getOrigin(left) == getOrigin(right) || (truth && truth == getTruth(right));
  }

private:
  Value getOrigin(Value value) const { return origins.lookup_or(value, value); }

  std::optional<bool> getTruth(Value value) const {
    if (APInt constant;
        value.getType().isInteger(1) && matchPattern(getOrigin(value), m_ConstantInt(&constant)))
      return constant.isOne();
    auto found = truths.find(getOrigin(value));
    return found == truths.end() ? std::nullopt : std::optional(found->second);
  }

  void copy(Value result, Value source) {
    Value origin = getOrigin(source);
    origins[result] = origin;
  }

  bool isIdle(scf::IfOp branch) {
    std::optional<bool> truth = getTruth(branch.getCondition());
    if (!truth)
      return isIdle(*branch.thenBlock()) && (!branch.elseBlock() || isIdle(*branch.elseBlock()));
    Block *taken = *truth ? branch.thenBlock() : branch.elseBlock();
    if (!taken)
      return true;
    if (!isIdle(*taken))
      return false;
    for (auto [result, yielded] :
         llvm::zip_equal(branch.getResults(), taken->getTerminator()->getOperands()))
      copy(result, yielded);
    return true;
  }

  void evaluate(Operation *op) {
    Value result = op->getResult(0);
    if (auto select = dyn_cast<arith::SelectOp>(op)) {
      if (std::optional<bool> truth = getTruth(select.getCondition()))
        copy(result, *truth ? select.getTrueValue() : select.getFalseValue());
    } else if (Value negated = matchNot(result)) {
      if (std::optional<bool> truth = getTruth(negated))
        truths[result] = !*truth;
    } else if (isa<arith::AndIOp, arith::OrIOp>(op)) {
      for (unsigned side : {0, 1})
        if (std::optional<bool> truth = getTruth(op->getOperand(side)))
          return copy(result, op->getOperand(*truth == isa<arith::OrIOp>(op) ? side : 1 - side));
    }
  }

  bool isIdle(Operation *op) {
    if (auto branch = dyn_cast<scf::IfOp>(op))
      return isIdle(branch);
    if (op->getNumRegions() != 0 || !(isMemoryEffectFree(op) || isa<ReadOp, TransientOp>(op)))
      return false;
    if (op->getNumResults() == 1)
      evaluate(op);
    return true;
  }

  DenseMap<Value, Value> origins;
  DenseMap<Value, bool> truths;
};
} // namespace

std::optional<Settling> findSettling(ScanOp scan) {
  for (auto [position, flag] : llvm::enumerate(scan.getCarried())) {
    if (!flag.getType().isInteger(1))
      continue;
    for (bool value : {true, false}) {
      Iteration iteration(flag, value);
      if (iteration.isIdle(*scan.getBody()) &&
          llvm::equal(scan.getYield()->getOperands(), scan.getCarried(),
                      [&](Value next, Value carried) { return iteration.areEqual(next, carried); }))
        return Settling{static_cast<unsigned>(position), value};
    }
  }
  return std::nullopt;
}

Value findFirstLiveIndex(ScanOp scan) {
  auto isBusy = [](Operation &op) { return !isPure(&op); };
  auto busy = llvm::make_filter_range(scan.getBody()->without_terminator(), isBusy);
  auto branch = llvm::hasSingleElement(busy) ? dyn_cast<scf::IfOp>(*busy.begin()) : nullptr;
  auto test = branch ? branch.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!test || test.getPredicate() != arith::CmpIPredicate::sge ||
      test.getLhs() != scan.getIndex() || Loop(scan).constantStep() != 1 ||
      (branch.elseBlock() && !branch.elseBlock()->without_terminator().empty()))
    return {};
  for (auto [next, carried] : llvm::zip(scan.getYield()->getOperands(), scan.getCarried())) {
    auto result = dyn_cast<OpResult>(next);
    if (!result || result.getOwner() != branch ||
        branch.elseYield().getOperand(result.getResultNumber()) != carried)
      return {};
  }
  return test.getRhs();
}

} // namespace graupel::sdf
