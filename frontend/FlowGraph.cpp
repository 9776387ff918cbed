// Gives structure back to the code that Flang writes as blocks and jumps: EXIT, CYCLE, RETURN,
// GOTO, SELECT CASE and DO WHILE, and every construct that holds one of these.
//
// Blocks are in source order, so a loop is the span from a block to the last one that jumps back
// to it. A block with one predecessor is lifted inside that one's branch. Any other is lifted
// after the block that dominates it, under the condition that control has left for it.
#include "frontend/Lifter.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

struct Lifter::FlowGraph {
  DenseMap<Block *, size_t> places;
  DenseMap<Block *, Block *> latches; ///< The last block of each loop, by its first.

  bool contains(Span span, Block *block) const {
    return block && places.at(block) > span.first && places.at(block) <= span.last;
  }
};

void Lifter::runGraph(Region &region) {
  FlowGraph graph;
  for (auto [place, block] : llvm::enumerate(region))
    graph.places[&block] = place;
  DominanceInfo &dominance = compilation.dominance;
  unsigned returns = 0;
  for (Block &block : region) {
    if (!dominance.isReachableFromEntry(&block))
      continue;
    returns += isa<func::ReturnOp>(block.back()) ? 1 : 0;
    for (Block *next : block.getSuccessors())
      if (graph.places[next] <= graph.places[&block])
        graph.latches[next] = &block;
  }
  // Each loop must be entered at its first block, and must end within any loop that it starts in.
  for (Block &header : region) {
    Block *latch = graph.latches.lookup(&header);
    Span span{graph.places[&header], latch ? graph.places[latch] : 0};
    for (Block *inner = header.getNextNode(); graph.contains(span, inner);
         inner = inner->getNextNode()) {
      Block *innerLatch = graph.latches.lookup(inner);
      if (dominance.dominates(&header, inner) && (!innerLatch || graph.contains(span, innerLatch)))
        continue;
      moveTo(latch->back().getLoc());
      refuse("this GOTO makes a loop that has two entries, or that overlaps another; write a DO");
      return;
    }
  }

  auto procedure = cast<func::FuncOp>(region.getParentOp());
  if (returns > 1 && procedure.getNumResults() == 1 && getScalarType(procedure.getResultTypes()[0]))
    frame->sharedResult = allocate("tmp", procedure.getResultTypes()[0], {});
  resume(runDominated(graph, &region.front(), {0, graph.places.size()}));
}

/// Runs `root`, and the blocks of `span` that it dominates.
Exits Lifter::runDominated(FlowGraph &graph, Block *root, Span span) {
  return followDominated(graph, root, span, enter(graph, root, span));
}

Exits Lifter::enter(FlowGraph &graph, Block *block, Span span) {
  Block *latch = graph.latches.lookup(block);
  return latch ? runGraphLoop(graph, block, {graph.places[block], graph.places[latch]})
               : runBlock(graph, block, span);
}

Exits Lifter::followDominated(FlowGraph &graph, Block *root, Span span, Exits exits) {
  while (true) {
    Block *next = nullptr;
    for (const Exit &exit : exits)
      if (graph.contains(span, exit.target) &&
          compilation.dominance.properlyDominates(root, exit.target) &&
          (!next || graph.places[exit.target] < graph.places[next]))
        next = exit.target;
    if (!next)
      return exits;
    // Straight-line code goes on in this loop, so that a long procedure needs no deep recursion.
    bool straight = exits.size() == 1;
    exits = follow(std::move(exits), next, [&] {
      return straight ? enter(graph, next, span) : runDominated(graph, next, span);
    });
  }
}

Exits Lifter::jump(FlowGraph &graph, Block *target, Span span) {
  if (target->getUniquePredecessor() && graph.contains(span, target))
    return runDominated(graph, target, span);
  return leave(target);
}

Exits Lifter::runBlock(FlowGraph &graph, Block *block, Span span) {
  for (BlockArgument argument : block->getArguments())
    if (!block->isEntryBlock())
      set(argument, Opaque{"this form of jump is not supported; use IF, EXIT or CYCLE"});
  runOperations(*block);
  if (dead)
    return {};
  Operation *end = block->getTerminator();
  moveTo(end->getLoc());
  return llvm::TypeSwitch<Operation *, Exits>(end)
      .Case([&](cf::BranchOp op) { return leave(op.getDest()); })
      .Case([&](cf::CondBranchOp op) {
        if (op.getTrueDest() == op.getFalseDest())
          return leave(op.getTrueDest());
        return branchOn(
            op, [&] { return jump(graph, op.getTrueDest(), span); },
            [&] { return jump(graph, op.getFalseDest(), span); });
      })
      .Case([&](fir::SelectCaseOp op) { return runCases(graph, op, 0, span); })
      .Case([&](func::ReturnOp op) {
        if (frame->sharedResult)
          write(getScalar(op.getOperand(0)), *frame->sharedResult);
        else if (op.getNumOperands() == 1)
          frame->result = get(op.getOperand(0));
        return leave(nullptr);
      })
      .Default([&](Operation *) {
        if (!isa<fir::UnreachableOp>(end))
          refuse("a computed or assigned jump is not supported; use SELECT CASE");
        return Exits();
      });
}

/// Tests the cases from `first` on. Those of one CASE statement are adjacent.
Exits Lifter::runCases(FlowGraph &graph, fir::SelectCaseOp op, unsigned first, Span span) {
  Block *target = op->getSuccessor(first);
  if (first + 1 == op->getNumSuccessors())
    return jump(graph, target, span);

  Value selector = getScalar(op.getSelector());
  Value matches = emit.boolean(false);
  unsigned next = first;
  for (; next < op->getNumSuccessors() && op->getSuccessor(next) == target; ++next) {
    Attribute kind = op.getCases()[next];
    if (isa<UnitAttr>(kind))
      return jump(graph, target, span);
    ValueRange limits = op.getCompareOperands(next).value_or(op->getOperands());
    auto test = [&](arith::CmpIPredicate predicate, Value limit) {
      return emit.compare(predicate, selector, emit.convert(getScalar(limit), selector.getType()));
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
  return branch(
      matches, [&] { return jump(graph, target, span); },
      [&] { return runCases(graph, op, next, span); });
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

Exits Lifter::runGraphLoop(FlowGraph &graph, Block *header, Span span) {
  auto asWhile = [&] {
    return runWhile(header, [&] {
      return followDominated(graph, header, span, runBlock(graph, header, span));
    });
  };
  moveTo(header->getTerminator()->getLoc());
  std::optional<Countdown> countdown = matchCountdown(header, graph.latches[header]);
  std::optional<Variable> variable =
      countdown ? getVariable(get(countdown->variable)) : std::nullopt;
  if (!variable || !countdown)
    return asWhile();

  Range range{variable->name, getIndex(countdown->first), getIndex(countdown->last),
              getIndex(countdown->step)};
  Operation *mark = emit.mark();
  Facts before = facts;
  frame->skipped.insert_range(countdown->increments);
  Exits exits = runCounted(range, header, [&](Value index) {
    store(index, *variable);
    llvm::SaveAndRestore scope(doVariables);
    doVariables.emplace_back(range.name, index);
    return followDominated(graph, header, span, leave(countdown->body));
  });
  for (Operation *increment : countdown->increments)
    frame->skipped.erase(increment);

  // An iteration to convergence may have a huge limit, which a scan would run through.
  for (Operation *op = emit.mark(); op != mark && exits.size() > 1; op = op->getPrevNode()) {
    auto scan = dyn_cast<sdf::ScanOp>(op);
    if (scan && !mayUnroll(range) && !feedsSubscript(scan.getIndex())) {
      exits.clear();
      emit.rollBack(mark);
      facts = std::move(before);
      dead = false;
      llvm::SaveAndRestore scope(doVariables);
      doVariables.emplace_back(range.name, *variable);
      return asWhile();
    }
  }
  if (!findExit(exits, header))
    return exits;
  return follow(std::move(exits), header, [&] {
    store(getFinalValue(range), *variable);
    return leave(countdown->after);
  });
}
