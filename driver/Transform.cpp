#include "driver/Transform.h"

#include "ir/analysis/Bounds.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/Loop.h"
#include "transforms/schedules/Schedules.h"
#include "transforms/schedules/Warnings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <set>

using namespace mlir;
using namespace graupel;

static InFlightDiagnostic error(ModuleOp module) {
  return emitError(UnknownLoc::get(module.getContext()));
}

static bool isMachineCode(Emit emit) {
  return emit == Emit::Llvm || emit == Emit::Asm || isGeneratedLibrary(emit);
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

namespace {
/// A whole schedule tries many things, and most kernels need only some of them. So its remarks are
/// shown only on request, and then only those about a source line, once for each line and reason.
class RemarkFilter : ScopedDiagnosticHandler {
public:
  RemarkFilter(MLIRContext *context, bool shows) : ScopedDiagnosticHandler(context) {
    setHandler([this, shows](Diagnostic &remark) {
      if (remark.getSeverity() != DiagnosticSeverity::Remark)
        return failure();
      std::string text = remark.str();
      return success(!shows || isa<UnknownLoc>(remark.getLocation()) ||
                     !seen.emplace(remark.getLocation().getAsOpaquePointer(),
                                   StringRef(text).rsplit("': ").second)
                          .second);
    });
  }

private:
  std::set<std::pair<const void *, std::string>> seen;
};
} // namespace

LogicalResult graupel::transform(ModuleOp module, const Request &request, const Target &target) {
  StringRef schedule = chooseSchedule(module, request, target);
  bool rewrites = schedule != "none" || !request.passes.empty() || isMachineCode(request.emit);
  rewrites |= !request.assumedParallel.empty() && !request.math.empty();
  rewrites |= !request.inSingle.empty();
  if (rewrites && failed(setMath(module, request.math)))
    return failure();
  // Hand-written IR gets the checks that the front end would have given it.
  auto program = *module.getOps<sdf::ProgramOp>().begin();
  if (isMachineCode(request.emit))
    sdf::declareBounds(program);

  auto applyQuietly = [&](StringRef pipeline) {
    RemarkFilter filter(module.getContext(), request.remarks);
    return sdf::applySchedule(module, pipeline);
  };
  for (const std::string &name : request.assumedParallel)
    if (failed(applyQuietly("sdf-assume-parallel{name=" + name + "}")))
      return failure();
  if (!request.precision.empty() &&
      failed(applyQuietly("sdf-precision{type=" + request.precision + "}")))
    return failure();
  if (!request.inSingle.empty() &&
      failed(sdf::applySchedule(module,
                                "sdf-narrow{where=" + llvm::join(request.inSingle, "+") + "}")))
    return failure();
  if (!request.variant.empty() && failed(applyQuietly(sdf::getVariant(request.variant.front()))))
    return failure();
  if (!request.passes.empty() && failed(sdf::applySchedule(module, request.passes)))
    return failure();

  sdf::Processor processor{target.vectorBits(), target.isGpu()};
  // A schedule that is given as text may name an initialiser's loops, so it comes first.
  auto separateSetUp = [&] {
    RemarkFilter filter(module.getContext(), request.remarks);
    return sdf::separateSetUp(module);
  };
  if (schedule == "none")
    return isMachineCode(request.emit) ? separateSetUp() : success();
  if (sdf::isNamedSchedule(schedule)) {
    RemarkFilter filter(module.getContext(), request.remarks);
    if (failed(sdf::applyNamedSchedule(module, schedule, processor)))
      return failure();
  } else if (FailureOr<std::string> pipeline = readSchedule(module, schedule);
             failed(pipeline) || failed(applyQuietly(*pipeline)) || failed(separateSetUp())) {
    return failure();
  }
  sdf::warnAboutSlowLoops(program, processor, /*keepsLoopOrder=*/schedule == "reference");
  return success();
}
