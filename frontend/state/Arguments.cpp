#include "frontend/state/Arguments.h"

#include "frontend/state/Declarations.h"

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

Arguments::Arguments(Lifter &lifter, sdf::ProgramOp program)
    : lifter(lifter), emit(lifter.emit), program(program), flattener(lifter, program) {}

/// That of the dummy that is being bound.
Flattener::Place Arguments::getPlace() const {
  const Dummy &dummy = dummies.back();
  return {dummies.size() - 1,          dummy.source.name, dummy.global,
          dummy.source.intent == "in", dummy.isInit(),    dummy.source.isPrivate};
}

/// A scalar CHARACTER dummy, through which the procedure may return a text.
Variable Arguments::bindMessage(hlfir::DeclareOp declaration) {
  Dummy &dummy = dummies.back();
  sdf::SourceDummy &source = dummy.source;
  ValueRange length = declaration.getTypeparams();
  source.length = length.empty() ? 0 : std::max<int64_t>(getConstant(length[0]).value_or(0), 0);
  dummy.result = lifter.memory.newObject(Object::Kind::Character, source.name);
  // An initialiser's dummy may have the name of one of the entry's.
  std::string input =
      dummy.isInit() ? "%" + procedures.back().name + "%" + source.name : source.name;
  lifter.texts.declare(*dummy.result, source.length, input);
  if (source.intent != "out")
    flattener.addText(input, getPlace(), 0);
  if (dummy.isInit())
    lifter.texts.getStorage(*dummy.result).dummy.clear();
  dummy.result->written = false;
  return viewAll(emit, dummy.result);
}

Symbol Arguments::bindDummy(hlfir::DeclareOp declaration, Type passed) {
  Dummy &dummy = dummies.back();
  sdf::SourceDummy &source = dummy.source;
  bool isHeld = fir::isBoxAddress(passed);
  Type data = hlfir::getFortranElementOrSequenceType(declaration.getMemref().getType());
  Type element = fir::unwrapSequenceType(data);
  if (dummy.isInit() && hasAttribute(declaration, Flag::target | Flag::pointer))
    return lifter.refusals.add("the initialiser could keep a pointer to '" + source.name +
                               "', which the library would not follow; pass --module-state=host");
  if (source.optional && isHeld)
    return lifter.refusals.add("'" + source.name + "' is both OPTIONAL and a pointer or " +
                               "allocatable; declare it as only one of these");
  auto array = dyn_cast<fir::SequenceType>(data);
  bool isExplicitShape = array && !isHeld && !isa<fir::BaseBoxType>(passed);
  if (array && isa<fir::RecordType, fir::CharacterType>(element)) {
    source.rank = array.getDimension();
    source.isExplicitShape = isExplicitShape;
  }
  if (auto text = dyn_cast<fir::CharacterType>(element)) {
    source.type = "character";
    source.length = text.hasConstantLen() ? text.getLen() : 0;
  }
  if (auto record = dyn_cast<fir::RecordType>(element)) {
    SourceName name = demangle(record.getName());
    source.type = name.name;
    source.module = name.module;
    source.polymorphic = isa<fir::ClassType>(fir::unwrapRefType(passed));
    source.holder = getHolder(fir::unwrapRefType(passed));
    if (name.module.empty() || !name.procedure.empty())
      return lifter.refusals.add("the type of '" + source.name + "' must be defined in a module");
  }

  Variable variable;
  if (isa<fir::CharacterType>(data) && !isHeld) {
    variable = bindMessage(declaration);
  } else if (dummy.isInit() && data.isInteger(32) && !isHeld && source.intent == "out") {
    source.type = "integer";
    variable = lifter.memory.allocate(source.name, data, {});
    dummy.result = variable.object;
  } else {
    variable = flattener.bind(getPlace(), isHeld ? fir::unwrapRefType(passed) : data);
    // The generated module can declare a record, so only its uses are refused.
    if (variable.object->kind == Object::Kind::Refused && source.module.empty())
      return lifter.refusals.add(variable.object->objection);
    variable.object->takesShape = isExplicitShape && variable.getRank() > 0;
  }
  variable.object->argument = true;
  if (source.optional)
    variable.present = flattener.ask(getPlace(), {"", "", "", "present", 0}, emit.getI1Type());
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
  auto line = dyn_cast<FileLineColLoc>(shorten(procedure.getLoc()));
  if (!procedure.getName().starts_with("_Q"))
    source.label = procedure.getName();
  else if (line && lifter.compilation.sources.isPrivateProcedure(symbol))
    source.privateAt = (line.getFilename().strref() + ":" + Twine(line.getLine())).str();
  emit.moveTo(procedure.getLoc());
}

void Arguments::skip(func::FuncOp init, StringRef name) {
  addProcedure(init, name);
  sdf::SourceProcedure &source = procedures.back();
  source.onlyOnHost = true;
  source.prototype = declarePrototype(init, lifter.compilation.sources);
  SourceName own = getProcedureName(init);
  if (own.name == name)
    source.module = own.module;
  if (!source.privateAt.empty())
    lifter.refusals.add("the host must be able to call '" + name +
                        "', which is PRIVATE; give --init the public procedure that calls it, or "
                        "pass --module-state=library");
}

/// Whether data of this type has a PRIVATE component, short of those behind pointers.
static bool hasPrivateComponent(Type type, const Sources &sources) {
  auto record = dyn_cast<fir::RecordType>(hlfir::getFortranElementType(type));
  return record && llvm::any_of(record.getTypeList(), [&](const auto &field) {
           return sources.isPrivate(demangle(record.getName()), field.first) ||
                  (getHolder(field.second).empty() && hasPrivateComponent(field.second, sources));
         });
}

Symbol Arguments::bindVariable(fir::GlobalOp global) {
  const Sources &sources = lifter.compilation.sources;
  ModuleVariables &variables = lifter.compilation.variables;
  SourceName name = sources.getVariableName(global.getSymName());
  emit.moveTo(global.getLoc());
  // A buffer for messages. What it holds is neither taken from the host nor returned.
  if (isa<fir::CharacterType>(global.getType()) && variables.isChangedByEntry(global)) {
    Variable buffer = lifter.memory.allocate(name.name, global.getType(), {});
    lifter.texts.assign(lifter.texts.unknown(), buffer);
    return buffer;
  }

  sdf::SourceDummy source;
  source.name = name.name;
  source.owner = name.procedure.empty() ? name.module : name.procedure;
  source.isProtected = sources.isProtected(name);
  source.isPrivate = (!sources.isExposed(name) && !source.isProtected) ||
                     hasPrivateComponent(global.getType(), sources);
  if (source.isPrivate || source.isProtected) {
    source.storage = declareLayout(name.name, global.getType());
    source.label = global.getSymName().starts_with("_Q") ? "" : global.getSymName();
    if (!source.storage)
      return Opaque{"the type of '" + name.name +
                    "' cannot be declared outside its module; make "
                    "the variable and its components PUBLIC"};
  }
  dummies.push_back({source, global.getLoc(), kEntry, nullptr, false, global});
  return flattener.bind(getPlace(), global.getType());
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
  if (lifter.path.isDead())
    return;
  for (const Flattener::Held &each : flattener.held)
    if (procedure == kEntry &&
        std::holds_alternative<Null>(lifter.descriptors.getTarget(each.descriptor)))
      endsWithoutTarget.insert(each.descriptor.object);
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

/// The generated module can build a message only from the entry's scalar CHARACTER dummies.
static sdf::Phrase hideOtherInputs(sdf::Phrase phrase) {
  if (StringRef(phrase.text).starts_with("%") &&
      (phrase.kind == "argument" || phrase.kind == "fit"))
    return {"unknown", "...", 0, {}};
  for (sdf::Phrase &part : phrase.parts)
    part = hideOtherInputs(part);
  return phrase;
}

void Arguments::collectResults(sdf::Interface &interface) {
  Outputs outputs = getOutputs(kEntry);
  const PhraseBook &book = lifter.texts.book;
  int64_t tag = 0;
  for (Object *text : outputs.texts) {
    sdf::SourceResult result{++tag, text->name, "", false, {}};
    for (unsigned number : lifter.errorExits.getReplied(*text))
      result.phrases.push_back({number, hideOtherInputs(book[number])});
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
  if (!flat.part.text.empty())
    stem += "_" + StringRef(flat.part.text)
                      .take_while([](char c) { return llvm::isAlnum(c) || c == '_'; })
                      .lower();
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

/// A part without uses stays if another part of the same component has any.
BitVector Arguments::findUnused() {
  auto isUsed = [](const Flat &flat) {
    return flat.object->replied ||
           !llvm::all_of(flat.object->container.getUsers(), llvm::IsaPred<sdf::ShapeOp>);
  };
  auto hasShape = [](const Flat &flat) {
    return llvm::any_of(flat.object->container.getUsers(), llvm::IsaPred<sdf::ShapeOp>);
  };
  std::set<std::pair<size_t, std::string>> used;
  DenseSet<size_t> shaped;
  for (const Flat &flat : llvm::make_filter_range(flats, isUsed)) {
    used.emplace(flat.dummy, flat.part.path);
    if (hasShape(flat))
      shaped.insert(flat.dummy);
  }
  BitVector unused(flats.size());
  for (auto [position, flat] : llvm::enumerate(flats)) {
    bool isValue = flat.part.inquiry.empty();
    bool isWhole = isValue && flat.part.path.empty() && !dummies[flat.dummy].global;
    // One component tells the generated module the extents of an array of records.
    unused[position] = !isUsed(flat) && !isWhole &&
                       !(isValue && used.contains({flat.dummy, flat.part.path})) &&
                       !(hasShape(flat) && shaped.insert(flat.dummy).second);
    if (unused[position])
      for (Operation *shape : llvm::to_vector(flat.object->container.getUsers()))
        shape->erase();
  }
  return unused;
}

std::vector<PassedVariable> Arguments::listVariables() const {
  std::map<std::pair<size_t, std::string>, PassedVariable> found;
  auto get = [&](size_t dummy, const std::string &path) -> PassedVariable & {
    PassedVariable fresh{dummies[dummy].global, path, dummies[dummy].source.name + path};
    return found.try_emplace({dummy, path}, fresh).first->second;
  };
  for (const Flat &flat : flats) {
    if (!dummies[flat.dummy].global || flat.part.argument.empty())
      continue;
    PassedVariable &variable = get(flat.dummy, flat.part.path);
    variable.arguments.push_back(flat.part.argument);
    if (flat.object->written)
      variable.written = flat.part.argument;
    variable.isPointer =
        flat.part.holder == "pointer" ||
        llvm::any_of(flat.part.parents, [](auto &parent) { return parent.holder == "pointer"; });
  }
  for (const Flattener::Held &each : flattener.held) {
    if (!each.place.global || !each.descriptor.object->written)
      continue;
    PassedVariable &variable = get(each.place.dummy, each.place.path);
    variable.isRebound = true;
    variable.endsWithoutTarget = endsWithoutTarget.contains(each.descriptor.object);
    for (const Flat &flat : flats)
      if (flat.dummy == each.place.dummy && !flat.part.argument.empty() &&
          StringRef(flat.part.path).starts_with(each.place.path + "%"))
        variable.arguments.push_back(flat.part.argument);
  }
  auto variables = llvm::make_second_range(found);
  return {variables.begin(), variables.end()};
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
  BitVector unused = findUnused();
  for (auto [position, flat] : llvm::enumerate(flats)) {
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

  for (const Flat &flat : flats)
    if (Dummy &dummy = dummies[flat.dummy];
        dummy.global && !flat.part.argument.empty() && !flat.object->isScalar)
      dummy.source.isSteady = lifter.compilation.variables.isSteady(dummy.global);
  for (const Dummy &dummy : dummies)
    if (dummy.source.owner.empty() || !dummy.source.parts.empty())
      procedures[dummy.procedure].dummies.push_back(dummy.source);
  sdf::Interface interface;
  interface.entry = procedures[kEntry];
  interface.inits.assign(procedures.begin() + 1, procedures.end());
  collectResults(interface);
  interface.attach(program);
}
