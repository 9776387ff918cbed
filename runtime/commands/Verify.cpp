// Steps a library, and judges each result against a file or another library.
#include "runtime/capture/Capture.h"
#include "runtime/commands/Commands.h"
#include "runtime/parity/ColumnOrder.h"
#include "runtime/parity/Phases.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>

namespace graupel::runtime {

constexpr int recordVersion = 1;

/// Moves each real value of a field at random by this share, up or down.
static void jitter(Trial &trial, double share, unsigned seed) {
  std::mt19937 coin(seed);
  for (size_t i = 0; i < trial.binding.arguments.size(); ++i) {
    const Argument &argument = trial.binding.arguments[i];
    if (!argument.field || !argument.isReal())
      continue;
    Values values = trial.after.get(i);
    for (double &value : values)
      value *= coin() % 2 ? 1 + share : 1 - share;
    trial.after.set(i, values);
  }
}

/// A reference that was made with another dt or qnc cannot be met.
static void noteOtherSettings(const NetcdfFile &reference, const Binding &binding) {
  for (const Argument &argument : binding.arguments)
    if (Values made = reference.globals().numbers(argument.name.c_str());
        argument.isSetting && made.size() == 1 && made[0] != argument.constant)
      std::cout << "Note: " << reference.name() << " was made with " << argument.name << " = "
                << made[0] << ", not " << argument.constant << "\n";
}

namespace {

/// The trials that step side by side, and what they show.
class Verification {
public:
  Verification(const VerifyOptions &options, const Input &input, const BindingOptions &binding)
      : options(options), input(input), binding(binding), tested(start(options.library)) {}

  const Trial &subject() const { return *tested; }
  Evidence run();

private:
  std::shared_ptr<Trial> enlist(const std::shared_ptr<Trial> &trial);
  std::shared_ptr<Trial> start(const std::string &path);
  Expectation read(const std::string &path, const char *role) const;
  /// The other library's source is preferred, since a fault in the tested one cannot touch it.
  const Trial &profiled() const { return other && other->library.profile() ? *other : *tested; }
  void startSource();
  void startEnsemble();
  void chooseStandard();
  void judgeFields(int64_t step);
  void judgeBudgets();

  const VerifyOptions &options;
  const Input &input;
  const BindingOptions &binding;
  std::vector<std::shared_ptr<Trial>> trials;
  double bytes = 0;
  std::shared_ptr<Trial> tested, other;
  /// The profile of either library, and its source in f64 and in f32.
  std::optional<Profile> profile;
  std::shared_ptr<Trial> source, single;
  Standard standard;
  std::vector<Expectation> ensemble; ///< Joins the envelope after the first step.
  Evidence evidence;
  std::vector<std::string> failedFields;
};

} // namespace

std::shared_ptr<Trial> Verification::enlist(const std::shared_ptr<Trial> &trial) {
  if (trial) {
    bytes += 2 * trial->binding.bytes(trial->binding.columns);
    requireMemory(bytes, "verify");
    trials.push_back(trial);
  }
  return trial;
}

std::shared_ptr<Trial> Verification::start(const std::string &path) {
  Library library(path);
  Binding bound = bind(library, input, binding);
  requireMemory(4 * bound.bytes(bound.columns), "verify");
  auto trial = enlist(std::make_shared<Trial>(library, bound, bound.columns));
  trial->after.load(0);
  return trial;
}

Expectation Verification::read(const std::string &path, const char *role) const {
  auto file = std::make_shared<NetcdfFile>(path, role);
  if (path == options.reference)
    noteOtherSettings(*file, tested->binding);
  return resultsIn(file, tested->binding, input.options().time);
}

void Verification::startSource() {
  const Trial &owner = profiled();
  profile = Profile::of(owner.library);
  if (!profile && options.branches)
    throw Error(
        "--branches needs a profiling build; add --profile to graupel-opt for either library");
  if (!profile)
    return;
  requireMemory(bytes + 12 * owner.binding.bytes(owner.binding.columns), "verify");
  source = enlist(profile->start(Profile::Source, owner.binding, owner.after));
  source->after.load(0); // It may be more precise than its library.
  if (!source->isSingle())
    single = enlist(profile->start(Profile::Single, owner.binding, owner.after));
}

/// From the second step on, what rounding has left behind decides which thresholds are crossed, and
/// one f32 run is too small a sample of that.
void Verification::startEnsemble() {
  constexpr unsigned members = 7;
  const Trial &owner = profiled();
  for (unsigned seed = 1; profile && options.steps > 1 && seed <= members; ++seed) {
    std::shared_ptr<Trial> member =
        enlist(profile->start(Profile::Single, owner.binding, owner.after));
    jitter(*member, FLT_EPSILON, seed);
    ensemble.push_back(resultsOf(member));
  }
}

void Verification::chooseStandard() {
  if (!options.against.empty())
    other = start(options.against);
  if (other || !options.reference.empty()) {
    standard.name = other ? options.against : options.reference;
    standard.expected = other ? resultsOf(other) : read(options.reference, "reference");
  } else {
    standard.name = "the captured results";
    standard.expected = capturedResults(input);
  }
  standard.terms = options.terms;
  Expectation fileF32;
  if (!options.referenceF32.empty())
    fileF32 = read(options.referenceF32, "f32 reference");
  startSource();
  if (single) {
    standard.singles = {resultsOf(single)};
    standard.precise = resultsOf(source);
  }
  auto useEnvelope = [&](const std::string &rule, const std::vector<Expectation> &singles) {
    standard.scale = Evidence::Envelope;
    standard.rule = rule;
    standard.singles = singles;
    standard.precise = standard.expected;
  };

  if (options.exact) {
    standard.scale = Evidence::Bits;
    standard.rule = "equal bits";
  } else if (!tested->roundsToSingle() && !(other && other->roundsToSingle())) {
    standard.rule = concat("f64: 1e-11 of the field's peak, and 1e-8 of each point's size",
                           options.steps > 1 ? ", for each step" : "");
  } else if (fileF32) {
    useEnvelope("f32: 3 times the largest error of " + options.referenceF32, {fileF32});
  } else if (!options.againstF32.empty()) {
    useEnvelope("f32: 3 times the largest error of " + options.againstF32,
                {resultsOf(start(options.againstF32))});
  } else if (single) {
    standard.scale = Evidence::Envelope;
    standard.rule = "f32: 3 times the largest difference between the source in f32 and in f64";
    startEnsemble();
  } else if (other) {
    useEnvelope("f32, estimated: 3 times what one rounding step in the inputs changes", {});
    // In both directions, so that a point next to a threshold crosses it in one of them.
    for (double share : {FLT_EPSILON, -FLT_EPSILON}) {
      std::shared_ptr<Trial> moved = start(options.against);
      jitter(*moved, share, 1);
      standard.singles.push_back(resultsOf(moved));
    }
    standard.floor = 4 * FLT_EPSILON * static_cast<double>(options.steps);
  } else {
    throw Error(options.library,
                " computes in f32, so its tolerance is set by the error of the reference's own "
                "f32 build; give that with --reference-f32, or build the library with --profile");
  }
}

void Verification::judgeFields(int64_t step) {
  evidence.fields.clear();
  evidence.unjudged.clear();
  StepVerdict summary{step, ""};
  auto fail = [&](const std::string &name, const char *why) {
    if (std::ranges::count(failedFields, name) > 0)
      return;
    failedFields.push_back(name);
    evidence.failed.push_back(name + why + (options.steps > 1 ? concat(" at step ", step) : ""));
  };
  for (size_t i = 0; i < tested->binding.arguments.size(); ++i) {
    const Argument &argument = tested->binding.arguments[i];
    if (!argument.isWritten())
      continue;
    std::optional<FieldVerdict> field = standard.judge(*tested, i, step);
    if (!field) {
      evidence.unjudged.push_back(argument.result);
      if (!std::isfinite(peak(tested->after.get(i))))
        fail(argument.result, " (not finite)");
      continue;
    }
    if (!field->passes())
      fail(field->name, "");
    if (double error = field->comparison.largest; error != 0)
      summary.relative = worse(summary.relative, error / field->peak);
    if (!std::isnan(summary.share) && !(field->share() <= summary.share)) {
      summary.share = field->share();
      summary.field = field->name;
    }
    evidence.fields.push_back(*field);
  }
  if (evidence.fields.empty())
    throw Error(standard.name, " holds none of the results (", join(evidence.unjudged), ")");
  evidence.growth.push_back(summary);
}

void Verification::judgeBudgets() {
  auto valuesIn = [&](const State &state) -> ArgumentValues {
    return [&](const std::string &name) {
      std::optional<size_t> index = tested->find(name);
      return index ? state.get(*index) : Values();
    };
  };
  const Binding &bound = tested->binding;
  if (!bound.grid && !bound.manifest->budgets.empty())
    throw Error("the manifest's budgets are totals over columns, and the input has no columns");
  std::vector<Budget> budgets =
      runtime::judgeBudgets(*bound.manifest, bound.columns, bound.levels, valuesIn(tested->before),
                            valuesIn(tested->after));
  for (size_t i = 0; i < evidence.budgets.size(); ++i)
    if (double earlier = evidence.budgets[i].drift;
        std::isnan(earlier) || earlier > budgets[i].drift)
      budgets[i] = evidence.budgets[i];
  evidence.budgets = budgets;
}

Evidence Verification::run() {
  checkTerms(options.terms, *tested);
  chooseStandard();
  evidence.against = standard.name;
  evidence.rule = standard.rule;
  evidence.scale = standard.scale;
  evidence.steps = options.steps;
  evidence.budgetTolerance = conservationTolerance(tested->isSingle());
  judgePhases(*tested, other.get(), standard, evidence);

  // A file holds only the last step.
  bool knowsEachStep =
      other && (options.referenceF32.empty() || standard.scale != Evidence::Envelope);
  for (int64_t step = 1; step <= options.steps; ++step) {
    for (const std::shared_ptr<Trial> &trial : trials)
      trial->step();
    if (step == 2)
      standard.singles.insert(standard.singles.end(), ensemble.begin(), ensemble.end());
    if (knowsEachStep || step == options.steps)
      judgeFields(step);
    judgeBudgets();
  }
  for (const Budget &budget : evidence.budgets)
    if (!(budget.drift <= evidence.budgetTolerance))
      evidence.failed.emplace_back(budget.name);
  if (profile)
    evidence.branches = profile->branchesOf(*source);
  return evidence;
}

/// Returns why the order of the columns matters, or "". A library whose iterations have been given
/// private variables can no longer show that the source passed a value on, so the other is run too.
static std::string checkColumnOrder(const VerifyOptions &options, const Input &input,
                                    const BindingOptions &bindingOptions) {
  std::vector<std::string> assumed = getAssumedLoops(Library(options.library));
  if (!options.permutes.value_or(!assumed.empty()))
    return "";
  for (const std::string &path : {options.library, options.against}) {
    if (path.empty())
      continue;
    Library library(path);
    Binding binding = bind(library, input, bindingOptions);
    if (!canPermute(binding) && options.permutes)
      throw Error("cannot permute the columns: the input needs levels, and at least two columns");
    if (!canPermute(binding)) {
      std::cout
          << "Warning: the input has no columns to permute, so --assume-parallel is untested\n";
      return "";
    }
    std::string verdict = ", so --assume-parallel=" + join(assumed, ",") +
                          " does not hold; if the kernel uses the columns' numbers, or only some "
                          "columns, add --no-permute-columns";
    if (std::vector<std::string> names = findOrderDependence(library, binding); !names.empty())
      return concat("the results of ", path, " depend on the order of the columns (", join(names),
                    ")", assumed.empty() ? "" : verdict);
    std::cout << "The results of " << path << " do not depend on the order of the columns\n";
  }
  return "";
}

/// A capture's own results serve for one step on its own arguments.
static void requireOwnResults(const VerifyOptions &options, const BindingOptions &binding) {
  if (options.steps > 1 || !binding.settings.empty() || binding.dt || binding.qnc)
    throw UsageError("a capture has the results of one step with the model's own arguments; for "
                     "other steps or values, give --against LIB");
}

void verify(const VerifyOptions &options, const DataOptions &given) {
  DataOptions data = given;
  bool lacksStandard = options.reference.empty() && options.against.empty();
  auto refuseUsage = [] {
    throw UsageError("verify needs --reference FILE or --against LIB, a capture as its input, or "
                     "--permute-columns");
  };
  if (lacksStandard && options.permutes != true && data.input.paths.empty())
    refuseUsage();
  // While these stay loaded, the trials that open the same files do not load them again.
  std::vector<Library> libraries;
  for (const std::string &path : {options.library, options.against, options.againstF32})
    if (!path.empty())
      data.binding.admitArgumentsOf(libraries.emplace_back(path));
  Input input = openInput(data.input, data.binding, libraries.front());
  bool onlyPermutes = lacksStandard && !input.isCapture();
  if (onlyPermutes && options.permutes != true)
    refuseUsage();
  if (lacksStandard && !onlyPermutes)
    requireOwnResults(options, data.binding);
  if (onlyPermutes && !(options.records.json.empty() && options.records.folder.empty()))
    throw UsageError("a record needs --reference FILE or --against LIB");
  Recorder recorder(options.records,
                    data.input.filesAnd({options.library, options.against, options.againstF32,
                                         options.reference, options.referenceF32}));
  std::string disorder = checkColumnOrder(options, input, data.binding);
  if (onlyPermutes) {
    std::cout << (disorder.empty() ? "PASS\n" : "FAIL\n");
    if (!disorder.empty())
      throw Error(disorder);
    return;
  }
  Verification verification(options, input, data.binding);
  const Library &library = verification.subject().library;
  const Binding &binding = verification.subject().binding;
  std::cout << library->entry << ": " << binding.summary(binding.columns) << "\n";
  Evidence evidence = verification.run();
  if (!disorder.empty())
    evidence.failed.emplace_back("the order of the columns");
  print(evidence, options.branches);

  Json record{{"format", "graupel-parity"}, {"version", recordVersion},
              {"graupel", GRAUPEL_VERSION}, {"machine", recorder.machineOf(library)},
              {"input", describe(input)},   {"columns", binding.columns},
              {"levels", binding.levels}};
  record.update(describe(library));
  record.update(describe(evidence));
  recorder.finish(record);
  // At the top of the folder, where talp-pages does not look.
  if (recorder.keepsRecords())
    recorder.file("parity_" + asFileName(variantOf(library)), record);
  if (!disorder.empty())
    throw Error(disorder);
  if (!evidence.failed.empty())
    throw Error("out of tolerance: ", join(evidence.failed));
}

} // namespace graupel::runtime
