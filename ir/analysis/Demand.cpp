// Demands start false and grow from the operations with effects, against the flow of values, until
// none changes. Across the start or the end of an iteration, a demand keeps what it says of values
// that the loop does not change, and is rewritten for the other carried values. So in
//
//     hit = 0;  do k ...;  if (c) then;  hit = k;  depth = z(k);  end if;  end do
//     if (hit /= 0) w = depth
//
// the demand of `depth` is `hit /= 0` at the start of each iteration, and false before the loop.
#include "ir/analysis/Demand.h"

#include "ir/analysis/Joins.h"

using namespace mlir;
namespace graupel::sdf {

using Function = Demand::Function;

/// A counter can make a demand grow for ever. After the first of these rounds the other carried
/// values are forgotten, and after the second everything is.
static constexpr unsigned kPreciseRounds = 6, kMostRounds = 16;
/// The most choices that the search for origins follows under their own conditions.
static constexpr size_t kMostPaths = 256;

static Block::BlockArgListType getCarried(Operation *op) {
  if (auto scan = dyn_cast<ScanOp>(op))
    return scan.getCarried();
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return loop.getBeforeArguments();
  return {};
}

SmallVector<Value, 2> getCopied(Value value) {
  if (std::optional<Choice> choice = matchChoice(value))
    return {choice->ifTrue, choice->ifFalse};
  return llvm::map_to_vector<2>(getIncoming(value), [](OpOperand *in) { return in->get(); });
}

SmallVector<Value, 2> getSources(Value value) {
  Operation *op = value.getDefiningOp();
  return op && isComputation(op) ? SmallVector<Value, 2>(op->getOperands()) : getCopied(value);
}

void Demand::collect(Value value, bool isOfLoop) {
  SmallVector<Value, 2> sources = getSources(value);
  if (isOfLoop)
    loopValues.push_back(value);
  if (isOfLoop || llvm::any_of(sources, [&](Value source) { return tracked.contains(source); }))
    tracked.insert(value);
  if (value.getDefiningOp<ub::PoisonOp>() ||
      llvm::any_of(sources, [&](Value source) { return undefined.contains(source); }))
    undefined.insert(value);
}

void Demand::collect(Block &block) {
  for (Value argument : block.getArguments())
    collect(argument, llvm::is_contained(getCarried(block.getParentOp()), argument));
  for (Operation &op : block) {
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        collect(inner);
    for (Value result : op.getResults())
      collect(result, isRepetition(&op));
  }
}

Demand::Demand(Operation *root) : predicates(root) {
  collect(root->getRegion(0).front());
  DenseSet<Value> pending(tracked.begin(), tracked.end());
  while (!pending.empty())
    for (Value value : llvm::reverse(tracked)) {
      if (!pending.erase(value))
        continue;
      Function old = of(value);
      Function demand = old == Predicates::kTrue ? old : predicates.either(old, compute(value));
      if (demand == old)
        continue;
      demands[value] = ++rounds[value] > kMostRounds ? Predicates::kTrue : demand;
      for (Value source : getSources(value))
        if (tracked.contains(source))
          pending.insert(source);
    }
}

Function Demand::compute(Value value) {
  Operation *home = value.getParentBlock()->getParentOp();
  Function always = predicates.path(value.getParentBlock());
  Function demand = Predicates::kFalse;
  for (OpOperand &use : value.getUses()) {
    Operation *user = use.getOwner();
    Function here = predicates.both(ofUse(use), predicates.path(user->getBlock()));
    Operation *outermost = nullptr;
    for (Operation *op = user->getParentOp(); op != home; op = op->getParentOp())
      if (isRepetition(op))
        outermost = op;
    demand = predicates.either(demand, outermost ? predicates.carryOver(here, outermost) : here);
    if (demand == always)
      break;
  }
  return demand;
}

/// The demand of a yielded value by the next iteration.
Function Demand::ofNextIteration(Operation *loop, unsigned position) {
  Value carried = getCarried(loop)[position];
  if (rounds.lookup(carried) > kPreciseRounds)
    return predicates.carryOver(of(carried), loop);
  return predicates.carryOver(of(carried), loop, getCarried(loop),
                              loop->getRegions().back().front().getTerminator()->getOperands());
}

Function Demand::ofScanUse(ScanOp scan, OpOperand &use) {
  Loop loop(scan);
  unsigned position = use.getOperandNumber();
  if (use.getOwner() != scan) {
    Function last = predicates.carryOver(of(scan.getResult(position)), nullptr, scan.getResults(),
                                         loop.yielded());
    if (loop.hasUnitStep()) {
      last = predicates.both(last, predicates.isAtMost(loop.index(), loop.upper()));
      last = predicates.both(last, predicates.isAtMost(loop.upper(), loop.index()));
    }
    return predicates.either(last, ofNextIteration(scan, position));
  }
  unsigned firstInitial = scan.getNumOperands() - scan.getNumResults();
  if (position < firstInitial)
    return Predicates::kTrue;
  position -= firstInitial;
  SmallVector<Value> start = {loop.lower()};
  llvm::append_range(start, loop.initial());
  Function runs = predicates.runs(loop);
  Function first =
      predicates.carryOver(of(loop.carried()[position]), scan, loop.body()->getArguments(), start);
  return predicates.choose(runs, first,
                           predicates.carryOver(of(scan.getResult(position)), nullptr,
                                                scan.getResults(), loop.initial()));
}

Function Demand::ofWhileUse(scf::WhileOp loop, OpOperand &use) {
  unsigned position = use.getOperandNumber();
  if (use.getOwner() == loop)
    return predicates.carryOver(of(loop.getBeforeArguments()[position]), loop,
                                loop.getBeforeArguments(), loop.getInits());
  auto test = dyn_cast<scf::ConditionOp>(use.getOwner());
  if (!test)
    return ofNextIteration(loop, position);
  if (position == 0)
    return Predicates::kTrue;
  Function goesOn = predicates.of(test.getCondition());
  return predicates.choose(goesOn, of(loop.getAfterArguments()[position - 1]),
                           predicates.carryOver(of(loop.getResult(position - 1)), nullptr,
                                                loop.getResults(), test.getArgs()));
}

OpOperand *Demand::getMaskedOperand(Operation *op) const {
  if (!isa<arith::AndIOp, arith::OrIOp>(op) || !op->getResult(0).getType().isInteger(1))
    return nullptr;
  bool isFirst = mayBeUndefined(op->getOperand(0)) && !mayBeUndefined(op->getOperand(1));
  return &op->getOpOperand(isFirst ? 0 : 1);
}

/// The demand of a value by one use, given that the user runs.
Function Demand::ofUse(OpOperand &use) {
  Operation *user = use.getOwner();
  Operation *op = user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp() : user;
  unsigned position = use.getOperandNumber();
  if (auto scan = dyn_cast<ScanOp>(op))
    return ofScanUse(scan, use);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return ofWhileUse(loop, use);
  if (op != user)
    return isa<scf::IfOp>(op) ? of(op->getResult(position)) : Predicates::kTrue;
  if (!isComputation(user))
    return Predicates::kTrue;
  Function demand = of(user->getResult(0));
  if (demand == Predicates::kFalse)
    return demand;
  if (isa<arith::SelectOp>(user) && position != 0)
    return predicates.both(demand, predicates.of(Literal{user->getOperand(0), position == 1}));
  if (&use == getMaskedOperand(user))
    return predicates.both(
        demand, predicates.of(Literal{user->getOperand(1 - position), isa<arith::AndIOp>(user)}));
  return demand;
}

llvm::SmallSetVector<Value, 4> Demand::findOrigins(Value value, Operation *loop, Function premise) {
  llvm::SmallSetVector<Value, 4> origins;
  llvm::SetVector<std::pair<Value, Function>> reached;
  auto reach = [&](Value source, Function given) {
    if (given != Predicates::kFalse)
      reached.insert({source, reached.size() < kMostPaths ? given : premise});
  };
  for (Value source : getCopied(value))
    reach(source, premise);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < reached.size(); ++next) {
    auto [current, given] = reached[next];
    if (current.getDefiningOp<ub::PoisonOp>())
      continue;
    SmallVector<Value, 2> copied = getCopied(current);
    if (copied.empty() || !loop->isAncestor(current.getParentBlock()->getParentOp())) {
      origins.insert(current);
    } else if (std::optional<Choice> choice = matchChoice(current)) {
      Function condition = predicates.of(choice->condition);
      reach(choice->ifTrue, predicates.both(given, condition));
      reach(choice->ifFalse, predicates.choose(condition, Predicates::kFalse, given));
    } else {
      // The conditions met so far were those of another iteration.
      for (Value source : copied)
        reach(source, premise);
    }
  }
  return origins;
}

} // namespace graupel::sdf
