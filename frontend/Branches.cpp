// Conditional code, and what is known after it.
#include "frontend/Lifter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Exits Lifter::leave(Block *target) {
  if (dead)
    return {};
  return {{target, emit.boolean(true), std::move(facts)}};
}

void Lifter::resume(Exits exits) {
  dead = exits.empty();
  facts = dead ? Facts() : std::move(exits.front().facts);
}

static bool isDefinedIn(Value value, Operation *op) {
  return op->isAncestor(value.getParentBlock()->getParentOp());
}

/// Drops the facts that refer to values inside `op`, which was begun at time `start`.
void Lifter::forgetInner(Exits &exits, Operation *op, unsigned start) {
  for (Exit &exit : exits)
    std::erase_if(exit.facts, [&](const auto &entry) {
      const Fact &fact = entry.second;
      if (fact.time < start)
        return false;
      const auto *value = std::get_if<Value>(fact.contents.get());
      return value ? isDefinedIn(*value, op)
                   : std::holds_alternative<Variable>(*fact.contents) ||
                         std::holds_alternative<Text>(*fact.contents);
    });
}

static void keepCommon(Facts &facts, const Facts &others) {
  for (auto entry = facts.begin(); entry != facts.end();) {
    auto other = others.find(entry->first);
    if (other == others.end() || !entry->second.agreesWith(other->second)) {
      entry = facts.erase(entry);
      continue;
    }
    entry->second.time = std::min(entry->second.time, other->second.time);
    ++entry;
  }
}

Exit *frontend::findExit(Exits &exits, Block *target) {
  auto *found = llvm::find_if(exits, [&](const Exit &exit) { return exit.target == target; });
  return found == exits.end() ? nullptr : found;
}

/// Ends both sides of an `scf.if`, which is made anew if they yield anything.
static scf::IfOp close(Emitter &emit, scf::IfOp op, std::array<Values, 2> &yielded) {
  auto closed = scf::IfOp::create(emit, op.getLoc(), ValueRange(yielded[0]).getTypes(),
                                  op.getCondition(), false, false);
  for (unsigned side : {0, 1}) {
    if (side == 1 && yielded[1].empty() && op.getElseRegion().front().empty())
      continue;
    closed->getRegion(side).takeBody(op->getRegion(side));
    OpBuilder end = OpBuilder::atBlockEnd(&closed->getRegion(side).front());
    scf::YieldOp::create(end, op.getLoc(), yielded[side]);
  }
  op.erase();
  return closed;
}

Exits Lifter::branch(Value condition, Body whenTrue, Body whenFalse) {
  if (std::optional<int64_t> known = getConstant(condition))
    return *known ? whenTrue() : whenFalse();

  Block *outer = emit.getInsertionBlock();
  Location statement = here;
  auto op = scf::IfOp::create(emit, emit.loc, TypeRange(), condition, true, true);
  unsigned start = clock;
  Facts before = facts;
  std::array<Exits, 2> sides;
  for (unsigned side : {0, 1}) {
    emit.setInsertionPointToEnd(&op->getRegion(side).front());
    if (side == 1)
      facts = std::exchange(before, {});
    dead = false;
    sides[side] = side == 0 ? whenTrue() : whenFalse();
  }
  emit.setInsertionPointToEnd(outer);
  moveTo(statement);

  std::array<Values, 2> yielded;
  if (sides[0].empty() || sides[1].empty()) {
    // Nothing returns from a failure, so the other side simply follows it.
    unsigned live = sides[0].empty() ? 1 : 0;
    Operation *closed = close(emit, op, yielded);
    if (Region &region = closed->getRegion(live); !region.empty())
      outer->getOperations().splice(outer->end(), region.front().getOperations(),
                                    region.front().begin(), std::prev(region.front().end()));
    return std::move(sides[live]);
  }

  Exits joined;
  SmallVector<std::array<Value, 2>> conditions;
  for (unsigned side : {0, 1}) {
    forgetInner(sides[side], op, start);
    for (Exit &exit : sides[side]) {
      Exit *same = findExit(joined, exit.target);
      if (same) {
        keepCommon(same->facts, exit.facts);
      } else {
        same = &joined.emplace_back(Exit{exit.target, emit.boolean(true), std::move(exit.facts)});
        conditions.push_back({emit.boolean(false), emit.boolean(false)});
      }
      conditions[same - joined.begin()][side] = exit.condition;
    }
  }
  if (joined.size() == 1)
    conditions.clear();
  SmallVector<bool> inner;
  for (auto [ifTrue, ifFalse] : conditions) {
    inner.push_back(isDefinedIn(ifTrue, op) || isDefinedIn(ifFalse, op));
    if (inner.back()) {
      yielded[0].push_back(ifTrue);
      yielded[1].push_back(ifFalse);
    }
  }
  ValueRange results = close(emit, op, yielded).getResults();
  for (auto [exit, pair, isInner] : llvm::zip(joined, conditions, inner)) {
    exit.condition = isInner ? results.front() : emit.select(condition, pair[0], pair[1]);
    results = results.drop_front(isInner ? 1 : 0);
  }
  return joined;
}

/// Branches on the condition of one of Flang's operations.
Exits Lifter::branchOn(Operation *op, Body whenTrue, Body whenFalse) {
  Location statement = here;
  if (std::holds_alternative<Opaque>(get(op->getOperand(0)))) {
    // The condition does not matter if neither side does anything, as with an ignored call.
    Symbol condition = get(op->getOperand(0));
    Operation *mark = emit.mark();
    Exits exits = branch(emit.poison(emit.getI1Type()), whenTrue, whenFalse);
    bool matters = exits.size() != 1;
    llvm::SetVector<Object *> changedTexts;
    for (Operation *top = emit.mark(); top != mark; top = top->getPrevNode())
      top->walk([&](Operation *inner) {
        auto write = dyn_cast<sdf::WriteOp>(inner);
        Object *text = write ? texts.findOwner(write.getContainer()) : nullptr;
        if (!text)
          matters |= isa<sdf::WriteOp, sdf::FailOp>(inner);
        else if (!isDefinedIn(write.getContainer(), top))
          changedTexts.insert(text);
      });
    if (matters) {
      moveTo(statement);
      refuseUse(condition);
    } else if (!changedTexts.empty()) {
      Block *target = exits.front().target;
      resume(std::move(exits));
      for (Object *text : changedTexts)
        texts.assign(texts.unknown(), viewAll(text, {}));
      return leave(target);
    }
    return exits;
  }

  Value condition = getScalar(op->getOperand(0));
  if (Guard *guard = compilation.guards.find(op))
    condition = guard->inverted ? emit.negate(guard->wrap(emit, emit.negate(condition)))
                                : guard->wrap(emit, condition);
  return branch(condition, whenTrue, whenFalse);
}

void Lifter::when(Value condition, function_ref<void()> body) {
  if (dead)
    return;
  resume(branch(
      condition,
      [&] {
        body();
        return leave(nullptr);
      },
      [&] { return leave(nullptr); }));
}

/// Runs `body` on the paths that have left for `target`. The other exits stay pending.
Exits Lifter::follow(Exits exits, Block *target, Body body) {
  Exit *found = findExit(exits, target);
  Value condition = exits.size() == 1 ? emit.boolean(true) : found->condition;
  facts = std::move(found->facts);
  dead = false;
  exits.erase(found);
  if (exits.size() == 1)
    exits.front().condition = emit.boolean(true);
  return branch(condition, body, [&] { return std::move(exits); });
}

/// Flang passes on an argument that may be absent as `if (present) itself else absent`.
void Lifter::selectOptional(fir::IfOp op) {
  Value condition = getScalar(op.getCondition());
  Operation *mark = emit.mark();
  for (Region *region : op.getRegions())
    runOperations(region->front());
  bool speculable = true;
  for (Operation *top = emit.mark(); top != mark; top = top->getPrevNode())
    speculable &= isPure(top);

  for (OpResult result : op.getResults()) {
    auto yielded = [&](Region &region) {
      return get(region.front().getTerminator()->getOperand(result.getResultNumber()));
    };
    Symbol symbol = yielded(op.getThenRegion());
    auto *variable = std::get_if<Variable>(&symbol);
    if (speculable && variable && std::holds_alternative<Null>(yielded(op.getElseRegion())))
      variable->present = condition;
    else
      symbol = Opaque{"an argument that may be absent cannot be passed in this way; test it with "
                      "PRESENT, and make two calls"};
    set(result, symbol);
  }
}

void Lifter::runIf(fir::IfOp op) {
  const auto *condition = std::get_if<Value>(&get(op.getCondition()));
  std::optional<int64_t> known = condition ? getConstant(*condition) : std::nullopt;
  if (known && op.getNumResults() > 0) {
    Block &taken = op->getRegion(*known ? 0 : 1).front();
    runOperations(taken);
    for (auto [result, yielded] : llvm::zip(op.getResults(), taken.getTerminator()->getOperands()))
      set(result, get(yielded));
    return;
  }
  if (!llvm::all_of(op.getResultTypes(), getScalarType))
    return selectOptional(op);

  SmallVector<Variable, 1> results;
  for (Type type : op.getResultTypes())
    results.push_back(allocate("tmp", type, {}));
  auto runSide = [&](Region &region) {
    if (region.empty())
      return leave(nullptr);
    runOperations(region.front());
    for (auto [result, yielded] : llvm::zip(results, region.front().getTerminator()->getOperands()))
      if (!dead)
        write(getScalar(yielded), result);
    return leave(nullptr);
  };
  resume(branchOn(
      op, [&] { return runSide(op.getThenRegion()); },
      [&] { return runSide(op.getElseRegion()); }));
  for (auto [result, variable] : llvm::zip(op.getResults(), results))
    set(result, read(variable));
}
