#include "codegen/library/Notes.h"

#include "ir/dialect/Provenance.h"
#include "ir/dialect/Schedule.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace graupel;
namespace json = llvm::json;

static constexpr int kNotesVersion = 1;

static const char *getPattern(Operation *op) {
  return llvm::TypeSwitch<Operation *, const char *>(op)
      .Case([](arith::AddIOp) { return "({0}+{1})"; })
      .Case([](arith::SubIOp) { return "({0}-{1})"; })
      .Case([](arith::MulIOp) { return "({0}*{1})"; })
      .Case([](arith::DivSIOp) { return "int({0}/{1})"; })
      .Case([](arith::MaxSIOp) { return "max({0},{1})"; })
      .Case([](arith::MinSIOp) { return "min({0},{1})"; })
      .Default([](Operation *) { return nullptr; });
}

/// A formula in the scalar arguments, in which `a.2` is the second extent of `a`. Empty if the
/// number is computed in any other way.
static std::string spell(OpFoldResult number, unsigned depth = 0) {
  constexpr unsigned kDeepest = 8;
  if (std::optional<int64_t> constant = getConstantIntValue(number))
    return std::to_string(*constant);
  Value value = stripCasts(cast<Value>(number));
  if (isa<BlockArgument>(value))
    return sdf::getName(value).lower();
  if (auto extent = value.getDefiningOp<sdf::ExtentOp>())
    return sdf::getName(extent.getContainer()).lower() + "." +
           std::to_string(extent.getDimension() + 1);
  Operation *op = value.getDefiningOp();
  const char *pattern = getPattern(op);
  Value clamped = stripClamp(value);
  if (depth == kDeepest || (!pattern && clamped == value))
    return "";
  std::string left = spell(pattern ? op->getOperand(0) : clamped, depth + 1);
  std::string right = pattern ? spell(op->getOperand(1), depth + 1) : "0";
  if (left.empty() || right.empty())
    return "";
  return llvm::formatv(pattern ? pattern : "max({0},{1})", left, right);
}

static json::Object describe(const Dummy &dummy) {
  json::Array extents;
  for (OpFoldResult extent : dummy.extents) {
    auto value = dyn_cast<Value>(extent);
    extents.push_back(spell(value ? stripClamp(value) : extent));
  }
  return json::Object{{"name", StringRef(dummy.name).lower()},
                      {"type", static_cast<int>(dummy.type)},
                      {"intent", static_cast<int>(dummy.intent)},
                      {"rank", dummy.rank},
                      {"extents", std::move(extents)}};
}

std::string graupel::writeNotes(sdf::ProgramOp program, const Signature &signature,
                                const Description &description) {
  static constexpr std::array<const char *, 5> kRoles = {"whole", "columns", "first column only",
                                                         "first", "count"};
  Columns columns = getRecordedColumns(program);
  // What the set-up computes from an array holds only for that array's own columns, and a number of
  // columns that is compiled in cannot change.
  StringRef schedule = sdf::getSchedule(cast<ModuleOp>(program->getParentOp()));
  if (llvm::any_of(llvm::zip(columns.cuts, description.uses, signature.dummies), [&](auto each) {
        auto [cut, use, dummy] = each;
        return cut.role != GRAUPEL_WHOLE &&
               ((use & GRAUPEL_USED_BY_SET_UP) ||
                schedule.contains_insensitive("sdf-specialize{argument=" + dummy.name + " "));
      }))
    columns = {};
  json::Array arguments;
  for (auto [index, dummy] : llvm::enumerate(signature.dummies)) {
    json::Object argument = describe(dummy);
    if (index < columns.cuts.size()) {
      argument["role"] = kRoles[columns.cuts[index].role];
      argument["column_dimension"] = columns.cuts[index].dimension;
      if (columns.startAtFirst.contains(index))
        argument["starts_at_first"] = true;
      if (columns.unused.contains(index))
        argument["unused"] = true;
    }
    arguments.push_back(std::move(argument));
  }
  json::Object notes{{"version", kNotesVersion},
                     {"entry", signature.entry},
                     {"captures", description.captures},
                     {"arguments", std::move(arguments)}};
  if (!columns.cuts.empty())
    notes["columns"] = json::Object{{"independent", columns.areIndependent},
                                    {"plain", columns.arePlain},
                                    {"last", columns.last}};

  Operation *module = program->getParentOp();
  auto text = [](StringRef bytes) {
    return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
  };
  if (auto sources = module->getAttrOfType<ArrayAttr>(sdf::kSourcesAttr))
    notes["sources"] =
        json::Array(llvm::map_to_vector(sources.getAsValueRange<StringAttr>(), text));
  if (auto manifest = module->getAttrOfType<StringAttr>(sdf::kManifestAttr))
    notes["manifest"] = text(manifest);
  return llvm::formatv("{0}", json::Value(std::move(notes)));
}
