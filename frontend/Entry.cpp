#include "frontend/Entry.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using Flag = fir::FortranVariableFlagsEnum;

namespace {
/// Every argument starts as a container. One that is only read becomes a scalar at the end.
class EntryLifter {
public:
  EntryLifter(Compilation &compilation, sdf::ProgramOp program, Location loc)
      : lifter(compilation, program.getBody(), loc), emit(lifter.emit), program(program) {}

  LogicalResult lift(func::FuncOp entry);

private:
  struct Argument {
    Object *object;
    std::optional<sdf::Intent> intent;
    Location loc;
  };

  Symbol bind(func::FuncOp procedure, unsigned position);
  Variable addArgument(const std::string &name, Type type, std::optional<sdf::Intent> intent,
                       Location loc);
  void finishArguments();

  Lifter lifter;
  Emitter &emit;
  sdf::ProgramOp program;
  SmallVector<Argument> arguments;
};
} // namespace

static std::optional<sdf::Intent> getIntent(hlfir::DeclareOp declaration) {
  if (hasAttribute(declaration, Flag::intent_in) || hasAttribute(declaration, Flag::value))
    return sdf::Intent::In;
  if (hasAttribute(declaration, Flag::intent_out))
    return sdf::Intent::Out;
  if (hasAttribute(declaration, Flag::intent_inout))
    return sdf::Intent::InOut;
  return std::nullopt;
}

Variable EntryLifter::addArgument(const std::string &name, Type type,
                                  std::optional<sdf::Intent> intent, Location loc) {
  auto array = dyn_cast<fir::SequenceType>(type);
  Object *object = lifter.newObject(Object::Kind::Numeric, name);
  object->argument = true;
  object->element = getScalarType(fir::unwrapSequenceType(type));
  if (intent == sdf::Intent::In)
    object->objection =
        "'" + name + "' is INTENT(IN), and is assigned to; declare it INTENT(INOUT)";
  SmallVector<int64_t> shape(array ? array.getDimension() : 0, ShapedType::kDynamic);
  Type stored = object->element.isInteger(1) ? emit.getI32Type() : object->element;
  object->container =
      program.addArgument(name, sdf::ArrayType::get(type.getContext(), shape, stored),
                          sdf::Intent::InOut, shorten(loc));
  arguments.push_back({object, intent, loc});

  Values extents;
  for (size_t dimension = 0; dimension < shape.size(); ++dimension)
    extents.push_back(
        sdf::ExtentOp::create(emit, emit.loc, emit.getIndexType(), object->container, dimension));
  Variable variable = lifter.viewAll(object, extents);
  // Reading it now gives all later uses one value.
  if (shape.empty())
    lifter.read(variable);
  return variable;
}

Symbol EntryLifter::bind(func::FuncOp procedure, unsigned position) {
  hlfir::DeclareOp declaration = findDeclaration(procedure, position);
  if (!declaration)
    return lifter.refuse("an argument of the entry is a procedure; call that by its name");
  lifter.moveTo(declaration.getLoc());
  std::string name = demangle(declaration.getUniqName()).name;
  Type passed = procedure.getArgumentTypes()[position];
  Type type = hlfir::getFortranElementOrSequenceType(passed);
  Type element = fir::unwrapSequenceType(type);
  auto logical = dyn_cast<fir::LogicalType>(element);
  if (!getScalarType(element) || (logical && logical.getFKind() != 4) ||
      hasAttribute(declaration, Flag::optional) || fir::isBoxAddress(passed))
    return lifter.refuse("the argument '" + name + "' is not supported");
  Variable variable = addArgument(name, type, getIntent(declaration), declaration.getLoc());
  variable.object->takesShape = variable.getRank() > 0 && !isa<fir::BaseBoxType>(passed);
  return getScalarType(passed) ? Symbol(lifter.read(variable)) : variable;
}

void EntryLifter::finishArguments() {
  static constexpr std::array<StringLiteral, 3> kIntents = {"in", "out", "inout"};
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    Object &object = *argument.object;
    Value container = object.container;
    sdf::Intent intent =
        argument.intent.value_or(object.written ? sdf::Intent::InOut : sdf::Intent::In);
    if (intent != sdf::Intent::In || sdf::getArrayType(container).getRank() > 0) {
      program.setArgAttr(position, sdf::kIntentAttr,
                         emit.getStringAttr(kIntents[static_cast<size_t>(intent)]));
      if (object.element.isInteger(1))
        program.setArgAttr(position, sdf::kLogicalAttr, emit.getUnitAttr());
      continue;
    }
    program.removeArgAttr(position, emit.getStringAttr(sdf::kIntentAttr));
    container.setType(object.element);
    for (Operation *read : llvm::to_vector(container.getUsers())) {
      // A LOGICAL is read as an integer, and compared with zero.
      for (Operation *user : llvm::to_vector(read->getUsers()))
        if (object.element.isInteger(1)) {
          user->getResult(0).replaceAllUsesWith(container);
          user->erase();
        }
      read->getResult(0).replaceAllUsesWith(container);
      read->erase();
    }
  }
  program.setType(emit.getFunctionType(program.getBody()->getArgumentTypes(), {}));

  for (auto shape : program.getOps<sdf::ShapeOp>())
    if (!llvm::all_of(shape.getExtents(), sdf::isKnownAtEntry)) {
      lifter.moveTo(arguments[cast<BlockArgument>(shape.getContainer()).getArgNumber()].loc);
      lifter.refuse("the extents of '" + sdf::getName(shape.getContainer()) +
                    "' depend on something other than scalar INTENT(IN) arguments; declare it "
                    "with an assumed shape, (:)");
    }
}

LogicalResult EntryLifter::lift(func::FuncOp entry) {
  if (entry.getNumResults() != 0)
    lifter.refuse("the entry is a function; lift a subroutine that calls it");
  SmallVector<Symbol, 0> actuals;
  for (unsigned position = 0; position < entry.getNumArguments(); ++position)
    actuals.push_back(bind(entry, position));
  lifter.runProcedure(entry, actuals);
  finishArguments();
  emit.finish();

  // Inlining and unrolling meet a statement more than once.
  std::map<std::tuple<StringRef, unsigned, std::string>, Location> distinct;
  for (const Refusal &refusal : lifter.getRefusals()) {
    auto place = refusal.loc->findInstanceOf<FileLineColLoc>();
    distinct.try_emplace(
        {place ? place.getFilename().strref() : "", place ? place.getLine() : 0, refusal.message},
        refusal.loc);
  }
  for (const auto &[key, loc] : distinct)
    emitError(loc) << std::get<std::string>(key);
  return success(distinct.empty());
}

FailureOr<sdf::ProgramOp> frontend::liftEntry(Compilation &compilation, func::FuncOp entry,
                                              func::FuncOp init) {
  SourceName source = demangle(entry.getName());
  OpBuilder builder = OpBuilder::atBlockEnd(compilation.module.getBody());
  auto program = sdf::ProgramOp::create(builder, shorten(entry.getLoc()), source.name);
  if (!source.module.empty())
    program.setFortranModule(source.module);
  if (failed(EntryLifter(compilation, program, entry.getLoc()).lift(entry)))
    return failure();
  return program;
}
