#include "codegen/cpu/Lowering.h"

#include "codegen/cpu/Prepare.h"
#include "codegen/cpu/VectorEmitter.h"

#include "llvm/IR/Verifier.h"

using namespace mlir;

std::unique_ptr<llvm::Module> graupel::lowerForCpu(ModuleOp module, const Target &target,
                                                   llvm::LLVMContext &context,
                                                   lowering::Launcher launcher) {
  OwningOpRef<ModuleOp> copy = module.clone();
  std::optional<sdf::ProgramOp> program = sdf::getProgram(*copy);
  if (!program || (!launcher && failed(cpu::prepare(*program, target))))
    return nullptr;

  auto result = std::make_unique<llvm::Module>("kernel", context);
  result->setTargetTriple(target.triple);
  result->setDataLayout(target.createMachine()->createDataLayout());
  cpu::Kernel kernel(*program, target, *result, launcher);

  auto *pointer = llvm::PointerType::get(context, 0);
  auto define = [&](StringRef name) {
    auto *type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), {pointer, pointer}, false);
    return llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, *result);
  };
  cpu::VectorEmitter(kernel, define("graupel_kernel_plan")).emitPlan();
  cpu::VectorEmitter(kernel, define("graupel_kernel_run")).emitRun();
  auto *count = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), kernel.slots.size());
  result->insertGlobalVariable(new llvm::GlobalVariable(count->getType(), /*isConstant=*/true,
                                                        llvm::GlobalValue::ExternalLinkage, count,
                                                        "graupel_kernel_slots"));
  if (kernel.failed)
    return nullptr;

  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (llvm::verifyModule(*result, &stream)) {
    emitError(module.getLoc()) << "internal error: the generated code is invalid: " << problem;
    return nullptr;
  }
  return result;
}
