// The configurations that one run of bench goes through.
#ifndef GRAUPEL_RUNTIME_BENCH_SWEEP_H
#define GRAUPEL_RUNTIME_BENCH_SWEEP_H

#include <cstdint>
#include <string>
#include <vector>

namespace graupel::runtime {

struct Point {
  int64_t columns = 0; ///< 0 for the input's own.
  int64_t nproma = 0;
  bool blocks = false; ///< Generated libraries are called block by block too.
  double cover = 0;
  int threads = 1, ranks = 1;
  std::vector<std::pair<std::string, std::string>> swept = {}; ///< Each key, and its value here.
};

/// Every combination of the values in `KEY=A,B,...`, the last key varying fastest. All else is as
/// in `base`. Only generated clouds have a cover to vary.
std::vector<Point> sweep(const Point &base, const std::vector<std::string> &axes, bool isGenerated);

} // namespace graupel::runtime

#endif
