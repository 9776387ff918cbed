// sdf-speculate.
#include "ir/dialect/Iterations.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"
#include "transforms/support/Speculation.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SPECULATEPASS
#include "transforms/Passes.h.inc"

/// Whether the branch is for special operands, such as a NaN, and so hardly ever changes sides.
static bool isSpecialCase(scf::IfOp branch) {
  auto test = branch.getCondition().getDefiningOp<arith::CmpFOp>();
  return test && llvm::is_contained({arith::CmpFPredicate::ORD, arith::CmpFPredicate::UNO},
                                    test.getPredicate());
}

namespace {
/// Moves work up within one block of a scan.
class Speculator {
public:
  Speculator(Loop scan, Block &stage) : scan(scan), stage(stage) {}

  bool hoistReads();
  bool flatten(Block &block, int64_t most);
  void lengthenStretches();

private:
  bool exists(const Access &access) const;
  bool canGoFirst(ReadOp read, Operation *point) const;

  Loop scan;
  Block &stage;
};
} // namespace

/// Whether the element is there in every iteration, whatever the branches do.
bool Speculator::exists(const Access &access) const {
  return !access.indices->empty() && isCheckedAtEntry(access, scan);
}

bool Speculator::canGoFirst(ReadOp read, Operation *point) const {
  Access access = getAccesses(read).front();
  auto isKnown = [&](Value value) { return canMakeAvailable(value, point); };
  if (!llvm::all_of(read->getOperands(), isKnown))
    return false;
  if (read->getBlock() != &stage && !exists(access))
    return false;
  // Only what comes before the read can be overtaken.
  bool isPassed = false;
  return !stage
              .walk([&](Operation *op) {
                isPassed |= op == read;
                bool mayChange =
                    !isa<ReadOp>(op) && llvm::is_contained(op->getOperands(), access.container);
                return WalkResult(
                    failure(!isPassed && (mayChange || isa<FailOp, func::CallOp>(op))));
              })
              .wasInterrupted();
}

/// The reads then wait for memory together, and not one after the other.
bool Speculator::hoistReads() {
  auto point = llvm::find_if(stage, [](Operation &op) { return op.getNumRegions() != 0; });
  if (point == stage.end())
    return false;
  SmallVector<ReadOp> reads;
  for (Operation &op : llvm::make_range(point, stage.end()))
    op.walk([&](ReadOp read) { reads.push_back(read); });
  bool changed = false;
  for (ReadOp read : reads)
    if (canGoFirst(read, &*point)) {
      for (Value operand : read->getOperands())
        makeAvailable(operand, &*point);
      read->moveBefore(&*point);
      changed = true;
    }
  return changed;
}

/// Leaves in each branch only its accesses, and what depends on them.
bool Speculator::flatten(Block &block, int64_t most) {
  bool changed = false;
  for (auto branch : llvm::make_early_inc_range(block.getOps<scf::IfOp>())) {
    if (isSpecialCase(branch) || estimateCost(branch) > most ||
        isKnownAtEntry(branch.getCondition()))
      continue;
    for (Region &side : branch->getRegions()) {
      if (side.empty())
        continue;
      changed |= flatten(side.front(), most);
      for (Operation &op : llvm::make_early_inc_range(side.front().without_terminator())) {
        auto inner = dyn_cast<scf::IfOp>(op);
        if ((isMovable(&op) || (inner && isPure(inner))) &&
            llvm::all_of(getInputs(&op), [&](Value in) { return isAvailableAt(in, branch); })) {
          op.moveBefore(branch);
          changed = true;
        }
      }
    }
    OpBuilder builder(branch);
    for (OpResult result : branch.getResults()) {
      Value taken = branch.thenYield().getOperand(result.getResultNumber());
      Value other = branch.elseYield().getOperand(result.getResultNumber());
      if (isAvailableAt(taken, branch) && isAvailableAt(other, branch))
        result.replaceAllUsesWith(
            arith::SelectOp::create(builder, branch.getLoc(), branch.getCondition(), taken, other));
    }
  }
  return changed;
}

/// A branch ends the stretch of code within which instructions can overlap. So one that only writes
/// goes last, and arithmetic goes after any other that does not need it.
void Speculator::lengthenStretches() {
  for (scf::IfOp branch :
       llvm::to_vector(llvm::reverse(llvm::to_vector(stage.getOps<scf::IfOp>())))) {
    if (branch->use_empty()) {
      Accesses own = getAccesses(branch);
      while (!branch->getNextNode()->hasTrait<OpTrait::IsTerminator>() && !mayFail(branch) &&
             !mayFail(branch->getNextNode()) &&
             !findHazard(own, getAccesses(branch->getNextNode()), &stage))
        branch->moveAfter(branch->getNextNode());
      continue;
    }
    auto isNeeded = [&](Operation *user) {
      return !branch->isBeforeInBlock(stage.findAncestorOpInBlock(*user));
    };
    for (Operation *op = branch->getPrevNode(); op;) {
      Operation *candidate = std::exchange(op, op->getPrevNode());
      if (isMovable(candidate) && llvm::none_of(candidate->getUsers(), isNeeded))
        candidate->moveAfter(branch);
    }
  }
}

namespace {
struct Speculate : impl::SpeculatePassBase<Speculate> {
  using Base::Base;

  /// The blocks whose work is all done if any is: those of the outermost branches on data.
  static void findStages(Block &block, SmallVectorImpl<Block *> &stages) {
    for (auto branch : block.getOps<scf::IfOp>())
      for (Region &side : branch->getRegions())
        if (side.empty())
          continue;
        else if (dependsOnData(branch.getCondition()) || !isa<ScanOp>(block.getParentOp()))
          stages.push_back(&side.front());
        else
          findStages(side.front(), stages);
  }

  void runOnOperation() override {
    if (failed(checkCount(getOperation(), getArgument(), most)))
      return signalPassFailure();
    bool changed = false;
    for (Loop scan : getLoops(getOperation())) {
      if (scan.isMap() || holdsLoops(*scan) || !scan->getParentOfType<MapOp>())
        continue;
      SmallVector<Block *> stages;
      findStages(*scan.body(), stages);
      for (Block *stage : stages) {
        Speculator speculator(scan, *stage);
        changed |= speculator.hoistReads();
        if (most > 0 && speculator.flatten(*stage, most)) {
          speculator.lengthenStretches();
          changed = true;
        }
      }
    }
    finishPass(getOperation(), changed, getArgument(), "no scan has work to move out of a branch");
  }
};
} // namespace

} // namespace graupel::sdf
