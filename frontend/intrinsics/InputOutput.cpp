#include "frontend/intrinsics/InputOutput.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

void InputOutput::endOutput(const Output &output) {
  if (!output.unit && !output.precedesStop)
    return;
  std::string summary = llvm::join(
      llvm::map_range(output.items, [&](const Text &item) { return texts.describe(item); }), " ");
  if (!output.unit)
    failures.notePrinted(summary);
  else if (output.unit->object->kind != Object::Kind::Character || output.unit->getRank() > 0)
    assignments.assign(texts.unknown(), *output.unit);
  else if (!output.format)
    texts.assign(texts.unknown(summary), *output.unit);
  else
    texts.assign(texts.apply({"write", *output.format, 0, {}}, output.items), *output.unit);
}

Symbol InputOutput::call(StringRef name, fir::CallOp op) {
  Output &output = statements[name.starts_with("Begin") ? op.getResult(0) : op.getArgs().front()];
  if (name.starts_with("Begin")) {
    output = {};
    output.home = emit.getInsertionBlock();
  }
  if (name.starts_with("BeginInternal") && name.ends_with("Output")) {
    output.unit = operands.getVariable(op.getArgs().front());
    if (name == "BeginInternalListOutput")
      output.format = "";
    else if (name == "BeginInternalFormattedOutput")
      output.format = texts.getLiteral(texts.get(operands.get(op.getArgs()[2])));
  } else if (name.starts_with("BeginExternal") && name.ends_with("Output")) {
    output.precedesStop =
        std::any_of(op->getIterator(), op->getBlock()->end(), [&](Operation &later) {
          auto call = dyn_cast<fir::CallOp>(later);
          return isa<fir::UnreachableOp>(later) ||
                 (call && call.getCallee() &&
                  compilation.failsAt(demangle(call.getCallee()->getRootReference()).name));
        });
    if (!output.precedesStop && !compilation.ignores("print") && !compilation.ignores("write"))
      refusals.add(
          "PRINT and WRITE are supported only just before a STOP; remove this one, or pass "
          "--ignore-call print");
  } else if (name.starts_with("Begin")) {
    refusals.add(
        "input and file operations are not supported; do them in the host, and pass the values "
        "as arguments");
  } else if (name.starts_with("Output")) {
    const Symbol &item = operands.get(op.getArgs()[1]);
    const auto *number = std::get_if<Value>(&item);
    // An item of an implied DO, an array or a record is not kept.
    bool isKept = emit.getInsertionBlock() == output.home && (number || name == "OutputAscii");
    if (!isKept)
      output.format.reset();
    output.items.push_back(number && isKept ? texts.number(*number) : texts.get(item));
  } else if (name.starts_with("Set")) {
    output.format.reset();
  } else if (name == "EndIoStatement") {
    endOutput(std::exchange(output, {}));
  }
  return Opaque{"the status of an input or output statement is not available"};
}
