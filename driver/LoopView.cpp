// --emit=loops.
#include "driver/Views.h"
#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"
#include "ir/dialect/Fallback.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/SetUp.h"
#include "ir/normal/Normalize.h"
#include "transforms/support/Motion.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace graupel::sdf;

static std::string describe(Value value, unsigned depth = 0);

template <typename Range>
static std::string describeAll(Range values, unsigned depth = 0) {
  return llvm::join(llvm::map_range(values, [&](Value value) { return describe(value, depth); }),
                    ", ");
}

/// A value that is not a linear expression of others.
static std::string describeTerm(Value value, unsigned depth) {
  constexpr unsigned kDeepest = 3;
  Operation *op = value.getDefiningOp();
  if (auto guard = dyn_cast_if_present<GuardOp>(op))
    return guard.getName().str();
  if (auto choice = dyn_cast_if_present<ChooseOp>(op))
    return (choice.getWhat() + " < " + Twine(choice.getLimitAttr().getInt())).str();
  if (isa_and_present<arith::AndIOp>(op) && op->getOperand(0).getDefiningOp<ChooseOp>())
    return describe(op->getOperand(0)) + " and " + describe(op->getOperand(1));
  if (auto read = dyn_cast_if_present<ReadOp>(op))
    return getName(read.getContainer()).str() +
           (read.getIndices().empty() ? "" : "(" + describeAll(read.getIndices(), depth + 1) + ")");
  if (auto extent = dyn_cast_if_present<ExtentOp>(op))
    return ("size(" + getName(extent.getContainer()) + ", " + Twine(extent.getDimension() + 1) +
            ")")
        .str();
  if (isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op) && depth < kDeepest)
    return (isa<arith::MinSIOp>(op) ? "min(" : "max(") + describeAll(op->getOperands(), depth + 1) +
           ")";
  if (auto comparison = dyn_cast_if_present<arith::CmpIOp>(op); comparison && depth < kDeepest) {
    static constexpr std::array kSigns = {"==", "/=", "<", "<=", ">", ">=", "<", "<=", ">", ">="};
    return describe(comparison.getLhs(), depth + 1) + " " +
           kSigns[static_cast<size_t>(comparison.getPredicate())] + " " +
           describe(comparison.getRhs(), depth + 1);
  }
  if (Loop loop = Loop::ofIndex(value); loop && getName(value).empty())
    return loop.label().str();
  return getName(value).empty() ? "..." : getName(value).str();
}

static std::string describe(Value value, unsigned depth) {
  Linear linear = Linear::of(value);
  std::string text;
  auto add = [&](int64_t multiple, const std::string &term) {
    text += text.empty() ? (multiple < 0 ? "-" : "") : (multiple < 0 ? " - " : " + ");
    if (term.empty() || std::abs(multiple) != 1)
      text += std::to_string(std::abs(multiple)) + (term.empty() ? "" : "*");
    text += term;
  };
  for (auto [term, multiple] : linear.terms)
    add(multiple, describeTerm(term, depth));
  if (linear.constant != 0 || text.empty())
    add(linear.constant, "");
  return text;
}

std::string graupel::describeLoop(Operation *op) {
  Loop first = op;
  std::string text = (Twine(first.isMap() ? "map" : "scan") + " \"" + first.label() + "\"").str();
  for (unsigned dimension : llvm::seq(first.rank())) {
    Loop loop(op, dimension);
    text += (dimension ? ", " : " ") + describe(loop.index()) + " = " + describe(loop.lower()) +
            " .. " + describe(loop.upper());
    if (loop.constantStep() != 1)
      text += " step " + describe(loop.step());
  }
  return text;
}

namespace {
class LoopPrinter {
public:
  LoopPrinter(bool explain, raw_ostream &out) : explain(explain), out(out) {}

  void print(Block &block, unsigned depth) {
    llvm::SetVector<StringRef> written;
    auto flush = [&] {
      if (!written.empty())
        line(depth) << "write " << llvm::join(written, ", ") << '\n';
      written.clear();
    };
    for (Operation &op : block) {
      if (isShown(&op)) {
        flush();
        print(&op, depth);
        continue;
      }
      for (const Access &access : getAccesses(&op))
        if (access.writes)
          written.insert(getName(access.container));
    }
    flush();
  }

private:
  raw_ostream &line(unsigned depth) { return out.indent(2 * depth); }

  /// Scalar code is left out, and so is a branch that only writes a little.
  static bool isShown(Operation *op) {
    constexpr int64_t kLargeBranch = 100;
    if (isa<scf::IfOp>(op)) {
      auto stop = [](func::CallOp) { return WalkResult::interrupt(); };
      return holdsLoops(op) || op->walk(stop).wasInterrupted() ||
             (!wouldOpBeTriviallyDead(op) &&
              (estimateCost(op) >= kLargeBranch || op->getOperand(0).getDefiningOp<GuardOp>()));
    }
    return isa<MapOp, ScanOp, scf::WhileOp, TransientOp, func::CallOp>(op);
  }

  void printTransient(TransientOp transient, unsigned depth) {
    auto dynamic = transient.getExtents().begin();
    auto extents = llvm::map_to_vector(transient.getType().getShape(), [&](int64_t size) {
      return ShapedType::isStatic(size) ? std::to_string(size) : describe(*dynamic++);
    });
    line(depth) << "transient " << transient.getName() << '(' << llvm::join(extents, ", ") << ")\n";
  }

  void printLoop(Operation *op, unsigned depth) {
    line(depth) << graupel::describeLoop(op);
    if (auto map = dyn_cast<MapOp>(op)) {
      if (map.getThreads())
        out << " threads " << map.getThreads();
      if (map.getVector())
        out << " vector " << map.getVector();
      for (StringRef name : {kBlockSizeAttr, kRegistersAttr})
        if (auto number = op->getAttrOfType<IntegerAttr>(name))
          out << ' ' << name << ' ' << number.getValue();
      if (op->hasAttr(kInBlockAttr))
        out << ' ' << kInBlockAttr;
    } else if (op->getNumResults() != 0) {
      out << " carry " << describeAll(cast<ScanOp>(op).getCarried());
    }
    auto source = op->getLoc()->findInstanceOf<FileLineColLoc>();
    if (explain && source)
      out << "  ! " << source.getFilename().getValue() << ':' << source.getLine()
          << explainLoop(op);
    out << '\n';
  }

  static std::string explainLoop(Operation *op) {
    auto isVector = [](Loop loop) { return loop->hasAttr("vector"); };
    std::string text;
    if (auto scan = dyn_cast<ScanOp>(op)) {
      std::string reason = explainSequential(scan);
      text = ", sequential: " + (reason.empty() ? "its order is kept" : reason);
    }
    if (llvm::any_of(getEnclosingLoops(op), isVector))
      text += ", in the lanes of an outer map";
    return text;
  }

  void print(Operation *op, unsigned depth) {
    if (auto transient = dyn_cast<TransientOp>(op))
      return printTransient(transient, depth);
    auto branch = dyn_cast<scf::IfOp>(op);
    Operation *first = branch ? &branch.thenBlock()->front() : op;
    bool fallsBack = isFallback(first);
    if (fallsBack)
      line(depth) << "if " << first->getAttrOfType<StringAttr>(kFallbackAttr).getValue()
                  << ": the source's loops, in order\n";
    else if (auto call = dyn_cast<func::CallOp>(op))
      line(depth) << "call " << call.getCallee() << '\n';
    else if (branch)
      line(depth) << "if " << describe(branch.getCondition()) << '\n';
    else if (isa<scf::WhileOp>(op))
      line(depth) << "while ...\n";
    else
      printLoop(op, depth);
    for (Region &region : op->getRegions()) {
      if (region.empty() || (fallsBack && region.getRegionNumber() == 0))
        continue;
      bool isElse = isa<scf::IfOp>(op) && region.getRegionNumber() == 1;
      if (isElse && llvm::any_of(region.front().without_terminator(), [](Operation &inner) {
            return isShown(&inner) || !wouldOpBeTriviallyDead(&inner);
          }))
        line(depth) << "else\n";
      print(region.front(), depth + 1);
    }
  }

  bool explain;
  raw_ostream &out;
};
} // namespace

void graupel::printLoops(ProgramOp program, bool explain, raw_ostream &out) {
  if (getSetUp(cast<ModuleOp>(program->getParentOp()))) {
    auto kept = program.getArguments().drop_front(getPassedArguments(program).size());
    out << "set-up, run once: " << llvm::join(llvm::map_range(kept, getName), ", ") << '\n';
  }
  out << "program " << program.getSymName() << '\n';
  LoopPrinter(explain, out).print(*program.getBody(), 1);
}
