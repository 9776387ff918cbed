// Runs a library once, and judges each result against a file or another library.
#include "runtime/Device.h"
#include "runtime/Tolerance.h"
#include "runtime/commands/Commands.h"
#include "runtime/files/Axes.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <iostream>
#include <random>

namespace graupel::runtime {
namespace {

using Values = std::vector<double>;

/// The expected values of a result, if they are known.
using Expectation = std::function<std::optional<Values>(const Argument &)>;

/// One call of a library, with its arguments before and after.
struct Trial {
  /// First moves each real value of a field at random by the share `jitter`, up or down.
  Trial(const std::string &path, const Input &input, const BindingOptions &options,
        double jitter = 0)
      : library(path), binding(bind(library, input, options)), before(binding, binding.columns),
        after(binding, binding.columns) {
    requireMemory(4 * binding.bytes(binding.columns), "verify");
    before.load(0);
    std::mt19937 coin(1); // NOLINT(bugprone-random-generator-seed): a verdict must be repeatable.
    for (size_t i = 0; jitter != 0 && i < binding.arguments.size(); ++i) {
      const Argument &argument = binding.arguments[i];
      if (!argument.field || !argument.isReal())
        continue;
      Values values = before.get(i);
      for (double &value : values)
        value *= coin() % 2 ? 1 + jitter : 1 - jitter;
      before.set(i, values);
    }
    after.fillFrom(before, false);
    Context context(library);
    Stepper stepper(after, binding, context);
    stepper.step();
    stepper.finish();
  }
  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;

  bool isSingle() const { return library.precision() == "f32"; }

  icon::Values valuesIn(const State &state) const {
    return [&](const char *name) {
      auto found = std::ranges::find(binding.arguments, name, &Argument::name);
      return found == binding.arguments.end() ? Values()
                                              : state.get(found - binding.arguments.begin());
    };
  }

  Library library;
  Binding binding;
  State before, after;
};

/// What a library is held to.
struct Standard {
  std::string name, rule;
  Expectation expected;
  std::vector<Expectation> singles = {}; ///< The f32 results that set the tolerance; none for f64.
  double floor = 0;                      ///< The least envelope, as a share of the peak.
};

} // namespace

static Expectation resultsOf(const std::shared_ptr<Trial> &other) {
  return [other](const Argument &argument) -> std::optional<Values> {
    const auto &theirs = other->binding.arguments;
    auto found = std::ranges::find_if(theirs, [&](const Argument &each) {
      return each.isWritten() && (each.name == argument.name || each.result == argument.result);
    });
    if (found == theirs.end())
      return std::nullopt;
    if (found->shape != argument.shape)
      throw Error("'", argument.name, "' has another shape in ", other->library.path());
    return other->after.get(found - theirs.begin());
  };
}

static Expectation resultsIn(const std::shared_ptr<NetcdfFile> &file, const Binding &binding,
                             int64_t time) {
  return [file, &binding, time](const Argument &argument) -> std::optional<Values> {
    std::optional<Variable> variable = file->find(argument.result);
    if (!variable)
      variable = file->find(argument.name);
    if (!variable)
      return std::nullopt;
    const Layout &own = argument.resultLayout;
    std::optional<Layout> layout;
    if (argument.columnAxis >= 0 && binding.grid) {
      layout = fitColumns(*variable, *binding.grid, own.levelAxis >= 0, time);
      if (layout && layout->levels() != own.levels())
        layout.reset();
    } else if (auto stored = fitAsStored(*variable, std::ssize(own.dimensions), time);
               stored && std::ranges::equal(stored->withoutTime().dimensions, own.dimensions, {},
                                            &Dimension::length, &Dimension::length)) {
      layout = own.levelAxis >= 0 && stored->timeAxis < 0 ? own : stored;
    }
    if (!layout)
      throw Error(variable->label(), " has the shape ", variable->shape(), ", but the result has (",
                  join(argument.shape), ") in Fortran's order; it belongs to another input");

    Field field{*variable, *layout};
    if (argument.quantity)
      field.conversion =
          findConversion(variable->text("units"), argument.quantity->units).value_or(Conversion{});
    Values values(own.columns() * own.levels());
    field.read({0, layout->columns()}, values.data());
    return values;
  };
}

/// A reference that was made with another dt or qnc cannot be met.
static void noteOtherSettings(const NetcdfFile &reference, const Binding &binding) {
  for (const Argument &argument : binding.arguments)
    if (Values made = reference.globals().numbers(argument.name.c_str());
        argument.isSetting && made.size() == 1 && made[0] != argument.constant)
      std::cout << "Note: " << reference.name() << " was made with " << argument.name << " = "
                << made[0] << ", not " << argument.constant << "\n";
}

static Standard chooseStandard(const VerifyOptions &options, const Trial &trial, const Input &input,
                               const BindingOptions &binding) {
  Standard standard;
  bool single = trial.isSingle();
  if (options.against.empty()) {
    auto file = std::make_shared<NetcdfFile>(options.reference, "reference");
    noteOtherSettings(*file, trial.binding);
    standard = {options.reference, "", resultsIn(file, trial.binding, input.options().time)};
  } else {
    auto other = std::make_shared<Trial>(options.against, input, binding);
    single |= other->isSingle();
    standard = {options.against, "", resultsOf(other)};
  }
  std::shared_ptr<NetcdfFile> fileF32;
  if (!options.referenceF32.empty())
    fileF32 = std::make_shared<NetcdfFile>(options.referenceF32, "f32 reference");

  if (options.exact) {
    standard.rule = "equal bits";
  } else if (!single) {
    standard.rule = "f64: 1e-11 of the field's peak, and 1e-8 of each point's size";
  } else if (fileF32) {
    standard.rule = "f32: 3 times the largest error of " + options.referenceF32;
    standard.singles = {resultsIn(fileF32, trial.binding, input.options().time)};
  } else if (!options.againstF32.empty()) {
    standard.rule = "f32: 3 times the largest error of " + options.againstF32;
    standard.singles = {resultsOf(std::make_shared<Trial>(options.againstF32, input, binding))};
  } else if (!options.against.empty()) {
    standard.rule = "f32, estimated: 3 times what one rounding step in the inputs changes";
    // In both directions, so that a point next to a threshold crosses it in one of them.
    for (double jitter : {FLT_EPSILON, -FLT_EPSILON})
      standard.singles.push_back(
          resultsOf(std::make_shared<Trial>(options.against, input, binding, jitter)));
    standard.floor = 4 * FLT_EPSILON;
  } else {
    throw Error(options.library, " is an f32 library, whose tolerance is set by the error of the "
                                 "reference's own f32 build; give that with --reference-f32");
  }
  return standard;
}

namespace {

class Verdict {
public:
  Verdict(const Trial &trial, const Standard &standard, bool exact)
      : trial(trial), standard(standard), exact(exact) {
    rows = {{"field", "max error", "at", "equal bits"}};
    if (!standard.singles.empty())
      rows[0].emplace_back("of tolerance");
    else if (!exact)
      rows[0].insert(rows[0].end(), {"of peak tol.", "of point tol."});
  }

  void judgeField(size_t index) {
    const Argument &argument = trial.binding.arguments[index];
    Values x = trial.after.get(index);
    std::optional<Values> expected = standard.expected(argument);
    if (!expected) {
      unjudged.push_back(argument.result);
      if (!std::isfinite(peak(x)))
        failed.push_back(argument.result + " (not finite)");
      return;
    }
    Comparison result = compareField(index, x, *expected);
    const Layout &layout = argument.resultLayout;
    std::string where;
    if (result.largest != 0)
      where = layout.position(result.where / layout.columns(), result.where % layout.columns());
    auto &row = rows.emplace_back(std::vector{argument.result, scientific(result.largest), where,
                                              percent(result.equalShare)});
    if (!exact)
      for (double share : result.shares)
        row.push_back(percent(share));
    conclude(row, result.passes());
  }

  void judgeBudgets() {
    double tolerance = conservationTolerance(trial.isSingle());
    budgetRows = {{"conserved", "max change", "at", "columns", concat("of ", tolerance)}};
    for (const icon::Budget &budget : icon::budgets(
             trial.binding.columns, trial.valuesIn(trial.before), trial.valuesIn(trial.after))) {
      auto &row = budgetRows.emplace_back(std::vector<std::string>{
          budget.name, scientific(budget.drift), concat("column ", budget.column),
          concat(budget.judged), percent(budget.drift / tolerance)});
      conclude(row, budget.drift <= tolerance);
    }
  }

  void announce() const {
    if (rows.size() == 1)
      throw Error(standard.name, " holds none of the results (", join(unjudged), ")");
    std::cout << "Against " << standard.name << " (" << standard.rule << ")\n\n" << table(rows);
    if (!unjudged.empty())
      std::cout << "Not in the reference: " << join(unjudged) << "\n";
    if (!budgetRows.empty())
      std::cout << "\n" << table(budgetRows);
    std::cout << (failed.empty() ? "\nPASS\n" : "\nFAIL\n") << std::flush;
    if (!failed.empty())
      throw Error("out of tolerance: ", join(failed));
  }

private:
  Comparison compareField(size_t index, const Values &x, const Values &expected) const {
    const Argument &argument = trial.binding.arguments[index];
    if (exact || !argument.isReal()) {
      Comparison result = compareExactly(x, expected);
      result.shares.resize(standard.singles.empty() ? 2 : 1, result.shares.front());
      return result;
    }
    if (standard.singles.empty())
      return compareF64(x, expected, trial.before.get(index));
    double envelope = standard.floor * peak(expected);
    for (const Expectation &results : standard.singles) {
      std::optional<Values> single = results(argument);
      if (!single)
        throw Error("the f32 reference lacks '", argument.result, "', which ", standard.name,
                    " holds");
      envelope = worse(envelope, compare(*single, expected).largest);
    }
    return compareF32(x, expected, envelope);
  }

  void conclude(std::vector<std::string> &row, bool passes) {
    if (!passes)
      failed.push_back(row.front());
    row.emplace_back(passes ? "ok" : "FAIL");
  }

  const Trial &trial;
  const Standard &standard;
  bool exact;
  std::vector<std::vector<std::string>> rows, budgetRows;
  std::vector<std::string> failed, unjudged;
};

} // namespace

void verify(const VerifyOptions &options, const DataOptions &data) {
  Input input(data.input);
  Trial trial(options.library, input, data.binding);
  const Binding &binding = trial.binding;
  std::cout << trial.library->entry << ": " << binding.summary(binding.columns) << "\n";

  Standard standard = chooseStandard(options, trial, input, data.binding);
  Verdict verdict(trial, standard, options.exact);
  for (size_t i = 0; i < binding.arguments.size(); ++i)
    if (binding.arguments[i].isWritten())
      verdict.judgeField(i);
  if (icon::isGraupel(trial.library))
    verdict.judgeBudgets();
  verdict.announce();
}

} // namespace graupel::runtime
