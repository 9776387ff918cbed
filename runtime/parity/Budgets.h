// How well a call conserves the totals that a manifest declares.
#ifndef GRAUPEL_RUNTIME_PARITY_BUDGETS_H
#define GRAUPEL_RUNTIME_PARITY_BUDGETS_H

#include "runtime/loading/Manifest.h"

#include <functional>

namespace graupel::runtime {

/// An argument's values, as `[level * columns + column]`; empty if there is no such argument.
using ArgumentValues = std::function<std::vector<double>(const std::string &argument)>;

struct Budget {
  std::string name;
  double drift = 0; ///< The largest relative change of any column; NaN if there is one.
  int64_t column = 0;
  int64_t judged = 0; ///< The number of columns that have no negative input.
};

std::vector<Budget> judgeBudgets(const Manifest &manifest, int64_t columns, int64_t levels,
                                 const ArgumentValues &before, const ArgumentValues &after);

} // namespace graupel::runtime

#endif
