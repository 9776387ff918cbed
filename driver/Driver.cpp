#include "driver/Driver.h"

#include "driver/Input.h"
#include "driver/Libraries.h"
#include "ir/Ops.h"

#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace graupel;

static InFlightDiagnostic error(MLIRContext *context) {
  return emitError(UnknownLoc::get(context));
}

static bool isMachineCode(Emit emit) {
  return emit == Emit::Llvm || emit == Emit::Asm || emit == Emit::Shared;
}

static LogicalResult checkOutput(const Request &request, MLIRContext *context) {
  SmallVector<StringRef> inputs(request.input.sources.begin(), request.input.sources.end());
  inputs.push_back(request.schedule);
  for (StringRef input : inputs)
    if (llvm::sys::fs::equivalent(input, request.output))
      return error(context) << "the output " << request.output << " is also an input";
  return success();
}

/// Writes to the output by rename, or to the standard output.
static LogicalResult writeText(const Request &request, MLIRContext *context,
                               function_ref<void(raw_ostream &)> print) {
  StringRef path = request.output.empty() ? StringRef("-") : StringRef(request.output);
  llvm::Error failed = llvm::writeToOutput(path, [&](raw_ostream &out) -> llvm::Error {
    print(out);
    auto &file = static_cast<llvm::raw_fd_ostream &>(out);
    out.flush();
    std::error_code code = path == "/dev/null" ? std::error_code() : file.error();
    if (code)
      file.clear_error();
    return llvm::errorCodeToError(code);
  });
  if (failed)
    return error(context) << "cannot write " << llvm::toString(std::move(failed));
  return success();
}

static LogicalResult setMath(ModuleOp module, StringRef asked) {
  auto stored = module->getAttrOfType<StringAttr>(sdf::kMathAttr);
  if (stored && stored == "fast" && asked == "strict")
    return error(module.getContext()) << "this IR was transformed under --math=fast, so it cannot "
                                         "give strict results; start from the lifted source";
  if (!asked.empty() || !stored)
    module->setAttr(sdf::kMathAttr,
                    StringAttr::get(module.getContext(), asked.empty() ? "fast" : asked));
  return success();
}

static LogicalResult transform(ModuleOp module, const Request &request) {
  if (request.passes.empty() && !isMachineCode(request.emit))
    return success();
  if (failed(setMath(module, request.math)))
    return failure();
  PassManager passes(module.getContext());
  if (failed(parsePassPipeline(request.passes, passes)))
    return failure();
  return passes.run(module);
}

static void printIr(ModuleOp module, bool locations, raw_ostream &out) {
  module->setAttr(sdf::kVersionAttr, Builder(module).getI64IntegerAttr(sdf::kFormatVersion));
  module.print(out,
               OpPrintingFlags().enableDebugInfo(locations).printNameLocAsPrefix().useLocalScope());
  out << '\n';
}

LogicalResult graupel::compile(const Request &request, MLIRContext &context) {
  DialectRegistry registry;
  sdf::registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadDialect<sdf::SdfDialect>();

  if (failed(checkOutput(request, &context)))
    return failure();
  llvm::Expected<Target> target = Target::parse(request.target);
  if (!target)
    return error(&context) << llvm::toString(target.takeError());
  if (request.emit == Emit::Baseline)
    return emitBaseline(*target, request, context);
  OwningOpRef<ModuleOp> module = loadInput(request.input, context);
  if (!module || failed(transform(*module, request)))
    return failure();

  switch (request.emit) {
  case Emit::Mlir:
    return writeText(request, &context,
                     [&](raw_ostream &out) { printIr(*module, request.locations, out); });
  case Emit::Llvm:
  case Emit::Asm: {
    FailureOr<std::string> text = printKernel(*module, *target, request.emit);
    if (failed(text))
      return failure();
    return writeText(request, &context, [&](raw_ostream &out) { out << *text; });
  }
  case Emit::Shared:
    return emitShared(*module, *target, request);
  default:
    return error(&context) << "this output is not available";
  }
}
