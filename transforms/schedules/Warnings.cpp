#include "transforms/schedules/Warnings.h"

#include "ir/analysis/ColumnAxis.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/Iterations.h"
#include "ir/normal/Normalize.h"
#include "transforms/schedules/Grids.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Partials.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;
namespace graupel::sdf {

static bool dependsOnData(Operation *loop) {
  llvm::SetVector<Value> sources;
  if (Loop counted = loop)
    sources.insert_range(std::array{counted.lower(), counted.upper(), counted.step()});
  else
    sources.insert(cast<scf::WhileOp>(loop).getConditionOp().getCondition());
  for (unsigned next = 0; next < sources.size(); ++next)
    if (Operation *op = Value(sources[next]).getDefiningOp()) {
      if (isa<ReadOp>(op))
        return true;
      sources.insert_range(getInputs(op));
      if (op->getNumRegions() != 0 && !getAccesses(op).empty())
        return true;
    }
  return false;
}

namespace {
class Inspector {
public:
  Inspector(ProgramOp program, const Processor &processor, bool keepsLoopOrder)
      : program(program), isGpu(processor.isGpu), keepsLoopOrder(keepsLoopOrder) {
    for (Loop loop : getLoops(program))
      if (isParallel(loop) && runsAlongFirstDimension(loop))
        columnRanges.push_back(getRange(loop));
  }

  /// Returns whether it has found a cause inside the block.
  bool visit(Block &block) {
    bool found = false;
    for (Operation &op : block)
      found |= op.getNumRegions() != 0 && visit(&op);
    return found;
  }

private:
  static ColumnAxis::Range getRange(Loop loop) {
    return {Linear::of(loop.lower()), Linear::of(loop.upper())};
  }

  bool isParallel(Loop loop) const {
    return loop->hasAttr(isGpu ? StringRef(kBlockSizeAttr) : "threads");
  }

  /// Whether the loop searches lists of settings: vectors that it only reads, and that have nothing
  /// to do with the columns.
  bool readsSettings(Loop loop) const {
    auto isInParallel = [&](Operation *user) {
      return llvm::any_of(getEnclosingLoops(user), [&](Loop outer) { return isParallel(outer); });
    };
    return !columnRanges.empty() && !llvm::is_contained(columnRanges, getRange(loop)) &&
           llvm::all_of(getAccesses(*loop), [&](const Access &access) {
             int64_t rank = getArrayType(access.container).getRank();
             return rank == 0 || (rank == 1 && !access.writes &&
                                  llvm::none_of(access.container.getUsers(), isInParallel));
           });
  }

  bool isSequentialColumns(Loop loop) const {
    if (!loop || loop.isMap() || !isLong(loop) || combinesPartials(loop) ||
        !runsAlongFirstDimension(loop) || readsSettings(loop))
      return false;
    // Inside a map, such a loop may well run over levels that are stored first.
    SmallVector<Loop> around = getEnclosingLoops(*loop);
    auto isColumnMap = [](Loop outer) { return outer.isMap() && runsAlongFirstDimension(outer); };
    return !loop->getParentOfType<MapOp>() ||
           (llvm::is_contained(columnRanges, getRange(loop)) && llvm::none_of(around, isColumnMap));
  }

  bool visit(Operation *op) {
    Loop loop = op;
    if (isSequentialColumns(loop)) {
      warnSequential(loop, "runs one iteration at a time");
      return true;
    }
    bool found = false;
    for (Region &region : op->getRegions())
      for (Block &inner : region)
        found |= visit(inner);
    auto isAround = [&](Loop outer) { return isParallel(outer); };
    if (found || !isa<LoopLikeOpInterface>(op) || (loop && isParallel(loop)) ||
        llvm::any_of(getEnclosingLoops(op), isAround))
      return found;

    if (loop && readsSettings(loop))
      return false;
    SmallVector<Loop> inside = getLoops(op);
    auto *parallel = llvm::find_if(inside, isAround);
    if (parallel == inside.end()) {
      // The host runs a loop that touches no array.
      if (!isGpu || !loop || !isLong(loop) || combinesPartials(loop) || getAccesses(op).empty())
        return false;
      warnSequential(loop, "runs on one thread of the GPU");
    } else if (isGpu && dependsOnData(op)) {
      warn(op, describe(op) + " runs on one " + (mayFail(op) ? "thread" : "block") + " of the GPU",
           "the data decide how long it runs, and " + explainOrder(op, *parallel),
           "let each column decide that for itself");
    } else if (loop && movesThroughArrays(loop) && isLong(loop) && (isGpu || !keepsLoopOrder)) {
      warn(op,
           describe(op) + (isGpu ? " launches a kernel" : " starts the threads") +
               " in every iteration",
           explainOrder(op, *parallel),
           keepsLoopOrder ? "use --schedule=auto" : "keep what a column needs within that column");
    } else {
      return false;
    }
    return true;
  }

  static std::string describe(Operation *op) {
    return Loop(op) ? "loop '" + Loop(op).label().str() + "'" : "this WHILE loop";
  }

  /// Why the map is not outside the loop.
  std::string explainOrder(Operation *loop, Loop map) const {
    ColumnUses uses(ColumnAxis(program, Loop(*map, map.rank() - 1)), loop);
    return uses.getObstacle().empty() ? "the schedule leaves '" + map.label().str() + "' inside it"
                                      : uses.getObstacle();
  }

  void warnSequential(Loop loop, StringRef effect) {
    std::string cause = loop.isMap() ? "" : explainSequential(cast<ScanOp>(*loop));
    StringRef index = getName(loop.index());
    std::string remedy = "if its iterations are independent, pass --assume-parallel=" +
                         (index.empty() ? loop.label() : index).str();
    if (!isFastMath(*loop))
      remedy += "; a sum of reals, or tests that only a NaN escapes, need --math=fast";
    warn(*loop, describe(*loop) + " " + effect.str(),
         cause.empty() ? "the order of its sums or of its error checks is kept" : cause, remedy);
  }

  /// Causes are the same if they name the same variable, or the same line if they name none.
  void warn(Operation *op, const std::string &effect, const std::string &cause, StringRef remedy) {
    std::string key = StringRef(cause).split('\'').second.split('\'').first.str();
    if (key.empty())
      llvm::raw_string_ostream(key) << op->getLoc();
    if (reported.insert(key).second)
      emitWarning(op->getLoc()) << effect << ", because " << cause << "; " << remedy;
  }

  ProgramOp program;
  bool isGpu, keepsLoopOrder;
  SmallVector<ColumnAxis::Range> columnRanges;
  llvm::StringSet<> reported;
};
} // namespace

void warnAboutSlowLoops(ProgramOp program, const Processor &processor, bool keepsLoopOrder) {
  Inspector(program, processor, keepsLoopOrder).visit(*program.getBody());
}

} // namespace graupel::sdf
