#include "frontend/control/FlowGraph.h"

#include "frontend/lifter/Interpreter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol FlowGraph::run(Region &region) {
  for (auto [place, block] : llvm::enumerate(region))
    places[&block] = place;
  DominanceInfo &dominance = compilation.dominance;
  unsigned returns = 0;
  for (Block &block : region) {
    if (!dominance.isReachableFromEntry(&block))
      continue;
    returns += isa<func::ReturnOp>(block.back()) ? 1 : 0;
    for (Block *next : block.getSuccessors())
      if (places[next] <= places[&block])
        latches[next] = &block;
  }
  // Each loop must be entered at its first block, and must end within any loop that it starts in.
  for (Block &header : region) {
    Block *latch = latches.lookup(&header);
    Span span{places[&header], latch ? places[latch] : 0};
    for (Block *inner = header.getNextNode(); contains(span, inner); inner = inner->getNextNode()) {
      Block *innerLatch = latches.lookup(inner);
      if (dominance.dominates(&header, inner) && (!innerLatch || contains(span, innerLatch)))
        continue;
      emit.moveTo(latch->back().getLoc());
      return refusals.add(
          "this GOTO makes a loop that has two entries, or that overlaps another; write a DO");
    }
  }

  auto procedure = cast<func::FuncOp>(region.getParentOp());
  if (returns > 1 && procedure.getNumResults() == 1 && getScalarType(procedure.getResultTypes()[0]))
    sharedResult = memory.allocate("tmp", procedure.getResultTypes()[0], {});
  path.resume(runDominated(&region.front(), {0, places.size()}));
  return sharedResult && !path.isDead() ? memory.read(*sharedResult) : result;
}

/// Runs `root`, and the blocks of `span` that it dominates.
Exits FlowGraph::runDominated(Block *root, Span span) {
  return followDominated(root, span, enter(root, span));
}

Exits FlowGraph::enter(Block *block, Span span) {
  Block *latch = latches.lookup(block);
  return latch ? runLoop(block, {places[block], places[latch]}) : runBlock(block, span);
}

Exits FlowGraph::followDominated(Block *root, Span span, Exits exits) {
  while (true) {
    Block *next = nullptr;
    for (const Exit &exit : exits)
      if (contains(span, exit.target) &&
          compilation.dominance.properlyDominates(root, exit.target) &&
          (!next || places[exit.target] < places[next]))
        next = exit.target;
    if (!next)
      return exits;
    // Straight-line code goes on in this loop, so that a long procedure needs no deep recursion.
    bool straight = exits.size() == 1;
    exits = control.follow(std::move(exits), next,
                           [&] { return straight ? enter(next, span) : runDominated(next, span); });
  }
}

Exits FlowGraph::jump(Block *target, Span span) {
  if (target->getUniquePredecessor() && contains(span, target))
    return runDominated(target, span);
  return path.leave(target);
}

Exits FlowGraph::runBlock(Block *block, Span span) {
  for (BlockArgument argument : block->getArguments())
    if (!block->isEntryBlock())
      operands.set(argument, Opaque{"this form of jump is not supported; use IF, EXIT or CYCLE"});
  interpreter.runOperations(*block);
  if (path.isDead())
    return {};
  Operation *end = block->getTerminator();
  emit.moveTo(end->getLoc());
  return llvm::TypeSwitch<Operation *, Exits>(end)
      .Case([&](cf::BranchOp op) { return path.leave(op.getDest()); })
      .Case([&](cf::CondBranchOp op) {
        if (op.getTrueDest() == op.getFalseDest())
          return path.leave(op.getTrueDest());
        return interpreter.branchOn(
            op, [&] { return jump(op.getTrueDest(), span); },
            [&] { return jump(op.getFalseDest(), span); });
      })
      .Case([&](fir::SelectCaseOp op) { return runCases(op, 0, span); })
      .Case([&](func::ReturnOp op) {
        if (sharedResult)
          memory.write(operands.getScalar(op.getOperand(0)), *sharedResult);
        else if (op.getNumOperands() == 1)
          result = operands.get(op.getOperand(0));
        return path.leave(nullptr);
      })
      .Default([&](Operation *) {
        if (!isa<fir::UnreachableOp>(end))
          refusals.add("a computed or assigned jump is not supported; use SELECT CASE");
        return Exits();
      });
}

/// Tests the cases from `first` on. Those of one CASE statement are adjacent.
Exits FlowGraph::runCases(fir::SelectCaseOp op, unsigned first, Span span) {
  Block *target = op->getSuccessor(first);
  if (first + 1 == op->getNumSuccessors())
    return jump(target, span);

  Value selector = operands.getScalar(op.getSelector());
  Value matches = emit.boolean(false);
  unsigned next = first;
  for (; next < op->getNumSuccessors() && op->getSuccessor(next) == target; ++next) {
    Attribute kind = op.getCases()[next];
    if (isa<UnitAttr>(kind))
      return jump(target, span);
    ValueRange limits = op.getCompareOperands(next).value_or(op->getOperands());
    auto test = [&](arith::CmpIPredicate predicate, Value limit) {
      return emit.compare(predicate, selector,
                          emit.convert(operands.getScalar(limit), selector.getType()));
    };
    Value match = emit.boolean(true);
    if (isa<fir::PointIntervalAttr>(kind))
      match = test(arith::CmpIPredicate::eq, limits.front());
    if (isa<fir::LowerBoundAttr, fir::ClosedIntervalAttr>(kind))
      match = test(arith::CmpIPredicate::sge, limits.front());
    if (isa<fir::UpperBoundAttr, fir::ClosedIntervalAttr>(kind))
      match = emit.pure<arith::AndIOp>(test(arith::CmpIPredicate::sle, limits.back()), match);
    matches = emit.pure<arith::OrIOp>(match, matches);
  }
  return control.branch(
      matches, [&] { return jump(target, span); }, [&] { return runCases(op, next, span); });
}

namespace {
/// The parts of a DO loop that Flang has written with a countdown.
struct Countdown {
  Value variable;
  Value first, last, step;
  Block *body = nullptr;
  Block *after = nullptr;
  SmallVector<Operation *, 2> increments;
};
} // namespace

static std::optional<Countdown> matchCountdown(Block *header, Block *latch) {
  auto test = dyn_cast<cf::CondBranchOp>(header->getTerminator());
  auto load = dyn_cast<fir::LoadOp>(header->front());
  auto counter = load ? load.getMemref().getDefiningOp<fir::AllocaOp>() : nullptr;
  if (!test || !counter || counter.getBindcName())
    return std::nullopt;

  Countdown loop;
  loop.body = test.getTrueDest();
  loop.after = test.getFalseDest();
  for (Operation *user : counter->getUsers()) {
    auto store = dyn_cast<fir::StoreOp>(user);
    if (!store)
      continue;
    auto trips = store.getValue().getDefiningOp<arith::DivSIOp>();
    auto sum = trips ? trips.getLhs().getDefiningOp<arith::AddIOp>() : nullptr;
    auto span = sum ? sum.getLhs().getDefiningOp<arith::SubIOp>() : nullptr;
    auto start = dyn_cast_if_present<fir::StoreOp>(store->getNextNode());
    if (span && start) {
      loop.variable = start.getMemref();
      loop.first = span.getRhs();
      loop.last = span.getLhs();
      loop.step = trips.getRhs();
    } else if (store->getBlock() == latch) {
      loop.increments = {store, latch->getTerminator()->getPrevNode()};
    }
  }
  auto increment = loop.increments.empty() ? nullptr : dyn_cast<fir::StoreOp>(loop.increments[1]);
  if (!increment || increment.getMemref() != loop.variable)
    return std::nullopt;
  return loop;
}

/// Whether some subscript is computed from `index`.
static bool feedsSubscript(Value index) {
  SetVector<Value> derived;
  derived.insert(index);
  for (size_t next = 0; next < derived.size(); ++next)
    for (Operation *user : derived[next].getUsers()) {
      if (isa<sdf::ReadOp, sdf::WriteOp>(user) && derived[next].getType().isIndex())
        return true;
      derived.insert_range(user->getResults());
    }
  return false;
}

Exits FlowGraph::runLoop(Block *header, Span span) {
  auto asWhile = [&] {
    return control.runWhile(header,
                            [&] { return followDominated(header, span, runBlock(header, span)); });
  };
  emit.moveTo(header->getTerminator()->getLoc());
  std::optional<Countdown> countdown = matchCountdown(header, latches[header]);
  std::optional<Variable> variable =
      countdown ? operands.getVariable(countdown->variable) : std::nullopt;
  if (!variable || !countdown)
    return asWhile();

  Range range{variable->name, operands.getIndex(countdown->first),
              operands.getIndex(countdown->last), operands.getIndex(countdown->step)};
  Path::Checkpoint before = path.save();
  operands.getFrame().skipped.insert_range(countdown->increments);
  Exits exits = control.runCounted(range, header, [&](Value index) {
    assignments.store(index, *variable);
    Failures::DoScope scope(failures, range.name, index);
    return followDominated(header, span, path.leave(countdown->body));
  });
  for (Operation *increment : countdown->increments)
    operands.getFrame().skipped.erase(increment);

  // An iteration to convergence may have a huge limit, which a scan would run through.
  for (Operation *op = emit.mark(); op != before.mark && exits.size() > 1; op = op->getPrevNode()) {
    auto scan = dyn_cast<sdf::ScanOp>(op);
    if (scan && !control.mayUnroll(range) && !feedsSubscript(scan.getIndex())) {
      exits.clear();
      path.restore(std::move(before));
      Failures::DoScope scope(failures, range.name, *variable);
      return asWhile();
    }
  }
  if (!findExit(exits, header))
    return exits;
  return control.follow(std::move(exits), header, [&] {
    assignments.store(control.getFinalValue(range), *variable);
    return path.leave(countdown->after);
  });
}
