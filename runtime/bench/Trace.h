// Follows one call through its parallel regions and its kernels.
#ifndef GRAUPEL_RUNTIME_BENCH_TRACE_H
#define GRAUPEL_RUNTIME_BENCH_TRACE_H

#include "runtime/bench/Efficiency.h"
#include "runtime/loading/Device.h"

namespace graupel::runtime {

/// The times of a whole call, and then those of each kernel that a profiling build marks.
using Sample = std::vector<Times>;

/// The signature of GOMP_parallel.
using Parallel = void (*)(void (*body)(void *), void *data, unsigned threads, unsigned flags);

/// Runs a parallel region through `run`, and times it if this thread is tracing a call.
void traceRegion(Parallel run, void (*body)(void *), void *data, unsigned threads, unsigned flags);

/// Makes a call on the processor. The kernels are those of `profile`, which may be null.
/// Reading the counters takes time, so the times of a sample that has them are worth little.
Sample traceCall(const std::function<void()> &call, const graupel_profile *profile, size_t kernels,
                 bool withCounters);

/// Times launches on a GPU. It keeps its events from one call to the next.
class DeviceTrace {
public:
  explicit DeviceTrace(const Library &library) : library(library), device(library) {}

  /// Events around each launch slow it down, so they are optional.
  Sample trace(const std::function<void()> &launch, bool withKernels);

private:
  static void observe(void *self, int32_t kernel, int32_t ends) noexcept;

  Library library;
  Device device;
  std::vector<Device::Event> events;
  std::vector<int32_t> marks; ///< The kernel of each event that this call has recorded.
  std::exception_ptr error;
};

} // namespace graupel::runtime

#endif
