#include "frontend/memory/Overlap.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

void frontend::walkAfter(Block *block, Operation *mark,
                         function_ref<void(Operation *, Operation *)> visit) {
  for (Operation &top :
       llvm::make_range(mark ? std::next(mark->getIterator()) : block->begin(), block->end()))
    top.walk<WalkOrder::PreOrder>([&](Operation *op) { visit(&top, op); });
}

static bool mayOverlapIn(Block *block, Operation *mark, Value container) {
  SmallVector<sdf::ReadOp> reads;
  SmallVector<sdf::WriteOp> writes;
  DenseSet<Value> varying;
  walkAfter(block, mark, [&](Operation *top, Operation *op) {
    if (auto scan = dyn_cast<sdf::ScanOp>(op))
      varying.insert(scan.getIndex());
    if ((op != top && (!isPure(op) || op->getNumRegions() != 0)) ||
        llvm::any_of(op->getOperands(), [&](Value in) { return varying.contains(in); }))
      varying.insert_range(op->getResults());
    if (auto read = dyn_cast<sdf::ReadOp>(op);
        read && (op != top || !writes.empty()) && read.getContainer() == container)
      reads.push_back(read);
    if (auto write = dyn_cast<sdf::WriteOp>(op); write && write.getContainer() == container)
      writes.push_back(write);
  });

  for (sdf::WriteOp write : writes)
    for (sdf::ReadOp read : reads) {
      // In an unrolled loop, equal subscripts need not belong to the same iteration.
      bool sameElement =
          block->findAncestorOpInBlock(*read) == block->findAncestorOpInBlock(*write);
      bool disjoint = false;
      for (auto [to, from] : llvm::zip(write.getIndices(), read.getIndices())) {
        bool fixed = !varying.contains(to) && !varying.contains(from);
        sameElement &= fixed || areEqual(to, from);
        disjoint |= fixed && getDifference(to, from).value_or(0) != 0;
      }
      if (!sameElement && !disjoint)
        return true;
    }
  return false;
}

bool frontend::mayOverlap(Block *block, Operation *mark, Object &object) {
  bool found = false;
  forEachLeaf(object, [&](Object &leaf) { found |= mayOverlapIn(block, mark, leaf.container); });
  return found;
}
