#include "driver/Transform.h"

#include "ir/analysis/Bounds.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/Loop.h"
#include "transforms/schedules/Schedules.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace graupel;

static InFlightDiagnostic error(ModuleOp module) {
  return emitError(UnknownLoc::get(module.getContext()));
}

static bool isMachineCode(Emit emit) {
  return emit == Emit::Llvm || emit == Emit::Asm || emit == Emit::Shared;
}

static StringRef chooseSchedule(ModuleOp module, const Request &request, const Target &target) {
  if (!request.schedule.empty())
    return request.schedule;
  if (!isMachineCode(request.emit) && request.emit != Emit::Schedule)
    return "none";
  // IR that was saved after a schedule is compiled as it stands.
  bool isMapped = llvm::any_of(sdf::getLoops(module), [&](sdf::Loop loop) {
    if (target.isGpu())
      return loop->hasAttr(sdf::kBlockSizeAttr);
    return loop->hasAttr("threads") || loop->hasAttr("vector");
  });
  if (!request.variant.empty() || !request.passes.empty())
    return "reference";
  return isMapped ? "none" : "auto";
}

static LogicalResult setMath(ModuleOp module, StringRef asked) {
  auto stored = module->getAttrOfType<StringAttr>(sdf::kMathAttr);
  if (stored && stored == "fast" && asked == "strict")
    return error(module) << "this IR was transformed under --math=fast, so it cannot give strict "
                            "results; start from the lifted source";
  if (!asked.empty() || !stored)
    module->setAttr(sdf::kMathAttr,
                    StringAttr::get(module.getContext(), asked.empty() ? "fast" : asked));
  return success();
}

static FailureOr<std::string> readSchedule(ModuleOp module, StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return error(module)
           << "cannot read the schedule " << path << ": " << file.getError().message()
           << "; --schedule takes auto, fused, split, grid, reference, none or a file";
  llvm::Expected<std::string> pipeline = sdf::parseSchedule((*file)->getBuffer());
  if (!pipeline)
    return error(module) << "cannot use the schedule " << path << ": "
                         << llvm::toString(pipeline.takeError());
  return *pipeline;
}

LogicalResult graupel::transform(ModuleOp module, const Request &request, const Target &target) {
  StringRef schedule = chooseSchedule(module, request, target);
  bool rewrites = schedule != "none" || !request.passes.empty() || isMachineCode(request.emit);
  if (rewrites && failed(setMath(module, request.math)))
    return failure();
  // Hand-written IR gets the checks that the front end would have given it.
  auto program = *module.getOps<sdf::ProgramOp>().begin();
  if (isMachineCode(request.emit))
    sdf::declareBounds(program);

  // Whole schedules try many things, and most kernels need only some of them.
  auto applyQuietly = [&](StringRef pipeline) {
    ScopedDiagnosticHandler quiet(module.getContext(), [&](Diagnostic &diagnostic) {
      return success(!request.remarks && diagnostic.getSeverity() == DiagnosticSeverity::Remark);
    });
    return sdf::applySchedule(module, pipeline);
  };
  if (!request.precision.empty() &&
      failed(applyQuietly("sdf-precision{type=" + request.precision + "}")))
    return failure();
  if (!request.variant.empty() && failed(applyQuietly(sdf::getVariant(request.variant.front()))))
    return failure();
  if (!request.passes.empty() && failed(sdf::applySchedule(module, request.passes)))
    return failure();

  sdf::Processor processor{target.vectorBits(), target.isGpu()};
  if (schedule == "none")
    return success();
  if (std::optional<std::string> named = sdf::getNamedSchedule(schedule, module, processor))
    return applyQuietly(*named);
  FailureOr<std::string> pipeline = readSchedule(module, schedule);
  return failed(pipeline) ? failure() : applyQuietly(*pipeline);
}
