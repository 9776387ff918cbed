// Which accesses certainly run, and for which scalar arguments.
#ifndef GRAUPEL_IR_ANALYSIS_REACH_H
#define GRAUPEL_IR_ANALYSIS_REACH_H

#include "ir/analysis/Corners.h"
#include "ir/analysis/Dependence.h"
#include "ir/analysis/Premises.h"

#include <deque>
#include <map>

namespace graupel::sdf {

/// Follows the way from the start of the program to each access: into loops and branches, and past
/// each `sdf.fail`. At a corner of the loops, the scalar arguments often decide every step.
///
/// One kind of step is taken for granted: passing a failure that another iteration of a loop, or
/// data inside a loop, may cause. Iterations do not wait for each other's failures, so such a
/// failure does not keep the access from running.
class Reach {
public:
  /// The last step on the way to some place. Null at the start of the program.
  struct Step {
    enum Kind : uint8_t { IntoLoop, IntoBranch, PastFailure };
    const Step *previous;
    Kind kind;
    /// The loop's index, or the condition for the branch.
    Literal literal;
    mlir::Operation *op;
    /// The bits of the loops that have been entered.
    Corner loops;
  };
  /// An access, or one that each side of a branch makes to the same element.
  struct Site {
    Access access;
    const Step *step;
  };

  Reach(ProgramOp program, CornerEvaluator &evaluator);

  llvm::ArrayRef<Site> getSites() const { return sites; }

  /// Premises, known at entry, under which the step is certainly taken at that corner. Null if
  /// there are none. Those with the same literals are one object.
  const Premises *getPremises(const Step *step, Corner corner);

private:
  Accesses visit(mlir::Block &block, const Step *step);
  Accesses visitBranch(mlir::scf::IfOp branch, const Step *step);
  const Step *addStep(const Step *previous, Step::Kind kind, Literal literal, mlir::Operation *op);
  mlir::Value evaluateFails(mlir::Operation *op, Corner corner, bool dataMayFail);
  const Premises *computePremises(const Step &step, Corner corner);

  CornerEvaluator &evaluator;
  std::deque<Step> steps;
  llvm::SmallVector<Site, 0> sites;
  /// Failures, and the branches around them up to the nearest loop.
  llvm::DenseSet<mlir::Operation *> failing;
  std::map<std::vector<std::pair<const void *, bool>>, Premises> distinct;
  llvm::DenseMap<std::pair<const Step *, Corner>, const Premises *> known;
};

} // namespace graupel::sdf

#endif
