// All that bench finds out about the libraries in one configuration.
#ifndef GRAUPEL_RUNTIME_BENCH_MEASUREMENT_H
#define GRAUPEL_RUNTIME_BENCH_MEASUREMENT_H

#include "runtime/bench/Placement.h"
#include "runtime/bench/Roofs.h"
#include "runtime/bench/Sweep.h"
#include "runtime/bench/Timing.h"
#include "runtime/commands/Commands.h"

namespace graupel::runtime {

/// A share of a call's time. The shares add up to the call.
struct Part {
  Section section;
  std::string kind;   ///< "kernel", "serial", "transfer" or "mpi".
  double seconds = 0; ///< The mean over the ranks.
  std::optional<Work> work = {};
  /// These are a marked kernel's, and the last two only on a GPU.
  double entries = 0;
  std::optional<Efficiency> efficiency = {};
  std::optional<graupel_kernel> resources = {};
  double occupancy = 0;
};

/// The memory of one GPU during the timing, in bytes.
struct DeviceMemory {
  int host = 0, device = 0, ranks = 1;
  double data = 0; ///< The arrays and the scratch memory of those ranks.
  double used = 0; ///< By all processes, with their contexts.
  double total = 0;
};

struct Result {
  double median() const { return quantile(seconds, 0.5); }
  /// The least time that the roofs allow for the work, if both are known.
  std::optional<double> roofSeconds(const Work &some) const;

  Library library;
  int64_t nproma = 0; ///< 0 for one call.
  std::vector<double> seconds = {};
  int64_t scratchBytes = 0;
  /// These two are means over the middle half of the calls.
  std::vector<Part> parts = {};
  Efficiency efficiency = {};
  std::optional<Work> work = {};
  std::vector<Branch> guards = {};
  Roofs roofs = {}; ///< Of all the processors or GPUs in use.

  /// These are a GPU's.
  std::string device = {};
  double leastTraffic = 0;
  std::vector<DeviceMemory> memory = {};
};

/// Counts and sizes are totals over the ranks.
struct Measurement {
  /// The first baseline, or else the first library.
  const Result &yardstick() const;
  int ranks() const { return static_cast<int>(placement.seats.size()); }

  Point point;
  std::string input, summary;
  int64_t columns = 0, levels = 0;
  int64_t points = 0; ///< Without a grid, those of the largest array.
  std::vector<std::pair<std::string, double>> settings;
  Placement placement;
  std::vector<Result> results;
};

/// All ranks of the team must call this together. `announce` is told of the workload before the
/// timing starts.
Measurement measure(const BenchOptions &options, const DataOptions &data, const Point &point,
                    Team &team, const std::function<void(const Measurement &)> &announce);

/// Fills in what one library's samples and probes say. All ranks must call this together.
void explain(Contender &contender, const std::vector<Sample> &samples, bool withCounters,
             const Placement &placement, Team &team, Result &result);

} // namespace graupel::runtime

#endif
