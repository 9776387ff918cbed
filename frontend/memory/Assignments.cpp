#include "frontend/memory/Assignments.h"

#include "frontend/memory/Overlap.h"
#include "frontend/messages/Failures.h"
#include "frontend/messages/Texts.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol Assignments::load(const Symbol &address) {
  const auto *variable = std::get_if<Variable>(&address);
  if (!variable) {
    // A FORALL index is a value; an absent argument may be loaded, so long as it is not used.
    return std::holds_alternative<Null>(address) ? Symbol(Null()) : address;
  }
  Object &object = *variable->object;
  if (object.kind == Object::Kind::Refused)
    return Opaque{object.objection};
  if (object.kind == Object::Kind::Numeric && variable->getRank() == 0)
    return memory.read(*variable);
  if (object.kind == Object::Kind::Record && getPartType(object.element) &&
      variable->getRank() == 0)
    return Complex{
        memory.readScalar(getComponent(emit, *variable, 0, {}), getPartType(object.element)),
        memory.readScalar(getComponent(emit, *variable, 1, {}), getPartType(object.element))};
  return object.kind == Object::Kind::Descriptor ? descriptors.getTarget(*variable) : address;
}

void Assignments::store(const Symbol &value, const Symbol &address) {
  std::optional<Variable> target = memory.getVariable(address);
  if (!target)
    return;
  if (target->object->kind != Object::Kind::Descriptor)
    assign(value, *target);
  else
    descriptors.setTarget(*target, value);
  target->object->written = true;
}

void Assignments::assignRecord(const Variable &value, const Variable &target) {
  for (auto [field, to] : llvm::enumerate(target.object->fields)) {
    Values own;
    for (int64_t extent : to->ownShape)
      own.push_back(emit.index(extent));
    Variable source = getComponent(emit, value, field, own);
    Variable destination = getComponent(emit, target, field, own);
    if (to->kind == Object::Kind::Descriptor) {
      // Only one that has never had a target is known to need no copying.
      if (source.object->written || source.object->argument)
        refusals.add("'" + target.name +
                     "' holds a pointer or allocatable, and is assigned as a whole; "
                     "assign its components");
      descriptors.nullify(destination);
      continue;
    }
    source = broadcast(source, destination);
    if (to->kind != Object::Kind::Refused)
      assign(source, destination);
    else if (to->argument)
      refusals.add("'" + to->name +
                   "' has a type that is not supported; assign the other components");
  }
}

void Assignments::assignText(const Symbol &value, const Variable &target, const Expression *mask) {
  const auto *array = std::get_if<Variable>(&value);
  bool isArray = array && array->getRank() > 0;
  Text scalar = isArray ? texts.unknown() : texts.get(value);
  control.forEach(target.name, target.extents, target.origins, [&](ArrayRef<Value> places) {
    control.when(mask ? mask->at(places) : emit.boolean(true), [&] {
      // Texts that move within one array are not followed.
      bool isCopied = isArray && array->object != target.object && !places.empty();
      texts.assign(isCopied ? texts.get(getElement(emit, *array, Values(places))) : scalar,
                   places.empty() ? target : getElement(emit, target, Values(places)));
    });
  });
}

void Assignments::assign(const Symbol &value, const Variable &target, const Expression *mask) {
  if (target.isScattered)
    return assign(value, pinSubscripts(target, mask), mask);
  Object &object = *target.object;
  const auto *record = std::get_if<Variable>(&value);
  if (object.kind == Object::Kind::Record && record && !mask && !getPartType(object.element) &&
      record->object->element == object.element) {
    if (mayShare(*record->object, object) && target.getRank() > 0)
      refusals.add("records of '" + target.name + "' are assigned to each other; write a DO loop");
    return assignRecord(*record, target);
  }
  if (object.kind == Object::Kind::Character)
    return assignText(value, target, mask);
  if (object.isDiscarded && !object.argument)
    return;
  if (const auto *from = std::get_if<Variable>(&value);
      from && from->object->kind == Object::Kind::Refused)
    return assign(Opaque{from->object->objection}, target, mask);
  if (std::holds_alternative<Opaque>(value) && object.kind == Object::Kind::Numeric)
    return assign(refusals.defer(value, object.element), target, mask);
  if (object.kind == Object::Kind::Record && getPartType(object.element)) {
    const auto *number = std::get_if<Complex>(&value);
    for (unsigned part : {0, 1})
      assign(number   ? Symbol(part == 0 ? number->re : number->im)
             : record ? getComponent(emit, *record, part, {})
                      : value,
             getComponent(emit, target, part, {}), mask);
    return;
  }
  if (object.kind != Object::Kind::Numeric)
    return refusals.addUse(object.kind == Object::Kind::Refused ? Symbol(Opaque{object.objection})
                           : std::holds_alternative<Opaque>(value) ? value
                                                                   : Shape());
  std::optional<Expression> source = memory.getExpression(value);
  if (!source) {
    // Later uses of this variable have nothing more to report.
    path.forget({&object, {}});
    return;
  }

  Location statement = emit.getPlace();
  auto copy = [&](const Expression &from, const Variable &to) {
    control.forEach(target.name, target.extents, target.origins, [&](ArrayRef<Value> places) {
      control.when(mask ? mask->at(places) : emit.boolean(true), [&] {
        Value element = from.at(places);
        emit.moveTo(statement);
        memory.write(element, to, places);
      });
    });
  };
  if (target.getRank() == 0)
    return copy(*source, target);
  Path::Checkpoint before = path.save();
  copy(*source, target);
  if (emit.mark() == before.mark || !mayOverlap(emit.getInsertionBlock(), before.mark, object))
    return;
  path.restore(std::move(before));
  Variable buffer = memory.allocate("tmp", object.element, target.extents);
  copy(*source, buffer);
  if (std::optional<Expression> buffered = memory.getExpression(buffer))
    copy(*buffered, target);
}

void Assignments::reallocate(const Symbol &value, const Variable &target, bool keepsBounds) {
  if (const auto *from = std::get_if<Variable>(&value);
      std::holds_alternative<Text>(value) ||
      (from && from->object->kind == Object::Kind::Character))
    return store(from && from->getRank() > 0
                     ? Symbol(Opaque{"'" + target.name +
                                     "' is an allocatable array of texts; give it a fixed size"})
                     : texts.get(value),
                 target);
  Symbol current = load(target);
  std::optional<Expression> source = memory.getExpression(value);
  if (!source)
    return;
  const auto *allocated = std::get_if<Variable>(&current);
  const auto *whole = std::get_if<Variable>(&value);
  Values lowers =
      whole && keepsBounds ? whole->lowers : Values(source->extents.size(), emit.index(1));
  if (std::holds_alternative<Opaque>(current))
    return refusals.addUse(current);
  if (allocated && (source->extents.empty() || allocated->object->argument ||
                    llvm::equal(source->extents, allocated->extents, areEqual))) {
    for (auto [needed, had] : llvm::zip(source->extents, allocated->extents))
      control.when(emit.compare(arith::CmpIPredicate::ne, needed, had), [&] {
        failures.fail("an assignment would reallocate the argument '" + allocated->name + "'");
      });
    assign(*source, *allocated);
    if (allocated->present && !allocated->object->argument) {
      // It is allocated now, if it was not before.
      Variable kept = *allocated;
      for (auto [lower, given] : llvm::zip(kept.lowers, lowers))
        lower = emit.select(kept.present, lower, given);
      kept.present = nullptr;
      store(kept, target);
    }
    return;
  }
  Variable fresh = memory.allocateOnHeap(target.name, source->element, source->extents);
  fresh.lowers = lowers;
  if (allocated) {
    // The value may be computed from the old storage, which therefore cannot be reused.
    fresh.object->owner = target.object;
    // It keeps its bounds if the shapes turn out to agree.
    Value same = isPresent(emit, current);
    for (auto [needed, had] : llvm::zip(source->extents, allocated->extents))
      same = emit.pure<arith::AndIOp>(same, emit.compare(arith::CmpIPredicate::eq, needed, had));
    for (auto [lower, old] : llvm::zip(fresh.lowers, allocated->lowers))
      lower = emit.select(same, old, lower);
  }
  assign(*source, fresh);
  // A pointer stays with the array if the shapes agree, and that is not known here.
  if (allocated)
    descriptors.invalidatePointers(*allocated, target.name);
  store(fresh, target);
}
