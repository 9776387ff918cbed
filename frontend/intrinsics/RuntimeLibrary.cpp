#include "frontend/intrinsics/RuntimeLibrary.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol RuntimeLibrary::call(fir::CallOp op) {
  StringRef name = op.getCallee()->getRootReference();
  if (std::optional<Symbol> result = arithmetic.callMathLibrary(name, op))
    return *result;
  bool isFlangs = name.consume_front("_FortranA");
  if (isFlangs && name.consume_front("io"))
    return inputOutput.call(name, op);
  if (name == "PointerIsAssociatedWith")
    return descriptors.isAssociated(operands.get(op.getArgs()[0]), operands.get(op.getArgs()[1]));
  if (name == "MoveAlloc") {
    std::optional<Variable> to = operands.getVariable(op.getArgs()[0]);
    if (std::optional<Variable> from = operands.getVariable(op.getArgs()[1]); from && to)
      descriptors.moveTarget(*from, *to);
    return emit.number(emit.getI32Type(), 0);
  }
  if (isFlangs && (name.consume_front("Allocatable") || name.consume_front("Pointer")))
    return allocations.call(name, op);

  if (std::optional<Symbol> result = isFlangs ? arrayIntrinsics.call(name, op) : std::nullopt)
    return *result;

  if (name == "StopStatementText" || name == "ReportFatalUserError") {
    failures.fail(
        StringRef(texts.describe(texts.get(operands.get(op.getArgs().front())))).rtrim('\0').str());
    return Opaque();
  }
  if (name == "StopStatement") {
    const auto *code = std::get_if<Value>(&operands.get(op.getArgs().front()));
    int64_t number = code ? getConstant(*code).value_or(0) : 0;
    failures.fail(number == 0 ? "STOP" : "STOP " + std::to_string(number));
    return Opaque();
  }
  if (name == "Initialize" || name.starts_with("Destroy")) {
    Value box = skipConversions(op.getArgs().front());
    auto type = dyn_cast<fir::RecordType>(hlfir::getFortranElementType(box.getType()));
    if (llvm::any_of(compilation.sources.collect<fir::TypeInfoOp>(), [&](fir::TypeInfoOp info) {
          return info.getType() == type && !info.getNoFinal();
        }))
      return refusals.add("a FINAL procedure is not supported; call it explicitly");
    std::optional<Variable> record = operands.getVariable(box);
    if (name == "Initialize" && record && record->object->kind == Object::Kind::Record)
      constants.initializeRecord(*record, type, op);
    return Null();
  }
  if (name == "Adjustl" || name == "Adjustr" || name == "Trim") {
    assignments.store(texts.apply(name.lower(), texts.get(operands.get(op.getArgs()[1]))),
                      operands.get(op.getArgs()[0]));
    return Null();
  }
  Opaque unknown{"the intrinsic or C function '" + llvm::convertToSnakeFromCamelCase(name) +
                 "' is not supported; write it out in Fortran"};
  if (name == "DateAndTime") {
    for (Value output : op.getArgs())
      if (const auto *variable = std::get_if<Variable>(&operands.get(output)))
        assignments.assign(unknown, *variable);
    return Null();
  }
  for (Value argument : op.getArgs())
    if (const auto *cause = std::get_if<Opaque>(&operands.get(argument));
        cause && getPartType(argument.getType()))
      unknown = *cause;
  // An intrinsic function has no effects, so it matters only if its result does.
  auto declaration = SymbolTable::lookupNearestSymbolFrom(op, *op.getCallee());
  bool isFunction = declaration && declaration->hasAttr("fir.runtime") && op.getNumResults() == 1 &&
                    llvm::all_of(op.getArgs().getTypes(), fir::isa_trivial);
  return isFunction ? unknown : refusals.add(unknown.objection);
}
