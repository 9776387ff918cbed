#include "runtime/parity/ColumnOrder.h"

#include "runtime/loading/Trial.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace graupel::runtime {

std::vector<std::string> getAssumedLoops(const Library &library) {
  return library.scheduled("sdf-assume-parallel", "name");
}

bool canPermute(const Binding &binding) {
  return binding.columns > 1 &&
         std::ranges::any_of(binding.arguments, [](auto &each) { return each.columnAxis >= 0; });
}

/// One random cycle, so that no column keeps its place. It is the same in every run.
static std::vector<size_t> makePermutation(size_t columns) {
  std::vector<size_t> order(columns);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random(columns);
  for (size_t i = columns - 1; i > 0; --i)
    std::swap(order[i], order[random() % i]);
  return order;
}

static Values permute(const Argument &argument, Values values, const std::vector<size_t> &order) {
  if (argument.columnAxis < 0)
    return values;
  Values moved(values.size());
  for (size_t row = 0; row < values.size(); row += order.size())
    for (size_t column = 0; column < order.size(); ++column)
      moved[row + column] = values[row + order[column]];
  return moved;
}

/// A sum over the columns is rounded differently in another order, and so is a compiler's vector
/// loop and its remainder.
static bool agree(const Argument &argument, const Values &before, const Values &a, const Values &b,
                  bool isSingle) {
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i)
    if (std::isfinite(a[i]) && (argument.intent != GRAUPEL_OUT || a[i] != before[i]))
      largest = std::max(largest, std::abs(a[i]));
  double tolerance = !argument.isReal() ? 0 : (isSingle ? 1e-4 : 1e-11) * largest;
  return std::ranges::equal(a, b, [&](double x, double y) {
    return x == y || std::abs(x - y) <= tolerance || (std::isnan(x) && std::isnan(y));
  });
}

std::vector<std::string> findOrderDependence(const Library &library, const Binding &binding) {
  requireMemory(4 * binding.bytes(binding.columns), "verify");
  std::vector<size_t> order = makePermutation(binding.columns);
  Trial plain(library, binding, binding.columns);
  Trial moved(library, binding, binding.columns);
  plain.after.load(0);
  moved.after.load(0);
  for (size_t i = 0; i < binding.arguments.size(); ++i)
    if (const Argument &argument = binding.arguments[i]; argument.columnAxis >= 0)
      moved.after.set(i, permute(argument, plain.after.get(i), order));
  plain.step();
  moved.step();

  std::vector<std::string> dependent;
  for (size_t i = 0; i < binding.arguments.size(); ++i)
    if (const Argument &argument = binding.arguments[i];
        argument.isWritten() &&
        !agree(argument, moved.before.get(i), permute(argument, plain.after.get(i), order),
               moved.after.get(i), plain.isSingle()))
      dependent.push_back(argument.result);
  return dependent;
}

bool survivesSplitting(const Library &library, const Binding &binding) {
  int64_t all = binding.columns;
  if (!binding.grid || all < 2)
    return false;
  bool agrees = true;
  try {
    requireMemory(4 * binding.bytes(all), "a trial of the columns");
    Trial whole(library, binding, all);
    whole.after.load(0);
    whole.step();
    forEachRange(all, (all + 2) / 3, [&](Range range) {
      Trial part(library, binding, range.count);
      part.after.load(range.first);
      part.step();
      for (size_t i = 0; i < binding.arguments.size(); ++i) {
        if (!binding.arguments[i].isWritten())
          continue;
        Values full = whole.after.get(i), expected;
        if (binding.arguments[i].columnAxis < 0)
          expected = full;
        else
          for (auto row = full.begin(); row != full.end(); row += all)
            expected.insert(expected.end(), row + range.first, row + range.first + range.count);
        agrees &= agree(binding.arguments[i], part.before.get(i), expected, part.after.get(i),
                        part.isSingle());
      }
    });
  } catch (const Error &) {
    // The trial is optional. If the calls fail by themselves too, that is reported when they are
    // made.
    return false;
  }
  return agrees;
}

} // namespace graupel::runtime
