#include "transforms/support/WritingBranches.h"

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"

using namespace mlir;
namespace graupel::sdf {

/// The read of an element that the branch leaves holding this result, whichever side runs, or null.
static ReadOp findElement(scf::IfOp branch, OpResult result) {
  auto old = branch.elseYield().getOperand(result.getResultNumber()).getDefiningOp<ReadOp>();
  if (!old || old->getBlock() != branch->getBlock())
    return {};
  auto writes = [&](Operation &op) { return writesTo(&op, old.getContainer()); };
  auto ops = llvm::reverse(*branch.thenBlock());
  auto last = llvm::find_if(ops, writes);
  auto write = last == ops.end() ? WriteOp() : dyn_cast<WriteOp>(*last);
  bool isHeld = write && !write.getReduction() &&
                write.getValue() == branch.thenYield().getOperand(result.getResultNumber()) &&
                compareSubscripts(write.getIndices(), old.getIndices()) == Subscripts::Same &&
                std::none_of(old->getIterator(), branch->getIterator(), writes);
  return isHeld ? old : ReadOp();
}

bool onlyWrites(scf::IfOp branch) {
  return (!branch.elseBlock() || branch.elseBlock()->without_terminator().empty()) &&
         llvm::all_of(branch.getResults(),
                      [&](OpResult result) { return findElement(branch, result); });
}

void readResultsAgain(scf::IfOp branch) {
  OpBuilder builder(branch->getNextNode());
  for (OpResult result : branch.getResults())
    result.replaceAllUsesWith(builder.clone(*findElement(branch, result))->getResult(0));
}

} // namespace graupel::sdf
