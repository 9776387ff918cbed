#include "frontend/control/Path.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

bool Fact::agreesWith(const Fact &other) const {
  if (contents == other.contents)
    return true;
  if (contents->index() != other.contents->index())
    return false;
  if (const auto *value = std::get_if<Value>(contents.get()))
    return *value == std::get<Value>(*other.contents);
  return std::holds_alternative<Null>(*contents);
}

Exit *frontend::findExit(Exits &exits, Block *target) {
  auto *found = llvm::find_if(exits, [&](const Exit &exit) { return exit.target == target; });
  return found == exits.end() ? nullptr : found;
}

Exits Path::leave(Block *target) {
  if (dead)
    return {};
  return {{target, emit.boolean(true), std::move(facts)}};
}

void Path::resume(Exits exits) {
  dead = exits.empty();
  facts = dead ? Facts() : std::move(exits.front().facts);
}

void Path::start(Facts known) {
  facts = std::move(known);
  dead = false;
}

void Path::remember(const Slot &slot, Symbol contents) {
  facts[slot] = {std::make_shared<Symbol>(std::move(contents)), clock++};
}

std::shared_ptr<const Symbol> Path::recall(const Slot &slot) {
  auto found = facts.find(slot);
  if (found == facts.end())
    return nullptr;
  for (LoopAttempt *attempt : attempts)
    if (found->second.time < attempt->start)
      attempt->used.insert(slot);
  return found->second.contents;
}

Value Path::peek(Object &object) const {
  auto found = facts.find({&object, {}});
  const auto *value =
      found == facts.end() ? nullptr : std::get_if<Value>(found->second.contents.get());
  return value ? *value : Value();
}

void Path::restore(Checkpoint checkpoint) {
  emit.rollBack(checkpoint.mark);
  facts = std::move(checkpoint.facts);
  dead = checkpoint.dead;
}

bool Path::retryLoops(unsigned after, unsigned upTo) {
  bool found = false;
  for (LoopAttempt *attempt : attempts)
    if (after < attempt->start && attempt->start <= upTo)
      found = attempt->mustRetry = true;
  return found;
}

void Path::requestUnrolling() {
  auto innermost = llvm::find_if(llvm::reverse(attempts), [](auto *at) { return at->canUnroll; });
  if (innermost != attempts.rend())
    (*innermost)->mustUnroll = true;
}

SmallVector<Object *> Path::getKeptObjects(const Slot &slot) const {
  SmallVector<Object *> objects;
  for (LoopAttempt *attempt : attempts)
    if (auto found = attempt->kept.find(slot); found != attempt->kept.end())
      objects.append(found->second);
  return objects;
}
