// Times libraries side by side.
#ifndef GRAUPEL_RUNTIME_TIMING_H
#define GRAUPEL_RUNTIME_TIMING_H

#include "runtime/State.h"

namespace graupel::runtime {

/// The input at its full size, and the means to put it back.
class Workload {
public:
  /// With a `blockWidth`, the data is packed into blocks; with 0 it is one array.
  Workload(Binding binding, int64_t columns, int64_t blockWidth);
  Workload(const Workload &) = delete;
  Workload &operator=(const Workload &) = delete;

  void restore() { state.fillFrom(pristine, true); }

  Binding binding;
  int64_t blockWidth;
  State pristine, state;
};

/// One library on a workload, which it may share with others.
class Contender {
public:
  Contender(const Library &library, std::shared_ptr<Workload> workload);

  /// Restores the input, and returns the seconds that one pass over all columns then takes.
  double time();
  int64_t scratchBytes() const;

  Library library;
  std::shared_ptr<Workload> workload;
  std::vector<double> seconds;

private:
  void callBlocks();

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
