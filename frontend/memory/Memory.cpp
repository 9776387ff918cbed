#include "frontend/memory/Memory.h"

#include "frontend/lifter/Guards.h"
#include "frontend/messages/ErrorExits.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Object *Memory::newObject(Object::Kind kind, StringRef name) {
  Object &object = objects.emplace_back();
  object.kind = kind;
  object.name = name;
  if (kind == Object::Kind::Refused)
    object.objection = "'" + object.name +
                       "' has a type that is not supported; use REAL or INTEGER of 4 or 8 bytes, "
                       "LOGICAL, COMPLEX, or a derived type of these";
  if (kind == Object::Kind::Numeric)
    errorExits.noteObject(object, emit.getPlace());
  return &object;
}

Object *Memory::createObject(const std::string &name, Type type, const Values &extents) {
  if (Type scalar = getScalarType(type)) {
    Object *object = newObject(Object::Kind::Numeric, name);
    object->element = scalar;
    object->isScalar = extents.empty();
    object->container = emit.transient(name, scalar, extents);
    return object;
  }
  if (isa<fir::BoxType>(type) || fir::isa_ref_type(type)) {
    Object *object = newObject(Object::Kind::Descriptor, name);
    object->isAllocatable = fir::isAllocatableType(type);
    return object;
  }
  if (auto text = dyn_cast<fir::CharacterType>(type); text) {
    Object *object = newObject(Object::Kind::Character, name);
    texts.declare(*object, text.hasConstantLen() ? text.getLen() : 0, "", extents);
    return object;
  }

  // An internal procedure reaches its host's variables through a tuple.
  std::vector<fir::RecordType::TypePair> fields;
  if (auto record = dyn_cast<fir::RecordType>(type))
    fields = record.getTypeList();
  else if (Type part = getPartType(type))
    fields = {{"re", part}, {"im", part}};
  else if (auto tuple = dyn_cast<TupleType>(type))
    for (Type member : tuple.getTypes())
      fields.emplace_back("",
                          isa<fir::BoxCharType>(member) ? fir::ReferenceType::get(type) : member);
  if (!isa<fir::RecordType, TupleType>(type) && fields.empty()) {
    Object *object = newObject(Object::Kind::Refused, name);
    object->isDiscarded = true;
    return object;
  }
  Object *object = newObject(Object::Kind::Record, name);
  object->element = type;
  for (const auto &[field, fieldType] : fields) {
    Values all = getStaticExtents(emit, fieldType);
    all.append(extents);
    object->fields.push_back(
        createObject((name + "%").append(field), fir::unwrapSequenceType(fieldType), all));
    if (auto array = dyn_cast<fir::SequenceType>(fieldType))
      object->fields.back()->ownShape.assign(array.getShape());
  }
  return object;
}

Variable Memory::allocate(StringRef name, Type element, const Values &extents) {
  return viewAll(emit, createObject(name.str(), element, extents), extents);
}

Variable Memory::allocateOnHeap(StringRef name, Type element, const Values &extents) {
  Variable storage = allocate(name, element, extents);
  storage.object->allocated = path.tick();
  forEachLeaf(*storage.object, [&](Object &leaf) { leaf.allocated = storage.object->allocated; });
  return storage;
}

/// Storage that was allocated inside a branch moves out of it once it is used after that branch.
bool Memory::bringIntoScope(Object &object) {
  Operation *declaration = object.container.getDefiningOp();
  Operation *closed = declaration;
  bool leavesLoop = false;
  while (closed && !closed->getParentRegion()->isAncestor(emit.getInsertionBlock()->getParent())) {
    closed = closed->getParentOp();
    leavesLoop |= !isa<scf::IfOp>(closed);
  }
  if (closed == declaration || (!leavesLoop && succeeded(hoist(object.container, closed, closed))))
    return true;
  refusals.add(
      "'" + object.name + "' is used outside the " +
      (leavesLoop ? "loop that allocates it; allocate it before the loop"
                  : "IF that computes its size and allocates it; compute the size before the IF"));
  return false;
}

void Memory::onCurrentTarget(ArrayRef<Variable> targets,
                             function_ref<void(const Variable &)> access) {
  if (targets.size() == 1)
    return access(targets.front());
  path.resume(control.branch(
      targets.front().present,
      [&] {
        access(targets.front());
        return path.leave(nullptr);
      },
      [&] {
        onCurrentTarget(targets.drop_front(), access);
        return path.leave(nullptr);
      }));
}

static bool isTracked(const Object &object, const Values &subscripts) {
  return subscripts.empty() && !object.targets && !isa<FloatType>(object.element);
}

Value Memory::read(const Variable &variable, ArrayRef<Value> places) {
  Object &object = *variable.object;
  object.read = true;
  Values subscripts = locate(emit, variable.view, places);
  if (!object.targets && !bringIntoScope(object))
    return emit.poison(object.element);
  std::shared_ptr<const Symbol> known =
      isTracked(object, subscripts) ? path.recall({&object, {}}) : nullptr;
  Value value;
  if (known) {
    value = std::get<Value>(*known);
  } else if (object.targets) {
    Variable result = allocate("tmp", object.element, {});
    onCurrentTarget(object.targets->variables,
                    [&](const Variable &target) { write(read(target, subscripts), result); });
    value = read(result);
    path.forget({result.object, {}});
  } else {
    Type stored = sdf::getArrayType(object.container).getElementType();
    value =
        emit.convert(emit.pure<sdf::ReadOp>(stored, object.container, subscripts), object.element);
    if (isTracked(object, subscripts))
      path.remember({&object, {}}, value);
  }
  return variable.readGuard ? variable.readGuard->wrap(emit, value) : value;
}

void Memory::write(Value value, const Variable &variable, ArrayRef<Value> places) {
  Object &object = *variable.object;
  object.written = true;
  if (!object.objection.empty()) {
    refusals.add(object.objection);
    return;
  }
  value = emit.convert(value, object.element);
  if (variable.writeGuard)
    value = variable.writeGuard->wrap(emit, value);
  Values subscripts = locate(emit, variable.view, places);
  if (object.targets)
    return onCurrentTarget(object.targets->variables,
                           [&](const Variable &target) { write(value, target, subscripts); });
  if (!bringIntoScope(object))
    return;
  errorExits.noteWrite(object, value, subscripts.empty());
  if (object.mirror) {
    write(value, viewAll(emit, object.mirror, {}));
    // Each callee may clear the code again, and a store would tie a loop's iterations together.
    if (getConstant(value) && path.peek(object) == value && path.recall({&object, {}}))
      return;
  }
  if (subscripts.empty() && variable.name != "tmp")
    nameValue(value, variable.name);
  if (isTracked(object, subscripts))
    path.remember({&object, {}}, value);
  Type stored = sdf::getArrayType(object.container).getElementType();
  sdf::WriteOp::create(emit, emit.loc, emit.convert(value, stored), object.container, subscripts);
}

Value Memory::readScalar(const Symbol &symbol, Type type) {
  if (const auto *value = std::get_if<Value>(&symbol))
    return *value;
  const auto *variable = std::get_if<Variable>(&symbol);
  if (variable && variable->getRank() == 0 && variable->object->kind == Object::Kind::Numeric)
    return read(*variable);
  if (!type)
    type = emit.getIndexType();
  if (variable && variable->object->kind == Object::Kind::Refused)
    return refusals.defer(Opaque{variable->object->objection}, type);
  return refusals.defer(symbol, type);
}

std::optional<Variable> Memory::getVariable(const Symbol &symbol) {
  if (const auto *variable = std::get_if<Variable>(&symbol))
    return *variable;
  refusals.addUse(symbol);
  return std::nullopt;
}

std::optional<Expression> Memory::getExpression(const Symbol &symbol) {
  if (const auto *expression = std::get_if<Expression>(&symbol))
    return *expression;
  const auto *variable = std::get_if<Variable>(&symbol);
  if (variable && variable->object->kind == Object::Kind::Refused) {
    refusals.add(variable->object->objection);
    return std::nullopt;
  }
  bool numeric = variable && variable->object->kind == Object::Kind::Numeric;
  if (numeric && variable->getRank() > 0)
    return Expression{variable->extents, variable->origins, variable->object->element,
                      [this, array = *variable](ArrayRef<Value> at) { return read(array, at); }};
  if (!numeric && !std::holds_alternative<Value>(symbol)) {
    refusals.addUse(symbol);
    return std::nullopt;
  }
  Value scalar = readScalar(symbol, Type());
  return Expression{{}, {}, scalar.getType(), [scalar](ArrayRef<Value>) { return scalar; }};
}
