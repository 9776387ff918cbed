// sdf.program: its arguments, syntax and verifier.
#include "ir/dialect/SetUp.h"

#include "mlir/Interfaces/FunctionImplementation.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace graupel::sdf;

static constexpr std::array<StringLiteral, 3> kIntents = {"in", "out", "inout"};

void ProgramOp::build(OpBuilder &builder, OperationState &state, StringRef name) {
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.function_type = TypeAttr::get(builder.getFunctionType({}, {}));
  state.addRegion()->emplaceBlock();
}

BlockArgument ProgramOp::addArgument(StringRef name, Type type, Intent intent, Location loc) {
  Builder builder(getContext());
  NamedAttrList attributes;
  attributes.append(kNameAttr, builder.getStringAttr(name));
  if (isa<ArrayType>(type))
    attributes.append(kIntentAttr, builder.getStringAttr(kIntents[static_cast<size_t>(intent)]));
  unsigned index = getPassedArguments(*this).size();
  (void)insertArgument(index, type, attributes.getDictionary(getContext()), loc);
  return getArgument(index);
}

StringRef ProgramOp::getArgumentName(unsigned index) {
  auto name = getArgAttrOfType<StringAttr>(index, kNameAttr);
  return name ? name.getValue() : "";
}

Intent ProgramOp::getIntent(unsigned index) {
  auto intent = getArgAttrOfType<StringAttr>(index, kIntentAttr);
  if (!intent || intent == "in")
    return Intent::In;
  return intent == "out" ? Intent::Out : Intent::InOut;
}

bool ProgramOp::isLogical(unsigned index) {
  return getArgumentTypes()[index].isInteger(1) || getArgAttr(index, kLogicalAttr);
}

void ProgramOp::getAsmBlockArgumentNames(Region &region, OpAsmSetValueNameFn setName) {
  for (BlockArgument argument : region.getArguments())
    setName(argument, getArgumentName(argument.getArgNumber()));
}

ParseResult ProgramOp::parse(OpAsmParser &parser, OperationState &state) {
  auto buildType = [](Builder &builder, ArrayRef<Type> inputs, ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag,
                      std::string &) { return builder.getFunctionType(inputs, results); };
  return function_interface_impl::parseFunctionOp(
      parser, state, /*allowVariadic=*/false, getFunctionTypeAttrName(state.name), buildType,
      getArgAttrsAttrName(state.name), getResAttrsAttrName(state.name));
}

/// A function's syntax, with one argument on each line.
void ProgramOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printer << '(';
  for (BlockArgument argument : getArguments()) {
    printer << (argument.getArgNumber() ? "," : "");
    printer.printNewline();
    printer << "    ";
    printer.printRegionArgument(
        argument, function_interface_impl::getArgAttrs(*this, argument.getArgNumber()));
  }
  printer << ')';
  function_interface_impl::printFunctionAttributes(
      printer, *this, {getFunctionTypeAttrName(), getArgAttrsAttrName(), getResAttrsAttrName()});
  printer << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
}

static LogicalResult verifyArgument(ProgramOp program, unsigned index) {
  Type type = program.getArgumentTypes()[index];
  auto array = dyn_cast<ArrayType>(type);
  Type element = array ? array.getElementType() : type;
  auto error = [&] {
    return program.emitOpError() << "argument '" << program.getArgumentName(index) << "' ";
  };
  if (!element.isF32() && !element.isF64() && !element.isSignlessInteger(32) &&
      !element.isSignlessInteger(64) && !type.isSignlessInteger(1))
    return error() << "has the unsupported type " << type;
  auto intent = program.getArgAttrOfType<StringAttr>(index, kIntentAttr);
  if (array && (!intent || !llvm::is_contained(kIntents, intent.getValue())))
    return error() << R"(needs an sdf.intent of "in", "out" or "inout")";
  if (!array && program.getIntent(index) != Intent::In)
    return error() << "is written, so it must be a container";
  return success();
}

LogicalResult ProgramOp::verifyRegions() {
  if (getFunctionType().getNumResults() != 0)
    return emitOpError("has no results; it writes its arguments");
  llvm::StringSet<> names;
  for (unsigned index = 0; index < getNumArguments(); ++index) {
    StringRef name = getArgumentName(index);
    if (name.empty() || !names.insert(name).second)
      return emitOpError() << "argument " << index << " needs an sdf.name of its own";
    if (failed(verifyArgument(*this, index)))
      return failure();
  }
  // The analysis takes distinct container values to be distinct memory.
  WalkResult aliased = walk([](Operation *op) -> WalkResult {
    if (isa<TransientOp, TableOp>(op) ||
        llvm::none_of(op->getResultTypes(), llvm::IsaPred<ArrayType>))
      return WalkResult::advance();
    return op->emitOpError("may not give a container a second name");
  });
  return failure(aliased.wasInterrupted());
}
