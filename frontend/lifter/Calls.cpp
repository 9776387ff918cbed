#include "frontend/lifter/Calls.h"

#include "frontend/lifter/DeadCode.h"
#include "frontend/lifter/Interpreter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

std::optional<Symbol> Calls::call(fir::CallOp op) {
  if (!op.getCallee())
    return refusals.add(
        "a call through a procedure argument or pointer, or one that does not match the "
        "procedure's definition, is not supported; call it by name, with an interface");
  StringRef symbol = op.getCallee()->getRootReference();
  std::string name = demangle(symbol).name;
  auto callee = dyn_cast_if_present<func::FuncOp>(compilation.sources.findDefinition(symbol, op));
  // One missing thing gives one error.
  auto refuseOnce = [&](const std::string &message) {
    bool isKnown =
        llvm::any_of(refusals.get(), [&](const Refusal &r) { return r.message == message; });
    return isKnown ? Opaque() : refusals.add(message);
  };
  if (std::optional<std::string> missing = compilation.sources.explainMissing(symbol))
    return refuseOnce(*missing);
  SmallVector<Symbol, 0> actuals;
  for (Value actual : op.getArgs())
    actuals.push_back(operands.get(actual));

  if (compilation.ignores(name))
    return Opaque{"the result of '" + name + "' is used, so its calls cannot be ignored"};
  if (compilation.failsAt(name)) {
    SmallVector<std::string> parts;
    for (auto [actual, type] : llvm::zip(actuals, op.getArgs().getTypes()))
      if (isa<fir::BoxCharType>(type) && !std::holds_alternative<Null>(actual))
        parts.push_back(texts.describe(texts.get(actual)));
    failures.fail(parts.empty() ? name + " was called" : llvm::join(parts, ": "));
    return Opaque();
  }
  if (!callee && !symbol.starts_with("_Q"))
    return std::nullopt;
  if (!callee)
    return refuseOnce("'" + name + "' is not defined in the sources; add its file, or pass " +
                      "--ignore-call " + name +
                      " if it has no effect on the results, or --fail-call " + name +
                      " if it stops the model");
  if (callee.getNumArguments() != actuals.size() ||
      !llvm::equal(callee.getResultTypes(), op.getResultTypes()) ||
      !llvm::equal(callee.getArgumentTypes(), op.getArgs().getTypes(), [](Type dummy, Type actual) {
        return fir::isa_ref_type(dummy) == fir::isa_ref_type(actual);
      }))
    return refusals.add("this call does not match the definition of '" + name + "'");

  if (const ScalarFunction &function = getScalarFunction(callee); function.function)
    if (std::optional<Symbol> result = callFunction(function, actuals))
      return result;
  errorExits.enterCall(op);
  Symbol result = interpreter.runProcedure(callee, actuals);
  errorExits.leaveCall();
  return result;
}

/// One that only computes with integers is inlined, so that the analysis can see into subscripts.
static bool hasScalarInterface(func::FuncOp procedure) {
  bool onlyIntegers = true;
  for (Type type :
       llvm::concat<const Type>(procedure.getArgumentTypes(), procedure.getResultTypes())) {
    Type scalar = getScalarType(fir::unwrapRefType(type));
    if (!scalar)
      return false;
    onlyIntegers &= !isa<FloatType>(scalar);
  }
  for (unsigned position = 0; position < procedure.getNumArguments(); ++position) {
    hlfir::DeclareOp dummy = findDeclaration(procedure, position);
    if (!dummy || hasAttribute(dummy, fir::FortranVariableFlagsEnum::optional))
      return false;
  }
  return !onlyIntegers;
}

static bool isAlwaysWritten(Block *block, Value container) {
  return block && llvm::any_of(*block, [&](Operation &op) {
           auto write = dyn_cast<sdf::WriteOp>(op);
           auto choice = dyn_cast<scf::IfOp>(op);
           return (write && write.getContainer() == container) ||
                  (choice && isAlwaysWritten(choice.thenBlock(), container) &&
                   isAlwaysWritten(choice.elseBlock(), container));
         });
}

/// Gives no function if the procedure can fail, or needs anything but its arguments. Inlining it
/// then either succeeds, or reports the reason.
static ScalarFunction liftFunction(Compilation &compilation, func::FuncOp procedure,
                                   func::FuncOp function) {
  Block &body = *function.addEntryBlock();
  Lifter lifter(compilation, &body, procedure.getLoc());
  FoldingBuilder &emit = lifter.emit;
  Memory &memory = lifter.memory;
  SmallVector<Symbol, 0> actuals;
  SmallVector<Variable, 0> dummies;
  SmallVector<Operation *> copies;
  for (BlockArgument argument : procedure.getArguments()) {
    hlfir::DeclareOp declaration = findDeclaration(procedure, argument.getArgNumber());
    std::string name = demangle(declaration.getUniqName()).name;
    Type type = getScalarType(fir::unwrapRefType(argument.getType()));
    Value value = body.addArgument(type, NameLoc::get(emit.getStringAttr(name), emit.loc));
    dummies.push_back(memory.allocate(name, type, {}));
    memory.write(value, dummies.back());
    copies.push_back(emit.mark());
    dummies.back().object->written = false;
    actuals.push_back(fir::isa_ref_type(argument.getType()) ? Symbol(dummies.back()) : value);
  }
  Symbol result = lifter.runProcedure(procedure, actuals);
  Values results;
  if (procedure.getNumResults() == 1)
    results.push_back(memory.readScalar(result, Type()));
  if (!lifter.refusals.empty() ||
      body.walk([](sdf::FailOp) { return WalkResult::interrupt(); }).wasInterrupted())
    return {};

  ScalarFunction lifted{function, {}, {}};
  BitVector unused(body.getNumArguments());
  for (auto [position, dummy] : llvm::enumerate(dummies)) {
    if (dummy.object->written) {
      lifted.outputs.push_back(position);
      results.push_back(memory.read(dummy));
    }
    // An INTENT(OUT) argument that some path leaves alone keeps its value, as in native code.
    Operation *copy = copies[position];
    Operation *next = copy->getNextNode();
    copy->remove();
    unused[position] = hasAttribute(findDeclaration(procedure, position),
                                    fir::FortranVariableFlagsEnum::intent_out) &&
                       body.getArgument(position).hasOneUse() &&
                       isAlwaysWritten(&body, dummy.object->container);
    if (unused[position]) {
      copy->erase();
      continue;
    }
    body.getOperations().insert(next ? next->getIterator() : body.end(), copy);
    lifted.inputs.push_back(position);
  }
  body.eraseArguments(unused);
  func::ReturnOp::create(emit, emit.loc, results);
  function.setType(emit.getFunctionType(body.getArgumentTypes(), ValueRange(results).getTypes()));
  emit.finish();
  removeDeadCode(function);
  lifter.refusals.addSurvivors(function);
  return lifter.refusals.empty() ? lifted : ScalarFunction();
}

const ScalarFunction &Calls::getScalarFunction(func::FuncOp procedure) {
  auto [entry, isNew] = compilation.functions.try_emplace(procedure);
  if (!isNew || !hasScalarInterface(procedure))
    return entry->second;

  SourceName source = demangle(procedure.getName());
  std::string name = source.name;
  for (unsigned suffix = 2; compilation.module.lookupSymbol(name); ++suffix)
    name = source.name + "." + std::to_string(suffix);
  OpBuilder builder = OpBuilder::atBlockEnd(compilation.module.getBody());
  auto function = func::FuncOp::create(builder, shorten(procedure.getLoc()), name,
                                       builder.getFunctionType({}, {}));
  function.setPrivate();
  entry->second = liftFunction(compilation, procedure, function);
  if (!entry->second.function)
    function.erase();
  return entry->second;
}

/// Gives nothing where passing values would differ from passing references.
std::optional<Symbol> Calls::callFunction(const ScalarFunction &callee, ArrayRef<Symbol> actuals) {
  func::FuncOp function = callee.function;
  auto getType = [](const Symbol &actual) {
    const auto *variable = std::get_if<Variable>(&actual);
    const auto *value = std::get_if<Value>(&actual);
    if (variable)
      return variable->getRank() == 0 ? variable->object->element : Type();
    return value ? value->getType() : Type();
  };
  TypeRange outputTypes = function.getResultTypes().take_back(callee.outputs.size());
  for (auto [position, type] : llvm::zip(callee.inputs, function.getArgumentTypes()))
    if (getType(actuals[position]) != type)
      return std::nullopt;
  for (auto [position, type] : llvm::zip(callee.outputs, outputTypes)) {
    const auto *output = std::get_if<Variable>(&actuals[position]);
    if (!output || getType(*output) != type)
      return std::nullopt;
    for (const Symbol &actual : actuals) {
      const auto *other = std::get_if<Variable>(&actual);
      if (!other || other == output || !mayShare(*other->object, *output->object))
        continue;
      if (other->object != output->object || other->object->targets ||
          llvm::equal(
              locate(emit, other->view, {}), locate(emit, output->view, {}),
              [](Value left, Value right) { return getDifference(left, right).value_or(0) == 0; }))
        return std::nullopt;
    }
  }

  Values inputs;
  for (unsigned position : callee.inputs)
    inputs.push_back(memory.readScalar(actuals[position], Type()));
  ValueRange results = func::CallOp::create(emit, emit.loc, function, inputs).getResults();
  for (auto [position, result] : llvm::zip(callee.outputs, results.take_back(outputTypes.size())))
    memory.write(result, std::get<Variable>(actuals[position]));
  return results.size() > outputTypes.size() ? Symbol(results.front()) : Null();
}
