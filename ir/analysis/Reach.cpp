#include "ir/analysis/Reach.h"

using namespace mlir;
namespace graupel::sdf {

Reach::Reach(ProgramOp program, CornerEvaluator &evaluator) : evaluator(evaluator) {
  program.walk([&](Operation *op) {
    if (!isa<FailOp>(op) && !(isa<func::CallOp>(op) && mayFail(op)))
      return;
    failing.insert(op);
    while (isa<scf::IfOp>(op = op->getParentOp()))
      failing.insert(op);
  });
  visit(*program.getBody(), nullptr);
}

const Reach::Step *Reach::addStep(const Step *previous, Step::Kind kind, Literal literal,
                                  Operation *op) {
  Corner loops = previous ? previous->loops : 0;
  if (kind == Step::IntoLoop)
    loops |= evaluator.getBit(Loop::ofIndex(literal.value));
  return &steps.emplace_back(Step{previous, kind, literal, op, loops});
}

/// Returns the accesses that both sides make.
Accesses Reach::visitBranch(scf::IfOp branch, const Step *step) {
  auto visitSide = [&](Block *side, bool holds) {
    Literal condition{branch.getCondition(), holds};
    return side ? visit(*side, addStep(step, Step::IntoBranch, condition, branch)) : Accesses();
  };
  Accesses common = visitSide(branch.thenBlock(), true);
  Accesses others = visitSide(branch.elseBlock(), false);
  llvm::erase_if(common, [&](const Access &access) {
    return llvm::none_of(others, [&](const Access &other) {
      return other.container == access.container &&
             compareSubscripts(*other.indices, *access.indices) == Subscripts::Same;
    });
  });
  return common;
}

/// Returns the accesses that run whenever the block does.
Accesses Reach::visit(Block &block, const Step *step) {
  const Step *start = step;
  Accesses always;
  for (Operation &op : block) {
    Accesses own;
    if (isa<ReadOp, WriteOp>(op)) {
      own = getAccesses(&op);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      own = visitBranch(branch, step);
    } else if (auto repeat = dyn_cast<scf::WhileOp>(op)) {
      Literal again{repeat.getConditionOp().getCondition(), true};
      visit(*repeat.getBeforeBody(), step);
      visit(*repeat.getAfterBody(), addStep(step, Step::IntoBranch, again, &op));
    } else if (Loop loop = &op) {
      const Step *inside = step;
      for (Value index : loop.body()->getArguments().take_front(loop.rank()))
        inside = addStep(inside, Step::IntoLoop, {index, true}, &op);
      visit(*loop.body(), inside);
    }
    for (const Access &access : own)
      sites.push_back({access, step});
    if (step == start)
      always.append(own);
    if (failing.contains(&op))
      step = addStep(step, Step::PastFailure, {}, &op);
  }
  return always;
}

/// Whether `op` fails outside the loops that it holds. Where data decide, `dataMayFail` says what
/// to assume.
Value Reach::evaluateFails(Operation *op, Corner corner, bool dataMayFail) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch)
    return evaluator.truth(isa<FailOp>(op) || dataMayFail);
  auto evaluateSide = [&](Region &side) {
    Value fails = evaluator.truth(false);
    for (Operation &inner : side.getOps())
      if (failing.contains(&inner))
        fails = evaluator.make<arith::OrIOp>(evaluateFails(&inner, corner, dataMayFail), fails);
    return fails;
  };
  Value first = evaluateSide(branch.getThenRegion());
  Value second = evaluateSide(branch.getElseRegion());
  if (Value condition = evaluator.evaluate(branch.getCondition(), corner))
    return evaluator.make<arith::SelectOp>(condition, first, second);
  return dataMayFail ? evaluator.make<arith::OrIOp>(first, second)
                     : evaluator.make<arith::AndIOp>(first, second);
}

const Premises *Reach::computePremises(const Step &step, Corner corner) {
  const Premises *before = getPremises(step.previous, corner);
  if (!before)
    return nullptr;
  Literal literal = step.literal;
  switch (step.kind) {
  case Step::IntoLoop:
    literal.value = evaluator.evaluateIsNonEmpty(Loop::ofIndex(literal.value), corner);
    break;
  case Step::IntoBranch:
    literal.value = evaluator.evaluate(literal.value, corner);
    break;
  case Step::PastFailure:
    literal = {evaluateFails(step.op, corner, /*dataMayFail=*/step.loops == 0), false};
    break;
  }
  Premises premises = *before;
  if (!literal.value || !premises.add(literal))
    return nullptr;
  std::vector<std::pair<const void *, bool>> key;
  for (Literal each : premises.getLiterals())
    key.emplace_back(each.value.getAsOpaquePointer(), each.holds);
  llvm::sort(key);
  return &distinct.try_emplace(std::move(key), std::move(premises)).first->second;
}

const Premises *Reach::getPremises(const Step *step, Corner corner) {
  if (!step)
    return &distinct[{}];
  corner &= step->loops;
  if (auto found = known.find({step, corner}); found != known.end())
    return found->second;
  const Premises *premises = computePremises(*step, corner);
  return known[{step, corner}] = premises;
}

} // namespace graupel::sdf
