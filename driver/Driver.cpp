#include "driver/Driver.h"

#include "codegen/profile/Instrument.h"
#include "driver/Input.h"
#include "driver/Libraries.h"
#include "driver/Profile.h"
#include "driver/Transform.h"
#include "driver/Views.h"
#include "transforms/schedules/Schedules.h"

#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace graupel;

static InFlightDiagnostic error(MLIRContext *context) {
  return emitError(UnknownLoc::get(context));
}

static LogicalResult checkOutput(const Request &request, MLIRContext *context) {
  SmallVector<StringRef> inputs(request.input.sources.begin(), request.input.sources.end());
  llvm::append_range(inputs, *request.input.filesRead);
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

static void printIr(ModuleOp module, bool locations, raw_ostream &out) {
  module->setAttr(sdf::kVersionAttr, Builder(module).getI64IntegerAttr(sdf::kFormatVersion));
  module.print(out,
               OpPrintingFlags().enableDebugInfo(locations).printNameLocAsPrefix().useLocalScope());
  out << '\n';
}

LogicalResult graupel::compile(const Request &given, MLIRContext &context) {
  std::vector<std::string> filesRead;
  Request request = given;
  request.input.filesRead = &filesRead;
  DialectRegistry registry;
  sdf::registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadDialect<sdf::SdfDialect>();

  bool hasWarned = false;
  ScopedDiagnosticHandler strict(&context, [&](Diagnostic &diagnostic) {
    hasWarned |= diagnostic.getSeverity() == DiagnosticSeverity::Warning;
    return failure();
  });
  if (failed(checkOutput(request, &context)))
    return failure();
  llvm::Expected<std::vector<Target>> targets = Target::parseAll(request.target);
  if (!targets)
    return error(&context) << llvm::toString(targets.takeError());
  if (targets->size() > 1 && (request.emit != Emit::Shared || request.profile))
    return error(&context) << "several processors need --emit=shared, without --profile; name one";
  const Target *target = &targets->back();
  if (request.emit == Emit::Baseline)
    return emitBaseline(*target, request, context);
  OwningOpRef<ModuleOp> module = loadInput(request.input, context);
  if (!module || failed(checkOutput(request, &context)))
    return failure();
  Columns columns;
  if (target->isGpu() && request.emit == Emit::Shared)
    columns = findColumns(*module->getOps<sdf::ProgramOp>().begin());
  OwningOpRef<ModuleOp> source = request.profile ? module->clone() : nullptr;
  std::vector<OwningOpRef<ModuleOp>> modules;
  for (const Target &other : llvm::drop_end(*targets)) {
    // The warnings would repeat those for the last.
    ScopedDiagnosticHandler quiet(&context, [](Diagnostic &diagnostic) {
      return success(diagnostic.getSeverity() != DiagnosticSeverity::Error);
    });
    if (failed(transform(*modules.emplace_back(module->clone()), request, other)))
      return failure();
  }
  if (failed(transform(*module, request, *target)))
    return failure();
  if (request.werror && hasWarned)
    return error(&context) << "there are warnings, and --werror makes them errors";

  if (!modules.empty()) {
    modules.push_back(std::move(module));
    return emitSharedForAll(modules, *targets, request);
  }

  sdf::ProgramOp program = *module->getOps<sdf::ProgramOp>().begin();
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
  case Emit::Shared: {
    if (!request.profile)
      return emitShared(*module, *target, request, columns);
    FailureOr<Profile> probes = buildProfile(*source, *module, *target, request);
    (*module)->setAttr(profile::kMarksAttr, UnitAttr::get(&context));
    return failed(probes) ? failure() : emitShared(*module, *target, request, columns, &*probes);
  }
  case Emit::Loops:
    return writeText(request, &context,
                     [&](raw_ostream &out) { printLoops(program, request.remarks, out); });
  case Emit::Dot:
    return writeText(request, &context, [&](raw_ostream &out) { printDataflow(program, out); });
  case Emit::Schedule:
    return writeText(request, &context, [&](raw_ostream &out) {
      out << sdf::formatSchedule(sdf::getSchedule(*module));
    });
  case Emit::Baseline:
    break;
  }
  llvm_unreachable("a baseline is not made from IR");
}
