// Running a schedule, recording it, and its file format.
#include "transforms/schedules/Schedules.h"

#include "ir/dialect/Schedule.h"
#include "transforms/schedules/Alternatives.h"
#include "transforms/schedules/HideFallbacks.h"
#include "transforms/schedules/Instrumentation.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
namespace graupel::sdf {

static constexpr StringLiteral kHeader = "graupel-schedule";
static constexpr unsigned kScheduleVersion = 2;

/// Splits at the commas and line ends that stand outside braces and quotes.
static SmallVector<StringRef> splitPasses(StringRef text) {
  SmallVector<StringRef> passes;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    char next = at < text.size() ? text[at] : '\0';
    depth +=
        static_cast<int>(next == '{' || next == '(') - static_cast<int>(next == '}' || next == ')');
    if (at < text.size() && (depth != 0 || (next != ',' && next != '\n')))
      continue;
    if (StringRef pass = text.slice(start, at).trim(); !pass.empty())
      passes.push_back(pass);
    start = at + 1;
  }
  return passes;
}

std::string formatSchedule(StringRef pipeline) {
  std::string text = (kHeader + " " + Twine(kScheduleVersion) + "\n").str();
  bool isInside = false;
  for (StringRef step : splitPasses(pipeline)) {
    text += ((isInside && !isMarker(step) ? "  " : "") + step + "\n").str();
    isInside = isMarker(step) ? step != "end" : isInside;
  }
  return text;
}

/// Version 1 left it to the back ends to prefetch on a CPU, and to skip a warp's idle levels.
static void addBackEndChoices(SmallVectorImpl<StringRef> &passes) {
  auto has = [&](StringRef name) {
    return llvm::any_of(passes,
                        [&](StringRef pass) { return pass.split('{').first.trim() == name; });
  };
  if (has("sdf-blocks"))
    passes.push_back("sdf-skip-idle");
  else if (has("sdf-vectorize"))
    passes.push_back("sdf-prefetch{distance=1}");
}

llvm::Expected<std::string> parseSchedule(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  if (text.contains('\0'))
    return llvm::createStringError("it is not UTF-8 text");
  std::string bare;
  while (!text.empty()) {
    StringRef line = text.take_front(text.find_first_of("\r\n"));
    text = text.substr(line.size() + 1);
    bare += (line.split('#').first + "\n").str();
  }
  llvm::replace(bare, '\t', ' ');
  SmallVector<StringRef> passes = splitPasses(bare);
  // A bare pipeline, as a library prints it, is of the current version.
  if (!passes.empty() && passes.front().consume_front_insensitive(kHeader)) {
    unsigned version = 0;
    if (passes.front().trim().getAsInteger(10, version) || version == 0 ||
        version > kScheduleVersion)
      return llvm::createStringError("it has format version '" + passes.front().trim() +
                                     "', and this graupel reads versions up to " +
                                     Twine(kScheduleVersion));
    passes.erase(passes.begin());
    if (version == 1)
      addBackEndChoices(passes);
  } else if (passes.empty()) {
    return llvm::createStringError("it is empty");
  }
  return llvm::join(passes, ",");
}

/// Every option is written out, so that the text keeps its meaning if a default changes. Those that
/// are empty are left out.
static std::string printPass(Pass &pass) {
  std::string text;
  llvm::raw_string_ostream out(text);
  pass.printAsTextualPipeline(out);
  auto [name, rest] = StringRef(text).split('{');
  if (!name.starts_with("sdf-"))
    return text;
  SmallVector<StringRef> options;
  rest.drop_back(rest.empty() ? 0 : 1).split(options, ' ', -1, /*KeepEmpty=*/false);
  llvm::erase_if(options, [](StringRef option) { return option.ends_with("="); });
  return options.empty() ? name.str() : (name + "{" + llvm::join(options, " ") + "}").str();
}

void recordSteps(ModuleOp module, ArrayRef<std::string> steps) {
  SmallVector<std::string> all(steps);
  if (!getSchedule(module).empty())
    all.insert(all.begin(), getSchedule(module).str());
  module->setAttr(kScheduleAttr, StringAttr::get(module.getContext(), llvm::join(all, ",")));
}

static LogicalResult applyPasses(ModuleOp module, ArrayRef<StringRef> steps) {
  PassManager passes(module.getContext(), ModuleOp::getOperationName());
  for (StringRef step : steps) {
    std::string problem;
    llvm::raw_string_ostream out(problem);
    if (failed(parsePassPipeline(step, passes, out)))
      return emitError(UnknownLoc::get(module.getContext()))
             << "the schedule's step '" << step << "' is not a pass with valid options; see --help";
  }
  watchSettledArithmetic(passes);
  hideFallbacks(passes);
  instrument(passes);
  if (failed(passes.run(module)))
    return failure();
  SmallVector<std::string> applied;
  for (Pass &pass : passes)
    applied.push_back(printPass(pass));
  recordSteps(module, applied);
  return success();
}

LogicalResult applySchedule(ModuleOp module, StringRef pipeline) {
  SmallVector<StringRef> all = splitPasses(pipeline);
  ArrayRef<StringRef> steps = all;
  do {
    ArrayRef<StringRef> passes = steps.take_until(isMarker);
    steps = steps.drop_front(passes.size());
    if (failed(applyPasses(module, passes)) ||
        (!steps.empty() && failed(applyAlternatives(module, steps))))
      return failure();
  } while (!steps.empty());
  return success();
}

} // namespace graupel::sdf
