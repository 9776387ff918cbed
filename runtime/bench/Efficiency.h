// The POP efficiencies, from measured times. docs/tracking.md gives their formulas.
#ifndef GRAUPEL_RUNTIME_BENCH_EFFICIENCY_H
#define GRAUPEL_RUNTIME_BENCH_EFFICIENCY_H

#include <vector>

namespace graupel::runtime {

/// Where one rank's time went, in a call or in one of its kernels. In seconds.
struct Times {
  double wall = 0;    ///< Outside MPI.
  double regions = 0; ///< The part of it in parallel regions.
  /// Summed over the threads in those regions: at work, waiting for the last to finish, and
  /// waiting to start or to be released.
  double busy = 0, imbalance = 0, scheduling = 0;
  double device = 0, transfer = 0;     ///< A GPU's parts of `wall`.
  double entries = 0;                  ///< How often a kernel was run.
  double instructions = 0, cycles = 0; ///< Of the useful work; 0 without counters.

  double useful() const { return busy + wall - regions; }
  void add(const Times &other, double factor = 1);
};

struct RankTimes {
  Times times;
  int threads = 1, node = 0;
};

/// The names are TALP's. Times are sums over all threads of all ranks, except for `elapsed`.
struct Efficiency {
  /// The ranks waited in MPI for what is left of `elapsed`.
  Efficiency(const std::vector<RankTimes> &ranks, double elapsed, bool onGpu);
  Efficiency() = default;

  double elapsed = 0, useful = 0, mpiTime = 0;
  double imbalanceTime = 0, schedulingTime = 0, serializationTime = 0;
  double deviceTime = 0, transferTime = 0, instructions = 0, cycles = 0;

  double parallel = 1;
  double mpiParallel = 1, mpiCommunication = 1, mpiLoadBalance = 1;
  double mpiLoadBalanceIn = 1, mpiLoadBalanceOut = 1;
  double ompParallel = 1, ompLoadBalance = 1, ompScheduling = 1, ompSerialization = 1;
  double gpuParallel = 1, gpuLoadBalance = 1, gpuCommunication = 1, gpuOrchestration = 1;
  double deviceOffload = 1;
};

} // namespace graupel::runtime

#endif
