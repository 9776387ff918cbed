#include "runtime/icon/Icon.h"

#include "runtime/support/Error.h"

#include <cmath>

namespace graupel::runtime::icon {

int64_t gridColumns(const std::string &name) {
  std::istringstream text(lowerCase(name));
  char r = 0, b = 0;
  int root = 0, bisections = 0;
  if (text >> r >> root >> b >> bisections && text.eof() && r == 'r' && b == 'b' && root > 0 &&
      bisections >= 0)
    if (double columns = 20 * std::pow(root, 2) * std::pow(4, bisections); columns <= INT32_MAX)
      return static_cast<int64_t>(columns);
  throw UsageError("'", name, "' is not an ICON grid such as R2B6, of under 2^31 columns");
}

void thicknessFromFullLevels(int64_t levels, int64_t count, double *values) {
  const double *lowest = values + (levels - 1) * count;
  std::vector<double> below(count);
  for (int64_t column = 0; column < count; ++column)
    below[column] = (3 * lowest[column] - lowest[column - count]) / 2;
  for (int64_t level = levels - 1; level >= 0; --level) {
    double *row = values + level * count;
    for (int64_t column = 0; column < count; ++column) {
      double above = 2 * row[column] - below[column];
      row[column] = above - below[column];
      below[column] = above;
    }
  }
}

} // namespace graupel::runtime::icon
