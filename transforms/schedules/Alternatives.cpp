#include "transforms/schedules/Alternatives.h"

#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/Loop.h"
#include "transforms/schedules/Measures.h"
#include "transforms/schedules/Schedules.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Pass/Pass.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
namespace graupel::sdf {

static StringRef getStepName(StringRef step) { return step.split('{').first.trim(); }

bool isMarker(StringRef step) {
  return llvm::is_contained({"when", "otherwise", "end"}, getStepName(step));
}

// Any other pass rewrites arithmetic, or may bring constants to a function whose fast form differs
// from the value that folding gives.
bool keepsBits(StringRef pass) {
  return llvm::is_contained({"sdf-blend", "sdf-blocks", "sdf-coarsen", "sdf-collapse",
                             "sdf-compact", "sdf-defer", "sdf-interchange", "sdf-normalize",
                             "sdf-pack", "sdf-prefetch", "sdf-sink-maps", "sdf-skip-idle",
                             "sdf-speculate", "sdf-thread", "sdf-tile", "sdf-vectorize"},
                            pass);
}

namespace {
class Watcher : public PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *op) override {
    auto module = dyn_cast<ModuleOp>(op);
    if (!module || !isArithmeticSettled(module) || keepsBits(pass->getArgument()) ||
        llvm::is_contained({"sdf-inline", "sdf-set-up"}, pass->getArgument()))
      return;
    emitWarning(UnknownLoc::get(op->getContext()))
        << pass->getArgument() << " follows sdf-compact or a 'when', so a column's last bits may "
        << "depend on the rest of the call; put it before them";
    unsettleArithmetic(module);
  }
};

struct Alternative {
  /// A limit of 0 is none. The last alternative has neither.
  int64_t columns = 0, percent = 0;
  std::string guard;
  ArrayRef<StringRef> passes;
  OwningOpRef<ModuleOp> module;

  bool isLast() const { return columns == 0 && percent == 0; }
  std::string print() const {
    SmallVector<std::string> options;
    if (columns != 0)
      options.push_back("columns-below=" + std::to_string(columns));
    if (percent != 0)
      options.push_back("guard=" + guard + " percent-below=" + std::to_string(percent));
    return isLast() ? "otherwise" : "when{" + llvm::join(options, " ") + "}";
  }
};
} // namespace

void watchSettledArithmetic(PassManager &passes) {
  passes.addInstrumentation(std::make_unique<Watcher>());
}

static InFlightDiagnostic refuse(ModuleOp module, StringRef step) {
  return emitError(UnknownLoc::get(module.getContext())) << "the schedule's step '" << step << "' ";
}

static LogicalResult parseCondition(StringRef step, Alternative &alternative) {
  StringRef options = step.split('{').second;
  if (!options.consume_back("}"))
    return failure();
  SmallVector<StringRef> words;
  llvm::SplitString(options, words);
  for (StringRef word : words) {
    auto [name, value] = word.split('=');
    int64_t *limit = name == "columns-below"   ? &alternative.columns
                     : name == "percent-below" ? &alternative.percent
                                               : nullptr;
    if (name == "guard")
      alternative.guard = value;
    else if (!limit || value.getAsInteger(10, *limit) || *limit < 1)
      return failure();
  }
  return success(!alternative.isLast() && alternative.percent <= 100 &&
                 alternative.guard.empty() == (alternative.percent == 0));
}

static LogicalResult parse(ModuleOp module, ArrayRef<StringRef> &steps,
                           std::vector<Alternative> &alternatives) {
  while (alternatives.empty() || !alternatives.back().isLast()) {
    if (steps.empty())
      return refuse(module, "when") << "needs an 'otherwise' after it";
    StringRef marker = steps.consume_front();
    bool isLast = marker == "otherwise" && !alternatives.empty();
    Alternative &alternative = alternatives.emplace_back();
    if (!isLast && getStepName(marker) != "when")
      return refuse(module, marker) << "is out of place; the order is when ... otherwise ... end";
    if (!isLast && failed(parseCondition(marker, alternative)))
      return refuse(module, marker)
             << "needs columns-below=N, or guard=NAME with percent-below=1..100, or both";
    alternative.passes = steps.take_until(isMarker);
    steps = steps.drop_front(alternative.passes.size());
    for (StringRef pass : alternative.passes)
      if (!keepsBits(getStepName(pass)))
        return refuse(module, pass) << "is not among the passes that only arrange the work, so the "
                                       "choice might change bits; put it before the first 'when'";
  }
  if (!steps.empty() && steps.consume_front() != "end")
    return refuse(module, "otherwise") << "must be the last alternative before 'end'";
  return success();
}

static ProgramOp getEntry(ModuleOp module) { return *module.getOps<ProgramOp>().begin(); }

/// Copies all but the checks of the arguments, and returns the reply.
static SmallVector<Value> copyWork(ProgramOp from, ProgramOp to, OpBuilder &builder) {
  IRMapping copies;
  copies.map(from.getArguments(), to.getArguments());
  SmallVector<Value> reply;
  for (Operation &op : *from.getBody())
    if (isa<ReplyOp>(op))
      reply =
          llvm::map_to_vector(op.getOperands(), [&](Value value) { return copies.lookup(value); });
    else if (!isa<ShapeOp, ExpectOp>(op))
      builder.clone(op, copies);
  return reply;
}

static Value buildCondition(OpBuilder &builder, const Alternative &alternative, ProgramOp source) {
  auto choose = [&](const std::string &what, Value measure, int64_t limit) -> Value {
    return measure ? ChooseOp::create(builder, source.getLoc(), what, measure, limit) : Value();
  };
  Value isSmall;
  if (alternative.columns != 0) {
    isSmall = choose("columns", buildColumnCount(builder, source), alternative.columns);
    if (!isSmall || alternative.percent == 0)
      return isSmall;
  }
  bool isGpu = llvm::any_of(getLoops(*alternative.module),
                            [](Loop loop) { return loop->hasAttr(kBlockSizeAttr); });
  Value isSparse =
      choose("percent of " + alternative.guard,
             buildGuardShare(builder, source, alternative.guard, isGpu), alternative.percent);
  return isSmall && isSparse ? arith::AndIOp::create(builder, source.getLoc(), isSmall, isSparse)
                             : isSparse;
}

/// Builds the branches from the first of `alternatives` on, and returns the reply.
static FailureOr<SmallVector<Value>> join(ArrayRef<Alternative> alternatives, ProgramOp source,
                                          ProgramOp program, OpBuilder builder, TypeRange reply) {
  const Alternative &first = alternatives.front();
  ProgramOp own = getEntry(*first.module);
  if (alternatives.size() == 1)
    return copyWork(own, program, builder);
  Value holds = buildCondition(builder, first, source);
  if (!holds)
    return failure();
  Location loc = program.getLoc();
  auto branch = scf::IfOp::create(builder, loc, reply, holds, /*addThenBlock=*/true,
                                  /*addElseBlock=*/true);
  builder.setInsertionPointToEnd(branch.thenBlock());
  SmallVector<Value> taken = copyWork(own, program, builder);
  scf::YieldOp::create(builder, loc, taken);
  builder.setInsertionPointToEnd(branch.elseBlock());
  std::optional<SmallVector<Value>> other =
      join(alternatives.drop_front(), source, program, builder, reply);
  if (!other)
    return failure();
  scf::YieldOp::create(builder, loc, *other);
  return SmallVector<Value>(branch.getResults());
}

LogicalResult applyAlternatives(ModuleOp module, ArrayRef<StringRef> &steps) {
  std::vector<Alternative> alternatives;
  if (failed(parse(module, steps, alternatives)) || failed(separateSetUp(module)))
    return failure();
  settleArithmetic(module);
  SmallVector<std::string> applied;
  for (Alternative &alternative : alternatives) {
    alternative.module = module.clone();
    alternative.module.get()->removeAttr(kScheduleAttr);
    if (failed(applySchedule(*alternative.module, llvm::join(alternative.passes, ","))))
      return failure();
    applied.push_back(alternative.print());
    if (StringRef own = getSchedule(*alternative.module); !own.empty())
      applied.push_back(own.str());
  }
  applied.push_back("end");

  OwningOpRef<ModuleOp> source = module.clone();
  ProgramOp program = getEntry(module);
  SmallVector<Type> replyTypes;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*program.getBody()))) {
    if (isa<ReplyOp>(op))
      replyTypes = llvm::to_vector(op.getOperandTypes());
    if (op.use_empty() && !isa<ShapeOp, ExpectOp>(op))
      op.erase();
  }
  OpBuilder builder = OpBuilder::atBlockEnd(program.getBody());
  std::optional<SmallVector<Value>> reply =
      join(alternatives, getEntry(*source), program, builder, replyTypes);
  if (!reply)
    return failure();
  if (!reply->empty())
    ReplyOp::create(builder, program.getLoc(), *reply);
  makeLabelsUnique(module);
  recordSteps(module, applied);
  return success();
}

} // namespace graupel::sdf
