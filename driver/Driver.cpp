#include "driver/Driver.h"

#include "codegen/profile/Instrument.h"
#include "driver/Input.h"
#include "driver/Libraries.h"
#include "driver/Profile.h"
#include "driver/Provenance.h"
#include "driver/Transform.h"
#include "driver/Views.h"
#include "ir/dialect/Provenance.h"
#include "transforms/schedules/Schedules.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace graupel;

static InFlightDiagnostic error(MLIRContext *context) {
  return emitError(UnknownLoc::get(context));
}

static LogicalResult checkOutput(const Request &request, MLIRContext *context) {
  for (StringRef input : listInputs(request))
    for (StringRef output : {StringRef(request.output), StringRef(request.dependencyFile)})
      if (llvm::sys::fs::equivalent(input, output))
        return error(context) << "the output " << output << " is also an input";
  StringRef folder = llvm::sys::path::parent_path(request.dependencyFile);
  if (!folder.empty() && !llvm::sys::fs::is_directory(folder))
    return error(context) << "cannot write " << request.dependencyFile << ": there is no folder "
                          << folder;
  return success();
}

/// Writes to a file by rename, or without one to the standard output.
static LogicalResult writeText(StringRef output, MLIRContext *context,
                               function_ref<void(raw_ostream &)> print) {
  StringRef path = output.empty() ? "-" : output;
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
  if (!locations) {
    module->removeAttr(sdf::kSourcesAttr);
    module->removeAttr(sdf::kProceduresAttr);
    module->removeAttr(kColumnsAttr);
  }
  module.print(out,
               OpPrintingFlags().enableDebugInfo(locations).printNameLocAsPrefix().useLocalScope());
  out << '\n';
}

static bool isRescheduled(const Request &request) {
  return !request.schedule.empty() || !request.variant.empty() || !request.passes.empty();
}

static LogicalResult emitGuards(const Request &request, MLIRContext &context) {
  if (llvm::any_of(request.input.sources, isIrSource))
    return error(&context) << "guards are named in Fortran; give the sources in place of the IR";
  FailureOr<std::string> list = listGuards(request.input, context);
  if (failed(list) || failed(checkOutput(request, &context)))
    return failure();
  return writeText(request.output, &context, [&](raw_ostream &out) { out << *list; });
}

static LogicalResult emitOutput(const Request &request, MLIRContext &context) {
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
  if (targets->size() > 1 && (!isGeneratedLibrary(request.emit) || request.profile))
    return error(&context) << "several processors need --emit=shared, without --profile; name one";
  const Target *target = &targets->back();
  if (request.capture && target->isGpu())
    return error(&context) << "--capture records only on a CPU; capture with a CPU's library or a "
                              "baseline, and replay on the GPU";
  if (request.emit == Emit::Baseline)
    return emitBaseline(*target, request, context);
  if (request.emit == Emit::Guards)
    return emitGuards(request, context);
  OwningOpRef<ModuleOp> module = loadInput(request.input, context);
  if (!module || failed(recordProvenance(*module, request)) ||
      failed(checkOutput(request, &context)))
    return failure();
  if (request.lineTables)
    requestLineTables(*module, request);
  if (isGeneratedLibrary(request.emit) || (request.emit == Emit::Mlir && isRescheduled(request)))
    recordColumns(*module);
  Columns columns;
  if (target->isGpu() && isGeneratedLibrary(request.emit))
    columns = findColumns(*module->getOps<sdf::ProgramOp>().begin(), /*marksFailures=*/true);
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
    return writeText(request.output, &context,
                     [&](raw_ostream &out) { printIr(*module, request.locations, out); });
  case Emit::Llvm:
  case Emit::Asm: {
    FailureOr<std::string> text = printKernel(*module, *target, request.emit);
    if (failed(text))
      return failure();
    return writeText(request.output, &context, [&](raw_ostream &out) { out << *text; });
  }
  case Emit::Shared:
  case Emit::Static: {
    if (!request.profile)
      return emitShared(*module, *target, request, columns);
    FailureOr<Profile> probes = buildProfile(*source, *module, *target, request);
    (*module)->setAttr(profile::kMarksAttr, UnitAttr::get(&context));
    return failed(probes) ? failure() : emitShared(*module, *target, request, columns, &*probes);
  }
  case Emit::Loops:
    return writeText(request.output, &context,
                     [&](raw_ostream &out) { printLoops(program, request.remarks, out); });
  case Emit::Dot:
    return writeText(request.output, &context,
                     [&](raw_ostream &out) { printDataflow(program, out); });
  case Emit::Schedule:
    return writeText(request.output, &context, [&](raw_ostream &out) {
      out << sdf::formatSchedule(sdf::getSchedule(*module));
    });
  case Emit::Guards:
  case Emit::Baseline:
    break;
  }
  llvm_unreachable("this output is not made from IR");
}

LogicalResult graupel::compile(const Request &given, MLIRContext &context) {
  std::vector<std::string> filesRead;
  Request request = given;
  request.input.filesRead = &filesRead;
  DialectRegistry registry;
  sdf::registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadDialect<sdf::SdfDialect>();

  if (failed(emitOutput(request, context)))
    return failure();
  if (request.dependencyFile.empty())
    return success();
  return writeText(request.dependencyFile, &context,
                   [&](raw_ostream &out) { printDependencies(request, out); });
}
