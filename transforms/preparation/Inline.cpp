// sdf-inline.
#include "ir/normal/Inline.h"
#include "ir/dialect/Fallback.h"
#include "transforms/support/Apply.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_INLINEPASS
#include "transforms/Passes.h.inc"

namespace {
struct Inline : impl::InlinePassBase<Inline> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (ProgramOp program : module.getOps<ProgramOp>())
      if (failed(inlineCalls(program, /*withFallbacks=*/false)))
        return signalPassFailure();
    auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
    llvm::erase_if(functions, isFallback);
    for (func::FuncOp function : functions)
      function.erase();
    finishPass(module, !functions.empty(), getArgument(), "there are no functions");
  }
};
} // namespace

} // namespace graupel::sdf
