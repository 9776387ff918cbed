#include "driver/Libraries.h"

#include "codegen/MachineCode.h"
#include "codegen/gpu/Lowering.h"
#include "codegen/library/Library.h"
#include "driver/Input.h"
#include "driver/Provenance.h"
#include "ir/dialect/Ops.h"

using namespace mlir;
using namespace graupel;

FailureOr<std::string> graupel::printKernel(ModuleOp module, const Target &target, Emit emit) {
  if (target.isGpu())
    return printGpuKernels(module, target, emit == Emit::Asm);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = compileKernel(module, target, context);
  if (!code)
    return failure();
  if (emit == Emit::Asm)
    return generateCode(*code, target, llvm::CodeGenFileType::AssemblyFile);
  std::string text;
  llvm::raw_string_ostream(text) << *code;
  return text;
}

static LibraryOptions getOptions(const Request &request, const Columns &columns = {}) {
  return {request.output, listInputs(request), columns, request.emit == Emit::Static,
          request.capture};
}

LogicalResult graupel::emitShared(ModuleOp module, const Target &target, const Request &request,
                                  const Columns &columns, const Profile *profile) {
  if (target.isGpu())
    return buildGpuLibrary(
        module, target, getOptions(request, columns), profile,
        [&](llvm::LLVMContext &context) { return compileForGpu(module, target, context); });
  return buildLibrary({{module, &target}}, getOptions(request, columns), profile);
}

LogicalResult graupel::emitSharedForAll(ArrayRef<OwningOpRef<ModuleOp>> modules,
                                        ArrayRef<Target> targets, const Request &request) {
  SmallVector<ScheduledFor> builds;
  for (auto [module, target] : llvm::zip_equal(modules, targets))
    builds.push_back({module.get(), &target});
  return buildLibrary(builds, getOptions(request), nullptr);
}

static LogicalResult checkPrecision(ModuleOp lifted, StringRef precision) {
  FailureOr<sdf::ProgramOp> program = sdf::getProgram(lifted);
  if (failed(program) || precision.empty())
    return program;
  for (auto [index, type] : llvm::enumerate(program->getArgumentTypes())) {
    auto array = dyn_cast<sdf::ArrayType>(type);
    Type element = array ? array.getElementType() : type;
    if (precision == "f64" ? element.isF32() : element.isF64())
      return program->emitError("a baseline is the untouched source, where '")
             << program->getArgumentName(index) << "' is not " << precision
             << "; choose the precision in the source, with a -D or a kinds module, or with "
                "--fflags";
  }
  return success();
}

LogicalResult graupel::emitBaseline(const Target &target, const Request &request,
                                    MLIRContext &context) {
  auto error = [&] { return emitError(UnknownLoc::get(&context)); };
  if (target.isGpu())
    return error() << "a baseline runs on the CPU; leave out --target";
  if (llvm::any_of(request.input.sources, isIrSource))
    return error() << "a baseline is built from Fortran; give the sources in place of the IR";
  if (!request.variant.empty() || !request.passes.empty() || !request.schedule.empty() ||
      !request.inSingle.empty())
    return error()
           << "a baseline is the untouched source; leave out the variant, --f32, the passes and "
              "the schedule";
  llvm::Expected<FortranBuild> build = FortranBuild::parse(
      request.fortranCompiler.empty() ? "gfortran -O3" : request.fortranCompiler,
      Target::baseline(target.triple));
  if (!build)
    return error() << llvm::toString(build.takeError());

  // The lifter and the compiler must see the same text.
  LiftOptions input = request.input;
  llvm::append_range(input.defines, build->defines);
  llvm::append_range(input.includeDirs, build->includeDirs);
  if (!build->kindFlags.empty() && !input.hostFlags)
    return error() << "--fc has " << build->kindFlags.front()
                   << ", which changes the arguments' kinds unseen; give it in --fflags too";
  if (input.hostFlags)
    *input.hostFlags += " " + llvm::join(build->kindFlags, " ");
  OwningOpRef<ModuleOp> lifted = loadInput(input, context);
  if (!lifted || failed(checkPrecision(*lifted, request.precision)))
    return failure();
  FailureOr<std::vector<NativeSource>> sources =
      findNativeSources(input, build->command.front(), context);
  if (failed(sources))
    return failure();
  build->sources = std::move(*sources);
  if (failed(recordProvenance(*lifted, request)))
    return failure();
  recordColumns(*lifted);
  return buildBaseline(*lifted, *build, getOptions(request));
}
