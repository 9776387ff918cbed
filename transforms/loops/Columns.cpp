// Finds the longest runs of statements through which each column can go by itself, and makes each
// run one map over the columns:
//
//   transient above(n)                        map i
//   map i:  above(i) = 0                        above = 0
//   scan k                               =>     scan k
//     if k > 1:  map i:  x(i) = above(i)          if k > 1:  x = above
//     map i:  above(i) = x(i) + a(i,k)            above = x + a(i,k)
//
// A statement that holds no column loop moves above the run or below it if it can, and otherwise is
// repeated by each column. Where a statement ties the columns together, the runs inside it are
// next.
#include "ir/analysis/Footprint.h"
#include "transforms/support/Apply.h"
#include "transforms/support/ColumnMap.h"
#include "transforms/support/Latches.h"
#include "transforms/support/Motion.h"
#include "transforms/support/SplitVotes.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_COLUMNSPASS
#include "transforms/Passes.h.inc"

static bool isSequential(Operation *op) { return isa<ScanOp, scf::WhileOp>(op); }

namespace {
/// Statements that become one map.
struct Run {
  SmallVector<Operation *> statements;
  ColumnUses uses;
  Footprint footprint;
  /// Of the statements that stay behind the run.
  Footprint deferred;
};

class RunFinder {
public:
  /// `finished` holds the maps that have been built, along any axis.
  RunFinder(ColumnAxis &axis, DenseSet<Operation *> &finished)
      : axis(axis), finished(finished), explains(finished.empty()) {}

  void visit(Block &block) {
    for (Operation *op = block.empty() ? nullptr : &block.front(); op;) {
      ColumnUses uses = finished.contains(op) ? ColumnUses() : ColumnUses(axis, op);
      if (uses.columnLoops.empty() || !canJoin(uses, op)) {
        if (!uses.columnLoops.empty() && !axis.isColumnLoop(op))
          giveUp(op, uses.getObstacle());
        op = op->getNextNode();
        continue;
      }
      Run run = {{op}, std::move(uses), Footprint(op), {}};
      extend(run);
      op = run.statements.back()->getNextNode();
      rewrite(run);
    }
  }

private:
  bool canJoin(const ColumnUses &uses, Operation *start) const {
    return uses.getObstacle().empty() && llvm::all_of(uses.columnLoops, [&](Loop loop) {
             ColumnAxis::Range range = axis.getRange(loop);
             return !finished.contains(*loop) &&
                    llvm::all_of(llvm::concat<const Linear::Term>(range.first.terms,
                                                                  range.last.terms,
                                                                  axis.getShift(loop).terms),
                                 [&](const Linear::Term &term) {
                                   return canMakeAvailable(term.first, start);
                                 });
           });
  }

  void visitInside(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &inner : region)
        visit(inner);
  }

  void giveUp(Operation *op, StringRef obstacle) {
    if (Loop loop = op; loop && explains)
      emitRemark(op->getLoc()) << "cannot move the columns outside loop '" << loop.label() << "': "
                               << (obstacle.empty() ? "their range changes in it" : obstacle);
    visitInside(op);
  }

  void extend(Run &run) {
    Operation *first = run.statements.front();
    for (Operation &op : llvm::make_early_inc_range(
             llvm::make_range(std::next(first->getIterator()), first->getBlock()->end()))) {
      if (op.hasTrait<OpTrait::IsTerminator>() || isa<ReplyOp>(op) || finished.contains(&op))
        return;
      ColumnUses uses(axis, &op);
      Footprint footprint(&op);
      bool isUniform = uses.columnLoops.empty();
      bool isFree = run.deferred.commutesWith(footprint);
      if (isFree && isUniform && run.footprint.commutesWith(footprint)) {
        op.moveBefore(first);
      } else if (isFree && !isa<TransientOp, ExpectOp, ShapeOp>(op) && canJoin(uses, first) &&
                 run.uses.findObstacle(uses).empty()) {
        op.moveAfter(run.statements.back());
        run.statements.push_back(&op);
        run.uses.add(uses);
        run.footprint.add(footprint);
      } else if (isUniform) {
        run.deferred.add(footprint);
      } else {
        return;
      }
    }
  }

  /// The source's order is as good if all loops are maps, unless their failures must be ordered.
  static bool isWorthwhile(const Run &run) {
    bool sweeps = llvm::any_of(run.statements, [](Operation *statement) {
      auto find = [](Operation *op) { return WalkResult(failure(isSequential(op))); };
      return statement->walk(find).wasInterrupted();
    });
    return sweeps || llvm::any_of(run.uses.columnLoops, [&](Loop loop) {
             return !llvm::is_contained(run.statements, *loop) && mayFail(*loop);
           });
  }

  void rewrite(const Run &run) {
    auto holdsColumns = [&](Operation *statement) {
      return llvm::any_of(getLoops(statement), [&](Loop loop) { return axis.isColumnLoop(*loop); });
    };
    // The columns of one column loop are outermost already. A lone map around sweeps, over rows of
    // columns say, is parallel as it stands.
    if (llvm::count_if(run.statements, holdsColumns) == 1) {
      Operation *only = run.statements.front();
      if (axis.isColumnLoop(only))
        return;
      if (isa<MapOp>(only) &&
          llvm::any_of(run.uses.columnLoops,
                       [&](Loop loop) { return loop->getParentOp() != only; }) &&
          llvm::any_of(getLoops(only), [](Loop loop) { return !loop.isMap(); }))
        return visitInside(only);
    }
    Loop model;
    int64_t heaviest = -1;
    for (Loop loop : run.uses.columnLoops)
      if (int64_t cost = estimateCost(*loop);
          cost > heaviest && axis.getRange(loop) == axis.getRange())
        std::tie(model, heaviest) = std::pair(loop, cost);
    if (!model || !isWorthwhile(run))
      return;
    finished.insert_range(buildColumnMap(axis, run.statements, run.uses, model));
    for (Loop loop : run.uses.columnLoops)
      axis.forget(loop);
  }

  ColumnAxis &axis;
  DenseSet<Operation *> &finished;
  /// Once the columns have been found, other axes are only a second chance.
  bool explains;
};

struct Columns : impl::ColumnsPassBase<Columns> {
  using Base::Base;

  /// The costliest loop of the range that has the most work, of those not tried yet. Ranges along a
  /// first dimension go first, since memory is contiguous there.
  static Loop chooseModel(ModuleOp module, ArrayRef<ColumnAxis::Range> tried,
                          const DenseSet<Operation *> &finished) {
    struct Candidate {
      ColumnAxis::Range range;
      Loop model;
      bool isContiguous;
      double weight = 0, heaviest = 0;
    };
    SmallVector<Candidate, 0> candidates;
    auto isContiguousMap = [](Loop loop) { return loop.isMap() && runsAlongFirstDimension(loop); };
    module.walk<WalkOrder::PreOrder>([&](MapOp map) {
      if (finished.contains(map))
        return WalkResult::skip();
      Loop loop(map);
      bool isContiguous = isContiguousMap(loop);
      ColumnAxis::Range range{Linear::of(loop.lower()), Linear::of(loop.upper())};
      bool isSwept = map->getParentOfType<ScanOp>() && !map->getParentOfType<MapOp>();
      if (loop.constantStep() == 1 && !llvm::is_contained(tried, range) &&
          (isContiguous || (isSwept && llvm::none_of(getLoops(map), isContiguousMap)))) {
        auto *same = llvm::find_if(candidates, [&](const Candidate &other) {
          return other.range == range && other.isContiguous == isContiguous;
        });
        if (same == candidates.end())
          same = &candidates.emplace_back(Candidate{range, loop, isContiguous});
        double weight = estimateTotalCost(loop);
        same->weight += weight;
        if (weight > same->heaviest)
          std::tie(same->model, same->heaviest) = std::pair(loop, weight);
      }
      return isContiguous ? WalkResult::skip() : WalkResult::advance();
    });
    auto *best = llvm::max_element(candidates, [](const Candidate &a, const Candidate &b) {
      return std::tie(a.isContiguous, a.weight) < std::tie(b.isContiguous, b.weight);
    });
    return best == candidates.end() ? Loop() : best->model;
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    nestMaps(module);
    bool hadTotals = false;
    // A latch may have kept another total in its loop from being split.
    for (ProgramOp program : module.getOps<ProgramOp>())
      for (auto *remove : {splitVotes, precomputeLatches, splitVotes})
        if (remove(program)) {
          normalize(module);
          hadTotals = true;
        }
    DenseSet<Operation *> finished;
    SmallVector<ColumnAxis::Range> tried;
    while (Loop model = chooseModel(module, tried, finished)) {
      tried.push_back({Linear::of(model.lower()), Linear::of(model.upper())});
      // Levels come first in a column's own arrays, but not in those that have columns too.
      ColumnAxis axis(module, model);
      if (runsAlongFirstDimension(model) && !axis.isContiguous())
        continue;
      RunFinder finder(axis, finished);
      for (ProgramOp program : module.getOps<ProgramOp>())
        finder.visit(*program.getBody());
    }
    finishPass(module, hadTotals || !finished.empty(), getArgument(),
               "no loops over columns stand in or around a sweep");
  }
};
} // namespace

} // namespace graupel::sdf
