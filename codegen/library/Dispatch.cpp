#include "codegen/library/Dispatch.h"

#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

Value *graupel::selectForBuild(IRBuilder<> &builder, ArrayRef<Constant *> values) {
  Value *chosen = values.front();
  if (values.size() == 1)
    return chosen;
  FunctionCallee choose = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      "graupel_choose_build", builder.getInt32Ty());
  Value *build = builder.CreateCall(choose);
  for (auto [number, value] : drop_begin(enumerate(values)))
    chosen =
        builder.CreateSelect(builder.CreateICmpEQ(build, builder.getInt32(number)), value, chosen);
  return chosen;
}

std::unique_ptr<Module> graupel::joinKernels(std::vector<std::unique_ptr<Module>> kernels,
                                             const Target &baseline) {
  if (kernels.size() == 1)
    return std::move(kernels.front());
  constexpr std::array<StringLiteral, 2> kEntries = {"graupel_kernel_plan", "graupel_kernel_run"};
  uint64_t slots = 0;
  for (auto [number, kernel] : enumerate(kernels)) {
    for (StringRef name : kEntries)
      kernel->getFunction(name)->setName(name + "." + Twine(number));
    GlobalVariable *own = kernel->getNamedGlobal("graupel_kernel_slots");
    slots = std::max(slots, cast<ConstantInt>(own->getInitializer())->getZExtValue());
    if (number != 0)
      own->eraseFromParent();
  }
  std::unique_ptr<Module> all = std::move(kernels.front());
  for (std::unique_ptr<Module> &kernel : drop_begin(kernels))
    if (Linker::linkModules(*all, std::move(kernel)))
      reportFatalInternalError("cannot link the kernels for several processors");

  IRBuilder<> builder(all->getContext());
  all->getNamedGlobal("graupel_kernel_slots")->setInitializer(builder.getInt32(slots));
  for (StringRef name : kEntries) {
    SmallVector<Constant *> versions;
    for (size_t number : seq(kernels.size()))
      versions.push_back(all->getFunction((name + "." + Twine(number)).str()));
    FunctionType *type = cast<Function>(versions.front())->getFunctionType();
    Function *entry = Function::Create(type, GlobalValue::ExternalLinkage, name, *all);
    entry->setVisibility(GlobalValue::HiddenVisibility);
    entry->setDoesNotThrow();
    baseline.applyTo(*entry);
    builder.SetInsertPoint(BasicBlock::Create(all->getContext(), "", entry));
    builder
        .CreateCall(type, selectForBuild(builder, versions), {entry->getArg(0), entry->getArg(1)})
        ->setTailCall();
    builder.CreateRetVoid();
  }
  return all;
}
