// The processor's counters of instructions and cycles.
#ifndef GRAUPEL_RUNTIME_BENCH_COUNTERS_H
#define GRAUPEL_RUNTIME_BENCH_COUNTERS_H

#include <cstdint>

namespace graupel::runtime {

/// One event of Linux's perf interface, counted in user code for the thread that creates it.
class Counter {
public:
  Counter(uint32_t type, uint64_t event);
  Counter(const Counter &) = delete;
  Counter &operator=(const Counter &) = delete;
  ~Counter();

  /// 0 where the event cannot be counted.
  double read() const;

private:
  int descriptor;
};

struct Counts {
  double instructions = 0, cycles = 0;
};

/// The calling thread's, since it first asked.
Counts readCounters();

/// Virtual machines often have none, or some that never move.
bool hasCounters();

} // namespace graupel::runtime

#endif
