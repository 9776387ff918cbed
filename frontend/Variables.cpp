// Storage: its creation, declaration, loads and stores.
#include "frontend/ErrorExits.h"
#include "frontend/Lifter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

hlfir::DeclareOp frontend::findDeclaration(func::FuncOp procedure, unsigned position) {
  for (auto declaration : procedure.front().getOps<hlfir::DeclareOp>())
    if (declaration.getDummyArgNo() == position + 1)
      return declaration;
  return {};
}

Object *Lifter::newObject(Object::Kind kind, StringRef name) {
  Object &object = objects.emplace_back();
  object.kind = kind;
  object.name = name;
  if (kind == Object::Kind::Refused)
    object.objection = "'" + object.name +
                       "' has a type that is not supported; use REAL or INTEGER of 4 or 8 bytes, "
                       "LOGICAL, or a derived type of these";
  if (errorExits && kind == Object::Kind::Numeric)
    errorExits->noteObject(object, here);
  return &object;
}

Values Lifter::getStaticExtents(Type type) {
  Values extents;
  if (auto array = dyn_cast<fir::SequenceType>(type))
    for (int64_t extent : array.getShape())
      extents.push_back(emit.index(extent));
  return extents;
}

Object *Lifter::createObject(const std::string &name, Type type, const Values &extents) {
  if (Type scalar = getScalarType(type)) {
    Object *object = newObject(Object::Kind::Numeric, name);
    object->element = scalar;
    object->isScalar = extents.empty();
    object->container = emit.transient(name, scalar, extents);
    return object;
  }
  if (isa<fir::BoxType>(type) || fir::isa_ref_type(type))
    return newObject(Object::Kind::Descriptor, name);
  if (auto text = dyn_cast<fir::CharacterType>(type); text && extents.empty()) {
    Object *object = newObject(Object::Kind::Character, name);
    texts.declare(*object, text.hasConstantLen() ? text.getLen() : 0);
    return object;
  }

  // An internal procedure reaches its host's variables through a tuple.
  std::vector<fir::RecordType::TypePair> fields;
  if (auto record = dyn_cast<fir::RecordType>(type))
    fields = record.getTypeList();
  else if (auto tuple = dyn_cast<TupleType>(type))
    for (Type member : tuple.getTypes())
      fields.emplace_back("",
                          isa<fir::BoxCharType>(member) ? fir::ReferenceType::get(type) : member);
  else
    return newObject(Object::Kind::Refused, name);
  Object *object = newObject(Object::Kind::Record, name);
  object->element = type;
  for (const auto &[field, fieldType] : fields) {
    Values all = getStaticExtents(fieldType);
    all.append(extents);
    object->fields.push_back(
        createObject((name + "%").append(field), fir::unwrapSequenceType(fieldType), all));
    if (auto array = dyn_cast<fir::SequenceType>(fieldType))
      object->fields.back()->ownShape.assign(array.getShape());
  }
  return object;
}

Variable Lifter::viewAll(Object *object, const Values &extents) {
  Variable variable;
  variable.object = object;
  variable.name = object->name;
  variable.extents = extents;
  variable.lowers.assign(extents.size(), emit.index(1));
  variable.origins = variable.lowers;
  variable.locate = [](ArrayRef<Value> places) { return Values(places); };
  return variable;
}

Variable Lifter::allocate(StringRef name, Type element, const Values &extents) {
  return viewAll(createObject(name.str(), element, extents), extents);
}

Symbol Lifter::allocate(Operation *op, Type type, ValueRange dynamic) {
  Values extents;
  if (auto array = dyn_cast<fir::SequenceType>(type))
    for (int64_t extent : array.getShape()) {
      bool known = extent != fir::SequenceType::getUnknownExtent();
      extents.push_back(known ? emit.index(extent) : getIndex(dynamic.front()));
      dynamic = dynamic.drop_front(known ? 0 : 1);
    }
  std::string name;
  if (auto unique = op->getAttrOfType<StringAttr>("uniq_name"))
    name = StringRef(demangle(unique).name).split('.').first;
  return allocate(name.empty() ? "tmp" : name, fir::unwrapSequenceType(type), extents);
}

static bool isTracked(const Object &object, const Values &subscripts) {
  return subscripts.empty() && !isa<FloatType>(object.element);
}

Value Lifter::read(const Variable &variable, ArrayRef<Value> places) {
  Object &object = *variable.object;
  object.read = true;
  Values subscripts = variable.locate(places);
  std::shared_ptr<const Symbol> known =
      isTracked(object, subscripts) ? recall({&object, {}}) : nullptr;
  Value value;
  if (known) {
    value = std::get<Value>(*known);
  } else {
    Type stored = sdf::getArrayType(object.container).getElementType();
    value =
        emit.convert(emit.pure<sdf::ReadOp>(stored, object.container, subscripts), object.element);
    if (isTracked(object, subscripts))
      remember({&object, {}}, value);
  }
  return variable.readGuard ? variable.readGuard->wrap(emit, value) : value;
}

void Lifter::write(Value value, const Variable &variable, ArrayRef<Value> places) {
  Object &object = *variable.object;
  object.written = true;
  if (!object.objection.empty()) {
    refuse(object.objection);
    return;
  }
  value = emit.convert(value, object.element);
  if (variable.writeGuard)
    value = variable.writeGuard->wrap(emit, value);
  Values subscripts = variable.locate(places);
  if (errorExits)
    errorExits->noteWrite(object, value, subscripts.empty());
  if (object.mirror) {
    write(value, viewAll(object.mirror, {}));
    // Each callee may clear the code again, and a store would tie a loop's iterations together.
    if (getConstant(value) && peek(object) == value && recall({&object, {}}))
      return;
  }
  if (subscripts.empty() && variable.name != "tmp")
    nameValue(value, variable.name);
  if (isTracked(object, subscripts))
    remember({&object, {}}, value);
  Type stored = sdf::getArrayType(object.container).getElementType();
  sdf::WriteOp::create(emit, emit.loc, emit.convert(value, stored), object.container, subscripts);
}

/// Where the subscripts are not constant, asks for a loop to be unrolled so that they become so.
std::optional<Slot> Lifter::getSlot(const Variable &variable) {
  Slot slot{variable.object, {}};
  for (Value subscript : variable.locate({})) {
    if (std::optional<int64_t> known = getConstant(subscript)) {
      slot.second.push_back(*known);
      continue;
    }
    auto innermost = llvm::find_if(llvm::reverse(attempts), [](auto *at) { return at->canUnroll; });
    if (innermost != attempts.rend())
      (*innermost)->mustUnroll = true;
    refuse("which '" + variable.object->name +
           "' is meant is known only at run time; subscript an array of pointers or allocatables "
           "with constants, or in a short loop with constant bounds");
    return std::nullopt;
  }
  return slot;
}

Symbol Lifter::load(const Symbol &address) {
  const auto *variable = std::get_if<Variable>(&address);
  if (!variable) {
    // A FORALL index is a value; an absent argument may be loaded, so long as it is not used.
    return std::holds_alternative<Null>(address) ? Symbol(Null()) : address;
  }
  Object &object = *variable->object;
  if (object.kind == Object::Kind::Refused)
    return Opaque{object.objection};
  if (object.kind == Object::Kind::Numeric && variable->getRank() == 0)
    return read(*variable);
  if (object.kind != Object::Kind::Descriptor)
    return address;
  std::optional<Slot> slot = getSlot(*variable);
  if (!slot)
    return Opaque();
  if (std::shared_ptr<const Symbol> target = recall(*slot))
    return *target;
  return Opaque{"the storage of '" + object.name +
                "' is known only at run time; ALLOCATE it or point it at its target once, outside "
                "any IF or loop that does not also hold its uses"};
}

void Lifter::store(const Symbol &value, const Symbol &address) {
  std::optional<Variable> target = getVariable(address);
  if (!target)
    return;
  if (target->object->kind != Object::Kind::Descriptor)
    assign(value, *target);
  else if (!target->object->objection.empty())
    refuse(target->object->objection);
  else if (std::optional<Slot> slot = getSlot(*target))
    remember(*slot, value);
  target->object->written = true;
}

/// Descriptors in a long array, or one of run-time size, stay unknown until they are set.
void Lifter::nullify(const Variable &descriptors) {
  constexpr int64_t kMaxCount = 256;
  int64_t count = 1;
  for (Value extent : descriptors.extents)
    count = std::min(count * getConstant(extent).value_or(0), kMaxCount);
  for (int64_t offset = 0; offset < count; ++offset)
    store(Null(),
          descriptors.getRank() == 0
              ? descriptors
              : getElement(descriptors, delinearize(emit.index(offset), descriptors.extents)));
}

Value Lifter::isPresent(const Symbol &symbol) {
  const auto *variable = std::get_if<Variable>(&symbol);
  return variable && variable->present ? variable->present
                                       : emit.boolean(!std::holds_alternative<Null>(symbol));
}

Symbol Lifter::declare(hlfir::DeclareOp op) {
  std::string name = demangle(op.getUniqName()).name;
  if (op.getStorage())
    return Opaque{"'" + name +
                  "' shares storage through EQUIVALENCE or COMMON; give it storage of its own, or "
                  "pass it as an argument"};
  Symbol symbol = get(op.getMemref());
  auto *argument = std::get_if<Variable>(&symbol);
  if (argument && std::exchange(argument->object->takesShape, false)) {
    const auto *shape = std::get_if<Shape>(&get(op.getShape()));
    if (!shape) {
      refuseUse(get(op.getShape()));
      return Opaque();
    }
    if (shape->extents.back().getDefiningOp<ub::PoisonOp>())
      return refuse("the size of the argument '" + name +
                    "' is not known; declare it with extents that are arguments, or with (:)");
    argument->extents = shape->extents;
    Values passed = llvm::map_to_vector<4>(shape->extents, [&](Value extent) {
      return emit.select(isPresent(symbol), extent, emit.index(0));
    });
    sdf::ShapeOp::create(emit, emit.loc, argument->object->container, passed);
  }
  symbol = applyShape(symbol, op.getShape());
  auto *variable = std::get_if<Variable>(&symbol);
  if (!variable)
    return symbol;

  Object &object = *variable->object;
  Type declared = fir::unwrapRefType(op.getMemref().getType());
  bool indirect = fir::isBoxAddress(op.getMemref().getType());
  if (object.kind == Object::Kind::Numeric && !indirect &&
      object.element != getScalarType(hlfir::getFortranElementType(declared)))
    return refuse("'" + name + "' differs in type from its actual argument '" + variable->name +
                  "'; declare both alike");
  if (object.kind == Object::Kind::Character && !op.getTypeparams().empty())
    variable->length =
        std::max(getConstant(op.getTypeparams()[0]).value_or(variable->length), int64_t{0});
  if (!name.empty() && !StringRef(name).contains('.'))
    variable->name = name;
  // A local is guarded where it is computed; what comes from outside, where it is used.
  if (Guard *guard = compilation.guards.find(op)) {
    if (indirect)
      return refuse("guard " + guard->name + " names the pointer or allocatable '" + name +
                    "'; give the FILE:LINE of the IF that tests it");
    (op.getMemref().getDefiningOp<fir::AllocaOp>() && !op.getDummyScope() ? variable->writeGuard
                                                                          : variable->readGuard) =
        guard;
  }
  return symbol;
}
