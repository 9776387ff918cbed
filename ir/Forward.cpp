// Removes reads of elements that a dominating read or write has already seen.
#include "ir/Dependence.h"
#include "ir/Linear.h"
#include "ir/Normalize.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
struct Element {
  ValueRange indices;
  Value value;
};
using Known = DenseMap<Value, SmallVector<Element, 2>>;
} // namespace

/// Forgets what `op` may overwrite. A subscript that is constantly apart from a known one is so in
/// every iteration of any loop within `op`, since the known one is defined outside it.
static void forget(Operation *op, Known &known) {
  for (const Access &access : getAccesses(op))
    if (access.writes)
      llvm::erase_if(known[access.container], [&](const Element &element) {
        return !access.indices ||
               compareSubscripts(element.indices, *access.indices) != Subscripts::Distinct;
      });
}

static bool forward(Block &block, Known known) {
  bool changed = false;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto read = dyn_cast<ReadOp>(op)) {
      auto &elements = known[read.getContainer()];
      auto *same = llvm::find_if(elements, [&](const Element &element) {
        return compareSubscripts(element.indices, read.getIndices()) == Subscripts::Same;
      });
      if (same == elements.end()) {
        elements.push_back({read.getIndices(), read});
        continue;
      }
      read.replaceAllUsesWith(same->value);
      read.erase();
      changed = true;
      continue;
    }
    // A loop's writes come before its own reads; those of one branch do not.
    if (!isa<scf::IfOp>(op))
      forget(&op, known);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        changed |= forward(inner, known);
    if (isa<scf::IfOp>(op))
      forget(&op, known);
    if (auto write = dyn_cast<WriteOp>(op); write && !write.getReduction())
      known[write.getContainer()].push_back({write.getIndices(), write.getValue()});
  }
  return changed;
}

bool forwardReads(Operation *root) { return forward(root->getRegion(0).front(), Known()); }

} // namespace graupel::sdf
