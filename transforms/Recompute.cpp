// sdf-recompute.
#include "ir/Constraints.h"
#include "ir/Iterations.h"
#include "transforms/Apply.h"
#include "transforms/Motion.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_RECOMPUTEPASS
#include "transforms/Passes.h.inc"

/// How many times a read counts if a loop of unknown length repeats it for the same element.
static constexpr int64_t kRepeatedRead = 8;

static std::string describeLine(Operation *op) {
  auto line = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return line ? " at line " + std::to_string(line.getLine()) : "";
}

namespace {
/// Replaces the reads of one transient with copies of what its one write computes.
class Recomputer {
public:
  explicit Recomputer(TransientOp transient) : transient(transient) {}

  Attempt run(int64_t most) {
    for (auto step :
         {&Recomputer::findAccesses, &Recomputer::findIterations, &Recomputer::findComputation})
      if (Attempt attempt = (this->*step)(); !attempt)
        return attempt;
    if (int64_t added = estimateAddedCost(); added > most)
      return Attempt::unsuited("that would add " + Twine(added) + " multiplications an element");
    for (auto [read, iteration] : llvm::zip(reads, iterations)) {
      OpBuilder builder(read);
      IRMapping copies;
      for (auto [loop, index] : llvm::zip(loops, iteration))
        copies.map(loop.index(), index.build(builder, read.getLoc()));
      for (Operation *op : computation)
        builder.clone(*op, copies);
      read.replaceAllUsesWith(copies.lookupOrDefault(write.getValue()));
      read.erase();
    }
    write.erase();
    transient.erase();
    return Attempt::done();
  }

private:
  Operation *getState(Operation *op) { return transient->getBlock()->findAncestorOpInBlock(*op); }

  bool isFixed(const Linear &linear) {
    return llvm::none_of(llvm::make_first_range(linear.terms),
                         [&](Value value) { return producer.defines(value); });
  }

  Attempt findAccesses() {
    for (Operation *user : transient->getUsers()) {
      auto another = dyn_cast<WriteOp>(user);
      if (auto read = dyn_cast<ReadOp>(user))
        reads.push_back(read);
      else if (!another || another.getReduction() || std::exchange(write, another))
        return Attempt::illegal("it is not set by a single assignment");
    }
    producer = write ? getState(write) : nullptr;
    if (!producer || reads.empty())
      return Attempt::unsuited("it is not filled by a loop and then read");
    for (Operation *op = write; op != *producer; op = op->getParentOp())
      if (!Loop(op->getParentOp()))
        return Attempt::illegal("it is set under a condition" + describeLine(write));
    for (ReadOp read : reads)
      if (!producer->isBeforeInBlock(getState(read)))
        return Attempt::illegal("it is read" + describeLine(read) + ", before it is complete");
    loops = getEnclosingLoops(write, transient->getParentOp());
    return Attempt::done();
  }

  /// The iteration that writes what `read` reads, if there surely is one and no other.
  std::optional<SmallVector<Linear>> solve(ReadOp read) {
    SmallVector<std::optional<Linear>> solved(loops.size());
    for (auto [given, wanted] : llvm::zip(write.getIndices(), read.getIndices())) {
      Linear written = Linear::of(given);
      auto *loop =
          llvm::find_if(loops, [&](Loop own) { return written.coefficient(own.index()) != 0; });
      if (loop == loops.end()) {
        if (!isFixed(written) || written != Linear::of(wanted))
          return std::nullopt;
        continue;
      }
      int64_t sign = written.coefficient(loop->index());
      Linear rest = written.without(loop->index());
      std::optional<Linear> &index = solved[loop - loops.begin()];
      if (std::abs(sign) != 1 || !isFixed(rest) || index)
        return std::nullopt;
      index = (Linear::of(wanted) - rest) * sign;
    }
    SmallVector<Linear> iteration;
    for (auto [loop, index] : llvm::zip(loops, solved)) {
      Linear first = Linear::of(loop.lower());
      Linear last = Linear::of(loop.upper());
      int64_t step = loop.constantStep().value_or(0);
      if (!index || !loop.hasUnitStep() || !isFixed(first) || !isFixed(last) ||
          !provesNonNegative((*index - first) * step, read) ||
          !provesNonNegative((last - *index) * step, read))
        return std::nullopt;
      iteration.push_back(*index);
    }
    return iteration;
  }

  Attempt findIterations() {
    for (ReadOp read : reads) {
      std::optional<SmallVector<Linear>> iteration = solve(read);
      if (!iteration)
        return Attempt::illegal("the element that is read" + describeLine(read) +
                                " is not known to be set by exactly one iteration");
      iterations.push_back(*iteration);
    }
    return Attempt::done();
  }

  /// Whether the container keeps its values from the producer's start to the last read.
  bool isSteady(Value container) {
    return llvm::none_of(getAccessesTo(container), [&](const Access &access) {
      Operation *state = access.writes ? getState(access.op) : nullptr;
      return state && !state->isBeforeInBlock(*producer) && llvm::any_of(reads, [&](ReadOp read) {
               return !getState(read)->isBeforeInBlock(state);
             });
    });
  }

  Attempt findComputation() {
    llvm::SetVector<Value> needed;
    needed.insert(write.getValue());
    DenseSet<Operation *> ops;
    for (unsigned next = 0; next < needed.size(); ++next) {
      Value value = needed[next];
      if (!producer.defines(value) || Loop::ofIndex(value))
        continue;
      Operation *op = value.getDefiningOp();
      if (!op)
        return Attempt::illegal("it depends on what an earlier iteration has computed");
      if (isa<TransientOp>(op) || !wouldOpBeTriviallyDead(op))
        return Attempt::illegal("it depends on a call, a write or a local array" +
                                describeLine(op) + "; inline and scalarize first");
      for (const Access &access : getAccesses(op))
        if (!isSteady(access.container))
          return Attempt::illegal("it depends on '" + getName(access.container) +
                                  "', which changes before the last read");
      ops.insert(op);
      needed.insert_range(getInputs(op));
    }
    producer->walk([&](Operation *op) {
      if (ops.contains(op))
        computation.push_back(op);
    });
    return Attempt::done();
  }

  int64_t estimateAddedCost() {
    int64_t cost = 0;
    for (Operation *op : computation)
      cost += estimateCost(op);
    int64_t copies = 0;
    for (ReadOp read : reads) {
      auto repeats = [&](Loop loop) {
        return !loop.constantTripCount() && llvm::none_of(read.getIndices(), [&](Value subscript) {
          return Linear::of(subscript).coefficient(loop.index()) != 0;
        });
      };
      bool isRepeated = llvm::any_of(getEnclosingLoops(read, transient->getParentOp()), repeats);
      copies += isRepeated ? kRepeatedRead : 1;
    }
    return cost * (copies - 1);
  }

  TransientOp transient;
  WriteOp write;
  SmallVector<ReadOp> reads;
  /// The nest that fills the transient, and its loops around the write.
  Loop producer;
  SmallVector<Loop> loops;
  /// For each read, the value of each of those loops' indices.
  SmallVector<SmallVector<Linear>, 0> iterations;
  SmallVector<Operation *> computation;
};

struct Recompute : impl::RecomputePassBase<Recompute> {
  using Base::Base;

  /// The last to be written comes first, so that each is costed with all the reads it will have.
  SmallVector<TransientOp> findCandidates() {
    llvm::SetVector<TransientOp, SmallVector<TransientOp>> written;
    getOperation().walk([&](WriteOp write) {
      auto transient = write.getContainer().getDefiningOp<TransientOp>();
      if (transient && (array.empty() || transient.getName() == array))
        written.insert(transient);
    });
    return llvm::to_vector(llvm::reverse(written));
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    bool changed = false;
    SmallVector<std::pair<TransientOp, Attempt>> refusals;
    auto recomputeOne = [&] {
      refusals.clear();
      return llvm::any_of(findCandidates(), [&](TransientOp transient) {
        Attempt attempt = Recomputer(transient).run(array.empty() ? most : INT64_MAX);
        if (!attempt)
          refusals.emplace_back(transient, attempt);
        return static_cast<bool>(attempt);
      });
    };
    for (; recomputeOne(); changed = true)
      simplify(module);
    for (auto &[transient, attempt] : refusals)
      (array.empty() ? emitRemark(transient.getLoc()) : emitError(transient.getLoc()))
          << "cannot recompute '" << transient.getName() << "': " << attempt.reason;
    if (!array.empty() && !changed && refusals.empty())
      emitError(UnknownLoc::get(&getContext()))
          << "cannot recompute '" << array << "': there is no such local array; see --emit=loops";
    if (!array.empty() && (!changed || !refusals.empty()))
      return signalPassFailure();
    finishPass(module, changed, getArgument(), "no local array can be computed where it is read");
  }
};
} // namespace

} // namespace graupel::sdf
