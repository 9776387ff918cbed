// Removes reads of elements whose value an earlier read or write has at hand.
#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"
#include "ir/normal/Normalize.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
struct Element {
  SmallVector<Value, 2> indices;
  Value value;
  /// If set, `value` holds after this branch's first side, and `otherwise` after its second.
  scf::IfOp branch = nullptr;
  Value otherwise = nullptr;
};
using Known = DenseMap<Value, SmallVector<Element, 2>>;
} // namespace

static Element *find(Known &known, Value container, ValueRange indices) {
  for (Element &element : known[container])
    if (compareSubscripts(element.indices, indices) == Subscripts::Same)
      return &element;
  return nullptr;
}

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

/// Brings an element's value out of its branch, through a transient that promotion then removes.
static void settle(Element &element, Value container) {
  OpBuilder builder(element.branch);
  Location loc = element.branch.getLoc();
  auto type = ArrayType::get(builder.getContext(), {}, element.value.getType());
  Value slot = TransientOp::create(builder, loc, type, getName(container), ValueRange());
  WriteOp::create(builder, loc, element.otherwise, slot, {});
  builder.setInsertionPoint(element.branch.thenYield());
  WriteOp::create(builder, loc, element.value, slot, {});
  builder.setInsertionPointAfter(element.branch);
  element.value = ReadOp::create(builder, loc, slot, ValueRange());
  element.branch = nullptr;
}

static bool forward(Block &block, Known &known);

/// An element that was known before a branch, and that only its first side writes, is still known.
static bool forwardBranch(scf::IfOp branch, Known &known) {
  Known before = known;
  Known first = known;
  bool changed = forward(*branch.thenBlock(), first);
  if (Known second = known; branch.elseBlock())
    changed |= forward(*branch.elseBlock(), second);
  forget(branch, known);
  for (auto &[container, elements] : before) {
    auto writesInElse = [&](const Access &access) {
      return access.writes && branch.getElseRegion().findAncestorOpInRegion(*access.op);
    };
    for (const Element &old : elements) {
      if (old.branch || old.indices.empty() || find(known, container, old.indices))
        continue;
      Element *fresh = find(first, container, old.indices);
      if (fresh && !fresh->branch && llvm::none_of(getAccessesTo(container), writesInElse))
        known[container].push_back({old.indices, fresh->value, branch, old.value});
    }
  }
  return changed;
}

static bool forwardRead(ReadOp read, Known &known) {
  Element *element = find(known, read.getContainer(), read.getIndices());
  if (!element) {
    known[read.getContainer()].push_back({read.getIndices(), read});
    return false;
  }
  // A value that came out of a branch outside this loop would be live throughout it.
  if (element->branch && getEnclosingLoops(read) != getEnclosingLoops(element->branch))
    return false;
  if (element->branch)
    settle(*element, read.getContainer());
  read.replaceAllUsesWith(element->value);
  read.erase();
  return true;
}

static bool forward(Block &block, Known &known) {
  bool changed = false;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto read = dyn_cast<ReadOp>(op)) {
      changed |= forwardRead(read, known);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      changed |= forwardBranch(branch, known);
    } else {
      // A loop's writes come before its own reads.
      forget(&op, known);
      for (Region &region : op.getRegions())
        for (Block &inner : region) {
          Known inside = known;
          changed |= forward(inner, inside);
        }
      if (auto write = dyn_cast<WriteOp>(op); write && !write.getReduction())
        known[write.getContainer()].push_back({write.getIndices(), write.getValue()});
    }
  }
  return changed;
}

bool forwardReads(Operation *root) {
  Known known;
  return forward(root->getRegion(0).front(), known);
}

} // namespace graupel::sdf
