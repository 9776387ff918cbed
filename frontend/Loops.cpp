// Loops. Each takes `again`, the target by which its body asks for the next iteration.
#include "frontend/Lifter.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Runs `attempt`, which emits one loop, until it relies on no fact that its body changes. The
/// facts that hold in every iteration are left in `facts`. Returns nothing, with nothing emitted,
/// if the loop must be unrolled.
std::optional<Exits> Lifter::settle(Block *again, bool canUnroll, Body attempt) {
  Operation *mark = emit.mark();
  size_t refused = refusals.size();
  Location statement = here;
  Facts steady = facts;
  while (true) {
    Attempt current{tick(), canUnroll, false, false, {}};
    attempts.push_back(&current);
    Exits exits = attempt();
    attempts.pop_back();
    dead = false;
    moveTo(statement);

    bool misled = current.mustRetry;
    Exit *next = current.mustUnroll ? nullptr : findExit(exits, again);
    SmallVector<Slot> changed;
    for (const auto &[slot, fact] : steady) {
      if (!next)
        break;
      auto after = next->facts.find(slot);
      if (after == next->facts.end() || !after->second.agreesWith(fact))
        changed.push_back(slot);
    }
    for (const Slot &slot : changed) {
      misled |= current.used.contains(slot);
      steady.erase(slot);
      for (Exit &exit : exits)
        exit.facts.erase(slot);
    }
    facts = steady;
    if (!misled && !current.mustUnroll) {
      forgetInner(exits, emit.mark(), current.start);
      return exits;
    }
    emit.rollBack(mark);
    refusals.truncate(refused);
    if (current.mustUnroll)
      return std::nullopt;
  }
}

bool Lifter::retryLoops(unsigned after, unsigned upTo) {
  bool found = false;
  for (Attempt *attempt : attempts)
    if (after < attempt->start && attempt->start <= upTo)
      found = attempt->mustRetry = true;
  return found;
}

bool Lifter::mayUnroll(const Range &range) {
  constexpr int64_t kMaxTrips = 32;
  std::optional<int64_t> trips = getConstant(emit.tripCount(range.first, range.last, range.step));
  return trips && *trips <= kMaxTrips;
}

Value Lifter::getFinalValue(const Range &range) {
  Value trips = emit.tripCount(range.first, range.last, range.step);
  return emit.add(range.first, emit.multiply(trips, range.step));
}

Exits Lifter::unroll(const Range &range, Block *again, IndexedBody body) {
  int64_t trips = getConstant(emit.tripCount(range.first, range.last, range.step)).value_or(0);
  Exits exits = leave(again);
  for (int64_t trip = 0; trip < trips && findExit(exits, again); ++trip)
    exits = follow(std::move(exits), again, [&] {
      return body(emit.add(range.first, emit.multiply(range.step, emit.index(trip))));
    });
  return exits;
}

/// Makes the iterations after an EXIT, RETURN or GOTO do nothing.
Exits Lifter::stopAtExits(sdf::ScanOp scan, Exits exits, Block *again) {
  llvm::erase_if(exits, [&](const Exit &exit) { return exit.target == again; });
  OpBuilder::InsertionGuard restore(emit);
  Block *body = scan.getBody();
  auto flagType = sdf::ArrayType::get(emit.getContext(), {}, emit.getI1Type());
  Values flags;
  for (const Exit &exit : exits) {
    emit.setInsertionPoint(scan);
    flags.push_back(sdf::TransientOp::create(emit, emit.loc, flagType, "exited", ValueRange()));
    sdf::WriteOp::create(emit, emit.loc, emit.boolean(false), flags.back(), ValueRange());
    emit.setInsertionPointToEnd(body);
    sdf::WriteOp::create(emit, emit.loc, exit.condition, flags.back(), ValueRange());
  }
  auto readFlags = [&] {
    Value none = emit.boolean(true);
    for (auto [exit, flag] : llvm::zip(exits, flags)) {
      exit.condition = sdf::ReadOp::create(emit, emit.loc, emit.getI1Type(), flag, ValueRange());
      none = emit.pure<arith::AndIOp>(emit.negate(exit.condition), none);
    }
    return none;
  };

  if (!flags.empty()) {
    emit.setInsertionPointToStart(body);
    auto running = scf::IfOp::create(emit, emit.loc, readFlags(), /*withElseRegion=*/false);
    Block *then = running.thenBlock();
    then->getOperations().splice(then->begin(), body->getOperations(),
                                 std::next(running->getIterator()), body->end());
  }
  emit.setInsertionPointToEnd(body);
  sdf::YieldOp::create(emit, scan.getLoc());
  emit.setInsertionPointAfter(scan);
  Value finished = readFlags();
  exits.push_back({again, finished, std::move(facts)});
  return exits;
}

/// In the result, `again` stands for the end of the range.
Exits Lifter::runCounted(const Range &range, Block *again, IndexedBody body) {
  if (getConstant(range.step) == 0) {
    refuse("the step of the loop over '" + range.name + "' is zero");
    return leave(again);
  }
  if (getConstant(emit.tripCount(range.first, range.last, range.step)) == 0)
    return leave(again);

  sdf::ScanOp scan;
  std::optional<Exits> exits = settle(again, mayUnroll(range), [&] {
    scan = sdf::ScanOp::create(emit, emit.loc, range.name, range.first, range.last, range.step);
    scan.getYield()->erase();
    nameValue(scan.getIndex(), range.name);
    OpBuilder::InsertionGuard restore(emit);
    emit.setInsertionPointToEnd(scan.getBody());
    return body(scan.getIndex());
  });
  return exits ? stopAtExits(scan, std::move(*exits), again) : unroll(range, again, body);
}

/// Turns `while { c = ...; if c {body}; condition(c) }` into `while {c = ...} do {body}`.
static void moveBodyAfterTest(scf::WhileOp loop) {
  scf::ConditionOp test = loop.getConditionOp();
  scf::IfOp body;
  for (Operation *op = test->getPrevNode(); op && !body; op = op->getPrevNode()) {
    body = dyn_cast<scf::IfOp>(op);
    if (!body && !isPure(op))
      return;
  }
  if (!body || body.getCondition() != test.getCondition() || body.getNumResults() != 0 ||
      body.elseBlock())
    return;
  WalkResult tied = body.getThenRegion().walk([&](Operation *op) {
    return llvm::any_of(op->getOperands(),
                        [&](Value in) { return in.getParentBlock() == loop.getBeforeBody(); })
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (tied.wasInterrupted())
    return;
  Block *after = loop.getAfterBody();
  after->getOperations().splice(after->begin(), body.thenBlock()->getOperations(),
                                body.thenBlock()->begin(), body.thenYield()->getIterator());
  body.erase();
}

Exits Lifter::runWhile(Block *again, Body body) {
  scf::WhileOp draft;
  Exits exits = settle(again, /*canUnroll=*/false, [&] {
                  draft = scf::WhileOp::create(emit, emit.loc, TypeRange(), ValueRange());
                  OpBuilder::InsertionGuard restore(emit);
                  emit.createBlock(&draft.getBefore());
                  return body();
                }).value_or(Exits());

  Value repeat = emit.boolean(false);
  if (Exit *next = findExit(exits, again)) {
    repeat = next->condition;
    exits.erase(next);
  }
  if (exits.empty() && getConstant(repeat) == 1)
    refuse("this loop never ends; give it an EXIT");
  // With several ways out, the loop's results tell which was taken.
  Values taken;
  if (exits.size() > 1)
    taken = llvm::map_to_vector<4>(exits, [](const Exit &exit) { return exit.condition; });
  auto loop = scf::WhileOp::create(emit, emit.loc, ValueRange(taken).getTypes(), ValueRange());
  loop.getBefore().takeBody(draft.getBefore());
  draft.erase();
  OpBuilder inside = OpBuilder::atBlockEnd(loop.getBeforeBody());
  scf::ConditionOp::create(inside, emit.loc, repeat, taken);
  inside.createBlock(&loop.getAfter(), {}, loop.getResultTypes(),
                     SmallVector<Location>(taken.size(), emit.loc));
  scf::YieldOp::create(inside, emit.loc);
  moveBodyAfterTest(loop);
  for (auto [position, exit] : llvm::enumerate(exits))
    exit.condition = taken.empty() ? emit.boolean(true) : loop.getResult(position);
  return exits;
}

void Lifter::loop(const Range &range, function_ref<void(Value)> body) {
  if (dead)
    return;
  resume(runCounted(range, nullptr, [&](Value index) {
    body(index);
    return leave(nullptr);
  }));
}

/// The DO variable is either carried by the loop, or computed from the index and stored.
void Lifter::runDo(fir::DoLoopOp op) {
  Range range{"i", getIndex(op.getLowerBound()), getIndex(op.getUpperBound()),
              getIndex(op.getStep())};
  auto stores = op.getBody()->getOps<fir::StoreOp>();
  const auto *variable =
      stores.empty() ? nullptr : std::get_if<Variable>(&get((*stores.begin()).getMemref()));
  if (variable)
    range.name = variable->name;
  auto carried = op.getRegionIterArgs();
  if (carried.size() > 1 ||
      (carried.size() == 1 && (!variable || (*stores.begin()).getValue() != carried.front()))) {
    refuse("this statement is not supported; write it with DO loops and numeric assignments");
    return;
  }

  loop(range, [&](Value index) {
    set(op.getInductionVar(), index);
    for (Value copy : carried)
      set(copy, emit.convert(index, copy.getType()));
    llvm::SaveAndRestore scope(doVariables);
    if (variable)
      doVariables.emplace_back(range.name, index);
    runOperations(*op.getBody());
  });
  for (Value result : op.getResults())
    set(result, emit.convert(getFinalValue(range), result.getType()));
}

/// Runs the first `dimensions` indices. The first is innermost, as it usually is in subscripts.
void Lifter::runConcurrent(fir::DoConcurrentLoopOp op, unsigned dimensions) {
  Block &body = op.getRegion().front();
  if (dimensions == 0) {
    // Run in order, a reduction variable needs no copy. A LOCAL one does.
    for (auto [copy, original] : llvm::zip(op.getRegionReduceArgs(), op.getReduceVars()))
      set(copy, get(original));
    for (Value copy : op.getRegionLocalArgs())
      set(copy, Opaque{"LOCAL and LOCAL_INIT are not supported; declare the variable in a BLOCK"});
    return runOperations(body);
  }
  unsigned dimension = dimensions - 1;
  auto variables = llvm::to_vector(op->getBlock()->getOps<hlfir::DeclareOp>());
  Range range{dimension < variables.size() ? demangle(variables[dimension].getUniqName()).name
                                           : "i",
              getIndex(op.getLowerBound()[dimension]), getIndex(op.getUpperBound()[dimension]),
              getIndex(op.getStep()[dimension])};
  loop(range, [&](Value index) {
    set(body.getArgument(dimension), index);
    llvm::SaveAndRestore scope(doVariables);
    doVariables.emplace_back(range.name, index);
    runConcurrent(op, dimension);
  });
}
