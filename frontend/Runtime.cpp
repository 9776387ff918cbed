// Calls of Flang's run-time library, and the error paths and messages that most of them serve.
#include "frontend/Lifter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Adds the place in the source, and the values of the DO variables around it.
void Lifter::fail(const std::string &message) {
  Values indices;
  SmallVector<StringRef> names;
  for (const auto &[name, value] : ArrayRef(doVariables).take_back(sdf::kMostReported)) {
    indices.push_back(getScalar(value, emit.getIndexType()));
    names.push_back(name);
  }
  std::string whole = std::exchange(printed, "") + " " + message;
  auto op = sdf::FailOp::create(emit, emit.loc, StringRef(whole).trim(), indices);
  if (auto line = dyn_cast<FileLineColLoc>(emit.loc))
    op.setPlace((line.getFilename().strref() + ":" + Twine(line.getLine())).str());
  if (!names.empty())
    op.setIndicesAttr(emit.getStrArrayAttr(names));
  dead = true;
}

void Lifter::failWithReply(const std::string &message, const Values &reply) {
  sdf::FailOp::create(emit, emit.loc, message, reply);
  dead = true;
}

void Lifter::endOutput() {
  Output output = std::exchange(frame->output, {});
  if (!output.unit && !output.precedesStop)
    return;
  std::string summary = llvm::join(
      llvm::map_range(output.items, [&](const Text &item) { return texts.describe(item); }), " ");
  if (!output.unit)
    printed += " " + summary;
  else if (output.unit->object->kind != Object::Kind::Character)
    refuse("a WRITE to an array of strings is not supported; write to one string");
  else if (!output.format)
    texts.assign(texts.unknown(summary), *output.unit);
  else
    texts.assign(texts.apply({"write", *output.format, 0, {}}, output.items), *output.unit);
}

Symbol Lifter::transferOutput(StringRef name, fir::CallOp op) {
  Output &output = frame->output;
  if (name.starts_with("Begin")) {
    output = {};
    output.home = emit.getInsertionBlock();
  }
  if (name.starts_with("BeginInternal") && name.ends_with("Output")) {
    output.unit = getVariable(get(op.getArgs().front()));
    if (name == "BeginInternalListOutput")
      output.format = "";
    else if (name == "BeginInternalFormattedOutput")
      output.format = texts.getLiteral(texts.get(get(op.getArgs()[2])));
  } else if (name.starts_with("BeginExternal") && name.ends_with("Output")) {
    output.precedesStop =
        std::any_of(op->getIterator(), op->getBlock()->end(), [&](Operation &later) {
          auto call = dyn_cast<fir::CallOp>(later);
          return isa<fir::UnreachableOp>(later) ||
                 (call && call.getCallee() &&
                  compilation.failsAt(demangle(call.getCallee()->getRootReference()).name));
        });
    if (!output.precedesStop && !compilation.ignores("print") && !compilation.ignores("write"))
      refuse("PRINT and WRITE are supported only just before a STOP; remove this one, or pass "
             "--ignore-call print");
  } else if (name.starts_with("Begin")) {
    refuse("input and file operations are not supported; do them in the host, and pass the values "
           "as arguments");
  } else if (name.starts_with("Output")) {
    const Symbol &item = get(op.getArgs()[1]);
    const auto *number = std::get_if<Value>(&item);
    // An item of an implied DO, an array or a record is not kept.
    bool isKept = emit.getInsertionBlock() == output.home && (number || name == "OutputAscii");
    if (!isKept)
      output.format.reset();
    output.items.push_back(number && isKept ? texts.number(*number) : texts.get(item));
  } else if (name.starts_with("Set")) {
    output.format.reset();
  } else if (name == "EndIoStatement") {
    endOutput();
  }
  return Opaque{"the status of an input or output statement is not available"};
}

/// ALLOCATE comes here for STAT=, SOURCE=, pointers and derived types.
Symbol Lifter::allocateAtRunTime(StringRef name, fir::CallOp op) {
  auto argument = [&](unsigned position) { return op.getArgs()[position]; };
  std::optional<Variable> descriptor = getVariable(get(argument(0)));
  if (!descriptor)
    return Opaque();
  Shape &bounds = frame->allocating;
  if (name == "SetBounds") {
    bounds.lowers.push_back(getIndex(argument(2)));
    bounds.extents.push_back(emit.clamp(emit.place(getIndex(argument(3)), bounds.lowers.back())));
    return Null();
  }
  if (name == "ApplyMold") {
    std::optional<Variable> mold = getVariable(get(argument(1)));
    bounds = mold ? Shape{mold->lowers, mold->extents} : Shape();
    return Null();
  }
  if (name.starts_with("Deallocate")) {
    store(Null(), *descriptor);
    return emit.number(emit.getI32Type(), 0);
  }
  if (name != "Allocate" && name != "AllocateSource")
    return refuse("this use of the pointer or allocatable '" + descriptor->name +
                  "' is not supported; use a plain ALLOCATE or pointer assignment");

  Value address = argument(0);
  while (auto conversion = address.getDefiningOp<fir::ConvertOp>())
    address = conversion.getValue();
  Type type = hlfir::getFortranElementOrSequenceType(address.getType());
  auto array = dyn_cast<fir::SequenceType>(type);
  // Explicit bounds follow those of the mold, and replace them.
  size_t rank = array ? array.getDimension() : 0;
  Shape shape = std::exchange(bounds, {});
  if (shape.extents.size() < rank)
    return refuse("the shape of '" + descriptor->name + "' is not known; give its bounds");
  Variable storage = allocate(descriptor->name, fir::unwrapSequenceType(type),
                              Values(ArrayRef(shape.extents).take_back(rank)));
  storage.lowers = Values(ArrayRef(shape.lowers).take_back(rank));
  if (name == "AllocateSource")
    assign(get(argument(1)), storage);
  else if (auto record = dyn_cast<fir::RecordType>(fir::unwrapSequenceType(type)))
    initializeRecord(storage, record, op);
  store(storage, *descriptor);
  return emit.number(emit.getI32Type(), 0);
}

Symbol Lifter::callRuntime(StringRef name, fir::CallOp op) {
  if (std::optional<Symbol> result = callMathLibrary(name, op))
    return *result;
  bool isFlangs = name.consume_front("_FortranA");
  if (isFlangs && name.consume_front("io"))
    return transferOutput(name, op);
  if (isFlangs && (name.consume_front("Allocatable") || name.consume_front("Pointer")))
    return allocateAtRunTime(name, op);

  if (std::optional<Symbol> result = isFlangs ? callArrayIntrinsic(name, op) : std::nullopt)
    return *result;

  if (name == "StopStatementText" || name == "ReportFatalUserError") {
    fail(StringRef(texts.describe(texts.get(get(op.getArgs().front())))).rtrim('\0').str());
    return Opaque();
  }
  if (name == "StopStatement") {
    const auto *code = std::get_if<Value>(&get(op.getArgs().front()));
    int64_t number = code ? getConstant(*code).value_or(0) : 0;
    fail(number == 0 ? "STOP" : "STOP " + std::to_string(number));
    return Opaque();
  }
  if (name == "Initialize" || name.starts_with("Destroy")) {
    Value box = op.getArgs().front();
    while (auto conversion = box.getDefiningOp<fir::ConvertOp>())
      box = conversion.getValue();
    auto type = dyn_cast<fir::RecordType>(hlfir::getFortranElementType(box.getType()));
    if (llvm::any_of(compilation.sources.collect<fir::TypeInfoOp>(), [&](fir::TypeInfoOp info) {
          return info.getType() == type && !info.getNoFinal();
        }))
      return refuse("a FINAL procedure is not supported; call it explicitly");
    std::optional<Variable> record = getVariable(get(box));
    if (name == "Initialize" && record && record->object->kind == Object::Kind::Record)
      initializeRecord(*record, type, op);
    return Null();
  }
  if (name == "Adjustl" || name == "Adjustr" || name == "Trim") {
    store(texts.apply(name.lower(), texts.get(get(op.getArgs()[1]))), get(op.getArgs()[0]));
    return Null();
  }
  return refuse("the intrinsic or C function '" + name.lower() +
                "' is not supported; write it out in Fortran");
}
