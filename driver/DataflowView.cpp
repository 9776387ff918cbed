// --emit=dot.
#include "driver/Views.h"
#include "ir/analysis/Dependence.h"
#include "ir/dialect/Provenance.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace graupel::sdf;

/// The procedure in whose source the operation stood, even if that has been inlined; or nothing.
static StringRef findProcedure(Operation *op) {
  auto line = op->getLoc()->findInstanceOf<FileLineColLoc>();
  auto files = op->getParentOfType<ModuleOp>()->getAttrOfType<DictionaryAttr>(kProceduresAttr);
  auto starts = line && files ? files.getAs<DictionaryAttr>(line.getFilename()) : nullptr;
  std::pair<int64_t, StringRef> latest;
  for (NamedAttribute procedure : starts ? starts.getValue() : ArrayRef<NamedAttribute>())
    if (std::optional<int64_t> start = getConstantIntValue(procedure.getValue());
        start && *start <= line.getLine())
      latest = std::max(latest, {*start, procedure.getName().strref()});
  return latest.second;
}

static std::string describePlace(Operation *op) {
  auto line = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return line ? ("  ! " + line.getFilename().strref() + ":" + Twine(line.getLine())).str() : "";
}

/// The procedures whose code the operation holds or calls, in the order in which they appear.
static std::string describeProcedures(Operation *state) {
  llvm::SetVector<StringRef> names;
  state->walk<WalkOrder::PreOrder>([&](Operation *op) {
    names.insert(findProcedure(op));
    if (auto call = dyn_cast<func::CallOp>(op))
      names.insert(call.getCallee());
  });
  names.remove("");
  constexpr size_t kInRow = 4;
  std::string text;
  for (auto [place, name] : llvm::enumerate(names))
    text += (place == 0 ? "from " : place % kInRow == 0 ? ",\n     " : ", ") + name.str();
  return text.empty() ? text : text + "\n";
}

namespace {
/// Each write gives its container a new node, so that the graph has no cycles.
class GraphPrinter {
public:
  explicit GraphPrinter(raw_ostream &out) : out(out) {}

  void printState(Operation *op) {
    llvm::SetVector<Value> read;
    llvm::SetVector<Value> written;
    for (const Access &access : getAccesses(op)) {
      if (op->isAncestor(Value(access.container).getParentBlock()->getParentOp()))
        continue;
      if (access.reads)
        read.insert(access.container);
      if (access.writes)
        written.insert(access.container);
    }
    if (written.empty() && !Loop(op))
      return;
    std::string text = Loop(op) ? "" : "scalar code" + escape(describePlace(op)) + "\\l";
    for (Loop loop : getLoops(op))
      text += std::string(2 * getEnclosingLoops(*loop).size(), ' ') +
              escape(graupel::describeLoop(*loop) + describePlace(*loop)) + "\\l";
    text += escape(describeProcedures(op));
    unsigned state = addNode(text, "shape=box");
    for (Value container : read) {
      unsigned from = latest.contains(container) ? latest[container] : addContainer(container);
      out << "  n" << from << " -> n" << state << ";\n";
    }
    for (Value container : written) {
      unsigned to = addContainer(container);
      out << "  n" << state << " -> n" << to << ";\n";
    }
  }

  static std::string escape(StringRef text) {
    std::string escaped;
    for (char c : text) {
      if (c == '"' || c == '\\')
        escaped += '\\';
      escaped += c == '\n' ? "\\l" : std::string(1, c);
    }
    return escaped;
  }

private:
  unsigned addNode(StringRef label, StringRef style) {
    out << "  n" << nodes << " [label=\"" << label << "\", " << style << "];\n";
    return nodes++;
  }

  unsigned addContainer(Value container) {
    return latest[container] =
               addNode(escape(getName(container)),
                       isa<BlockArgument>(container) ? "style=solid" : "style=dashed");
  }

  raw_ostream &out;
  unsigned nodes = 0;
  DenseMap<Value, unsigned> latest;
};
} // namespace

void graupel::printDataflow(ProgramOp program, raw_ostream &out) {
  out << "digraph \"" << GraphPrinter::escape(program.getSymName()) << "\" {\n";
  GraphPrinter printer(out);
  for (Operation &op : *program.getBody())
    printer.printState(&op);
  out << "}\n";
}
