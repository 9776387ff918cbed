// Moves transients into loops. A transient is private to a loop if no iteration reads what another
// wrote, which holds when they touch different elements, or when each writes before it reads.
#include "ir/analysis/Constraints.h"
#include "ir/analysis/Dependence.h"
#include "ir/normal/Normalize.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
/// A set of elements: those for which all the expressions are non-negative.
using Box = SmallVector<Linear>;

/// Decides whether one read sees only elements that were written earlier in the same iteration.
class Cover {
public:
  Cover(ReadOp read, Loop loop) : read(read), loop(loop) {}

  bool holds(ArrayRef<Access> accesses) {
    for (const Access &access : accesses)
      if (auto write = dyn_cast<WriteOp>(access.op); write && !write.getReduction())
        consider(write);
    if (llvm::any_of(boxes, [&](const Box &box) { return liesWithin(box); }))
      return true;
    return boxes.size() > 1 && liesWithin(boxes);
  }

private:
  /// A write counts if it comes first in a block around the read, and in the past iterations of
  /// any scan around both.
  void consider(WriteOp write) {
    Operation *reader = read;
    while (!reader->getBlock()->findAncestorOpInBlock(*write))
      reader = reader->getParentOp();
    Block *common = reader->getBlock();
    if (common->findAncestorOpInBlock(*write)->isBeforeInBlock(reader) &&
        alwaysRuns(write, common, conditions.path(read->getBlock(), loop.body())))
      addBoxes(write, common, Loop());
    for (Loop scan : getEnclosingLoops(reader, *loop))
      if (!scan.isMap() && alwaysRuns(write, scan->getBlock(), Conditions::kTrue))
        addBoxes(write, scan->getBlock(), scan);
  }

  /// Whether, given `premise`, this write or one like it in another branch runs in each iteration
  /// of the loops between it and `block`.
  bool alwaysRuns(WriteOp write, Block *block, Conditions::Function premise) {
    Operation *outermost = block->findAncestorOpInBlock(*write);
    for (Operation *op = write; op != outermost; op = op->getParentOp())
      if (!isa<scf::IfOp, MapOp, ScanOp>(op->getParentOp()))
        return false;
    Conditions::Function runs = conditions.path(write->getBlock(), block);
    if (conditions.implies(premise, runs))
      return true;
    for (Operation *user : write.getContainer().getUsers())
      if (auto twin = dyn_cast<WriteOp>(user);
          twin && !twin.getReduction() && outermost->isAncestor(twin) &&
          getEnclosingLoops(twin) == getEnclosingLoops(write) &&
          twin->getParentOfType<scf::WhileOp>() == write->getParentOfType<scf::WhileOp>() &&
          compareSubscripts(twin.getIndices(), write.getIndices()) == Subscripts::Same)
        runs = conditions.either(runs, conditions.path(twin->getBlock(), block));
    return conditions.implies(premise, runs);
  }

  /// Adds the elements that the loops between `block` and `write` reach, if they form a box. Of
  /// the loop `running`, only the iterations before the current one count.
  void addBoxes(WriteOp write, Block *block, Loop running) {
    addBox(write, block, running, 1);
    if (llvm::any_of(getEnclosingLoops(write, block->getParentOp()),
                     [](Loop own) { return !own.constantStep(); }))
      addBox(write, block, running, -1);
  }

  /// The box for the case that all run-time steps are `assumedStep`.
  void addBox(WriteOp write, Block *block, Loop running, int64_t assumedStep) {
    auto isFixed = [&](const Linear &linear) {
      return llvm::all_of(linear.terms, [&](const Linear::Term &term) {
        return Value(term.first).getParentRegion()->isAncestor(block->getParent());
      });
    };
    // The subscripts that no loop has been solved for yet.
    SmallVector<std::optional<Linear>> written;
    for (Value index : write.getIndices())
      written.emplace_back(Linear::of(index));
    Box box;
    for (Loop own : getEnclosingLoops(write, block->getParentOp())) {
      Linear first = Linear::of(own.lower());
      Linear last = Linear::of(own.upper());
      Linear actualStep = Linear::of(own.step());
      int64_t step = own.constantStep().value_or(assumedStep);
      if (std::abs(step) != 1 || !isFixed(first) || !isFixed(last) || !isFixed(actualStep))
        return;
      box.append({actualStep - step, Linear(step) - actualStep});
      if (own == running)
        last = Linear::of(own.index()) - step;
      // The iteration that writes the element in question; any will do if the index is unused.
      Linear iteration = first;
      for (auto [subscript, wanted] : llvm::zip(written, read.getIndices())) {
        int64_t sign = subscript ? subscript->coefficient(own.index()) : 0;
        if (sign == 0)
          continue;
        Linear rest = subscript->without(own.index());
        if (std::abs(sign) != 1 || !isFixed(rest))
          return;
        iteration = (Linear::of(wanted) - rest) * sign;
        subscript.reset();
        break;
      }
      box.append({(iteration - first) * step, (last - iteration) * step});
    }
    for (auto [subscript, wanted] : llvm::zip(written, read.getIndices())) {
      if (subscript && !isFixed(*subscript))
        return;
      if (subscript)
        box.append({*subscript - Linear::of(wanted), Linear::of(wanted) - *subscript});
    }
    llvm::erase_if(box, [](const Linear &side) { return side.asConstant().value_or(-1) >= 0; });
    if (llvm::none_of(box, [](const Linear &side) { return side.asConstant().has_value(); }))
      boxes.push_back(std::move(box));
  }

  bool liesWithin(ArrayRef<Box> region) {
    if (region.front().empty())
      return true;
    Constraints system;
    system.addPath(read);
    // The read stays within the transient.
    auto transient = read.getContainer().getDefiningOp<TransientOp>();
    auto dynamic = transient.getExtents().begin();
    for (auto [size, index] : llvm::zip(transient.getType().getShape(), read.getIndices())) {
      Linear extent = ShapedType::isStatic(size) ? Linear(size) : Linear::of(*dynamic++);
      system.addNonNegative(system.row(Linear::of(index) - 1));
      system.addNonNegative(system.row(extent - Linear::of(index)));
    }
    for (const Box &box : region)
      system.addAnyOf(llvm::map_to_vector(
          box, [&](const Linear &side) { return Constraints::Case{system.row(side * -1 - 1)}; }));
    return system.isContradictory();
  }

  ReadOp read;
  Loop loop;
  Conditions conditions;
  SmallVector<Box> boxes;
};
} // namespace

static bool writesBeforeReading(Loop loop, ArrayRef<Access> accesses) {
  return llvm::all_of(accesses, [&](const Access &access) {
    auto read = dyn_cast<ReadOp>(access.op);
    return !access.reads || (read && Cover(read, loop).holds(accesses));
  });
}

static bool passesNothingOn(Loop loop, ArrayRef<Access> accesses) {
  if (llvm::any_of(accesses, [](const Access &access) { return access.reads && access.writes; }))
    return false;
  if (loop.isMap())
    return true;
  Accesses writes;
  Accesses reads;
  for (const Access &access : accesses)
    (access.writes ? writes : reads).push_back(access);
  return !findHazard(writes, reads, loop->getBlock(), Order{loop, loop, Order::Later});
}

/// Gives each operation that uses the transient a copy inside itself, if that is safe for all.
static bool privatize(TransientOp transient) {
  if (llvm::any_of(transient->getUsers(), llvm::IsaPred<ExtentOp>))
    return false;
  llvm::MapVector<Block *, Accesses> byBlock;
  for (const Access &access : getAccessesTo(transient)) {
    Block *block = access.op->getBlock();
    if (block == transient->getBlock())
      return false;
    while (block->getParentOp()->getBlock() != transient->getBlock())
      block = block->getParentOp()->getBlock();
    byBlock[block].push_back(access);
  }
  bool isAlone = byBlock.size() == 1;
  for (auto &[block, accesses] : byBlock) {
    Loop loop = block->getParentOp();
    if (isAlone && (getBranchCondition(block) || (loop && passesNothingOn(loop, accesses))))
      continue;
    if (!loop || !writesBeforeReading(loop, accesses))
      return false;
  }
  for (auto &[block, accesses] : byBlock) {
    auto copy = cast<TransientOp>(OpBuilder::atBlockBegin(block).clone(*transient));
    for (const Access &access : accesses)
      access.op->replaceUsesOfWith(transient, copy);
    privatize(copy);
  }
  transient.erase();
  return true;
}

bool privatizeTransients(Operation *root) {
  SmallVector<TransientOp> transients;
  root->walk([&](TransientOp transient) { transients.push_back(transient); });
  bool changed = false;
  for (TransientOp transient : transients)
    changed |= privatize(transient);
  return changed;
}

} // namespace graupel::sdf
