// Conditional code, and what is known after it.
#include "frontend/control/ControlFlow.h"

#include "frontend/memory/Targets.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Drops the facts that refer to values inside `op`, which was begun at time `start`.
void ControlFlow::forgetInner(Exits &exits, Operation *op, unsigned start) {
  for (Exit &exit : exits)
    std::erase_if(exit.facts, [&](const auto &entry) {
      const Fact &fact = entry.second;
      if (fact.time < start)
        return false;
      const auto *value = std::get_if<Value>(fact.contents.get());
      return value ? isDefinedIn(*value, op)
                   : !std::holds_alternative<Null>(*fact.contents) &&
                         !std::holds_alternative<Opaque>(*fact.contents);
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

namespace {
/// The contents of a descriptor on each side of a branch, on the way to one exit.
struct Divergence {
  Block *target;
  Slot slot;
  std::array<std::shared_ptr<const Symbol>, 2> contents; ///< Null for a side that does not matter.
};
} // namespace

/// Finds the descriptors that a branch, begun at time `start`, sets or leaves in different states.
static std::vector<Divergence> findDivergences(std::array<Exits, 2> &sides, unsigned start) {
  std::vector<Divergence> found;
  for (unsigned side : {0, 1})
    for (const Exit &exit : sides[side]) {
      const Exit *twin = findExit(sides[1 - side], exit.target);
      for (const auto &[slot, fact] : exit.facts) {
        if (slot.first->kind != Object::Kind::Descriptor)
          continue;
        Divergence divergence{exit.target, slot, {}};
        divergence.contents[side] = fact.contents;
        if (twin && twin->facts.contains(slot)) {
          const Fact &other = twin->facts.at(slot);
          divergence.contents[1] = other.contents;
          if (side == 0 && !fact.agreesWith(other))
            found.push_back(std::move(divergence));
        } else if (fact.time >= start && (!twin || slot.first->allocated >= start)) {
          // A component of what only this side allocates does not exist on the other.
          found.push_back(std::move(divergence));
        }
      }
    }
  return found;
}

/// Ends both sides of an `scf.if`, which is made anew if they yield anything.
static scf::IfOp close(FoldingBuilder &emit, scf::IfOp op, std::array<Values, 2> &yielded) {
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

Exits ControlFlow::branch(Value condition, Body whenTrue, Body whenFalse) {
  if (std::optional<int64_t> known = getConstant(condition))
    return *known ? whenTrue() : whenFalse();

  Block *outer = emit.getInsertionBlock();
  Location statement = emit.getPlace();
  auto op = scf::IfOp::create(emit, emit.loc, TypeRange(), condition, true, true);
  unsigned start = path.tick();
  Facts before = path.getFacts();
  std::array<Exits, 2> sides;
  for (unsigned side : {0, 1}) {
    emit.setInsertionPointToEnd(&op->getRegion(side).front());
    if (side == 1)
      path.start(std::exchange(before, {}));
    sides[side] = side == 0 ? whenTrue() : whenFalse();
  }
  emit.setInsertionPointToEnd(outer);
  emit.moveTo(statement);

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

  std::vector<Divergence> divergences = findDivergences(sides, start);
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
  scf::IfOp closed = close(emit, op, yielded);
  for (const auto &[target, slot, contents] : divergences)
    findExit(joined, target)->facts[slot] = {
        std::make_shared<Symbol>(
            mergeTargets(emit, closed, *slot.first, {contents[0].get(), contents[1].get()})),
        path.tick()};
  ValueRange results = closed.getResults();
  for (auto [exit, pair, isInner] : llvm::zip(joined, conditions, inner)) {
    exit.condition = isInner ? results.front() : emit.select(condition, pair[0], pair[1]);
    results = results.drop_front(isInner ? 1 : 0);
  }
  return joined;
}

void ControlFlow::when(Value condition, function_ref<void()> body) {
  if (path.isDead())
    return;
  path.resume(branch(
      condition,
      [&] {
        body();
        return path.leave(nullptr);
      },
      [&] { return path.leave(nullptr); }));
}

Exits ControlFlow::follow(Exits exits, Block *target, Body body) {
  Exit *found = findExit(exits, target);
  Value condition = exits.size() == 1 ? emit.boolean(true) : found->condition;
  path.start(std::move(found->facts));
  exits.erase(found);
  if (exits.size() == 1)
    exits.front().condition = emit.boolean(true);
  return branch(condition, body, [&] { return std::move(exits); });
}
