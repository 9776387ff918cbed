// All that the runner knows of ICON and of Graupel's interface.
#ifndef GRAUPEL_RUNTIME_ICON_ICON_H
#define GRAUPEL_RUNTIME_ICON_ICON_H

#include "runtime/loading/Library.h"

#include <functional>
#include <vector>

namespace graupel::runtime::icon {

constexpr double defaultDt = 30, defaultQnc = 100;

/// A physical quantity. Lists are separated by spaces.
struct Quantity {
  const char *argument;
  const char *variable; ///< Its name in the standard format, and in results.
  const char *otherNames;
  const char *standardNames; ///< CF's; results get the first.
  const char *units, *longName;
  int rank;
  bool positive;
};

/// The quantity that has this name, as an argument or in a file; or null.
const Quantity *findQuantity(const std::string &name);

/// What the runner needs in order to understand a grid.
const Quantity &temperature(), &pressure(), &density(), &thickness(), &heights();

/// The value that an argument of this name has unless it is set, as --set would spell it.
std::string defaultSetting(const graupel_parameter &parameter);

/// Whether the argument is a number of columns or a column's index.
bool countsColumns(const std::string &argument);

/// Whether the argument is Graupel's time step or droplet number.
bool mustBePositive(const std::string &argument);

/// Whether Graupel needs the argument only at points where something changes.
bool isReadWhereActive(const std::string &argument);

/// Whether the entry is Graupel, the full step or the saturation adjustment. Their columns are
/// independent, and level 1 is the top.
bool isGraupel(const Library &library);

/// The number of columns of a grid RnBk, such as R2B6.
int64_t gridColumns(const std::string &name);

/// Replaces full-level heights by thicknesses. Half levels are built from the bottom up, with each
/// full level midway between two of them.
void thicknessFromFullLevels(int64_t levels, int64_t count, double *values);

/// An argument's values, as `[level * columns + column]`; empty if there is no such argument.
using Values = std::function<std::vector<double>(const char *argument)>;

/// How well one call kept a total.
struct Budget {
  const char *name;
  double drift = 0; ///< The largest relative change of any column; NaN if there is one.
  int64_t column = 0;
  int64_t judged = 0; ///< The number of columns that have no negative input.
};

/// The water and the energy budget of an entry that `isGraupel`.
std::vector<Budget> budgets(int64_t columns, const Values &before, const Values &after);

} // namespace graupel::runtime::icon

#endif
