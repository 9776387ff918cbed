// sdf-recompute.
#include "ir/analysis/Constraints.h"
#include "ir/dialect/Iterations.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"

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

/// The operation of the transient's block that holds `op`.
static Operation *getState(TransientOp transient, Operation *op) {
  return transient->getBlock()->findAncestorOpInBlock(*op);
}

namespace {
/// One write of the transient, as a function from an element's subscripts to its value.
class Assignment {
public:
  /// When it sets the element that some read reads.
  struct Match {
    /// The value of each loop's index.
    SmallVector<Linear> iteration;
    /// These must not be negative, which is only known at run time.
    SmallVector<Linear> conditions;
  };

  Assignment(WriteOp write, TransientOp transient)
      : write(write), state(getState(transient, write)),
        loops(getEnclosingLoops(write, transient->getParentOp())) {}

  /// Each loop must move one subscript of its own through a range that the others do not change.
  Attempt checkLoops() {
    SmallVector<Loop> unused = loops;
    bool isBox = llvm::all_of(loops, [&](Loop loop) {
      return loop.hasUnitStep() && isFixed(Linear::of(loop.lower())) &&
             isFixed(Linear::of(loop.upper()));
    });
    for (Value subscript : write.getIndices()) {
      Linear rest = Linear::of(subscript);
      auto *loop = llvm::find_if(
          unused, [&](Loop own) { return std::abs(rest.coefficient(own.index())) == 1; });
      if (loop != unused.end()) {
        rest = rest.without(loop->index());
        unused.erase(loop);
      }
      isBox &= isFixed(rest);
    }
    auto loop = write->getParentOfType<scf::WhileOp>();
    if (!isBox || !unused.empty() || (loop && state->isAncestor(loop)))
      return Attempt::illegal("the subscripts" + describeLine(write) +
                              " do not tell which iteration sets an element");
    return Attempt::done();
  }

  /// Collects what the value and the conditions around the write are computed from.
  Attempt findComputation() {
    llvm::SetVector<Value> needed;
    needed.insert(write.getValue());
    DenseSet<Operation *> ops;
    for (Operation *op = write; op != state; op = op->getParentOp())
      if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp())) {
        needed.insert(branch.getCondition());
        ops.insert(branch);
      }
    for (unsigned next = 0; next < needed.size(); ++next) {
      Value value = needed[next];
      if (!isInside(value) || Loop::ofIndex(value))
        continue;
      Operation *op = value.getDefiningOp();
      if (!op)
        return Attempt::illegal("it depends on what an earlier iteration has computed");
      if (isa<TransientOp>(op) || !wouldOpBeTriviallyDead(op))
        return Attempt::illegal("it depends on a call, a write or a local array" +
                                describeLine(op) + "; inline and scalarize first");
      inputs.append(getAccesses(op));
      cost += estimateCost(op);
      holdsLongLoop |=
          llvm::any_of(getLoops(op), [](Loop own) { return !own.constantTripCount(); });
      ops.insert(op);
      needed.insert_range(getInputs(op));
    }
    state->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (ops.contains(op))
        computation.push_back(op);
    });
    return Attempt::done();
  }

  /// Nothing if it never sets that element.
  std::optional<Match> match(ReadOp read) {
    Match found{SmallVector<Linear>(loops.size()), {}};
    SmallVector<Linear> margins;
    for (auto [given, wanted] : llvm::zip(write.getIndices(), read.getIndices())) {
      Linear excess = Linear::of(wanted) - Linear::of(given);
      auto *loop = llvm::find_if(loops, [&](Loop own) { return excess.coefficient(own.index()); });
      if (loop == loops.end()) {
        margins.append({excess, excess * -1});
        continue;
      }
      Linear index = excess.without(loop->index()) * -excess.coefficient(loop->index());
      int64_t step = loop->constantStep().value_or(1);
      margins.append(
          {(index - Linear::of(loop->lower())) * step, (Linear::of(loop->upper()) - index) * step});
      found.iteration[loop - loops.begin()] = index;
    }
    for (const Linear &margin : margins) {
      if (provesNonNegative(margin, read))
        continue;
      if (provesNonNegative(margin * -1 - 1, read))
        return std::nullopt;
      found.conditions.push_back(margin);
    }
    return found;
  }

  /// Repeats the assignment before `read`, with the scalar `target` in place of the element.
  void repeat(const Match &match, ReadOp read, Value target) {
    OpBuilder builder(read);
    Location loc = read.getLoc();
    auto enter = [&](Value condition, bool isElse) {
      auto branch = scf::IfOp::create(builder, loc, condition, isElse);
      builder.setInsertionPointToStart(isElse ? branch.elseBlock() : branch.thenBlock());
    };
    for (const Linear &margin : match.conditions) {
      Value zero = Linear(0).build(builder, loc);
      enter(arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::sge,
                                  margin.build(builder, loc), zero),
            /*isElse=*/false);
    }
    IRMapping copies;
    for (auto [loop, index] : llvm::zip(loops, match.iteration))
      copies.map(loop.index(), index.build(builder, loc));
    for (Operation *op : computation)
      if (op->isAncestor(write))
        enter(copies.lookupOrDefault(op->getOperand(0)),
              op->getRegion(1).findAncestorOpInRegion(*write) != nullptr);
      else
        builder.clone(*op, copies);
    WriteOp::create(builder, loc, copies.lookupOrDefault(write.getValue()), target, {});
  }

  WriteOp write;
  Operation *state;
  SmallVector<Loop> loops;
  Accesses inputs;
  int64_t cost = 0;
  bool holdsLongLoop = false;

private:
  bool isInside(Value value) const {
    return state->isAncestor(value.getParentBlock()->getParentOp());
  }
  bool isFixed(const Linear &linear) const {
    return llvm::none_of(llvm::make_first_range(linear.terms),
                         [&](Value value) { return isInside(value); });
  }

  /// In order, with the branches around the write.
  SmallVector<Operation *> computation;
};

/// Replaces each read of one transient with the assignments that may have set its element.
class Recomputer {
public:
  explicit Recomputer(TransientOp transient) : transient(transient) {}

  /// With a limit on the cost, it does only what is likely to pay.
  Attempt run(std::optional<int64_t> most) {
    if (Attempt attempt = findAccesses(); !attempt)
      return attempt;
    for (Assignment &assignment : assignments)
      if (Attempt attempt = check(assignment); !attempt)
        return attempt;
    SmallVector<SmallVector<std::optional<Assignment::Match>, 0>, 0> matches;
    int64_t added = 0;
    int64_t saved = 0;
    for (ReadOp read : reads) {
      matches.emplace_back();
      int64_t cost = 0;
      for (Assignment &assignment : assignments)
        if (matches.back().emplace_back(assignment.match(read)))
          cost = std::max(cost, assignment.cost);
      added += cost * (isRepeated(read) ? kRepeatedRead : 1);
      saved = std::max(saved, cost);
    }
    if (most && llvm::any_of(assignments, std::mem_fn(&Assignment::holdsLongLoop)))
      return Attempt::unsuited("each element takes a loop of unknown length");
    if (most && added - saved > *most)
      return Attempt::unsuited("that would add " + Twine(added - saved) +
                               " multiplications an element");

    for (auto [read, ofRead] : llvm::zip(reads, matches)) {
      OpBuilder builder(read);
      auto type = ArrayType::get(builder.getContext(), {}, read.getType());
      Value scalar =
          TransientOp::create(builder, read.getLoc(), type, transient.getName(), ValueRange());
      for (auto [assignment, match] : llvm::zip(assignments, ofRead))
        if (match)
          assignment.repeat(*match, read, scalar);
      read->setOperands(scalar);
    }
    for (Assignment &assignment : assignments)
      assignment.write.erase();
    transient.erase();
    return Attempt::done();
  }

private:
  Attempt findAccesses() {
    bool isPlain = true;
    transient->getBlock()->walk([&](Operation *op) {
      if (!llvm::is_contained(op->getOperands(), transient.getResult()))
        return;
      if (auto read = dyn_cast<ReadOp>(op))
        reads.push_back(read);
      else if (auto write = dyn_cast<WriteOp>(op); write && !write.getReduction())
        assignments.emplace_back(write, transient);
      else
        isPlain = false;
    });
    if (!isPlain || reads.empty())
      return Attempt::unsuited("it is not only assigned to and then read");
    if (!assignments.back().state->isBeforeInBlock(getState(transient, reads.front())))
      return Attempt::illegal("it is read" + describeLine(reads.front()) +
                              ", before it is complete");
    return Attempt::done();
  }

  Attempt check(Assignment &assignment) {
    if (Attempt attempt = assignment.checkLoops(); !attempt)
      return attempt;
    if (Attempt attempt = assignment.findComputation(); !attempt)
      return attempt;
    Operation *last = getState(transient, reads.back());
    for (const Access &input : assignment.inputs)
      for (const Access &access : getAccessesTo(input.container))
        if (Operation *state = access.writes ? getState(transient, access.op) : nullptr;
            state && !state->isBeforeInBlock(assignment.state) && !last->isBeforeInBlock(state))
          return Attempt::illegal("it depends on '" + getName(input.container) +
                                  "', which changes before the last read");
    // Assignments are repeated in the order of the text, which is theirs within one iteration.
    for (Assignment &other : assignments)
      for (Loop loop : assignment.loops)
        if (&other < &assignment && loop->isAncestor(other.write))
          if (auto hazard = findHazard(getAccesses(other.write), getAccesses(assignment.write),
                                       transient->getBlock(), Order{loop, loop, Order::Different}))
            return Attempt::illegal(hazard->describe() + " in another iteration");
    return Attempt::done();
  }

  bool isRepeated(ReadOp read) {
    return llvm::any_of(getEnclosingLoops(read, transient->getParentOp()), [&](Loop loop) {
      return !loop.constantTripCount() && llvm::none_of(read.getIndices(), [&](Value subscript) {
        return Linear::of(subscript).coefficient(loop.index()) != 0;
      });
    });
  }

  TransientOp transient;
  /// Both in the order of the text.
  SmallVector<Assignment, 0> assignments;
  SmallVector<ReadOp> reads;
};

struct Recompute : impl::RecomputePassBase<Recompute> {
  using Base::Base;

  /// The last to be written comes first, so that each is costed with all the reads it will have.
  SmallVector<TransientOp> findCandidates() {
    llvm::SetVector<TransientOp, SmallVector<TransientOp>> written;
    getOperation().walk([&](WriteOp write) {
      auto transient = write.getContainer().getDefiningOp<TransientOp>();
      if (transient && !write.getIndices().empty() &&
          (array.empty() || transient.getName() == array))
        written.insert(transient);
    });
    return llvm::to_vector(llvm::reverse(written));
  }

  void runOnOperation() override {
    if (failed(checkCount(getOperation(), getArgument(), most)))
      return signalPassFailure();
    ModuleOp module = getOperation();
    bool changed = false;
    SmallVector<std::pair<TransientOp, Attempt>> refusals;
    auto recomputeOne = [&] {
      refusals.clear();
      return llvm::any_of(findCandidates(), [&](TransientOp transient) {
        Attempt attempt =
            Recomputer(transient).run(array.empty() ? std::optional<int64_t>(most) : std::nullopt);
        if (!attempt)
          refusals.emplace_back(transient, attempt);
        return static_cast<bool>(attempt);
      });
    };
    for (; recomputeOne(); changed = true) {
      promoteScalars(module);
      simplify(module);
    }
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
