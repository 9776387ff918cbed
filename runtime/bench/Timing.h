// Times one rank's calls of a library.
#ifndef GRAUPEL_RUNTIME_BENCH_TIMING_H
#define GRAUPEL_RUNTIME_BENCH_TIMING_H

#include "runtime/bench/Profile.h"
#include "runtime/bench/Trace.h"

namespace graupel::runtime {

/// The input at its full size, and the means to put it back.
class Workload {
public:
  /// `range` counts in the input's columns, repeated without end. With a `blockWidth`, the data is
  /// packed into blocks; with 0 it is one array. It lies in the memory that `library` works on,
  /// and with `transfers` on the host as well.
  Workload(const Library &library, Binding binding, Range range, int64_t blockWidth,
           bool transfers);
  Workload(const Workload &) = delete;
  Workload &operator=(const Workload &) = delete;

  /// Puts back what a call writes.
  void restore();

  Binding binding;
  int64_t columns, blockWidth;
  State pristine;
  std::optional<State> state;
  std::optional<DeviceState> resident;
};

/// One library on a workload, which it may share with others.
class Contender {
public:
  Contender(const Library &library, std::shared_ptr<Workload> workload);

  /// Makes one pass over all columns, which must have been restored. `closely` adds what would
  /// disturb a timing: the processor's counters, or the times of a GPU's kernels.
  Sample call(bool closely = false);
  int64_t scratchBytes() const;
  double occupancy(int32_t kernel) { return callers.front().context.occupancy(kernel); }
  /// What one call must read and write, at the least. It makes a call to see what changes.
  double leastTraffic() const;

  Library library;
  std::optional<Profile> profile;
  std::shared_ptr<Workload> workload;

private:
  void callBlocks(const State &state);
  Sample callDevice(DeviceState &resident, DeviceTrace &trace, bool closely);

  struct Caller {
    Context context;
    std::vector<graupel_value> values;
  };
  std::vector<Caller> callers; ///< One for each thread that calls.
  std::optional<DeviceTrace> deviceTrace;
};

/// Interpolates between the sorted samples; 0.5 gives the median.
double quantile(std::vector<double> samples, double share);

} // namespace graupel::runtime

#endif
