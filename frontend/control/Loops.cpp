// Loops, and the facts that hold in all their iterations.
#include "frontend/control/ControlFlow.h"

#include "frontend/memory/Targets.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Makes the targets with which an iteration leaves the loop early valid after it.
void ControlFlow::carryTargetsOut(Exits &exits, Block *again, Operation *loop, unsigned start) {
  std::vector<std::tuple<Exit *, Slot, Symbol>> merged;
  for (Exit &exit : exits)
    for (const auto &[slot, fact] : exit.facts)
      if (exit.target != again && slot.first->kind == Object::Kind::Descriptor &&
          fact.time >= start)
        merged.emplace_back(&exit, slot,
                            mergeTargets(emit, loop, *slot.first, fact.contents.get()));
  forgetInner(exits, loop, start);
  for (auto &[exit, slot, contents] : merged)
    exit->facts[slot] = {std::make_shared<Symbol>(std::move(contents)), path.tick()};
}

/// Runs `attempt`, which emits one loop, until it relies on no fact that its body changes. It calls
/// `enterBody` at the start of that body. The facts that hold in every iteration stay on the path.
/// Returns nothing, with nothing emitted, if the loop must be unrolled.
std::optional<Exits>
ControlFlow::findFixpoint(Block *again, bool canUnroll,
                          function_ref<Exits(function_ref<void()> enterBody)> attempt) {
  Operation *mark = emit.mark();
  size_t refused = refusals.size();
  Location statement = emit.getPlace();
  const Facts initial = path.getFacts();
  Facts steady = initial;
  std::map<Slot, CarriedTargets> carried;
  auto readCarried = [&] {
    for (auto &[slot, targets] : carried)
      path.remember(slot, targets.read());
  };
  while (true) {
    LoopAttempt current{path.tick(), canUnroll, false, false, {}, {}};
    for (auto &[slot, targets] : carried) {
      targets.declare(*steady.at(slot).contents);
      current.kept[slot] = targets.getOwnedObjects();
    }
    path.enterLoop(current);
    Exits exits = attempt(readCarried);
    path.leaveLoop();
    emit.moveTo(statement);
    Operation *loop = emit.mark();
    Operation *first = mark ? mark->getNextNode() : &loop->getBlock()->front();

    bool misled = current.mustRetry;
    Exit *next = current.mustUnroll ? nullptr : findExit(exits, again);
    SmallVector<Slot> changed;
    for (const auto &[slot, fact] : steady) {
      if (!next)
        break;
      auto after = next->facts.find(slot);
      bool isKnown = after != next->facts.end();
      if (isKnown && !carried.contains(slot) && after->second.agreesWith(fact))
        continue;
      FailureOr<bool> widened = failure();
      if (isKnown && slot.first->kind == Object::Kind::Descriptor) {
        auto [entry, isNew] = carried.try_emplace(slot, emit, *slot.first);
        if (!isNew || succeeded(entry->second.widen(*fact.contents, loop, first)))
          widened = entry->second.widen(*after->second.contents, loop, first);
        misled |= isNew || widened.value_or(true);
      }
      if (failed(widened))
        changed.push_back(slot);
    }
    for (const Slot &slot : changed) {
      // A branch may have merged a descriptor's contents into others, which counts as no use.
      misled |= current.used.contains(slot) || slot.first->kind == Object::Kind::Descriptor;
      steady.erase(slot);
      carried.erase(slot);
      for (Exit &exit : exits)
        exit.facts.erase(slot);
    }
    path.start(current.mustUnroll ? initial : steady);
    if (!misled && !current.mustUnroll) {
      if (next) {
        OpBuilder::InsertionGuard restore(emit);
        emit.setInsertionPointToEnd(&loop->getRegion(0).front());
        for (auto &[slot, targets] : carried)
          targets.write(*next->facts.at(slot).contents);
      }
      carryTargetsOut(exits, again, loop, current.start);
      readCarried();
      return exits;
    }
    // What has been hoisted stays.
    mark = first->getPrevNode();
    emit.rollBack(mark);
    refusals.truncate(refused);
    if (current.mustUnroll)
      return std::nullopt;
  }
}

bool ControlFlow::mayUnroll(const Range &range) {
  constexpr int64_t kMaxTrips = 32;
  std::optional<int64_t> trips = getConstant(emit.tripCount(range.first, range.last, range.step));
  return trips && *trips <= kMaxTrips;
}

Value ControlFlow::getFinalValue(const Range &range) {
  Value trips = emit.tripCount(range.first, range.last, range.step);
  return emit.add(range.first, emit.multiply(trips, range.step));
}

Exits ControlFlow::unroll(const Range &range, Block *again, IndexedBody body) {
  int64_t trips = getConstant(emit.tripCount(range.first, range.last, range.step)).value_or(0);
  Exits exits = path.leave(again);
  for (int64_t trip = 0; trip < trips && findExit(exits, again); ++trip)
    exits = follow(std::move(exits), again, [&] {
      return body(emit.add(range.first, emit.multiply(range.step, emit.index(trip))));
    });
  return exits;
}

/// Makes the iterations after an EXIT, RETURN or GOTO do nothing.
Exits ControlFlow::stopAtExits(sdf::ScanOp scan, Exits exits, Block *again) {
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
  exits.push_back({again, finished, path.getFacts()});
  return exits;
}

Exits ControlFlow::runCounted(const Range &range, Block *again, IndexedBody body) {
  if (getConstant(range.step) == 0) {
    refusals.add("the step of the loop over '" + range.name + "' is zero");
    return path.leave(again);
  }
  if (getConstant(emit.tripCount(range.first, range.last, range.step)) == 0)
    return path.leave(again);

  sdf::ScanOp scan;
  std::optional<Exits> exits =
      findFixpoint(again, mayUnroll(range), [&](function_ref<void()> enterBody) {
        scan = sdf::ScanOp::create(emit, emit.loc, range.name, range.first, range.last, range.step);
        scan.getYield()->erase();
        nameValue(scan.getIndex(), range.name);
        OpBuilder::InsertionGuard restore(emit);
        emit.setInsertionPointToEnd(scan.getBody());
        enterBody();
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

Exits ControlFlow::runWhile(Block *again, Body body) {
  scf::WhileOp draft;
  Exits exits = findFixpoint(again, /*canUnroll=*/false, [&](function_ref<void()> enterBody) {
                  draft = scf::WhileOp::create(emit, emit.loc, TypeRange(), ValueRange());
                  OpBuilder::InsertionGuard restore(emit);
                  emit.createBlock(&draft.getBefore());
                  enterBody();
                  return body();
                }).value_or(Exits());

  Value repeat = emit.boolean(false);
  if (Exit *next = findExit(exits, again)) {
    repeat = next->condition;
    exits.erase(next);
  }
  if (exits.empty() && getConstant(repeat) == 1)
    refusals.add("this loop never ends; give it an EXIT");
  // With several ways out, the loop's results tell which was taken.
  Values taken;
  if (exits.size() > 1)
    taken = llvm::map_to_vector<4>(exits, [](const Exit &exit) { return exit.condition; });
  auto loop = scf::WhileOp::create(emit, emit.loc, ValueRange(taken).getTypes(), ValueRange());
  loop.getBefore().takeBody(draft.getBefore());
  loop->moveBefore(draft);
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

void ControlFlow::loop(const Range &range, function_ref<void(Value)> body) {
  if (path.isDead())
    return;
  path.resume(runCounted(range, nullptr, [&](Value index) {
    body(index);
    return path.leave(nullptr);
  }));
}

void ControlFlow::forEach(StringRef name, const Values &extents, const Values &origins,
                          function_ref<void(ArrayRef<Value>)> body) {
  Values places(extents.size());
  std::function<void(size_t)> nest = [&](size_t rank) {
    if (rank == 0)
      return body(places);
    Value origin = origins[rank - 1];
    loop({name.str(), origin, emit.advance(origin, unclamped(extents[rank - 1])), emit.index(1)},
         [&](Value index) {
           places[rank - 1] = emit.place(index, origin);
           nest(rank - 1);
         });
  };
  nest(extents.size());
}
