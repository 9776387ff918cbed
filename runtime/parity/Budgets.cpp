#include "runtime/parity/Budgets.h"

#include "runtime/support/Error.h"
#include "runtime/support/Formula.h"

#include <cmath>
#include <set>

namespace graupel::runtime {
namespace {

/// Evaluates formulas on one state, a level at a time.
class Accountant {
public:
  Accountant(const Manifest &manifest, int64_t columns, int64_t levels,
             const ArgumentValues &source)
      : manifest(manifest), columns(columns), levels(levels), source(source) {}

  /// At the surface, only scalars and values for each column may be named.
  static constexpr int64_t surface = -1;

  /// Calls `visit` with each column and its value.
  template <typename Visit>
  void forEachColumn(const std::string &formula, int64_t level, Visit visit) {
    Numbers values = at(formula, level);
    for (int64_t column = 0; column < columns; ++column)
      visit(column, values[values.size() == 1 ? 0 : column]);
  }

  /// Each column's sum of the terms, and of their magnitudes.
  std::pair<Numbers, Numbers> total(const Conservation &budget) {
    Numbers sums(columns), sizes(columns);
    for (int64_t level = 0; level < levels; ++level)
      for (const std::string &term : budget.terms)
        forEachColumn(term, level, [&](int64_t column, long double value) {
          sums[column] += value;
          sizes[column] += std::abs(value);
        });
    return {sums, sizes};
  }

private:
  Numbers at(const std::string &formula, int64_t level) {
    return evaluate(formula, [&](const std::string &name) { return valueOf(name, level); });
  }

  Numbers valueOf(const std::string &name, int64_t level) {
    auto [entry, isNew] = arguments.try_emplace(name);
    if (isNew)
      entry->second = source(name);
    const std::vector<double> &values = entry->second;
    if (values.size() == 1 || std::ssize(values) == columns)
      return {values.begin(), values.end()};
    if (std::ssize(values) == columns * levels && level != surface)
      return {values.begin() + level * columns, values.begin() + (level + 1) * columns};
    if (!values.empty())
      throw Error("a budget uses '", name, "', which has not one value for each ",
                  level == surface ? "column" : "column or point");
    auto definition = manifest.definitions.find(name);
    if (definition == manifest.definitions.end())
      throw Error("a budget uses '", name, "', which is neither an argument nor a definition");
    if (!open.insert(name).second)
      throw Error("the manifest defines '", name, "' in terms of itself");
    Numbers result = at(definition->second, level);
    open.erase(name);
    return result;
  }

  const Manifest &manifest;
  int64_t columns, levels;
  const ArgumentValues &source;
  std::map<std::string, std::vector<double>> arguments;
  std::set<std::string> open; ///< The definitions that are being evaluated.
};

} // namespace

std::vector<Budget> judgeBudgets(const Manifest &manifest, int64_t columns, int64_t levels,
                                 const ArgumentValues &before, const ArgumentValues &after) {
  Accountant in(manifest, columns, levels, before), out(manifest, columns, levels, after);
  std::vector<Budget> budgets;
  for (const Conservation &law : manifest.budgets) {
    auto [was, sizes] = in.total(law);
    Numbers is = out.total(law).first;
    out.forEachColumn(law.outflow, Accountant::surface,
                      [&](int64_t column, long double flow) { is[column] += flow; });
    std::vector<bool> isExempt(columns);
    for (const std::string &name : split(law.unlessNegative, ' '))
      for (int64_t level = 0; level < levels; ++level)
        in.forEachColumn(name, level, [&](int64_t column, long double value) {
          if (value < 0)
            isExempt[column] = true;
        });

    Budget &budget = budgets.emplace_back(Budget{law.name});
    for (int64_t column = 0; column < columns; ++column) {
      if (isExempt[column])
        continue;
      ++budget.judged;
      long double change = is[column] - was[column];
      // A sum whose terms largely cancel is judged against their sizes.
      long double size = std::max(std::abs(was[column]), sizes[column] / 2);
      double drift = change == 0 ? 0 : static_cast<double>(std::abs(change) / size);
      if (!std::isnan(budget.drift) && !(drift <= budget.drift)) {
        budget.drift = drift;
        budget.column = column;
      }
    }
  }
  return budgets;
}

} // namespace graupel::runtime
