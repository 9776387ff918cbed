// A forward sweep finds all that is invariant. A backward closure from the other operations then
// finds what a call must still compute itself: what is cheap or will fold, and the contents of
// transients that it changes.
#include "transforms/support/Invariants.h"

#include "ir/analysis/Bounds.h"
#include "ir/analysis/Dependence.h"
#include "ir/dialect/Iterations.h"
#include "ir/dialect/SetUp.h"
#include "runtime/graupel_abi.h"

using namespace mlir;
namespace graupel::sdf {

/// Constant arrays and loops up to these sizes fold away once they are unrolled and scalarised.
static constexpr int64_t kFoldedElements = 64, kFoldedIterations = 8;

static bool holds(Operation *root, function_ref<bool(Operation *)> matches) {
  return root->walk([&](Operation *op) { return WalkResult(failure(matches(op))); })
      .wasInterrupted();
}

/// Whether the operation would not fold, even if all its inputs were constants.
static bool resistsFolding(Operation *op) {
  if (auto transient = dyn_cast<TransientOp>(op))
    return !transient.getExtents().empty() ||
           ShapedType::getNumElements(transient.getType().getShape()) > kFoldedElements;
  if (Loop loop = op)
    return llvm::any_of(llvm::seq(loop.rank()), [&](unsigned dimension) {
      return Loop(op, dimension).constantTripCount().value_or(INT64_MAX) > kFoldedIterations;
    });
  auto isLiteral = [](Value value) { return value.getDefiningOp<arith::ConstantOp>() != nullptr; };
  return isa<scf::WhileOp>(op) ||
         (isa<math::MathDialect>(op->getDialect()) && llvm::all_of(op->getOperands(), isLiteral));
}

/// A check of the scalar arguments that the compiler has added, and that the source does not have.
static bool isEntryCheck(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  auto fail = branch ? dyn_cast<FailOp>(branch.thenBlock()->front()) : nullptr;
  return fail && !fail.getPlace() && fail.getValues().empty() && !branch.elseBlock() &&
         isKnownAtEntry(branch.getCondition());
}

namespace {
class Divider {
public:
  explicit Divider(ProgramOp program) : program(program) {}

  Invariants run() {
    sweep();
    for (Operation &op : *program.getBody())
      if (!result.once.contains(&op))
        keepInCall(&op);
    while (!pending.empty())
      supplyInputs(pending.pop_back_val());
    result.kept.remove_if(
        [&](Value value) { return result.everyCall.contains(value.getDefiningOp()); });
    return std::move(result);
  }

private:
  void sweep() {
    llvm::DenseSet<Value> invariant(llvm::from_range, getSteadyArguments(program));
    llvm::DenseSet<Value> constant;
    // Nothing that may trap passes a check of the source, and no failure passes a visible effect.
    bool isGuarded = false, hasShownEffect = false;
    for (Operation &op : *program.getBody()) {
      llvm::SetVector<Value> inputs = getInputs(&op);
      auto areAllIn = [&](const llvm::DenseSet<Value> &set) {
        return llvm::all_of(inputs, [&](Value value) { return set.contains(value); });
      };
      bool fails = mayFail(&op);
      bool isInvariant = areAllIn(invariant) && !(isGuarded && !isPure(&op)) &&
                         !(fails && hasShownEffect) && !holds(&op, isBoundsCheck) &&
                         !holds(&op, llvm::IsaPred<ShapeOp, ReplyOp, GuardOp, func::CallOp>);
      bool folds = isInvariant && areAllIn(constant) && !holds(&op, resistsFolding);
      if (isInvariant) {
        result.once.insert(&op);
        invariant.insert_range(op.getResults());
      } else if (fails && !isEntryCheck(&op)) {
        isGuarded = true;
      }
      if (folds) {
        folding.insert(&op);
        constant.insert_range(op.getResults());
      }
      for (const Access &access : getAccesses(&op)) {
        if (!access.writes || folds)
          continue;
        constant.erase(access.container);
        if (!isInvariant)
          invariant.erase(access.container);
        hasShownEffect |= isa<BlockArgument>(access.container);
      }
    }
  }

  void keepInCall(Operation *op) {
    if (result.everyCall.insert(op).second)
      pending.push_back(op);
  }

  /// Integers stay in the call, where the analysis of subscripts can relate them.
  bool isCheap(Operation *op) const {
    if (auto read = dyn_cast<ReadOp>(op); read && isa<BlockArgument>(read.getContainer()))
      return true;
    return folding.contains(op) || isa<TableOp>(op) ||
           (op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
            llvm::none_of(op->getResultTypes(), llvm::IsaPred<FloatType>));
  }

  /// The operations of the body that write the container.
  ArrayRef<Operation *> getWriters(Value container) {
    auto [entry, isNew] = writers.try_emplace(container);
    if (isNew)
      for (const Access &access : getAccessesTo(container))
        if (access.writes)
          entry->second.push_back(program.getBody()->findAncestorOpInBlock(*access.op));
    return entry->second;
  }

  /// Whether `user` can take the transient as the set-up leaves it.
  bool canShare(TransientOp transient, Operation *user) {
    ArrayRef<Operation *> all = getWriters(transient);
    return transient.getType().getRank() <= GRAUPEL_MAX_RANK &&
           llvm::all_of(transient.getExtents(), isKnownAtEntry) &&
           llvm::all_of(transient->getUsers(), llvm::IsaPred<ReadOp, WriteOp, ExtentOp>) &&
           !llvm::all_of(all, [&](Operation *op) { return folding.contains(op); }) &&
           llvm::all_of(all, [&](Operation *op) {
             return result.once.contains(op) && op->isBeforeInBlock(user);
           });
  }

  void supplyInputs(Operation *op) {
    for (Value input : getInputs(op)) {
      Operation *source = input.getDefiningOp();
      if (!source || result.everyCall.contains(source))
        continue;
      auto transient = dyn_cast<TransientOp>(source);
      bool isWide = input.getType().isInteger() && input.getType().getIntOrFloatBitWidth() > 64;
      if (transient ? canShare(transient, op) : !isCheap(source) && !isWide) {
        result.kept.insert(input);
        continue;
      }
      keepInCall(source);
      if (transient)
        for (Operation *writer : getWriters(transient))
          keepInCall(writer);
    }
  }

  ProgramOp program;
  Invariants result;
  llvm::DenseSet<Operation *> folding;
  llvm::DenseMap<Value, SmallVector<Operation *>> writers;
  SmallVector<Operation *> pending;
};
} // namespace

Invariants findInvariants(ProgramOp program) { return Divider(program).run(); }

} // namespace graupel::sdf
