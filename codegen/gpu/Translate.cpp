// MLIR's own lowering of the gpu dialect. Its headers are slow to compile, so it stands alone.
#include "codegen/gpu/Device.h"
#include "codegen/lowering/LineTables.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/BinaryFormat/Dwarf.h"

using namespace mlir;

void graupel::gpu::loadDialects(MLIRContext &context) {
  DialectRegistry registry;
  arith::registerConvertArithToLLVMInterface(registry);
  cf::registerConvertControlFlowToLLVMInterface(registry);
  registerConvertMathToLLVMInterface(registry);
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  registerROCDLDialectTranslation(registry);
  context.appendDialectRegistry(registry);
  context.loadDialect<mlir::gpu::GPUDialect, LLVM::LLVMDialect>();
}

static void addLineTables(ModuleOp module, DictionaryAttr paths, const graupel::Target &target) {
  using namespace LLVM;
  MLIRContext *context = module.getContext();
  auto getFile = [&](StringRef path) { return DIFileAttr::get(context, path, ""); };
  auto getIdentity = [&] { return DistinctAttr::create(UnitAttr::get(context)); };
  // ptxas would not optimise PTX that has more than directives.
  auto unit = DICompileUnitAttr::get(
      getIdentity(), llvm::dwarf::DW_LANG_Fortran95, getFile("kernels"),
      StringAttr::get(context, "graupel"), /*isOptimized=*/true,
      target.isHip() ? DIEmissionKind::LineTablesOnly : DIEmissionKind::DebugDirectivesOnly);
  module.walk([&](LLVMFuncOp function) {
    if (function.isExternal())
      return;
    auto scope = DISubprogramAttr::get(
        context, getIdentity(), unit, unit.getFile(), function.getNameAttr(), StringAttr(),
        unit.getFile(), 0, 0, DISubprogramFlags::Definition | DISubprogramFlags::Optimized,
        DISubroutineTypeAttr::get(context, llvm::dwarf::DW_CC_normal, {}), {}, {});
    function.getBody().walk([&](Operation *op) {
      FileLineColLoc line = graupel::lowering::findLine(op->getLoc(), paths);
      if (line)
        op->setLoc(FusedLoc::get(
            context, {line}, DILexicalBlockFileAttr::get(scope, getFile(line.getFilename()), 0)));
      else
        op->setLoc(FileLineColLoc::get(context, "kernels", 0, 0));
    });
    function->setLoc(
        FusedLoc::get(context, {FileLineColLoc::get(context, "kernels", 0, 0)}, scope));
  });
}

std::unique_ptr<llvm::Module> graupel::gpu::translate(ModuleOp module, const Target &target,
                                                      llvm::LLVMContext &context) {
  PassManager passes(module.getContext());
  OpPassManager &device = passes.nest<mlir::gpu::GPUModuleOp>();
  device.addPass(createSCFToControlFlowPass());
  if (target.isHip()) {
    ConvertGpuOpsToROCDLOpsOptions options;
    options.chipset = target.chip;
    options.indexBitwidth = 64;
    device.addPass(createConvertGpuOpsToROCDLOps(options));
  } else {
    device.addPass(createConvertGpuOpsToNVVMOps());
  }
  device.addPass(createReconcileUnrealizedCastsPass());
  if (failed(passes.run(module)))
    return nullptr;
  if (auto paths = module->getAttrOfType<DictionaryAttr>(lowering::kLineTablesAttr))
    addLineTables(module, paths, target);
  return translateModuleToLLVMIR(&module.getBody()->front(), context, "kernels");
}
