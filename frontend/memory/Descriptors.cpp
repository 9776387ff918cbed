#include "frontend/memory/Descriptors.h"

#include "frontend/memory/Targets.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Where the subscripts are not constant, asks for a loop to be unrolled so that they become so.
std::optional<Slot> Descriptors::getSlot(const Variable &variable) {
  Slot slot{variable.object, {}};
  for (Value subscript : locate(emit, variable.view, {})) {
    if (std::optional<int64_t> known = getConstant(subscript)) {
      slot.second.push_back(*known);
      continue;
    }
    path.requestUnrolling();
    refusals.add(
        "which '" + variable.object->name +
        "' is meant is known only at run time; subscript an array of pointers or allocatables "
        "with constants, or in a short loop with constant bounds");
    return std::nullopt;
  }
  return slot;
}

/// An object that stands for the current one of `targets`.
Object *Descriptors::createAlias(const std::string &name, const Targets &targets) {
  const Object &model = *targets.variables.front().object;
  if ((model.kind != Object::Kind::Numeric && model.kind != Object::Kind::Record) ||
      llvm::any_of(targets.variables, [&](const Variable &target) {
        return target.object->kind != model.kind || target.object->element != model.element;
      })) {
    Object *refused = memory.newObject(Object::Kind::Refused, name);
    refused->objection = "'" + name +
                         "' is reached through a pointer with several targets, and is not numeric "
                         "or logical; use each target by its name";
    return refused;
  }
  Object *alias = memory.newObject(model.kind, name);
  alias->element = model.element;
  alias->targets = std::make_shared<Targets>(targets);
  for (auto [position, field] : llvm::enumerate(model.fields)) {
    Values own =
        llvm::map_to_vector<4>(field->ownShape, [&](int64_t extent) { return emit.index(extent); });
    Targets components;
    for (const Variable &target : targets.variables)
      components.variables.emplace_back(getComponent(emit, target, position, own)).present =
          target.present;
    alias->fields.push_back(
        createAlias(name + "%" + StringRef(field->name).rsplit('%').second.str(), components));
    alias->fields.back()->ownShape = field->ownShape;
  }
  return alias;
}

Variable Descriptors::choose(const std::string &name, const Targets &targets) {
  Variable chosen = targets.variables.back();
  if (targets.variables.size() > 1) {
    chosen = viewAll(emit, createAlias(name, targets), chosen.extents);
    chosen.lowers = targets.variables.back().lowers;
    chosen.origins = targets.variables.back().origins;
    chosen.present = targets.variables.back().present;
  }
  for (const Variable &target : llvm::drop_end(targets.variables)) {
    chosen.present = emit.pure<arith::OrIOp>(target.present, chosen.present);
    for (Values Variable::*list : {&Variable::lowers, &Variable::extents, &Variable::origins})
      for (auto [value, own] : llvm::zip_equal(chosen.*list, target.*list))
        if (!areEquivalent(value, own))
          value = emit.select(target.present, own, value);
  }
  if (getConstant(chosen.present) == 1)
    chosen.present = nullptr;
  return chosen;
}

/// Undoes `choose` for a view of its result, so that pointers can exchange their targets.
Symbol Descriptors::expand(const Symbol &target) {
  const auto *variable = std::get_if<Variable>(&target);
  if (!variable || !variable->object->targets || !variable->view.isLinear())
    return target;
  Targets expanded;
  const std::vector<Variable> &candidates = variable->object->targets->variables;
  Value remaining = isPresent(emit, target);
  for (const Variable &candidate : candidates) {
    Variable part = *variable;
    part.object = candidate.object;
    part.view = compose(emit, candidate.view, variable->view);
    part.present = &candidate == &candidates.back()
                       ? remaining
                       : emit.pure<arith::AndIOp>(candidate.present, remaining);
    remaining = emit.select(candidate.present, emit.boolean(false), remaining);
    std::optional<Targets> one = getTargets(emit, part);
    assert(one && "a target has no vector subscript");
    llvm::append_range(expanded.variables, one->variables);
  }
  return expanded;
}

/// Makes new storage the descriptor's own. Where a loop around keeps storage of the same size for
/// it, that takes its place.
Variable Descriptors::adopt(const Slot &slot, Variable storage) {
  Object &fresh = *storage.object;
  fresh.owner = slot.first;
  for (Object *kept : path.getKeptObjects(slot))
    if (fresh.container && fresh.container.getType() == kept->container.getType() &&
        llvm::equal(fresh.container.getDefiningOp()->getOperands(),
                    kept->container.getDefiningOp()->getOperands(), areEquivalent)) {
      fresh.container.replaceAllUsesWith(kept->container);
      path.forget({kept, {}});
      storage.object = kept;
      break;
    }
  return storage;
}

Symbol Descriptors::getTarget(const Variable &descriptor) {
  std::optional<Slot> slot = getSlot(descriptor);
  if (!slot)
    return Opaque();
  if (std::shared_ptr<const Symbol> target = path.recall(*slot)) {
    const auto *several = std::get_if<Targets>(target.get());
    return several ? Symbol(choose(descriptor.name, *several)) : *target;
  }
  return Opaque{"the storage of '" + descriptor.object->name +
                "' is known only at run time; ALLOCATE it or point it at its target before the "
                "loop or IF that sets it"};
}

void Descriptors::setTarget(const Variable &descriptor, const Symbol &target) {
  descriptor.object->written = true;
  if (!descriptor.object->objection.empty()) {
    refusals.add(descriptor.object->objection);
    return;
  }
  std::optional<Slot> slot = getSlot(descriptor);
  if (!slot)
    return;
  const auto *storage = std::get_if<Variable>(&target);
  bool isNew = storage && storage->object->allocated != 0 && !storage->object->owner;
  path.remember(*slot, isNew ? Symbol(adopt(*slot, *storage)) : expand(target));
}

void Descriptors::moveTarget(const Variable &from, const Variable &to) {
  from.object->isAllocatable = to.object->isAllocatable = false;
  setTarget(to, getTarget(from));
  setTarget(from, Null());
}

Symbol Descriptors::isAssociated(const Symbol &pointer, const Symbol &target) {
  std::optional<Targets> lefts = getTargets(emit, expand(pointer));
  std::optional<Targets> rights = getTargets(emit, expand(target));
  Opaque unknown{"whether these refer to the same storage is not known; keep that in a LOGICAL"};
  if (!lefts || !rights)
    return unknown;
  Value result = emit.boolean(false);
  for (const Variable &left : lefts->variables)
    for (const Variable &right : rights->variables) {
      if (left.object != right.object && !(left.object->argument && right.object->argument) &&
          !mayShare(*left.object, *right.object))
        continue;
      if (left.object != right.object || !left.view.isLinear() || !right.view.isLinear() ||
          left.getRank() != right.getRank())
        return unknown;
      auto both = [&](Value one, Value other) { return emit.pure<arith::AndIOp>(one, other); };
      auto equal = [&](Value one, Value other) {
        return emit.compare(arith::CmpIPredicate::eq, one, other);
      };
      Value same = both(left.present, right.present);
      for (auto [one, other] : llvm::zip(left.view.offsets, right.view.offsets))
        same = both(same, equal(one, other));
      for (auto [one, other, extent, otherExtent] :
           llvm::zip(left.view.axes, right.view.axes, left.extents, right.extents)) {
        Value sameSteps =
            both(equal(one.stride, other.stride), emit.boolean(one.subscript == other.subscript));
        same = both(same, both(equal(extent, otherExtent),
                               emit.compare(arith::CmpIPredicate::sgt, extent, emit.index(0))));
        same = both(same, emit.pure<arith::OrIOp>(equal(extent, emit.index(1)), sameSteps));
      }
      result = emit.pure<arith::OrIOp>(same, result);
    }
  return result;
}

/// Descriptors in a long array, or one of run-time size, stay unknown until they are set.
void Descriptors::nullify(const Variable &descriptors) {
  constexpr int64_t kMaxCount = 256;
  int64_t count = 1;
  for (Value extent : descriptors.extents)
    count = std::min(count * getConstant(extent).value_or(0), kMaxCount);
  for (int64_t offset = 0; offset < count; ++offset)
    setTarget(descriptors.getRank() == 0
                  ? descriptors
                  : getElement(emit, descriptors,
                               delinearize(emit, emit.index(offset), descriptors.extents)),
              Null());
}

void Descriptors::invalidatePointers(const Variable &array, StringRef name) {
  for (const auto &[slot, fact] : path.getFacts())
    if (std::optional<Targets> targets = getTargets(emit, *fact.contents);
        targets && llvm::any_of(targets->variables, [&](const Variable &pointee) {
          return mayShare(*pointee.object, *array.object);
        }))
      path.remember(
          slot, Opaque{"'" + slot.first->name + "' points into '" + name.str() +
                       "', which an assignment may have moved; assign to a section, as in (:)"});
}
