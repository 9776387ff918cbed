#include "frontend/state/Arguments.h"

#include "llvm/Support/Path.h"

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
  Object *object = lifter.memory.newObject(Object::Kind::Numeric, name);
  object->argument = true;
  object->element = element;
  object->isScalar = shape.empty();
  if (dummies.back().source.isProtected)
    object->objection = "the PROTECTED module variable '" + name +
                        "' is assigned after start-up; make it a local variable or an argument";
  else if (readOnly)
    object->objection =
        "'" + name + "' is assigned to, and " +
        (dummies.back().isInit() ? "the initialiser may return only a message and an integer code"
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
  Variable variable = viewAll(emit, object, extents);
  // Reading it now gives all later uses one value.
  if (shape.empty())
    lifter.memory.read(variable);
  return variable;
}

Variable Arguments::refuseUses(const std::string &path, const Twine &reason) {
  std::string name = dummies.back().source.name + path;
  Object *object = lifter.memory.newObject(Object::Kind::Refused, name);
  object->argument = true;
  object->objection = ("'" + name + "' cannot be passed to a library: " + reason).str();
  return viewAll(emit, object);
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
                            dummies.back().isInit() || (readOnly && !isPointer));
  part.inquiry = "present";
  target.present = lifter.memory.read(addFlat(part, emit.getI1Type(), {}, true));
  part.inquiry = "lbound";
  for (Value &lower : target.lowers) {
    ++part.dimension;
    lower = emit.convert(lifter.memory.read(addFlat(part, emit.getI32Type(), {}, true)),
                         lower.getType());
  }

  Object *descriptor = lifter.memory.newObject(Object::Kind::Descriptor, target.name);
  descriptor->argument = true;
  descriptor->objection = "the argument '" + target.name +
                          "' would get other storage; allocate it, or point it, in the host";
  lifter.path.remember({descriptor, {}}, target);
  return viewAll(emit, descriptor);
}

Variable Arguments::bindData(const std::string &path, Type type, bool readOnly) {
  if (auto box = dyn_cast<fir::BaseBoxType>(type))
    return bindHeld(path, box, readOnly);
  if (auto record = dyn_cast<fir::RecordType>(type)) {
    Object *object =
        lifter.memory.newObject(Object::Kind::Record, dummies.back().source.name + path);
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
    return viewAll(emit, object);
  }

  Type element = fir::unwrapSequenceType(type);
  if (!isPassable(element))
    return refuseUses(path, kPassableTypes);
  SmallVector<int64_t> shape;
  if (auto array = dyn_cast<fir::SequenceType>(type))
    for (int64_t extent : array.getShape())
      shape.push_back((path.empty() && dummies.back().source.owner.empty()) || extent <= 0
                          ? ShapedType::kDynamic
                          : extent);
  return addFlat({"", path, "", "", 0}, getScalarType(element), shape, readOnly);
}

Symbol Arguments::bindDummy(hlfir::DeclareOp declaration, Type passed) {
  Dummy &dummy = dummies.back();
  sdf::SourceDummy &source = dummy.source;
  bool isHeld = fir::isBoxAddress(passed);
  Type type = isHeld ? fir::unwrapRefType(passed) : hlfir::getFortranElementOrSequenceType(passed);
  if (dummy.isInit() && hasAttribute(declaration, Flag::target | Flag::pointer))
    return lifter.refusals.add(
        "the initialiser could keep a pointer to '" + source.name +
        "', which the library would not follow; remove its TARGET or POINTER");

  Variable variable;
  if (isa<fir::CharacterType>(type)) {
    source.type = "character";
    ValueRange length = declaration.getTypeparams();
    source.length = length.empty() ? 0 : std::max<int64_t>(getConstant(length[0]).value_or(0), 0);
    dummy.result = lifter.memory.newObject(Object::Kind::Character, source.name);
    lifter.texts.declare(*dummy.result, source.length, source.name);
    if (dummy.isInit())
      lifter.texts.getStorage(*dummy.result).dummy.clear();
    variable = viewAll(emit, dummy.result);
    // The library does not keep the texts that an initialiser is given.
    if (dummy.isInit() && source.intent != "out" && source.intent != "inout")
      lifter.texts.assign(lifter.texts.unknown(), variable);
    dummy.result->written = false;
  } else if (dummy.isInit() && type.isInteger(32) && source.intent == "out") {
    source.type = "integer";
    variable = lifter.memory.allocate(source.name, type, {});
    dummy.result = variable.object;
  } else {
    if (auto record = dyn_cast<fir::RecordType>(type)) {
      SourceName name = demangle(record.getName());
      source.type = name.name;
      source.module = name.module;
      source.polymorphic = isa<fir::ClassType>(passed);
      if (name.module.empty() || !name.procedure.empty())
        return lifter.refusals.add("the type of '" + source.name + "' must be defined in a module");
    }
    variable = bindData("", type, source.intent == "in" || dummy.isInit());
    if (variable.object->kind == Object::Kind::Refused)
      return lifter.refusals.add(variable.object->objection);
    variable.object->takesShape = variable.getRank() > 0 && !isa<fir::BaseBoxType>(passed);
  }
  variable.object->argument = true;
  if (source.optional && isHeld)
    return lifter.refusals.add("'" + source.name +
                               "' is both OPTIONAL and a pointer or allocatable; " +
                               "declare it as only one of these");
  if (source.optional)
    variable.present =
        lifter.memory.read(addFlat({"", "", "", "present", 0}, emit.getI1Type(), {}, true));
  return getScalarType(passed) ? Symbol(lifter.memory.read(variable)) : variable;
}

SourceName frontend::getProcedureName(func::FuncOp procedure) {
  // With BIND(C), only the names of its variables still tell.
  if (!procedure.getName().starts_with("_Q") && !procedure.isDeclaration() &&
      procedure.getNumArguments() > 0)
    if (hlfir::DeclareOp dummy = findDeclaration(procedure, 0)) {
      SourceName variable = demangle(dummy.getUniqName());
      return {variable.module, "", variable.procedure, variable.inSubmodule};
    }
  return demangle(procedure.getName());
}

void Arguments::addProcedure(func::FuncOp procedure, StringRef name) {
  using Trait = fir::FortranProcedureFlagsEnum;
  auto has = [&](Trait trait) {
    auto traits = procedure->getAttrOfType<fir::FortranProcedureFlagsEnumAttr>("fir.proc_attrs");
    return traits && bitEnumContainsAny(traits.getValue(), trait);
  };
  SourceName symbol = demangle(procedure.getName());
  sdf::SourceProcedure &source = procedures.emplace_back();
  source.name = name;
  source.module = symbol.module;
  source.pure = has(Trait::pure);
  source.elemental = has(Trait::elemental);
  source.runsOnHost =
      procedures.size() > 1 && lifter.compilation.options.moduleState == ModuleState::Host;
  auto line = dyn_cast<FileLineColLoc>(shorten(procedure.getLoc()));
  if (!procedure.getName().starts_with("_Q"))
    source.label = procedure.getName();
  else if (line && lifter.compilation.sources.isPrivateProcedure(symbol))
    source.privateAt = (line.getFilename().strref() + ":" + Twine(line.getLine())).str();
  emit.moveTo(procedure.getLoc());
  if (source.runsOnHost && !source.privateAt.empty())
    lifter.refusals.add("the host must be able to call '" + name +
                        "', which is PRIVATE; give --init the public procedure that calls it");
}

void Arguments::skip(func::FuncOp init, StringRef name) {
  addProcedure(init, name);
  procedures.back().onlyOnHost = true;
  if (SourceName own = getProcedureName(init); own.name == name)
    procedures.back().module = own.module;
}

Variable Arguments::bindVariable(fir::GlobalOp global) {
  const Sources &sources = lifter.compilation.sources;
  SourceName name = sources.getVariableName(global.getSymName());
  sdf::SourceDummy source;
  source.name = name.name;
  source.owner = name.module;
  source.isProtected = sources.isProtected(name);
  emit.moveTo(global.getLoc());
  dummies.push_back({source, global.getLoc(), procedures.size() - 1, nullptr});
  return bindData("", global.getType(), dummies.back().isInit());
}

SmallVector<Symbol, 0> Arguments::bind(func::FuncOp procedure, StringRef name) {
  addProcedure(procedure, name);
  if (procedure.getNumResults() != 0)
    lifter.refusals.add("'" + name + "' is a function; lift a subroutine that calls it");

  SmallVector<Symbol, 0> actuals;
  for (auto [position, passed] : llvm::enumerate(procedure.getArgumentTypes())) {
    hlfir::DeclareOp declaration = findDeclaration(procedure, position);
    if (!declaration) {
      actuals.push_back(lifter.refusals.add("argument " + Twine(position + 1) + " of '" + name +
                                            "' is a procedure; call that by its name"));
      continue;
    }
    emit.moveTo(declaration.getLoc());
    sdf::SourceDummy source;
    source.name = demangle(declaration.getUniqName()).name;
    source.intent = getIntent(declaration);
    source.optional = hasAttribute(declaration, Flag::optional);
    source.byValue = hasAttribute(declaration, Flag::value);
    dummies.push_back({source, declaration.getLoc(), procedures.size() - 1, nullptr});
    actuals.push_back(bindDummy(declaration, passed));
  }
  return actuals;
}

Outputs Arguments::getOutputs(size_t procedure) const {
  Outputs outputs;
  outputs.isInit = procedure != kEntry;
  if (procedures[procedure].runsOnHost)
    return outputs;
  for (const Dummy &dummy : dummies)
    if (dummy.procedure == procedure && dummy.result && dummy.source.intent != "in")
      (dummy.source.type == "character" ? outputs.texts : outputs.integers).push_back(dummy.result);
  for (const Flat &flat : flats) {
    const Object &object = *flat.object;
    if (dummies[flat.dummy].procedure == procedure && dummies[flat.dummy].source.owner.empty() &&
        !flat.readOnly && object.isScalar &&
        (object.element.isInteger(32) || object.element.isInteger(64)))
      outputs.integers.push_back(flat.object);
  }
  return outputs;
}

/// The generated initialiser only keeps its inputs, so it can return nothing but a constant.
void Arguments::recordInitText(Dummy &dummy, bool hasCode) {
  const PhraseBook &book = lifter.texts.book;
  SmallVector<unsigned, 1> phrases = lifter.texts.read(*dummy.result).phrases;
  // An error is reported by the first call. An INTENT(OUT) that is not assigned is undefined.
  bool mayDropMessages = hasCode && phrases.size() > 1;
  llvm::erase_if(phrases, [&](unsigned number) {
    return book[number].kind == "argument" || (mayDropMessages && isMessage(book[number]));
  });
  if (phrases.size() == 1 && book[phrases.front()].kind.empty()) {
    dummy.source.text = book[phrases.front()].text;
  } else if (!phrases.empty()) {
    dummy.source.text = "";
    lifter.compilation.warnings.push_back(
        {dummy.loc, "what '" + dummy.source.name +
                        "' returns is known only at run time, so the generated initialiser leaves "
                        "it blank; with --module-state=host it runs the original"});
  }
}

void Arguments::recordResults(size_t procedure) {
  if (lifter.path.isDead() || procedures[procedure].runsOnHost)
    return;
  bool hasCode =
      llvm::any_of(getOutputs(procedure).integers, [](Object *code) { return code->mirror; });
  for (Dummy &dummy : dummies) {
    if (dummy.procedure != procedure || !dummy.result || !dummy.result->written)
      continue;
    if (dummy.source.type == "character" && dummy.isInit()) {
      recordInitText(dummy, hasCode);
    } else if (dummy.source.type == "character") {
      dummy.source.text = lifter.texts.getLiteral(lifter.texts.read(*dummy.result));
    } else {
      dummy.source.number = getConstant(lifter.memory.read(viewAll(emit, dummy.result)));
      if (!dummy.source.number && dummy.result->mirror)
        dummy.source.number = 0;
      dummy.isUnknown = !dummy.source.number;
    }
  }
}

void Arguments::collectResults(sdf::Interface &interface) {
  Outputs outputs = getOutputs(kEntry);
  const PhraseBook &book = lifter.texts.book;
  int64_t tag = 0;
  for (Object *text : outputs.texts) {
    sdf::SourceResult result{++tag, text->name, "", false, {}};
    for (unsigned number : lifter.errorExits.getReplied(*text))
      result.phrases.push_back({number, book[number]});
    if (!llvm::all_of(result.phrases, [](auto &entry) { return isExact(entry.phrase); }))
      lifter.compilation.warnings.push_back(
          {llvm::find_if(dummies, [&](const Dummy &dummy) { return dummy.result == text; })->loc,
           "a text that '" + text->name +
               "' may return is not known exactly, and has ... for the parts that are missing; "
               "build "
               "it from constants, arguments, TRIM, ADJUSTL, // and WRITEs of scalars"});
    if (!result.phrases.empty())
      interface.results.push_back(std::move(result));
  }
  for (Object *integer : outputs.integers) {
    ++tag;
    for (const Flat &flat : flats)
      if (flat.object == integer && (integer->replied || integer->mirror) &&
          !flat.part.argument.empty())
        interface.results.push_back({tag, "", flat.part.argument, integer->mirror != nullptr, {}});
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
  if (!dummy.isInit() && dummy.source.owner.empty() && stem == dummy.source.name)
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
  for (const Dummy &dummy : dummies)
    if (dummy.isUnknown) {
      emit.moveTo(dummy.loc);
      lifter.refusals.add(
          "what '" + dummy.source.name +
          "' returns is known only at run time; give it one constant value, or pass "
          "--module-state=host");
    }
  llvm::StringSet<> taken = {procedures[kEntry].name};
  for (const Dummy &dummy : dummies)
    if (!dummy.isInit() && dummy.source.owner.empty())
      taken.insert(dummy.source.name);
  BitVector unused(flats.size());
  for (auto [position, flat] : llvm::enumerate(flats)) {
    // A part without uses stays if another part of the same component has any.
    bool isValue = flat.part.inquiry.empty();
    bool needed = llvm::any_of(flats, [&, &self = flat](const Flat &other) {
      bool related = isValue && other.dummy == self.dummy && other.part.path == self.part.path;
      return (related || &other == &self) &&
             (!other.object->container.use_empty() || other.object->replied);
    });
    unused[position] =
        !needed && !(isValue && flat.part.path.empty() && dummies[flat.dummy].source.owner.empty());
    if (unused[position])
      continue;
    flat.part.argument = claimName(flat, taken);
    dummies[flat.dummy].source.parts.push_back(flat.part);
    declare(position, flat);
  }
  program.setType(emit.getFunctionType(program.getBody()->getArgumentTypes(), {}));

  for (auto shape : program.getOps<sdf::ShapeOp>())
    if (!llvm::all_of(shape.getExtents(), sdf::isKnownAtEntry)) {
      emit.moveTo(
          dummies[flats[cast<BlockArgument>(shape.getContainer()).getArgNumber()].dummy].loc);
      lifter.refusals.add(
          "the extents of '" + sdf::getName(shape.getContainer()) +
          "' depend on something other than scalar INTENT(IN) arguments; declare it "
          "with an assumed shape, (:)");
    }
  std::ignore = program.eraseArguments(unused);

  for (const Dummy &dummy : dummies)
    if (dummy.source.owner.empty() || !dummy.source.parts.empty())
      procedures[dummy.procedure].dummies.push_back(dummy.source);
  sdf::Interface interface;
  interface.entry = procedures[kEntry];
  interface.inits.assign(procedures.begin() + 1, procedures.end());
  collectResults(interface);
  interface.attach(program);
}
