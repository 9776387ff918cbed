#include "codegen/MachineCode.h"

#include "codegen/cpu/Lowering.h"
#include "codegen/cpu/PoolConstants.h"
#include "codegen/cpu/WidenMasks.h"
#include "codegen/profile/Instrument.h"

#include "llvm-c/Error.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"

using namespace llvm;
using namespace graupel;

/// The schedule has already chosen the loops and the vectors, so this only tidies: it inlines,
/// promotes memory, removes what is redundant and hoists what is invariant.
static constexpr const char *kPipeline =
    "function(lower-expect,sroa,early-cse,simplifycfg),globalopt,"
    "cgscc(inline,function-attrs,function(sroa,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg)),"
    "function(loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion),gvn,dse,adce,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg),"
    "globaldce,constmerge";

// Through LLVM's C interface, whose header compiles in a fraction of PassBuilder.h's time.
void graupel::runPasses(Module &module, TargetMachine &machine, const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopUnrolling(options, /*LoopUnrolling=*/0);
  cantFail(unwrap(LLVMRunPasses(wrap(&module), pipeline,
                                reinterpret_cast<LLVMTargetMachineRef>(&machine), options)));
  LLVMDisposePassBuilderOptions(options);
}

std::unique_ptr<Module> graupel::compileKernel(mlir::ModuleOp module, const Target &target,
                                               LLVMContext &context, lowering::Launcher launcher) {
  std::unique_ptr<Module> code = lowerForCpu(module, target, context, launcher);
  if (!code)
    return nullptr;
  if (module->hasAttr(profile::kMarksAttr))
    profile::markKernels(*code);
  code->setPICLevel(PICLevel::BigPIC);
  for (Function &function : *code) {
    if (!function.isDeclaration()) {
      target.applyTo(function);
      function.setDoesNotThrow();
      function.setUWTableKind(UWTableKind::Async); // for debuggers and profilers
    }
    if (function.getName().starts_with("graupel_") && !function.hasLocalLinkage())
      function.setVisibility(GlobalValue::HiddenVisibility);
  }
  runPasses(*code, *target.createMachine(), kPipeline);
  for (Function &function : *code)
    widenMasks(function, target);
  poolConstants(*code, target);
  return code;
}

std::string graupel::generateCode(Module &module, const Target &target, CodeGenFileType type) {
  return generateCode(module, *target.createMachine(), type);
}

std::string graupel::generateCode(Module &module, TargetMachine &machine, CodeGenFileType type) {
  SmallString<0> bytes;
  raw_svector_ostream out(bytes);
  legacy::PassManager passes;
  TargetPassConfig *config = machine.createPassConfig(passes);
  auto *info = new MachineModuleInfoWrapperPass(&machine);
  passes.add(config);
  passes.add(info);
  config->setDisableVerify(true);
  // All that is left to hoist is constants, which are cheap to read from memory. In a large loop,
  // hoisting them causes spills and takes quadratic time.
  config->disablePass(&EarlyMachineLICMID);
  bool failed = config->addISelPasses();
  // FastISel would take the functions that are not optimised. It folds a scalar load into a vector
  // blend, which then reads past the end of the array.
  machine.setO0WantsFastISel(false);
  config->addMachinePasses();
  config->setInitialized();
  if (failed || machine.addAsmPrinter(passes, out, nullptr, type, info->getMMI().getContext()))
    reportFatalInternalError("the back end cannot write this kind of file");
  passes.add(createFreeMachineFunctionPass());
  passes.run(module);
  return bytes.str().str();
}
