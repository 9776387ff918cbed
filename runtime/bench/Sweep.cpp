#include "runtime/bench/Sweep.h"

#include "runtime/icon/Icon.h"
#include "runtime/support/Error.h"

#include <cmath>
#include <set>

namespace graupel::runtime {

static int parseCount(const std::string &key, const std::string &text, int most = INT32_MAX) {
  double value = parseNumber(text).value_or(0);
  if (value < 1 || value > most || value != std::floor(value))
    throw UsageError("--sweep ", key, " takes whole numbers from 1 to ", most, ", not '", text,
                     "'");
  return static_cast<int>(value);
}

static void apply(const std::string &key, const std::string &value, const Point &base,
                  Point &point) {
  constexpr int mostThreads = 4096;
  if (key == "columns") {
    point.columns = parseCount(key, value);
  } else if (key == "grid") {
    point.columns = icon::gridColumns(value);
  } else if (key == "nproma") {
    point.nproma = parseCount(key, value);
    point.blocks = true;
  } else if (key == "cloud-cover") {
    point.cover = parseNumber(value).value_or(-1);
    if (point.cover < 0 || point.cover > 1)
      throw UsageError("--sweep cloud-cover takes shares from 0 to 1, not '", value, "'");
  } else if (key == "threads") {
    point.threads = parseCount(key, value, mostThreads);
  } else if (key == "ranks") {
    point.ranks = parseCount(key, value);
    if (point.ranks > base.ranks)
      throw UsageError("--sweep ranks=", value, " needs as many processes, and there are ",
                       base.ranks, "; start it with mpirun -n ", value);
  } else {
    throw UsageError("--sweep varies columns, grid, nproma, cloud-cover, threads or ranks, not '",
                     key, "'");
  }
  point.swept.emplace_back(key, value);
}

std::vector<Point> sweep(const Point &base, const std::vector<std::string> &axes,
                         bool isGenerated) {
  std::vector<Point> points{base};
  std::set<std::string> seen;
  for (const std::string &axis : axes) {
    size_t equals = axis.find('=');
    std::string key = axis.substr(0, equals);
    std::vector<std::string> values =
        split(equals == axis.npos ? "" : axis.substr(equals + 1), ',');
    if (values.empty())
      throw UsageError("--sweep takes KEY=A,B, not '", axis, "'");
    if (!seen.insert(key == "grid" ? "columns" : key).second)
      throw UsageError("--sweep ", axis, " varies what another --sweep does; give one list");
    if (key == "cloud-cover" && !isGenerated)
      throw UsageError("--sweep cloud-cover needs generated clouds; leave out --input");
    std::vector<Point> combined;
    for (const Point &point : points)
      for (const std::string &value : values)
        apply(key, value, base, combined.emplace_back(point));
    points = std::move(combined);
  }
  return points;
}

} // namespace graupel::runtime
