#include "frontend/lifter/DeadCode.h"

#include "mlir/IR/Iterators.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

void frontend::removeUnused(ModuleOp module) {
  for (bool changed = true; changed;) {
    changed = false;
    SmallVector<Operation *> unread;
    module.walk([&](sdf::TransientOp op) {
      if (llvm::all_of(op->getUsers(), llvm::IsaPred<sdf::WriteOp>))
        llvm::append_range(unread, op->getUsers());
    });
    for (Operation *write : unread)
      write->erase();
    module.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (op->use_empty() && (isa<func::CallOp>(op) || wouldOpBeTriviallyDead(op))) {
        op->erase();
        changed = true;
      }
    });
  }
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
