#include "runtime/bench/Records.h"
#include "runtime/bench/Tables.h"
#include "runtime/support/Machine.h"

namespace graupel::runtime {

void bench(const BenchOptions &options, const DataOptions &data, Team &team) {
  Point base{.columns = options.columns,
             .nproma = options.nproma,
             .blocks = options.blocks,
             .cover = data.input.clouds.cover,
             .threads = threadCount(),
             .ranks = team.size()};
  std::vector<Point> points;
  std::optional<Recorder> recorder;
  team.together([&] {
    points = sweep(base, options.sweeps, data.input.paths.empty());
    if (team.rank() == 0)
      recorder.emplace(options.records, data.input.filesAnd(options.libraries));
  });

  std::vector<Measurement> measurements;
  auto announce = [&](const Measurement &measurement) {
    if (team.rank() == 0)
      printWorkload(measurement, options);
  };
  for (const Point &point : points)
    team.withFirst(point.ranks, [&](Team &part) {
      measurements.push_back(measure(options, data, point, part, announce));
    });

  team.together([&] {
    if (!recorder)
      return;
    if (options.sweeps.empty())
      printResults(measurements.front());
    else
      printSweep(measurements);
    record(measurements, options, *recorder);
  });
}

} // namespace graupel::runtime
