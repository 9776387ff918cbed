#include "codegen/lowering/Inline.h"

#include "ir/dialect/Fallback.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace graupel::lowering {

/// `active` holds the functions that are being expanded, to find recursion.
static LogicalResult inlineCalls(Operation *root, SymbolTable &symbols,
                                 SmallPtrSetImpl<Operation *> &active) {
  SmallVector<func::CallOp> calls;
  root->walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!callee || !callee.getBody().hasOneBlock())
      return emitError(call.getLoc()) << "cannot compile the call of '" << call.getCallee()
                                      << "': it needs a body with structured control flow";
    if (!active.insert(callee).second)
      return emitError(call.getLoc()) << "cannot compile the recursive call of '"
                                      << call.getCallee() << "': write it as a loop";
    if (failed(inlineCalls(callee, symbols, active)))
      return failure();
    active.erase(callee);

    Block &body = callee.getBody().front();
    IRMapping mapping;
    mapping.map(body.getArguments(), call.getOperands());
    OpBuilder builder(call);
    if (sdf::isFallback(call)) {
      Value always = arith::ConstantOp::create(builder, call.getLoc(), builder.getBoolAttr(true));
      auto holder = scf::IfOp::create(builder, call.getLoc(), always, /*withElseRegion=*/false);
      holder->setAttr(sdf::kFallbackAttr, call->getAttr(sdf::kFallbackAttr));
      builder.setInsertionPoint(holder.thenYield());
    }
    for (Operation &op : body.without_terminator())
      builder.clone(op, mapping);
    for (auto [result, value] : llvm::zip(call.getResults(), body.getTerminator()->getOperands()))
      result.replaceAllUsesWith(mapping.lookup(value));
    call.erase();
  }
  return success();
}

static LogicalResult checkTypes(sdf::ProgramOp program) {
  auto isScalar = [](Type type) {
    return type.isF32() || type.isF64() || type.isIndex() ||
           (type.isSignlessInteger() && type.getIntOrFloatBitWidth() > 0 &&
            type.getIntOrFloatBitWidth() <= 128);
  };
  WalkResult result = program.walk([&](Operation *op) -> WalkResult {
    if (isa<sdf::ProgramOp, sdf::TransientOp, sdf::TableOp>(op))
      return success();
    SmallVector<Type> types(op->getResultTypes());
    for (Region &region : op->getRegions())
      llvm::append_range(types, region.getArgumentTypes());
    for (Type type : types)
      if (!isScalar(type))
        return emitError(op->getLoc())
               << "cannot compile '" << op->getName() << "' with a value of type " << type
               << ": only f32, f64, integers and index can be computed";
    return success();
  });
  return failure(result.wasInterrupted());
}

LogicalResult inlineAndCheck(sdf::ProgramOp program) {
  SymbolTable symbols(program->getParentOp());
  SmallPtrSet<Operation *, 8> active;
  return failure(failed(inlineCalls(program, symbols, active)) || failed(checkTypes(program)));
}

} // namespace graupel::lowering
