#include "runtime/parity/Evidence.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

namespace graupel::runtime {

using Rows = std::vector<std::vector<std::string>>;

double FieldVerdict::share() const {
  return std::accumulate(comparison.shares.begin(), comparison.shares.end(), 0.0, worse);
}

std::optional<double> Evidence::growthExponent() const {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (const StepVerdict &each : growth) {
    if (each.relative == 0 || !std::isfinite(each.relative))
      continue;
    double step = std::log(each.step), error = std::log(each.relative);
    n += 1;
    x += step;
    y += error;
    xx += step * step;
    xy += step * error;
  }
  return n < 3 ? std::nullopt : std::optional((n * xy - x * y) / (n * xx - x * x));
}

static bool isOneSided(const Branch &branch) { return branch.fails == 0 || branch.holds == 0; }

static std::string nameOf(const Branch &branch) {
  return branch.guard.empty() ? branch.place : concat(branch.guard, " (", branch.place, ")");
}

static std::string listBriefly(std::vector<std::string> names) {
  constexpr size_t most = 8;
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::string rest = names.size() > most ? concat(" and ", names.size() - most, " more") : "";
  names.resize(std::min(names.size(), most));
  return join(names) + rest;
}

std::vector<std::string> Evidence::warnings() const {
  std::vector<std::string> found, idle, neverTrue, neverFalse;
  for (const FieldVerdict &field : fields)
    if (field.changed == 0)
      idle.push_back(field.name);
  if (idle.size() == fields.size())
    found.emplace_back("this input is too idle to prove anything: the reference changes no value");
  else if (!idle.empty())
    found.push_back("this input is too idle to prove anything about " + join(idle) +
                    ", where the reference changes no value");

  for (const Branch &branch : branches.value_or(std::vector<Branch>()))
    if (isOneSided(branch))
      (branch.holds == 0 ? neverTrue : neverFalse).push_back(nameOf(branch));
  if (!neverTrue.empty())
    found.push_back("a fault could hide behind conditions that never hold on this input: " +
                    listBriefly(neverTrue));
  if (!neverFalse.empty())
    found.push_back("a fault could hide behind conditions that always hold on this input: " +
                    listBriefly(neverFalse));
  return found;
}

static const char *verdictOf(const FieldVerdict &field) {
  if (!field.isJudged)
    return field.comparison.equalShare == 1 ? "same" : "differs";
  return field.passes() ? "ok" : "FAIL";
}

static void printFields(const Evidence &evidence) {
  bool hasEnvelope =
      std::ranges::any_of(evidence.fields, [](auto &each) { return !!each.envelope; });
  Rows rows{{"field", "max error", "at", "changed", "equal bits"}};
  if (hasEnvelope)
    rows[0].emplace_back("f32-f64");
  if (evidence.scale == Evidence::Envelope)
    rows[0].insert(rows[0].end(), {"tolerance", "of tolerance"});
  else if (evidence.scale == Evidence::Double)
    rows[0].insert(rows[0].end(), {"peak tol.", "of peak tol.", "of point tol."});
  for (const FieldVerdict &field : evidence.fields) {
    const Comparison &result = field.comparison;
    auto &row = rows.emplace_back(std::vector{field.name, scientific(result.largest), field.where,
                                              percent(field.changed), percent(result.equalShare)});
    if (hasEnvelope)
      row.push_back(field.envelope ? scientific(*field.envelope) : "-");
    if (evidence.scale != Evidence::Bits)
      row.push_back(scientific(result.tolerance));
    // An integer has one tolerance, which stands for both.
    for (size_t i = 0; row.size() < rows[0].size(); ++i)
      row.push_back(percent(result.shares[i % result.shares.size()]));
    row.emplace_back(verdictOf(field));
  }
  std::cout << "Against " << evidence.against << " (" << evidence.rule << ")"
            << (evidence.steps > 1 ? concat(", after ", evidence.steps, " steps") : "") << "\n\n"
            << table(rows);
  if (!evidence.unjudged.empty())
    std::cout << "Not in the reference: " << join(evidence.unjudged) << "\n";
}

static void printBudgets(const Evidence &evidence) {
  double tolerance = evidence.budgetTolerance;
  Rows rows{{"conserved", "max change", "at", "columns", concat("of ", tolerance)}};
  for (const Budget &budget : evidence.budgets)
    rows.push_back({budget.name, scientific(budget.drift), concat("column ", budget.column),
                    concat(budget.judged), percent(budget.drift / tolerance),
                    budget.drift <= tolerance ? "ok" : "FAIL"});
  if (rows.size() > 1)
    std::cout << "\n" << table(rows);
}

/// Shows the steps 1, 2, 4 and so on, the last, and the first that fails.
static void printGrowth(const Evidence &evidence) {
  Rows rows{{"step", "error over peak", "of tolerance", "in"}};
  bool hasFailed = false;
  for (const StepVerdict &each : evidence.growth) {
    bool fails = !(each.share <= 1);
    if (std::has_single_bit<uint64_t>(each.step) || each.step == evidence.steps ||
        (fails && !hasFailed))
      rows.push_back({concat(each.step), scientific(each.relative), percent(each.share), each.field,
                      fails ? "FAIL" : "ok"});
    hasFailed |= fails;
  }
  if (evidence.growth.size() > 1)
    std::cout << "\n" << table(rows);
  if (std::optional<double> power = evidence.growthExponent())
    std::cout << "The difference grows as steps^" << fixed(*power, 2)
              << "; independent roundings give 0.5, and a bias gives 1.\n";
}

static void printPhases(const Evidence &evidence) {
  Rows rows{{"phase", "field", "max error", "at", "equal bits", "tolerance", "used"}};
  for (const auto &[phase, fields] : evidence.phases) {
    std::string title = phase.name + " " + phase.place;
    if (fields.empty())
      rows.push_back({title, "(none changes)"});
    for (const FieldVerdict &field : fields)
      rows.push_back({std::exchange(title, ""), field.name, scientific(field.comparison.largest),
                      field.where, percent(field.comparison.equalShare),
                      field.isJudged ? scientific(field.comparison.tolerance) : "-",
                      field.isJudged ? percent(field.share()) : "-", verdictOf(field)});
  }
  if (rows.size() > 1)
    std::cout << "\nPhase by phase on identical input, against " << evidence.phasesAgainst << "\n\n"
              << table(rows);
}

static void printBranches(const std::vector<Branch> &branches, bool all) {
  Rows rows{{"condition", "holds", "fails", "rate"}};
  int64_t taken = 0;
  for (const Branch &each : branches) {
    taken += (each.holds > 0) + (each.fails > 0);
    if (all || !each.guard.empty())
      rows.push_back({nameOf(each), fixed(each.holds, 0), fixed(each.fails, 0),
                      each.holds + each.fails > 0 ? percent(each.rate()) : "not reached"});
  }
  std::cout << "\n"
            << (rows.size() > 1 ? table(rows) : "") << "The input takes " << taken << " of the "
            << 2 * branches.size() << " sides of the source's conditions"
            << (all ? "" : "; --branches lists them") << ".\n";
}

void print(const Evidence &evidence, bool allBranches) {
  printFields(evidence);
  printBudgets(evidence);
  printGrowth(evidence);
  printPhases(evidence);
  if (evidence.branches && (allBranches || !evidence.branches->empty()))
    printBranches(*evidence.branches, allBranches);
  std::vector<std::string> warnings = evidence.warnings();
  for (const std::string &warning : warnings)
    std::cout << (&warning == warnings.data() ? "\n" : "") << "Warning: " << warning << "\n";
  std::cout << (evidence.failed.empty() ? "\nPASS\n" : "\nFAIL\n") << std::flush;
}

static Json describe(const std::vector<FieldVerdict> &fields) {
  Json all = Json::array();
  for (const FieldVerdict &field : fields)
    all.push_back({{"name", field.name},
                   {"max_error", field.comparison.largest},
                   {"at", field.where},
                   {"peak", field.peak},
                   {"changed", field.changed},
                   {"equal_bits", field.comparison.equalShare},
                   {"envelope", field.envelope ? Json(*field.envelope) : Json()},
                   {"tolerance", field.comparison.tolerance},
                   {"used", field.share()},
                   {"judged", field.isJudged},
                   {"passed", field.passes()}});
  return all;
}

Json describe(const Evidence &evidence) {
  Json budgets = Json::array(), growth = Json::array(), phases = Json::array(), branches;
  for (const Budget &each : evidence.budgets)
    budgets.push_back({{"name", each.name},
                       {"max_change", each.drift},
                       {"column", each.column},
                       {"columns", each.judged},
                       {"tolerance", evidence.budgetTolerance}});
  for (const StepVerdict &each : evidence.growth)
    growth.push_back({{"step", each.step},
                      {"error_over_peak", each.relative},
                      {"used", each.share},
                      {"field", each.field}});
  for (const auto &[phase, fields] : evidence.phases)
    phases.push_back({{"name", phase.name}, {"place", phase.place}, {"fields", describe(fields)}});
  if (evidence.branches) {
    branches = Json::array();
    for (const Branch &each : *evidence.branches)
      branches.push_back({{"guard", each.guard},
                          {"place", each.place},
                          {"holds", static_cast<int64_t>(each.holds)},
                          {"fails", static_cast<int64_t>(each.fails)}});
  }
  std::optional<double> power = evidence.growthExponent();
  return {{"against", evidence.against},
          {"rule", evidence.rule},
          {"steps", evidence.steps},
          {"passed", evidence.failed.empty()},
          {"failed", evidence.failed},
          {"warnings", evidence.warnings()},
          {"fields", describe(evidence.fields)},
          {"budgets", budgets},
          {"growth", growth},
          {"growth_exponent", power ? Json(*power) : Json()},
          {"phases_against", evidence.phasesAgainst},
          {"phases", phases},
          {"branches", branches}};
}

} // namespace graupel::runtime
