// The steps of the GPU back end.
#include "codegen/gpu/Lowering.h"

#include "codegen/MachineCode.h"
#include "codegen/gpu/KernelEmitter.h"
#include "codegen/gpu/LaunchWriter.h"
#include "codegen/lowering/Inline.h"
#include "codegen/lowering/LineTables.h"
#include "ir/dialect/Fallback.h"
#include "runtime/guest/gpu/kernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/thread.h"

using namespace mlir;

namespace graupel::gpu {
namespace {

/// Kernels that are compiled and loaded together.
struct Unit {
  OwningOpRef<ModuleOp> source;
  std::optional<Kernels> kernels;
  SmallVector<std::string> sites;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

class Lowering {
public:
  Lowering(ModuleOp module, const Target &target)
      : host(module.clone()), target(target), fastMath(sdf::isFastMath(module)) {}

  FailureOr<std::string> print(bool asAssembly);
  FailureOr<GpuCode> compile(llvm::LLVMContext &context);

private:
  LogicalResult report(llvm::Error error) {
    if (!error)
      return success();
    return emitError(UnknownLoc::get(host->getContext())) << llvm::toString(std::move(error));
  }
  void open(Unit &unit);
  void emitKernels(Unit &unit, const Launch &launch);
  /// Translates the kernels, and leaves the host's part in `host`.
  LogicalResult lower(bool setsFallbackApart);
  LogicalResult finish(Unit &unit);
  LogicalResult finishUsual();
  LogicalResult compileRest(llvm::LLVMContext &context);

  OwningOpRef<ModuleOp> host;
  const Target &target;
  bool fastMath;
  Partition parts;
  GpuCode code;
  llvm::StringMap<Site> sites;
  /// A fallback is large and seldom runs, so no other kernel waits for it to be compiled or loaded.
  Unit usual, fallback;
};

} // namespace

static void findReports(const Partition &partition, GpuCode &code) {
  auto add = [&](FailureSite site, unsigned operands) {
    code.failureValues = std::max(code.failureValues, operands + 1);
    if (!llvm::is_contained(code.failures, site))
      code.failures.push_back(std::move(site));
  };
  for (const Launch &launch : partition.launches)
    for (Operation *root : launch.ops)
      root->walk([&](Operation *op) {
        if (auto fail = dyn_cast<sdf::FailOp>(op))
          add(FailureSite(fail), op->getNumOperands());
        if (isa<sdf::ReplyOp>(op))
          code.replyValues = op->getNumOperands();
        if (launch.scratch.lookup(op).isAssumed)
          add(FailureSite(describeOverflow(cast<sdf::TransientOp>(op))), 0);
      });
}

void Lowering::open(Unit &unit) {
  unit.source = ModuleOp::create(UnknownLoc::get(host->getContext()));
  if (Attribute paths = (*host)->getAttr(lowering::kLineTablesAttr))
    (*unit.source)->setAttr(lowering::kLineTablesAttr, paths);
  auto b = ImplicitLocOpBuilder::atBlockBegin(unit.source->getLoc(), unit.source->getBody());
  unit.kernels.emplace(Kernels{mlir::gpu::GPUModuleOp::create(b, "kernels"), parts, target, code,
                               llvm::DenseMap<Attribute, LLVM::GlobalOp>()});
}

void Lowering::emitKernels(Unit &unit, const Launch &launch) {
  // A label is the user's text, and a kernel's name a symbol.
  std::string name = "kernel" + std::to_string(sites.size() + 1);
  if (sdf::Loop loop = launch.ops.front())
    for (char letter : "_" + loop.label().take_front(40).str())
      name += llvm::isAlnum(letter) ? letter : '_';
  auto emit = [&](const std::string &symbol, bool isNarrow) {
    GpuKernel &kernel = code.kernels.emplace_back();
    kernel.name = symbol;
    kernel.block[0] = launch.threads;
    kernel.registers = launch.registers;
    return KernelEmitter(*unit.kernels, launch, symbol, isNarrow).run();
  };
  unit.sites.push_back(name);
  Site &site = sites[name];
  site.wide = code.kernels.size();
  site.hasNarrow = launch.threads > 1;
  SmallVector<Value> inputs = emit(site.hasNarrow ? name + "_wide" : name, false);
  if (site.hasNarrow)
    emit(name, true);
  for (auto [position, input] : llvm::enumerate(inputs)) {
    site.strideGroups.push_back(parts.strideGroups.lookup(input));
    if (input == launch.blocks)
      site.blocksInput = position;
  }
  inputs.push_back(launch.blocks);
  OpBuilder builder(host->getContext());
  builder.setInsertionPointAfter(launch.ops.back());
  func::CallOp::create(builder, launch.ops.front()->getLoc(), name, TypeRange(), inputs);
}

LogicalResult Lowering::lower(bool setsFallbackApart) {
  loadDialects(*host->getContext());
  std::optional<sdf::ProgramOp> program = sdf::getProgram(*host);
  if (!program || failed(lowering::inlineAndCheck(*program)) || failed(settleMapping(*program)))
    return failure();
  markAccurate(*program, fastMath);
  std::optional<Partition> found = partition(*program);
  if (!found)
    return failure();
  parts = std::move(*found);

  findReports(parts, code);
  if (code.failures.size() > size_t{1} << GRAUPEL_FAILURE_MESSAGE_BITS)
    return emitError(program->getLoc())
           << "a GPU library has room for " << (1 << GRAUPEL_FAILURE_MESSAGE_BITS)
           << " error paths; let some checks share one";
  open(usual);
  llvm::SetVector<Operation *> moved;
  for (const Launch &launch : parts.launches) {
    bool isApart = setsFallbackApart && !fallback.source && parts.launches.size() > 1 &&
                   sdf::isFallback(launch.ops.front());
    if (isApart) {
      open(fallback);
      code.fallback = code.kernels.size();
    }
    emitKernels(isApart ? fallback : usual, launch);
    moved.insert_range(launch.ops);
  }
  program->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!moved.contains(op) && llvm::none_of(op->getResults(), [&](Value value) {
          return parts.onDevice.contains(value);
        }))
      return WalkResult::advance();
    op->dropAllUses();
    op->erase();
    return WalkResult::skip();
  });

  for (Unit *unit : {&usual, &fallback}) {
    if (!unit->source)
      continue;
    expandArithmetic(*unit->kernels, fastMath);
    unit->module = translate(*unit->source, target, unit->context);
    if (!unit->module)
      return failure();
  }
  return success();
}

/// Optimises the kernels, and fits their parameters to a launch.
LogicalResult Lowering::finish(Unit &unit) {
  if (failed(report(optimise(*unit.module, target, code.kernels, fastMath))))
    return failure();
  for (const std::string &name : unit.sites) {
    Site &site = sites[name];
    site.layout = fitParameters(llvm::map_to_vector(
        ArrayRef(code.kernels).slice(site.wide, site.hasNarrow ? 2 : 1),
        [&](const GpuKernel &kernel) { return unit.module->getFunction(kernel.name); }));
  }
  return success();
}

/// The writer of parameters, where one may be needed, is the last kernel.
LogicalResult Lowering::finishUsual() {
  const llvm::Function *apart = fallback.module ? findCrowdedKernel(*fallback.module) : nullptr;
  if (const llvm::Function *crowded = apart ? apart : findCrowdedKernel(*usual.module))
    addParameterWriter(*usual.module, *crowded);
  if (failed(finish(usual)))
    return failure();
  if (apart || llvm::any_of(sites, [](auto &site) { return !site.second.layout.inTable.empty(); }))
    code.kernels.emplace_back().name = kParameterWriter;
  else if (llvm::Function *writer = usual.module->getFunction(kParameterWriter))
    writer->eraseFromParent();
  return success();
}

FailureOr<std::string> Lowering::print(bool asAssembly) {
  if (failed(lower(/*setsFallbackApart=*/false)) || failed(finishUsual()))
    return failure();
  if (asAssembly)
    return gpu::generateCode(*usual.module, target, llvm::CodeGenFileType::AssemblyFile);
  std::string text;
  llvm::raw_string_ostream(text) << *usual.module;
  return text;
}

/// The fallback's code, which is not yet an image on HIP, and the host's.
LogicalResult Lowering::compileRest(llvm::LLVMContext &context) {
  if (fallback.module) {
    if (failed(finish(fallback)))
      return failure();
    code.fallbackImage = gpu::generateCode(*fallback.module, target);
  }
  LaunchWriter writer(code);
  code.host = compileKernel(*host, target, context,
                            [&](lowering::HostBuilder &b, llvm::Value *worker, StringRef name,
                                ArrayRef<lowering::LaunchOperand> operands) {
                              return writer.emitLaunch(b, worker, sites.at(name), operands);
                            });
  return success(code.host != nullptr);
}

FailureOr<GpuCode> Lowering::compile(llvm::LLVMContext &context) {
  if (failed(lower(/*setsFallbackApart=*/true)) || failed(finishUsual()))
    return failure();
  std::string generated = gpu::generateCode(*usual.module, target);

  // The workshop comes first, so that the second thread holds back the same signals. That thread
  // has MLIR's context and `code` to itself while the assembler runs.
  Workshop workshop;
  if (failed(report(workshop.open())))
    return failure();
  std::vector<GpuKernel> kernels = code.kernels;
  LogicalResult rest = failure();
  constexpr std::optional<unsigned> kStackBytes = 64 << 20;
  llvm::thread second(kStackBytes, [&] { rest = compileRest(context); });
  llvm::Expected<std::vector<std::string>> images = assemble(generated, target, workshop, kernels);
  second.join();
  if (failed(report(images.takeError())) || failed(rest))
    return failure();
  code.images = std::move(*images);

  // NVIDIA's driver assembles PTX itself. For a fallback that takes longer than all the rest.
  if (fallback.module && target.isHip()) {
    images = assemble(code.fallbackImage, target, workshop, kernels);
    if (failed(report(images.takeError())))
      return failure();
    code.fallbackImage = images->front();
  }
  code.kernels = std::move(kernels);
  return std::move(code);
}

} // namespace graupel::gpu

FailureOr<graupel::GpuCode> graupel::compileForGpu(ModuleOp module, const Target &target,
                                                   llvm::LLVMContext &context) {
  return gpu::Lowering(module, target).compile(context);
}

FailureOr<std::string> graupel::printGpuKernels(ModuleOp module, const Target &target,
                                                bool asAssembly) {
  return gpu::Lowering(module, target).print(asAssembly);
}
