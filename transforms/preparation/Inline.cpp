// sdf-inline.
#include "ir/dialect/Fallback.h"
#include "transforms/support/Apply.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_INLINEPASS
#include "transforms/Passes.h.inc"

/// Replaces a call with a copy of the callee's one block.
static void inlineCall(func::CallOp call, func::FuncOp callee) {
  OpBuilder builder(call);
  IRMapping copies;
  copies.map(callee.getArguments(), call.getOperands());
  for (Operation &op : callee.front().without_terminator())
    builder.clone(op, copies);
  for (auto [result, value] : llvm::zip(call.getResults(), callee.front().back().getOperands()))
    result.replaceAllUsesWith(copies.lookup(value));
  call.erase();
}

namespace {
struct Inline : impl::InlinePassBase<Inline> {
  using Base::Base;

  /// Inlines callees first, so that each body is flattened once.
  LogicalResult flatten(Operation *caller, SymbolTable &symbols, SmallVector<Operation *> stack) {
    stack.push_back(caller);
    WalkResult result = caller->walk([&](func::CallOp call) -> WalkResult {
      if (isFallback(call))
        return WalkResult::advance();
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      if (llvm::is_contained(stack, callee))
        return call.emitError() << "cannot inline '" << call.getCallee() << "': it is recursive";
      if (!callee.getBody().hasOneBlock())
        return call.emitError() << "cannot inline '" << call.getCallee()
                                << "': it needs a body of one block";
      if (failed(flatten(callee, symbols, stack)))
        return WalkResult::interrupt();
      inlineCall(call, callee);
      return WalkResult::advance();
    });
    return failure(result.wasInterrupted());
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    for (ProgramOp program : module.getOps<ProgramOp>())
      if (failed(flatten(program, symbols, {})))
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
