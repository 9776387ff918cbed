#include "driver/Profile.h"

#include "codegen/profile/Instrument.h"
#include "driver/Libraries.h"
#include "driver/Transform.h"
#include "ir/support/Workshop.h"
#include "transforms/schedules/Schedules.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace graupel;

static constexpr int64_t kNotesVersion = 1;

static sdf::ProgramOp programOf(ModuleOp module) {
  return *module.getOps<sdf::ProgramOp>().begin();
}

template <typename Real>
static bool uses(ModuleOp module) {
  auto visit = [](Operation *op) {
    return WalkResult(failure(llvm::any_of(op->getResultTypes(), llvm::IsaPred<Real>)));
  };
  return module.walk(visit).wasInterrupted();
}

/// The passes that drop from `source` the guards that the schedule has dropped.
static std::string dropGuards(ModuleOp source, ModuleOp scheduled) {
  SmallVector<std::string> passes;
  ArrayAttr before = programOf(source).getDroppedGuardsAttr();
  if (ArrayAttr after = programOf(scheduled).getDroppedGuardsAttr())
    for (StringAttr name : after.getAsRange<StringAttr>())
      if (!before || !llvm::is_contained(before, name))
        passes.push_back("sdf-guard{name=" + name.str() + " mode=off}");
  return llvm::join(passes, ",");
}

static FailureOr<std::string> buildProbe(ModuleOp module, const Target &target) {
  auto report = [&](llvm::Error error) -> LogicalResult {
    return emitError(UnknownLoc::get(module.getContext())) << llvm::toString(std::move(error));
  };
  Workshop workshop;
  if (llvm::Error error = workshop.open())
    return report(std::move(error));
  Request request;
  request.output = workshop.path("libgraupel_probe.so");
  if (failed(emitShared(module, target, request, Columns())))
    return failure();
  llvm::Expected<std::string> image = workshop.read("libgraupel_probe.so");
  if (!image)
    return report(image.takeError());
  return std::move(*image);
}

/// Runs a step that a profile can do without, and so reports nothing.
static bool attempt(MLIRContext *context, function_ref<LogicalResult()> step) {
  ScopedDiagnosticHandler quiet(context, [](Diagnostic &) { return success(); });
  return succeeded(step());
}

/// A schedule that names loops may not apply once they lie in different phases.
static FailureOr<std::string> buildPhases(ModuleOp split, ModuleOp scheduled, const Target &target,
                                          Request request, bool &keepsSchedule) {
  OwningOpRef<ModuleOp> copy = split.clone();
  keepsSchedule = attempt(split.getContext(), [&] { return transform(*copy, request, target); });
  if (!keepsSchedule) {
    copy = split.clone();
    request.precision = uses<Float64Type>(scheduled) ? request.precision : "f32";
    request.variant = "";
    request.passes = dropGuards(split, scheduled);
    request.schedule = "auto";
    if (failed(transform(*copy, request, target)))
      return failure();
  }
  return buildProbe(*copy, target);
}

FailureOr<Profile> graupel::buildProfile(ModuleOp source, ModuleOp scheduled, const Target &target,
                                         const Request &request) {
  MLIRContext *context = source.getContext();
  // The library itself has made, or will make, the same remarks.
  ScopedDiagnosticHandler quiet(context, [](Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() == DiagnosticSeverity::Remark);
  });
  Target plain = Target::baseline(target.triple);
  Profile result;
  auto keep = [](std::string &image, FailureOr<std::string> built) {
    image = std::move(built).value_or("");
    return success(!image.empty());
  };

  OwningOpRef<ModuleOp> split = source.clone();
  profile::Phases phases = profile::splitPhases(programOf(*split));
  bool keepsSchedule = true;
  if (phases.phases.size() > 1 &&
      failed(keep(result.phases, buildPhases(*split, scheduled, target, request, keepsSchedule))))
    return failure();

  FailureOr<llvm::json::Array> branches = profile::countBranches(programOf(*split));
  if (failed(branches) || failed(sdf::applySchedule(*split, dropGuards(source, scheduled))))
    return failure();
  auto convert = [&](StringRef type, std::string &image) {
    OwningOpRef<ModuleOp> copy = split->clone();
    return attempt(context, [&] {
      return success(
          succeeded(sdf::applySchedule(*copy, ("sdf-precision{type=" + type + "}").str())) &&
          succeeded(keep(image, buildProbe(*copy, plain))));
    });
  };
  convert("f32", result.single);
  // A library that mixes the precisions is held to that same mixture.
  bool mixes = uses<Float32Type>(scheduled) && uses<Float64Type>(scheduled);
  if ((mixes || !convert("f64", result.source)) &&
      failed(keep(result.source, buildProbe(*split, plain))))
    return failure();

  OwningOpRef<ModuleOp> counted = scheduled.clone();
  FailureOr<profile::Work> work = profile::countWork(programOf(*counted), target);
  if (failed(work) || failed(keep(result.work, buildProbe(*counted, plain))))
    return failure();

  llvm::raw_string_ostream(result.notes)
      << llvm::json::Value(llvm::json::Object{{"version", kNotesVersion},
                                              {"phases", std::move(phases.phases)},
                                              {"locals", std::move(phases.locals)},
                                              {"phases_keep_schedule", keepsSchedule},
                                              {"branches", std::move(*branches)},
                                              {"kernels", std::move(work->kernels)},
                                              {"stamps", std::move(work->stamps)}});
  return result;
}
