// Times libraries side by side.
#ifndef GRAUPEL_RUNTIME_TIMING_H
#define GRAUPEL_RUNTIME_TIMING_H

#include "runtime/Device.h"

namespace graupel::runtime {

/// The input at its full size, and the means to put it back.
class Workload {
public:
  /// With a `blockWidth`, the data is packed into blocks; with 0 it is one array. It lies in the
  /// memory that `library` works on.
  Workload(const Library &library, Binding binding, int64_t columns, int64_t blockWidth);
  Workload(const Workload &) = delete;
  Workload &operator=(const Workload &) = delete;

  void restore(bool writtenOnly = true);

  Binding binding;
  int64_t columns, blockWidth;
  State pristine;
  std::optional<State> state; ///< One of these two is present.
  std::optional<DeviceState> resident;
};

/// One library on a workload, which it may share with others.
class Contender {
public:
  Contender(const Library &library, std::shared_ptr<Workload> workload);

  /// Restores the input, and returns the seconds that one pass over all columns then takes.
  double time();
  int64_t scratchBytes() const;
  /// What one call must read and write, at the least. It makes a call to see what changes.
  double leastTraffic() const;

  Library library;
  std::shared_ptr<Workload> workload;
  std::vector<double> seconds;
  double bandwidth = 0, traffic = 0; ///< Of a GPU, in bytes a second, and in bytes.

private:
  void callBlocks(const State &state);

  struct Caller {
    Context context;
    std::vector<graupel_value> values;
  };
  std::vector<Caller> callers; ///< One for each thread that calls.
};

/// Interpolates between the sorted samples; 0.5 gives the median.
double quantile(std::vector<double> samples, double share);

} // namespace graupel::runtime

#endif
