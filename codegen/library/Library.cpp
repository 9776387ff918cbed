#include "codegen/library/Library.h"

#include "codegen/MachineCode.h"
#include "codegen/library/Description.h"
#include "codegen/library/Dispatch.h"
#include "codegen/library/Linker.h"
#include "codegen/library/Notes.h"
#include "codegen/library/Outputs.h"
#include "codegen/library/SetUp.h"
#include "ir/dialect/Schedule.h"
#include "ir/dialect/SetUp.h"

#include "llvm/Support/Path.h"

using namespace mlir;
using namespace graupel;

using Link =
    function_ref<llvm::Expected<std::string>(const Workshop &, const LinkJob &, const Signature &)>;
using Compile = function_ref<std::unique_ptr<llvm::Module>(llvm::LLVMContext &)>;

static LogicalResult build(sdf::ProgramOp program, Description description,
                           const LibraryOptions &options, Compile compile, Link link) {
  auto report = [&](llvm::Error error) -> LogicalResult {
    if (!error)
      return success();
    return emitError(UnknownLoc::get(program.getContext())) << llvm::toString(std::move(error));
  };
  if (failed(sdf::verifySetUp(program)))
    return failure();
  description.columns = options.columns;
  description.captures = options.captures;
  describeSetUp(program, description);
  llvm::Expected<std::string> name = getLibraryName(options.path, options.isStatic ? ".a" : ".so");
  if (!name)
    return report(name.takeError());
  llvm::Expected<Signature> signature = Signature::get(program, *name);
  if (!signature)
    return report(signature.takeError());
  if (description.gpu) {
    signature->gpu = description.target().name().starts_with("hip:") ? GRAUPEL_HIP : GRAUPEL_CUDA;
    for (auto [dummy, type] : llvm::zip(signature->dummies, program.getArgumentTypes()))
      dummy.onDevice = isa<sdf::ArrayType>(type);
  }
  description.notes = writeNotes(program, *signature, description);
  llvm::Expected<Outputs> outputs = Outputs::prepare(options.path, *signature, options.inputs);
  if (!outputs)
    return report(outputs.takeError());

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = compile(context);
  if (!code || failed(addSetUp(program, description.target(), *code)))
    return failure();
  addDescription(*code, *signature, description);
  LinkJob job{description.target().triple, *name, llvm::sys::path::filename(options.path).str(),
              generateCode(*code, description.target(), llvm::CodeGenFileType::ObjectFile)};

  Workshop workshop;
  if (llvm::Error error = workshop.open())
    return report(std::move(error));
  llvm::Expected<std::string> library = link(workshop, job, *signature);
  return report(library ? outputs->publish(std::move(*library)) : library.takeError());
}

static LogicalResult buildGenerated(ModuleOp module, Description description,
                                    const LibraryOptions &options, Compile compile) {
  FailureOr<sdf::ProgramOp> program = sdf::getProgram(module);
  if (failed(program))
    return failure();
  description.kind = "generated";
  description.flushSubnormals = sdf::isFastMath(*program);
  description.math = description.flushSubnormals ? "fast" : "strict";
  if (ArrayAttr guards = program->getDroppedGuardsAttr())
    description.droppedGuards = llvm::join(guards.getAsValueRange<StringAttr>(), ",");
  return build(*program, description, options, compile,
               [&](const Workshop &workshop, const LinkJob &job, const Signature &) {
                 return options.isStatic ? archive(workshop, job) : linkAlone(workshop, job);
               });
}

LogicalResult graupel::buildLibrary(ArrayRef<ScheduledFor> builds, const LibraryOptions &options,
                                    const Profile *profile) {
  Description description;
  for (auto [module, target] : builds)
    description.builds.push_back({*target, sdf::getSchedule(module).str()});
  description.profile = profile;
  auto compile = [&](llvm::LLVMContext &context) -> std::unique_ptr<llvm::Module> {
    std::vector<std::unique_ptr<llvm::Module>> kernels;
    for (auto [module, target] : builds)
      if (!kernels.emplace_back(compileKernel(module, *target, context)))
        return nullptr;
    return joinKernels(std::move(kernels), Target::baseline(description.target().triple));
  };
  return buildGenerated(builds.front().module, description, options, compile);
}

LogicalResult
graupel::buildGpuLibrary(ModuleOp module, const Target &target, const LibraryOptions &options,
                         const Profile *profile,
                         function_ref<FailureOr<GpuCode>(llvm::LLVMContext &)> compile) {
  GpuCode code;
  Description description;
  description.builds = {{target, sdf::getSchedule(module).str()}};
  description.profile = profile;
  description.gpu = &code;
  return buildGenerated(module, description, options, [&](llvm::LLVMContext &context) {
    code = compile(context).value_or(GpuCode());
    return std::move(code.host);
  });
}

/// Leaves the checks on the arguments, and what they are computed from.
static void keepChecksOnly(sdf::ProgramOp program) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*program.getBody())))
    if (op.use_empty() && !isa<sdf::ShapeOp, sdf::ExpectOp>(op))
      op.erase();
}

LogicalResult graupel::buildBaseline(ModuleOp lifted, const FortranBuild &fortran,
                                     const LibraryOptions &options) {
  OwningOpRef<ModuleOp> checks = lifted.clone();
  FailureOr<sdf::ProgramOp> program = sdf::getProgram(*checks);
  if (failed(program))
    return failure();
  keepChecksOnly(*program);

  Description description;
  description.builds = {{fortran.target, fortran.commandText}};
  description.kind = "baseline";
  description.math = "compiler";
  description.flushSubnormals = fortran.flushesSubnormals();
  description.contiguous = true;
  auto compile = [&](llvm::LLVMContext &context) {
    auto code = compileKernel(*checks, Target::baseline(fortran.target.triple), context);
    if (code)
      code->getFunction("graupel_kernel_run")->eraseFromParent();
    return code;
  };
  auto link = [&](const Workshop &workshop, const LinkJob &job,
                  const Signature &signature) -> llvm::Expected<std::string> {
    auto command = fortran.compile(workshop, signature);
    if (!command)
      return command.takeError();
    return linkWith(std::move(*command), workshop, job);
  };
  return build(*program, description, options, compile, link);
}
