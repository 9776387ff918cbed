// Scalar transients to SSA values.
#include "ir/analysis/Dependence.h"
#include "ir/normal/Normalize.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
namespace graupel::sdf {

/// A map carries nothing, so what one of its iterations writes stays in memory.
static bool isPromotable(TransientOp transient) {
  Operation *home = transient->getParentOp();
  return transient.getType().getRank() == 0 &&
         llvm::all_of(getAccessesTo(transient), [&](const Access &access) {
           if (access.reads && access.writes)
             return false;
           for (Operation *op = access.op->getParentOp(); op != home; op = op->getParentOp())
             if (access.writes && !isa<scf::IfOp, scf::WhileOp, ScanOp>(op))
               return false;
           return true;
         });
}

namespace {
class Promoter {
public:
  explicit Promoter(ArrayRef<TransientOp> transients) {
    for (TransientOp transient : transients) {
      OpBuilder builder(transient);
      current[transient] =
          ub::PoisonOp::create(builder, transient.getLoc(), transient.getType().getElementType());
    }
  }

  void rewrite(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (auto read = dyn_cast<ReadOp>(op); read && current.contains(read.getContainer())) {
        read.replaceAllUsesWith(current[read.getContainer()]);
        read.erase();
      } else if (auto write = dyn_cast<WriteOp>(op);
                 write && current.contains(write.getContainer())) {
        current[write.getContainer()] = write.getValue();
        write.erase();
      } else if (op.getNumRegions() != 0) {
        rewriteRegions(&op);
      }
    }
  }

private:
  SmallVector<Value> get(ArrayRef<Value> variables) {
    return llvm::map_to_vector(variables, [&](Value variable) { return current[variable]; });
  }

  void set(ArrayRef<Value> variables, ValueRange values) {
    for (auto [variable, value] : llvm::zip_equal(variables, values))
      current[variable] = value;
  }

  /// Threads the variables that `op` writes through its regions and its results.
  void rewriteRegions(Operation *op) {
    llvm::SetVector<Value> written;
    for (const Access &access : getAccesses(op))
      if (access.writes && current.contains(access.container))
        written.insert(access.container);
    ArrayRef<Value> variables = written.getArrayRef();
    SmallVector<Value> incoming = get(variables);
    bool isLoop = !isa<scf::IfOp>(op);

    for (Region &region : op->getRegions()) {
      if (variables.empty()) {
        for (Block &block : region)
          rewrite(block);
        continue;
      }
      OpBuilder builder(op);
      if (region.empty())
        scf::IfOp::ensureTerminator(region, builder, op->getLoc());
      Block &block = region.front();
      for (auto [variable, value] : llvm::zip(variables, incoming))
        current[variable] =
            isLoop ? block.addArgument(value.getType(), nameAfter(variable, op)) : value;
      rewrite(block);
      Operation *terminator = block.getTerminator();
      terminator->insertOperands(terminator->getNumOperands(), get(variables));
    }
    if (variables.empty())
      return;
    if (isLoop)
      op->insertOperands(op->getNumOperands(), incoming);
    op = appendResults(op, ValueRange(incoming).getTypes());
    set(variables, op->getResults().take_back(variables.size()));
  }

  static Location nameAfter(Value variable, Operation *op) {
    return NameLoc::get(variable.getDefiningOp<TransientOp>().getNameAttr(), op->getLoc());
  }

  DenseMap<Value, Value> current;
};
} // namespace

bool promoteScalars(Operation *root) {
  SmallVector<TransientOp> transients;
  root->walk([&](TransientOp transient) {
    if (isPromotable(transient))
      transients.push_back(transient);
  });
  if (transients.empty())
    return false;
  Promoter(transients).rewrite(root->getRegion(0).front());
  for (TransientOp transient : transients)
    transient.erase();
  return true;
}

} // namespace graupel::sdf
