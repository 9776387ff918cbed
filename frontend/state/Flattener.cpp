#include "frontend/state/Flattener.h"

#include "frontend/state/Declarations.h"
#include "runtime/graupel_abi.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Flattener::Flattener(Lifter &lifter, sdf::ProgramOp program)
    : lifter(lifter), emit(lifter.emit), program(program) {
  lifter.texts.isInputEqual = [this](StringRef input, StringRef literal,
                                     ArrayRef<Value> subscripts) {
    return compareText(input, literal, subscripts);
  };
}

unsigned Flattener::Place::getOuterRank() const {
  unsigned rank = 0;
  for (const sdf::Parent &parent : parents)
    rank += parent.rank;
  return rank;
}

static ArrayRef<int64_t> getShape(Type type) {
  auto array = dyn_cast<fir::SequenceType>(type);
  return array ? array.getShape() : ArrayRef<int64_t>();
}

Values Flattener::getExtents(Value container, unsigned first, unsigned count) {
  Values extents;
  for (unsigned dimension : llvm::seq(first, first + count)) {
    int64_t extent = sdf::getArrayType(container).getShape()[dimension];
    extents.push_back(
        ShapedType::isStatic(extent)
            ? emit.index(extent)
            : sdf::ExtentOp::create(emit, emit.loc, emit.getIndexType(), container, dimension));
  }
  return extents;
}

Variable Flattener::add(const Place &place, sdf::Part part, Type element, ArrayRef<int64_t> shape,
                        bool readOnly) {
  std::string name = place.name + place.path;
  Object *object = lifter.memory.newObject(Object::Kind::Numeric, name);
  object->argument = true;
  object->element = element;
  object->isScalar = shape.empty();
  if (readOnly)
    object->objection = "'" + name + "' is assigned to, and " +
                        (place.isOfInit ? "a lifted initialiser may return only a message and an "
                                          "integer code; pass --module-state=host"
                                        : "is INTENT(IN); declare it INTENT(INOUT)");
  Type stored = element.isInteger(1) ? emit.getI32Type() : element;
  object->container = program.addArgument(
      name, sdf::ArrayType::get(emit.getContext(), shape, stored), sdf::Intent::InOut, emit.loc);
  part.path = place.path;
  part.parents = place.parents;
  flats.push_back({place.dummy, std::move(part), object, readOnly});

  Variable variable = viewAll(emit, object, getExtents(object->container, 0, shape.size()));
  // Reading it now gives all later uses one value.
  if (shape.empty())
    lifter.memory.read(variable);
  return variable;
}

Value Flattener::ask(const Place &place, sdf::Part part, Type type) {
  return lifter.memory.read(add(place, std::move(part), type, {}, true));
}

Variable Flattener::refuseUses(const Place &place, const Twine &reason) {
  std::string name = place.name + place.path;
  Object *object = lifter.memory.newObject(Object::Kind::Refused, name);
  object->argument = true;
  object->objection = ("'" + name + "' cannot be passed to a library: " + reason).str();
  return viewAll(emit, object);
}

Variable Flattener::bindNumbers(const Place &place, Type type, StringRef holder) {
  Type element = fir::unwrapSequenceType(type);
  // A dummy argument's extents are checked against its declaration, and not against a type.
  bool isFixed = (place.global || !place.path.empty()) && place.parents.empty();
  SmallVector<int64_t> shape;
  for (int64_t extent : getShape(type))
    shape.push_back(isFixed && extent > 0 ? extent : ShapedType::kDynamic);
  shape.append(place.getOuterRank(), ShapedType::kDynamic);
  sdf::Part part{"", "", holder.str(), "", 0};
  if (auto logical = dyn_cast<fir::LogicalType>(element); logical && logical.getFKind() != 4)
    part.kind = logical.getFKind();
  // INTENT(IN) does not protect the target of a pointer.
  Variable given = add(place, part, getScalarType(element), shape,
                       place.isOfInit || (place.readOnly && holder != "pointer"));
  if (!place.global || !lifter.compilation.variables.isScratch(place.global, place.path))
    return given;
  // At most the extents of the argument are still used.
  Variable scratch = lifter.memory.allocate(given.name, element, given.extents);
  scratch.object->argument = !holder.empty();
  return scratch;
}

Variable Flattener::bindComplex(const Place &place, Type type) {
  Object *object = lifter.memory.newObject(Object::Kind::Record, place.name + place.path);
  object->argument = true;
  object->element = type;
  for (const char *part : {"%re", "%im"}) {
    Place inner = place;
    inner.path += part;
    object->fields.push_back(bindNumbers(inner, getPartType(type), "").object);
  }
  return viewAll(emit, object);
}

Variable Flattener::bindRecord(Place place, Type type, StringRef holder) {
  auto record = cast<fir::RecordType>(fir::unwrapSequenceType(type));
  if (llvm::is_contained(place.records, record))
    return refuseUses(place, "its type holds itself; pass the arrays themselves");
  unsigned rank = getShape(type).size();
  if (rank > 0 || !holder.empty())
    place.parents.push_back({place.path, holder.str(), rank});
  place.records.push_back(record);
  place.readOnly &= holder != "pointer";
  Object *object = lifter.memory.newObject(Object::Kind::Record, place.name + place.path);
  object->argument = true;
  object->element = record;
  size_t first = flats.size();
  for (const auto &[name, field] : record.getTypeList()) {
    Place inner = place;
    inner.path += "%" + name;
    bool isHidden = !place.seesPrivate &&
                    lifter.compilation.sources.isPrivate(demangle(record.getName()), name);
    // Following every pointer to a record could lead through all of a model's data.
    bool isFar = !getHolder(field).empty() &&
                 isa<fir::RecordType>(hlfir::getFortranElementType(field)) &&
                 !lifter.compilation.variables.namesComponent(name);
    if (isHidden || isFar)
      object->fields.push_back(
          refuseUses(inner, isHidden ? "it is PRIVATE; make it public"
                                     : "it is used only with its whole record; use it by its name")
              .object);
    else
      object->fields.push_back(bind(inner, field).object);
    object->fields.back()->ownShape.assign(getShape(field));
  }
  if (rank == 0 || (holder.empty() && (place.global || !place.path.empty())))
    return viewAll(emit, object, getStaticExtents(emit, type));
  if (first == flats.size())
    return refuseUses(place, "it is an array of records without a component that can be passed");
  Value component = flats[first].object->container;
  return viewAll(emit, object,
                 getExtents(component, sdf::getArrayType(component).getRank() - rank, rank));
}

void Flattener::addText(StringRef input, const Place &place, unsigned rank) {
  texts.try_emplace(input, TextInput{place, rank, {}});
}

const Variable &Flattener::getAnswers(TextInput &input, StringRef literal) {
  auto [entry, isNew] = input.answers.try_emplace(literal.rtrim(' '));
  if (isNew)
    entry->second =
        add(input.place, {"", "", "", "equals", 0, entry->first().str()}, emit.getI1Type(),
            SmallVector<int64_t>(input.rank, ShapedType::kDynamic), true);
  return entry->second;
}

Value Flattener::compareText(StringRef input, StringRef literal, ArrayRef<Value> subscripts) {
  auto found = texts.find(input);
  if (found == texts.end())
    return nullptr;
  Value answers = getAnswers(found->second, literal).object->container;
  return emit.convert(emit.pure<sdf::ReadOp>(emit.getI32Type(), answers, subscripts),
                      emit.getI1Type());
}

Variable Flattener::bindText(const Place &place, Type type) {
  auto character = cast<fir::CharacterType>(fir::unwrapSequenceType(type));
  Object *object = lifter.memory.newObject(Object::Kind::Character, place.name + place.path);
  object->argument = true;
  object->objection = "the CHARACTER '" + object->name +
                      "' is assigned to; return texts through scalar CHARACTER arguments";
  // No dummy argument has such a name.
  std::string input = "%" + std::to_string(texts.size());
  unsigned rank = getShape(type).size();
  addText(input, place, rank + place.getOuterRank());
  lifter.texts.declare(*object, character.hasConstantLen() ? character.getLen() : 0, input);
  lifter.texts.getStorage(*object).selector->argument = false;
  if (rank == 0)
    return viewAll(emit, object);
  Value answers = getAnswers(texts.find(input)->second, "").object->container;
  return viewAll(emit, object, getExtents(answers, 0, rank));
}

Variable Flattener::bindValue(const Place &place, Type type, StringRef holder) {
  Type element = fir::unwrapSequenceType(type);
  if (getShape(type).size() + place.getOuterRank() > GRAUPEL_MAX_RANK)
    return refuseUses(place, "it has more than 7 dimensions");
  if (isa<fir::RecordType>(element))
    return bindRecord(place, type, holder);
  if (isa<fir::CharacterType>(element) && holder.empty())
    return bindText(place, type);
  if (getScalarType(element))
    return bindNumbers(place, type, holder);
  if (getPartType(type) && holder.empty() && place.getOuterRank() == 0 &&
      (place.global || !place.path.empty()))
    return bindComplex(place, type);
  return refuseUses(place, "use REAL or INTEGER of 4 or 8 bytes, LOGICAL, a CHARACTER that is no "
                           "pointer or allocatable, or a derived type of these");
}

/// A pointer or allocatable, whose bounds and status come with it.
Variable Flattener::bindHeld(Place place, fir::BaseBoxType box) {
  if (place.getOuterRank() > 0)
    return refuseUses(place, "it is a pointer or allocatable in an array of records; give the "
                             "component a constant shape, or pass the arrays themselves");
  Object *object = lifter.memory.newObject(Object::Kind::Descriptor, place.name + place.path);
  Variable descriptor = viewAll(emit, object);
  if (place.global && lifter.compilation.variables.isSetUpByEachCall(place.global, place.path)) {
    lifter.descriptors.nullify(descriptor);
    object->written = false;
    return descriptor;
  }

  StringRef holder = getHolder(box);
  Variable target = bindValue(place, hlfir::getFortranElementOrSequenceType(box), holder);
  if (target.object->kind == Object::Kind::Refused)
    return target;
  held.push_back({place, descriptor});
  if (target.object->kind == Object::Kind::Record)
    place.parents.push_back({place.path, holder.str(), target.getRank()});
  target.present = ask(place, {"", "", holder.str(), "present", 0}, emit.getI1Type());
  for (auto [dimension, lower] : llvm::enumerate(target.lowers))
    lower = emit.convert(
        ask(place, {"", "", holder.str(), "lbound", int64_t(dimension) + 1}, emit.getI32Type()),
        lower.getType());
  lifter.descriptors.setTarget(descriptor, target);
  object->written = false;
  object->argument = true;
  // Whether the entry may give a module variable other storage is decided when it has been lifted.
  if (!place.global)
    object->objection = "the argument '" + object->name +
                        "' would get other storage; allocate it, or point it, in the host";
  return descriptor;
}

Variable Flattener::bind(const Place &place, Type type) {
  auto box = dyn_cast<fir::BaseBoxType>(type);
  return box ? bindHeld(place, box) : bindValue(place, type, "");
}
