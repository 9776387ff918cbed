// Calls of Flang's run-time library, and the error paths and messages that most of them serve.
#include "frontend/Lifter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static std::string toMessage(StringRef text) {
  return llvm::join(llvm::split(text.trim(), Text::kUnknown), "...");
}

std::string Lifter::getText(const Symbol &symbol) {
  if (const auto *text = std::get_if<Text>(&symbol))
    return text->text;
  const auto *variable = std::get_if<Variable>(&symbol);
  if (variable && variable->object->kind == Object::Kind::Character)
    if (std::shared_ptr<const Symbol> known = recall({variable->object, {}}))
      return std::get<Text>(*known).text;
  return std::string(1, Text::kUnknown);
}

void Lifter::fail(const std::string &message) {
  std::string whole = std::exchange(printed, "") + " " + message;
  sdf::FailOp::create(emit, emit.loc, toMessage(whole));
  dead = true;
  failing = nullptr;
}

/// Whether these operations only release storage.
static bool onlyCleansUp(Block::iterator begin, Block::iterator end) {
  return std::none_of(begin, end, [](Operation &top) {
    return top
        .walk([](Operation *op) {
          auto call = dyn_cast<fir::CallOp>(op);
          bool works =
              call ? !call.getCallee() ||
                         !call.getCallee()->getRootReference().strref().starts_with("_Fortran")
                   : isa<hlfir::AssignOp, hlfir::RegionAssignOp>(op);
          return works ? WalkResult::interrupt() : WalkResult::advance();
        })
        .wasInterrupted();
  });
}

/// Whether the procedure has nothing left to do after this block.
static bool leadsToReturn(Block *block) {
  llvm::SmallPtrSet<Block *, 4> seen;
  while (seen.insert(block).second && !isa<func::ReturnOp>(block->back())) {
    Block::iterator rest;
    if (auto jump = dyn_cast<cf::BranchOp>(block->back())) {
      block = jump.getDest();
      rest = block->begin();
    } else if (auto choice = dyn_cast<fir::IfOp>(block->getParentOp())) {
      block = choice->getBlock();
      rest = std::next(choice->getIterator());
    }
    if (rest == Block::iterator() || !onlyCleansUp(rest, block->end()))
      return false;
  }
  return isa<func::ReturnOp>(block->back());
}

/// Whether `op`, which gives a text, is followed by no more work, and goes with a RETURN statement
/// or with a constant code other than 0.
static bool isErrorPath(Operation *op) {
  Block *block = op->getBlock();
  auto jump = dyn_cast<cf::BranchOp>(block->back());
  bool deliberate =
      jump && isa<func::ReturnOp>(jump.getDest()->back()) && jump.getDest() != block->getNextNode();
  for (Operation &other : *block) {
    auto assignment = dyn_cast<hlfir::AssignOp>(other);
    Type type =
        assignment ? hlfir::getFortranElementOrSequenceType(assignment.getLhs().getType()) : Type();
    if (type && isa<IntegerType, fir::LogicalType, fir::CharacterType>(type))
      deliberate |= getConstant(assignment.getRhs()).value_or(0) != 0;
    else if (op->isBeforeInBlock(&other) &&
             !onlyCleansUp(other.getIterator(), std::next(other.getIterator())))
      return false;
  }
  return deliberate && leadsToReturn(block);
}

/// Text that a CHARACTER argument is given on an error path becomes the message of a failure.
void Lifter::assignText(const std::string &text, const Variable &target, Operation *op) {
  Object &object = *target.object;
  bool conditional = !isa<sdf::ProgramOp>(emit.getInsertionBlock()->getParentOp());
  if (!object.objection.empty()) {
    refuse(object.objection);
  } else if (object.argument && conditional && !StringRef(text).trim().empty() && op &&
             isErrorPath(op)) {
    object.messages.insert(toMessage(text));
    failing = op->getBlock();
    printed = text;
  } else {
    object.written = true;
    object.texts.insert(StringRef(text).rtrim().str());
    remember({&object, {}}, Text{text});
  }
}

/// An error code that was set beside the message goes with the failure. Storing it here would tie
/// the iterations of the enclosing loops together.
void Lifter::failWithMessage() {
  std::string message = toMessage(printed);
  for (auto write : llvm::make_early_inc_range(emit.getInsertionBlock()->getOps<sdf::WriteOp>()))
    for (Object &object : objects)
      if (object.argument && object.container == write.getContainer() &&
          object.element != emit.getI1Type() && write.getIndices().empty() &&
          getConstant(write.getValue())) {
        object.errorCodes[message] = getConstant(write.getValue()).value_or(0);
        write.erase();
        break;
      }
  fail("");
}

Symbol Lifter::transferOutput(StringRef name, fir::CallOp op) {
  if (name.starts_with("BeginInternal") && name.ends_with("Output")) {
    frame->printing.clear();
    frame->unit = getVariable(get(op.getArgs().front()));
  } else if (name.starts_with("BeginExternal") && name.ends_with("Output")) {
    frame->printing.clear();
    frame->unit.reset();
    bool stops = std::any_of(op->getIterator(), op->getBlock()->end(), [&](Operation &later) {
      auto call = dyn_cast<fir::CallOp>(later);
      return isa<fir::UnreachableOp>(later) ||
             (call && call.getCallee() &&
              compilation.failsAt(demangle(call.getCallee()->getRootReference()).name));
    });
    frame->keepsPrinting = stops;
    if (!stops && !compilation.ignores("print") && !compilation.ignores("write"))
      refuse("PRINT and WRITE are supported only just before a STOP; remove this one, or pass "
             "--ignore-call print");
  } else if (name.starts_with("Begin")) {
    frame->unit.reset();
    frame->keepsPrinting = false;
    refuse("input and file operations are not supported; do them in the host, and pass the values "
           "as arguments");
  } else if (name.starts_with("Output")) {
    std::string item =
        name == "OutputAscii" ? getText(get(op.getArgs()[1])) : std::string(1, Text::kUnknown);
    frame->printing += (frame->printing.empty() ? "" : " ") + StringRef(item).trim().str();
  } else if (name == "EndIoStatement" && frame->unit) {
    if (frame->unit->object->kind == Object::Kind::Character)
      assignText(frame->printing, *frame->unit, op);
    else
      refuse("a WRITE to an array of strings is not supported; write to one string");
  } else if (name == "EndIoStatement" && frame->keepsPrinting) {
    printed += " " + frame->printing;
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
    fail(StringRef(getText(get(op.getArgs().front()))).rtrim('\0').str());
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
    store(Text{StringRef(getText(get(op.getArgs()[1]))).trim().str()}, get(op.getArgs()[0]));
    return Null();
  }
  return refuse("the intrinsic or C function '" + name.lower() +
                "' is not supported; write it out in Fortran");
}
