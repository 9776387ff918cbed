#include "frontend/Arguments.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using Flag = fir::FortranVariableFlagsEnum;

static StringRef getIntent(hlfir::DeclareOp declaration) {
  if (hasAttribute(declaration, Flag::intent_in) || hasAttribute(declaration, Flag::value))
    return "in";
  if (hasAttribute(declaration, Flag::intent_out))
    return "out";
  return hasAttribute(declaration, Flag::intent_inout) ? "inout" : "";
}

Variable Arguments::addFlat(sdf::Part part, Type element, ArrayRef<int64_t> shape, bool readOnly) {
  std::string name = dummies.back().source.name + part.path;
  Object *object = lifter.newObject(Object::Kind::Numeric, name);
  object->argument = true;
  object->element = element;
  if (readOnly)
    object->objection =
        "'" + name + "' is assigned to, and " +
        (dummies.back().isInit ? "the initialiser may return only a message and an integer code"
                               : "is INTENT(IN); declare it INTENT(INOUT)");
  Type stored = element.isInteger(1) ? emit.getI32Type() : element;
  object->container = program.addArgument(
      name, sdf::ArrayType::get(emit.getContext(), shape, stored), sdf::Intent::InOut, emit.loc);
  flats.push_back({dummies.size() - 1, std::move(part), object, readOnly});

  Values extents;
  for (auto [dimension, extent] : llvm::enumerate(shape))
    extents.push_back(ShapedType::isStatic(extent)
                          ? emit.index(extent)
                          : sdf::ExtentOp::create(emit, emit.loc, emit.getIndexType(),
                                                  object->container, dimension));
  Variable variable = lifter.viewAll(object, extents);
  // Reading it now gives all later uses one value.
  if (shape.empty())
    lifter.read(variable);
  return variable;
}

Variable Arguments::refuseUses(const std::string &path, const Twine &reason) {
  std::string name = dummies.back().source.name + path;
  Object *object = lifter.newObject(Object::Kind::Refused, name);
  object->argument = true;
  object->objection = ("'" + name + "' cannot be passed to a library: " + reason).str();
  return lifter.viewAll(object, {});
}

static bool isPassable(Type element) {
  auto logical = dyn_cast<fir::LogicalType>(element);
  return getScalarType(element) && (!logical || logical.getFKind() == 4);
}

static constexpr StringLiteral kPassableTypes =
    "use REAL or INTEGER of 4 or 8 bytes, default LOGICAL, or a scalar of a derived type";

/// A pointer or allocatable, whose bounds and status come with it.
Variable Arguments::bindHeld(const std::string &path, fir::BaseBoxType box, bool readOnly) {
  Type type = hlfir::getFortranElementOrSequenceType(box);
  Type element = fir::unwrapSequenceType(type);
  if (!isPassable(element))
    return refuseUses(path, "a pointer or allocatable must be numeric or default LOGICAL");
  bool isPointer = isa<fir::PointerType>(box.getEleTy());
  auto array = dyn_cast<fir::SequenceType>(type);
  SmallVector<int64_t> shape(array ? array.getDimension() : 0, ShapedType::kDynamic);
  sdf::Part part{"", path, isPointer ? "pointer" : "allocatable", "", 0};
  // INTENT(IN) does not protect the target of a pointer.
  Variable target = addFlat(part, getScalarType(element), shape,
                            dummies.back().isInit || (readOnly && !isPointer));
  part.inquiry = "present";
  target.present = lifter.read(addFlat(part, emit.getI1Type(), {}, true));
  part.inquiry = "lbound";
  for (Value &lower : target.lowers) {
    ++part.dimension;
    lower = emit.convert(lifter.read(addFlat(part, emit.getI32Type(), {}, true)), lower.getType());
  }

  Object *descriptor = lifter.newObject(Object::Kind::Descriptor, target.name);
  descriptor->argument = true;
  descriptor->objection = "the argument '" + target.name +
                          "' would get other storage; allocate it, or point it, in the host";
  lifter.remember({descriptor, {}}, target);
  return lifter.viewAll(descriptor, {});
}

Variable Arguments::bindData(const std::string &path, Type type, bool readOnly) {
  if (auto box = dyn_cast<fir::BaseBoxType>(type))
    return bindHeld(path, box, readOnly);
  if (auto record = dyn_cast<fir::RecordType>(type)) {
    Object *object = lifter.newObject(Object::Kind::Record, dummies.back().source.name + path);
    object->argument = true;
    object->element = record;
    for (const auto &[name, field] : record.getTypeList()) {
      std::string inner = (path + "%").append(name);
      bool hidden = lifter.compilation.sources.isPrivate(demangle(record.getName()), name);
      object->fields.push_back((hidden ? refuseUses(inner, "it is PRIVATE; make it public")
                                       : bindData(inner, field, readOnly))
                                   .object);
      if (auto array = dyn_cast<fir::SequenceType>(field))
        object->fields.back()->ownShape.assign(array.getShape());
    }
    return lifter.viewAll(object, {});
  }

  Type element = fir::unwrapSequenceType(type);
  if (!isPassable(element))
    return refuseUses(path, kPassableTypes);
  SmallVector<int64_t> shape;
  if (auto array = dyn_cast<fir::SequenceType>(type))
    for (int64_t extent : array.getShape())
      shape.push_back(path.empty() || extent <= 0 ? ShapedType::kDynamic : extent);
  return addFlat({"", path, "", "", 0}, getScalarType(element), shape, readOnly);
}

Symbol Arguments::bindDummy(hlfir::DeclareOp declaration, Type passed) {
  Dummy &dummy = dummies.back();
  sdf::SourceDummy &source = dummy.source;
  bool isHeld = fir::isBoxAddress(passed);
  Type type = isHeld ? fir::unwrapRefType(passed) : hlfir::getFortranElementOrSequenceType(passed);
  if (dummy.isInit && hasAttribute(declaration, Flag::target | Flag::pointer))
    return lifter.refuse("the initialiser could keep a pointer to '" + source.name +
                         "', which the library would not follow; remove its TARGET or POINTER");

  Variable variable;
  if (isa<fir::CharacterType>(type)) {
    source.type = "character";
    ValueRange length = declaration.getTypeparams();
    source.length = length.empty() ? 0 : std::max<int64_t>(getConstant(length[0]).value_or(0), 0);
    variable = lifter.allocate(source.name, type, {});
    dummy.result = variable.object;
  } else if (dummy.isInit && type.isInteger(32) && source.intent == "out") {
    source.type = "integer";
    variable = lifter.allocate(source.name, type, {});
    dummy.result = variable.object;
  } else {
    if (auto record = dyn_cast<fir::RecordType>(type)) {
      SourceName name = demangle(record.getName());
      source.type = name.name;
      source.module = name.module;
      if (name.module.empty() || !name.procedure.empty())
        return lifter.refuse("the type of '" + source.name + "' must be defined in a module");
    }
    variable = bindData("", type, source.intent == "in" || dummy.isInit);
    if (variable.object->kind == Object::Kind::Refused)
      return lifter.refuse(variable.object->objection);
    variable.object->takesShape = variable.getRank() > 0 && !isa<fir::BaseBoxType>(passed);
  }
  variable.object->argument = true;
  if (source.optional && isHeld)
    return lifter.refuse("'" + source.name + "' is both OPTIONAL and a pointer or allocatable; " +
                         "declare it as only one of these");
  if (source.optional)
    variable.present = lifter.read(addFlat({"", "", "", "present", 0}, emit.getI1Type(), {}, true));
  return getScalarType(passed) ? Symbol(lifter.read(variable)) : variable;
}

SmallVector<Symbol, 0> Arguments::bind(func::FuncOp procedure, bool isInit) {
  SourceName name = demangle(procedure.getName());
  (isInit ? interface.init.emplace() : interface.entry) = {name.name, name.module, {}};
  lifter.moveTo(procedure.getLoc());
  if (procedure.getNumResults() != 0)
    lifter.refuse("'" + name.name + "' is a function; lift a subroutine that calls it");

  SmallVector<Symbol, 0> actuals;
  for (auto [position, passed] : llvm::enumerate(procedure.getArgumentTypes())) {
    hlfir::DeclareOp declaration = findDeclaration(procedure, position);
    if (!declaration) {
      actuals.push_back(lifter.refuse("argument " + Twine(position + 1) + " of '" + name.name +
                                      "' is a procedure; call that by its name"));
      continue;
    }
    lifter.moveTo(declaration.getLoc());
    sdf::SourceDummy source;
    source.name = demangle(declaration.getUniqName()).name;
    source.intent = getIntent(declaration);
    source.optional = hasAttribute(declaration, Flag::optional);
    source.byValue = hasAttribute(declaration, Flag::value);
    dummies.push_back({source, declaration.getLoc(), isInit, nullptr});
    actuals.push_back(bindDummy(declaration, passed));
  }
  return actuals;
}

void Arguments::recordResults(bool isInit) {
  for (Dummy &dummy : dummies) {
    if (dummy.isInit != isInit || !dummy.result || !dummy.result->written || lifter.isDead())
      continue;
    std::shared_ptr<const Symbol> known = lifter.recall({dummy.result, {}});
    const auto *text = std::get_if<Text>(known.get());
    const auto *number = std::get_if<Value>(known.get());
    // Where an INTENT(OUT) is not assigned, it is undefined, and any text will do.
    std::optional<Text> only = text ? std::optional(*text) : std::nullopt;
    if (!only && dummy.source.intent == "out" && dummy.result->texts.size() == 1)
      only = Text{*dummy.result->texts.begin()};
    if (only && only->isExact())
      dummy.source.text = StringRef(only->text).rtrim();
    else if (number && getConstant(*number))
      dummy.source.number = getConstant(*number);
    else {
      lifter.moveTo(dummy.loc);
      lifter.refuse("what '" + dummy.source.name +
                    "' returns is known only at run time; give it one constant value, or an error "
                    "message or code just before a RETURN");
    }
  }
}

void Arguments::collectErrors() {
  for (const Dummy &holder : dummies) {
    if (holder.isInit || !holder.result)
      continue;
    for (const std::string &message : holder.result->messages) {
      sdf::SourceError &error = interface.errors.emplace_back();
      error.message = message;
      error.dummy = holder.source.name;
      for (const Flat &flat : flats)
        if (auto code = flat.object->errorCodes.find(message);
            code != flat.object->errorCodes.end())
          error.codes[flat.object->name] = code->second;
    }
  }
}

/// Such as `dz`, `grid_dz`, `grid_dz_lbound1` or `flux_present`.
std::string Arguments::claimName(const Flat &flat, llvm::StringSet<> &taken) const {
  constexpr size_t kLongest = 58;
  const Dummy &dummy = dummies[flat.dummy];
  std::string stem = dummy.source.name + flat.part.path;
  llvm::replace(stem, '%', '_');
  if (!flat.part.inquiry.empty())
    stem += "_" + flat.part.inquiry;
  if (flat.part.dimension > 0)
    stem += std::to_string(flat.part.dimension);
  if (!dummy.isInit && stem == dummy.source.name)
    return stem;
  std::string name = stem.substr(0, kLongest);
  for (unsigned suffix = 2; !taken.insert(name).second; ++suffix)
    name = stem.substr(0, kLongest) + "_" + std::to_string(suffix);
  return name;
}

void Arguments::declare(unsigned position, const Flat &flat) {
  Object &object = *flat.object;
  Value container = object.container;
  StringRef intent = dummies[flat.dummy].source.intent;
  if (flat.readOnly)
    intent = "in";
  else if (intent.empty() || !flat.part.path.empty() || !flat.part.holder.empty())
    intent = object.written ? "inout" : "in";
  program.setArgAttr(position, sdf::kNameAttr, emit.getStringAttr(flat.part.argument));
  if (intent != "in" || sdf::getArrayType(container).getRank() > 0) {
    program.setArgAttr(position, sdf::kIntentAttr, emit.getStringAttr(intent));
    if (object.element.isInteger(1))
      program.setArgAttr(position, sdf::kLogicalAttr, emit.getUnitAttr());
    return;
  }

  program.removeArgAttr(position, emit.getStringAttr(sdf::kIntentAttr));
  container.setType(object.element);
  for (Operation *read : llvm::to_vector(container.getUsers())) {
    // A LOGICAL is read as an integer, and compared with zero.
    if (object.element.isInteger(1))
      for (Operation *comparison : llvm::to_vector(read->getUsers())) {
        comparison->getResult(0).replaceAllUsesWith(container);
        comparison->erase();
      }
    read->getResult(0).replaceAllUsesWith(container);
    read->erase();
  }
}

void Arguments::finish() {
  llvm::StringSet<> taken = {interface.entry.name};
  for (const Dummy &dummy : dummies)
    if (!dummy.isInit)
      taken.insert(dummy.source.name);
  BitVector unused(flats.size());
  for (auto [position, flat] : llvm::enumerate(flats)) {
    // A part without uses stays if another part of the same component has any.
    bool isValue = flat.part.inquiry.empty();
    bool needed = llvm::any_of(flats, [&, &self = flat](const Flat &other) {
      bool related = isValue && other.dummy == self.dummy && other.part.path == self.part.path;
      return (related || &other == &self) &&
             (!other.object->container.use_empty() || !other.object->errorCodes.empty());
    });
    unused[position] = !needed && !(isValue && flat.part.path.empty());
    if (unused[position])
      continue;
    flat.part.argument = claimName(flat, taken);
    dummies[flat.dummy].source.parts.push_back(flat.part);
    declare(position, flat);
  }
  program.setType(emit.getFunctionType(program.getBody()->getArgumentTypes(), {}));

  for (auto shape : program.getOps<sdf::ShapeOp>())
    if (!llvm::all_of(shape.getExtents(), sdf::isKnownAtEntry)) {
      lifter.moveTo(
          dummies[flats[cast<BlockArgument>(shape.getContainer()).getArgNumber()].dummy].loc);
      lifter.refuse("the extents of '" + sdf::getName(shape.getContainer()) +
                    "' depend on something other than scalar INTENT(IN) arguments; declare it "
                    "with an assumed shape, (:)");
    }
  std::ignore = program.eraseArguments(unused);

  collectErrors();
  for (const Dummy &dummy : dummies)
    (dummy.isInit && interface.init ? *interface.init : interface.entry)
        .dummies.push_back(dummy.source);
  interface.attach(program);
}
