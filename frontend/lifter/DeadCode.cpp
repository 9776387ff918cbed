#include "frontend/lifter/DeadCode.h"

#include "mlir/IR/Iterators.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static bool hasLastingEffect(Operation *op) {
  if (auto write = dyn_cast<sdf::WriteOp>(op))
    return !write.getContainer().getDefiningOp<sdf::TransientOp>();
  if (op->getNumRegions() != 0)
    return op->hasTrait<OpTrait::IsIsolatedFromAbove>();
  return !op->hasTrait<OpTrait::IsTerminator>() && !isa<func::CallOp>(op) &&
         !wouldOpBeTriviallyDead(op);
}

void frontend::removeDeadCode(Operation *root) {
  SetVector<Operation *> live;
  root->walk([&](Operation *op) {
    if (hasLastingEffect(op))
      live.insert(op);
  });
  for (size_t next = 0; next < live.size(); ++next) {
    Operation *op = live[next];
    if (op != root)
      live.insert(op->getParentOp());
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp())
        live.insert(source);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (block.mightHaveTerminator())
          live.insert(&block.back());
    if (isa<sdf::TransientOp>(op))
      live.insert_range(llvm::make_filter_range(op->getUsers(), llvm::IsaPred<sdf::WriteOp>));
  }
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (!live.contains(op))
      op->erase();
  });
}

void frontend::removeUncalledFunctions(ModuleOp module) {
  llvm::StringSet<> called;
  for (bool changed = true; changed; called.clear()) {
    changed = false;
    module.walk([&](func::CallOp call) { called.insert(call.getCallee()); });
    for (auto function : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (!called.contains(function.getName())) {
        function.erase();
        changed = true;
      }
  }
}
