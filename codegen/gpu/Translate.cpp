// MLIR's own lowering of the gpu dialect. Its headers are slow to compile, so it stands alone.
#include "codegen/gpu/Device.h"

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
  return translateModuleToLLVMIR(&module.getBody()->front(), context, "kernels");
}
