// The steps of the GPU back end, and the host's side of a launch.
#include "codegen/gpu/Lowering.h"

#include "codegen/MachineCode.h"
#include "codegen/gpu/Emitter.h"
#include "codegen/gpu/Parameters.h"
#include "codegen/lowering/Inline.h"
#include "runtime/guest/gpu/kernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace graupel::gpu {
namespace {

/// Keeps a grid's threads below 2^32, which is AMD's limit.
constexpr int64_t kMostBlocks = (int64_t{1} << 22) - 1;

/// What the host needs for one launch. In the host's program it is a call with its inputs.
struct Site {
  unsigned wide; ///< The kernel for any arguments. The narrow one, if any, is the next.
  bool hasNarrow;
  std::optional<unsigned> blocksInput; ///< Where the kernel takes the number of blocks.
  SmallVector<bool> isArgument;
  ParameterLayout layout;
};

class Lowering {
public:
  Lowering(ModuleOp module, const Target &target) : host(module.clone()), target(target) {}

  /// Returns the optimised kernels, and leaves the host's part in `host`.
  std::unique_ptr<llvm::Module> lowerKernels(llvm::LLVMContext &context);
  FailureOr<GpuCode> compile(llvm::LLVMContext &context);

private:
  LogicalResult report(llvm::Error error) {
    if (!error)
      return success();
    return emitError(UnknownLoc::get(host->getContext())) << llvm::toString(std::move(error));
  }
  void emitKernels(Kernels &kernels, const Launch &launch);
  void fitKernels(llvm::Module &kernels);
  llvm::Value *emitTable(lowering::HostBuilder &b, llvm::Value *worker,
                         ArrayRef<llvm::Value *> values);
  llvm::Value *emitLaunch(lowering::HostBuilder &b, llvm::Value *worker, const Site &site,
                          ArrayRef<lowering::LaunchOperand> operands);

  OwningOpRef<ModuleOp> host;
  const Target &target;
  GpuCode code;
  llvm::StringMap<Site> sites;
  llvm::Value *launchCounter = nullptr;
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

void Lowering::emitKernels(Kernels &kernels, const Launch &launch) {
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
    return Emitter(kernels, launch, symbol, isNarrow).run();
  };
  Site &site = sites[name];
  site.wide = code.kernels.size();
  site.hasNarrow = launch.threads > 1;
  SmallVector<Value> inputs = emit(site.hasNarrow ? name + "_wide" : name, false);
  if (site.hasNarrow)
    emit(name, true);
  for (auto [position, input] : llvm::enumerate(inputs)) {
    site.isArgument.push_back(isa<BlockArgument>(input));
    if (input == launch.blocks)
      site.blocksInput = position;
  }
  inputs.push_back(launch.blocks);
  OpBuilder builder(host->getContext());
  builder.setInsertionPointAfter(launch.ops.back());
  func::CallOp::create(builder, launch.ops.front()->getLoc(), name, TypeRange(), inputs);
}

/// The writer of parameters, where one is needed, is the last kernel.
void Lowering::fitKernels(llvm::Module &kernels) {
  bool needsWriter = false;
  // In the order of the kernels, so that the module's does not depend on a hash.
  SmallVector<Site *> ordered;
  for (auto &entry : sites)
    ordered.push_back(&entry.second);
  llvm::sort(ordered, [](const Site *x, const Site *y) { return x->wide < y->wide; });
  for (Site *site : ordered) {
    site->layout = fitParameters(llvm::map_to_vector(
        ArrayRef(code.kernels).slice(site->wide, site->hasNarrow ? 2 : 1),
        [&](const GpuKernel &kernel) { return kernels.getFunction(kernel.name); }));
    needsWriter |= !site->layout.inTable.empty();
  }
  if (needsWriter)
    code.kernels.emplace_back().name = kParameterWriter;
  else if (llvm::Function *writer = kernels.getFunction(kParameterWriter))
    writer->eraseFromParent();
}

std::unique_ptr<llvm::Module> Lowering::lowerKernels(llvm::LLVMContext &context) {
  loadDialects(*host->getContext());
  std::optional<sdf::ProgramOp> program = sdf::getProgram(*host);
  if (!program || failed(lowering::inlineAndCheck(*program)) || failed(settleMapping(*program)))
    return nullptr;
  bool fastMath = sdf::isFastMath(*program);
  markAccurate(*program, fastMath);
  std::optional<Partition> parts = partition(*program);
  if (!parts)
    return nullptr;

  OwningOpRef<ModuleOp> device = ModuleOp::create(UnknownLoc::get(host->getContext()));
  auto b = ImplicitLocOpBuilder::atBlockBegin(device->getLoc(), device->getBody());
  findReports(*parts, code);
  Kernels kernels{mlir::gpu::GPUModuleOp::create(b, "kernels"), *parts, target, code,
                  llvm::DenseMap<Attribute, LLVM::GlobalOp>()};
  if (code.failures.size() > size_t{1} << GRAUPEL_FAILURE_MESSAGE_BITS) {
    emitError(program->getLoc()) << "a GPU library has room for "
                                 << (1 << GRAUPEL_FAILURE_MESSAGE_BITS)
                                 << " error paths; let some checks share one";
    return nullptr;
  }
  llvm::SetVector<Operation *> moved;
  for (const Launch &launch : parts->launches) {
    emitKernels(kernels, launch);
    moved.insert_range(launch.ops);
  }
  program->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!moved.contains(op) && llvm::none_of(op->getResults(), [&](Value value) {
          return parts->onDevice.contains(value);
        }))
      return WalkResult::advance();
    op->dropAllUses();
    op->erase();
    return WalkResult::skip();
  });

  expandArithmetic(kernels, fastMath);
  std::unique_ptr<llvm::Module> result = translate(*device, target, context);
  if (!result)
    return nullptr;
  addParameterWriter(*result);
  if (failed(report(optimise(*result, target, code.kernels, fastMath))))
    return nullptr;
  fitKernels(*result);
  return result;
}

/// Whether every offset fits 32 bits, and all arguments of one rank have the same strides.
static llvm::Value *emitIsNarrow(lowering::HostBuilder &b, const Site &site,
                                 ArrayRef<lowering::LaunchOperand> inputs) {
  llvm::Value *isNarrow = b.getTrue();
  llvm::DenseMap<size_t, const lowering::LaunchOperand *> firstOfRank;
  auto widen = [&](llvm::Value *value) { return b.CreateZExt(value, b.getInt128Ty()); };
  for (auto [input, isArgument] : llvm::zip_equal(inputs, site.isArgument)) {
    const lowering::LaunchOperand *model =
        isArgument ? firstOfRank.try_emplace(input.strides.size(), &input).first->second : &input;
    llvm::Value *span = widen(b.getInt64(0));
    for (auto [extent, stride, same] : llvm::zip(input.extents, input.strides, model->strides)) {
      llvm::Value *distance = b.CreateBinaryIntrinsic(llvm::Intrinsic::abs, stride, b.getFalse());
      span = b.CreateAdd(span, b.CreateMul(widen(distance), widen(extent)));
      isNarrow = b.CreateAnd(isNarrow, b.CreateICmpEQ(stride, same));
    }
    isNarrow = b.CreateAnd(isNarrow, b.CreateICmpULE(span, widen(b.getInt64(INT32_MAX))));
  }
  return isNarrow;
}

/// Sends values to the device. Returns their address there, which is null after a failure.
llvm::Value *Lowering::emitTable(lowering::HostBuilder &b, llvm::Value *worker,
                                 ArrayRef<llvm::Value *> values) {
  uint64_t batches = llvm::divideCeil(values.size(), uint64_t{GRAUPEL_BATCH_WORDS});
  llvm::Value *words = b.allocate(
      llvm::ArrayType::get(b.getInt64Ty(), batches * GRAUPEL_BATCH_WORDS), "table", llvm::Align(8));
  b.CreateMemSet(words, b.getInt8(0), 8 * batches * GRAUPEL_BATCH_WORDS, llvm::Align(8));
  for (auto [position, value] : llvm::enumerate(values))
    b.CreateStore(value, b.CreateConstGEP1_64(b.getInt64Ty(), words, position));
  return b.callExternal("graupel_rt_send_parameters", b.getPtrTy(),
                        {worker, b.getInt32(code.kernels.size() - 1), words, b.getInt64(batches)});
}

llvm::Value *Lowering::emitLaunch(lowering::HostBuilder &b, llvm::Value *worker, const Site &site,
                                  ArrayRef<lowering::LaunchOperand> operands) {
  llvm::Value *blocks = b.smin(operands.back().base, b.getInt64(kMostBlocks));
  llvm::Value *kernel = b.getInt32(site.wide);
  if (site.hasNarrow) {
    llvm::Value *isNarrow = b.CreateAnd(emitIsNarrow(b, site, operands.drop_back()),
                                        b.CreateICmpEQ(blocks, operands.back().base));
    kernel = b.CreateSelect(isNarrow, b.getInt32(site.wide + 1), kernel);
  }

  lowering::Values parameters;
  llvm::Value *canLaunch = b.getTrue();
  if (code.reports()) {
    if (!launchCounter) {
      launchCounter = b.allocate(b.getInt64Ty(), "launches", llvm::Align(8));
      llvm::IRBuilder<>(&*std::next(cast<llvm::Instruction>(launchCounter)->getIterator()))
          .CreateStore(b.getInt64(0), launchCounter);
    }
    constexpr int64_t kLastNumber = (int64_t{1} << (64 - GRAUPEL_FAILURE_LAUNCH_SHIFT)) - 2;
    llvm::Value *number = b.CreateLoad(b.getInt64Ty(), launchCounter);
    b.CreateStore(b.smin(b.CreateAdd(number, b.getInt64(1)), b.getInt64(kLastNumber)),
                  launchCounter);
    parameters = {b.callExternal("graupel_rt_failure_word", b.getPtrTy(), {worker}), number};
    canLaunch = b.CreateIsNotNull(parameters.front());
  }
  for (auto [position, input] : llvm::enumerate(operands.drop_back())) {
    llvm::Value *value = position == site.blocksInput ? blocks : input.base;
    bool isSmall = value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() < 32;
    parameters.push_back(isSmall ? b.CreateZExt(value, b.getInt32Ty()) : value);
    if (value->getType()->isPointerTy())
      parameters.push_back(value);
    parameters.append(input.extents);
    if (!input.strides.empty())
      llvm::append_range(parameters, llvm::drop_begin(input.strides));
  }
  auto pick = [&](ArrayRef<unsigned> positions) {
    return llvm::map_to_vector(positions, [&](unsigned position) { return parameters[position]; });
  };
  SmallVector<llvm::Value *> direct = pick(site.layout.direct);
  if (!site.layout.inTable.empty()) {
    direct.push_back(emitTable(b, worker, pick(site.layout.inTable)));
    canLaunch = b.CreateAnd(canLaunch, b.CreateIsNotNull(direct.back()));
  }
  llvm::Value *addresses =
      b.allocate(llvm::ArrayType::get(b.getPtrTy(), direct.size()), "parameters", llvm::Align(8));
  for (auto [position, value] : llvm::enumerate(direct)) {
    llvm::Value *place = b.allocate(value->getType(), "parameter", llvm::Align(8));
    b.CreateStore(value, place);
    b.CreateStore(place, b.CreateConstGEP1_64(b.getPtrTy(), addresses, position));
  }
  auto launch = [&]() -> lowering::Values {
    return {b.CreateIsNotNull(
        b.callExternal("graupel_rt_launch", b.getInt32Ty(),
                       {worker, kernel, blocks, b.getInt64(1), b.getInt64(1), addresses}))};
  };
  return b.choose(canLaunch, launch, [&] { return lowering::Values{b.getTrue()}; }).front();
}

FailureOr<GpuCode> Lowering::compile(llvm::LLVMContext &context) {
  llvm::LLVMContext deviceContext;
  std::unique_ptr<llvm::Module> kernels = lowerKernels(deviceContext);
  if (!kernels || failed(report(assemble(*kernels, target, code))))
    return failure();
  code.host = compileKernel(*host, target, context,
                            [&](lowering::HostBuilder &b, llvm::Value *worker, StringRef name,
                                ArrayRef<lowering::LaunchOperand> operands) {
                              return emitLaunch(b, worker, sites.at(name), operands);
                            });
  if (!code.host)
    return failure();
  return std::move(code);
}

} // namespace graupel::gpu

FailureOr<graupel::GpuCode> graupel::compileForGpu(ModuleOp module, const Target &target,
                                                   llvm::LLVMContext &context) {
  return gpu::Lowering(module, target).compile(context);
}

FailureOr<std::string> graupel::printGpuKernels(ModuleOp module, const Target &target,
                                                bool asAssembly) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> kernels = gpu::Lowering(module, target).lowerKernels(context);
  if (!kernels)
    return failure();
  if (asAssembly)
    return gpu::generateCode(*kernels, target, llvm::CodeGenFileType::AssemblyFile);
  std::string text;
  llvm::raw_string_ostream(text) << *kernels;
  return text;
}
