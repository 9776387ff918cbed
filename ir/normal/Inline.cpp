#include "ir/normal/Inline.h"

#include "ir/dialect/Fallback.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {

static void inlineCall(func::CallOp call, func::FuncOp callee) {
  OpBuilder builder(call);
  if (isFallback(call)) {
    Value always = arith::ConstantOp::create(builder, call.getLoc(), builder.getBoolAttr(true));
    auto holder = scf::IfOp::create(builder, call.getLoc(), always, /*withElseRegion=*/false);
    holder->setAttr(kFallbackAttr, call->getAttr(kFallbackAttr));
    builder.setInsertionPoint(holder.thenYield());
  }
  IRMapping copies;
  copies.map(callee.getArguments(), call.getOperands());
  for (Operation &op : callee.front().without_terminator())
    builder.clone(op, copies);
  for (auto [result, value] : llvm::zip(call.getResults(), callee.front().back().getOperands()))
    result.replaceAllUsesWith(copies.lookup(value));
  call.erase();
}

/// Inlines callees first, so that each body is flattened once.
static LogicalResult flatten(Operation *caller, SymbolTable &symbols, bool withFallbacks,
                             SmallVector<Operation *> stack) {
  stack.push_back(caller);
  WalkResult result = caller->walk([&](func::CallOp call) -> WalkResult {
    if (isFallback(call) && !withFallbacks)
      return WalkResult::advance();
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (llvm::is_contained(stack, callee))
      return emitError(call.getLoc())
             << "cannot inline '" << call.getCallee() << "': it is recursive; write it as a loop";
    if (!callee || !callee.getBody().hasOneBlock())
      return emitError(call.getLoc()) << "cannot compile the call of '" << call.getCallee()
                                      << "': it needs a body with structured control flow";
    if (failed(flatten(callee, symbols, withFallbacks, stack)))
      return WalkResult::interrupt();
    inlineCall(call, callee);
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

LogicalResult inlineCalls(ProgramOp program, bool withFallbacks) {
  SymbolTable symbols(program->getParentOp());
  return flatten(program, symbols, withFallbacks, {});
}

} // namespace graupel::sdf
