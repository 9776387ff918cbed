// A device's LLVM module: its attributes, the vendor's math library, and machine code.
#include "codegen/gpu/Device.h"

#include "codegen/MachineCode.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace graupel::gpu {

static std::unique_ptr<TargetMachine> createMachine(const Target &target) {
  Triple triple(target.isHip() ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda");
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  // Every driver of CUDA 12 reads this version of PTX.
  StringRef features = target.isHip() ? "" : "+ptx78";
  return std::unique_ptr<TargetMachine>(
      getBackEnd(triple).createTargetMachine(triple, target.chip, features, options, Reloc::PIC_,
                                             std::nullopt, CodeGenOptLevel::Aggressive));
}

static void replaceExits(Module &module) {
  Function *marker = module.getFunction(kExitFunction);
  if (!marker)
    return;
  for (User *user : make_early_inc_range(marker->users())) {
    auto *call = cast<Instruction>(user);
    BasicBlock *block = call->getParent();
    block->splitBasicBlock(call);
    block->getTerminator()->eraseFromParent();
    ReturnInst::Create(module.getContext(), block);
    call->eraseFromParent();
  }
  marker->eraseFromParent();
}

static Error linkMathLibrary(Module &module, const Target &target) {
  if (none_of(module, [](Function &f) { return f.isDeclaration() && !f.isIntrinsic(); }))
    return Error::success();
  Expected<std::string> path = findMathLibrary(target);
  if (!path)
    return path.takeError();
  SMDiagnostic problem;
  std::unique_ptr<Module> library = getLazyIRFileModule(*path, problem, module.getContext());
  if (!library)
    return createStringError("cannot read " + *path + ": " + problem.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
    return createStringError("cannot link " + *path);

  // AMD's library asks how it is to behave: exactly, on a chip with 64 lanes.
  for (GlobalVariable &option : module.globals()) {
    StringRef name = option.getName();
    if (!option.isDeclaration() || !name.consume_front("__oclc_"))
      continue;
    uint64_t value = name == "correctly_rounded_sqrt32" || name == "wavefrontsize64" ? 1 : 0;
    if (name == "ISA_version")
      value = target.chip == "gfx90a" ? 9010 : 9402;
    option.setInitializer(ConstantInt::get(option.getValueType(), value));
    option.setConstant(true);
  }
  return Error::success();
}

/// NVIDIA's instructions hold only the high word of an f64. Any other constant takes two more
/// instructions to build, and one to load from the constant bank.
static void loadLongConstants(Module &module) {
  MapVector<Constant *, SmallVector<Use *>> uses;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      for (Use &use : instruction.operands())
        if (auto *real = dyn_cast<ConstantFP>(use.get());
            real && real->getType()->isDoubleTy() && !isa<PHINode, SelectInst>(instruction) &&
            real->getValue().bitcastToAPInt().countr_zero() < 32)
          uses[real].push_back(&use);
  if (uses.empty() || uses.size() > 4096)
    return;
  auto *type = ArrayType::get(uses.front().first->getType(), uses.size());
  auto *pool = new GlobalVariable(module, type, /*isConstant=*/false, GlobalValue::ExternalLinkage,
                                  ConstantArray::get(type, to_vector(make_first_range(uses))),
                                  "reals", nullptr, GlobalValue::NotThreadLocal, kConstantSpace,
                                  /*isExternallyInitialized=*/true);
  for (auto [index, entry] : enumerate(uses))
    for (Use *use : entry.second) {
      IRBuilder<> builder(cast<Instruction>(use->getUser()));
      use->set(builder.CreateLoad(type->getElementType(),
                                  builder.CreateConstGEP2_64(type, pool, 0, index)));
    }
}

/// Keeps strength reduction from giving each offset a register of its own for a whole loop. A GPU
/// has few to spare, and computes an offset in one instruction.
static void hideOffsets(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isa<SExtInst>(instruction) && any_of(instruction.users(), IsaPred<GetElementPtrInst>))
        instruction.setOperand(0,
                               IRBuilder<>(&instruction).CreateFreeze(instruction.getOperand(0)));
}

/// A large kernel of one thread, such as a fallback, is slow whatever is done to it. Unrolling
/// would double the time that it takes to compile.
static void keepLoopsRolled(Function &function) {
  constexpr unsigned kLargeKernel = 2000;
  if (function.getInstructionCount() < kLargeKernel)
    return;
  LLVMContext &context = function.getContext();
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  for (const BasicBlock *latch : make_first_range(backEdges)) {
    MDNode *loop = MDNode::getDistinct(
        context,
        {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
    loop->replaceOperandWith(0, loop);
    const_cast<Instruction *>(latch->getTerminator())->setMetadata(LLVMContext::MD_loop, loop);
  }
}

Error optimise(Module &module, const Target &target, ArrayRef<GpuKernel> kernels, bool fastMath) {
  std::unique_ptr<TargetMachine> machine = createMachine(target);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  replaceExits(module);
  if (Error error = linkMathLibrary(module, target))
    return error;
  if (target.isHip())
    module.setModuleFlag(Module::Error, "amdhsa_code_object_version", 500);

  for (GlobalVariable &global : module.globals())
    if (!global.isDeclaration() && !global.hasAppendingLinkage())
      global.setLinkage(GlobalValue::InternalLinkage);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    for (StringRef name :
         {"target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32"})
      function.removeFnAttr(name);
    if (fastMath)
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    if (!function.hasKernelCallingConv())
      function.setLinkage(GlobalValue::InternalLinkage);
  }
  for (const GpuKernel &kernel : kernels) {
    Function *function = module.getFunction(kernel.name);
    if (!function)
      continue;
    if (kernel.block[0] == 1)
      keepLoopsRolled(*function);
    // The lanes of AMD's SIMD units each have 512 registers.
    if (kernel.registers != 0 && target.isHip())
      function->addFnAttr("amdgpu-waves-per-eu",
                          std::to_string(std::min(512 / kernel.registers, 8U)));
    else if (kernel.registers != 0)
      function->addFnAttr(
          "nvvm.maxnreg",
          std::to_string(
              std::min(kernel.registers,
                       65536 / static_cast<uint32_t>(alignTo(kernel.block[0], 128)) / 8 * 8)));
  }
  runPasses(module, *machine, "default<O2>");
  hideOffsets(module);
  if (!target.isHip())
    loadLongConstants(module);
  for (Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty())
      return createStringError("the GPU's math library lacks '" + function.getName() + "'");
  return Error::success();
}

std::string generateCode(Module &module, const Target &target, CodeGenFileType type) {
  if (!target.isHip())
    spellPtx(module);
  return graupel::generateCode(module, *createMachine(target), type);
}

std::string generateCode(Module &module, const Target &target) {
  return gpu::generateCode(
      module, target, target.isHip() ? CodeGenFileType::ObjectFile : CodeGenFileType::AssemblyFile);
}

} // namespace graupel::gpu
