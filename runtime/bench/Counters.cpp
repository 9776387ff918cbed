#include "runtime/bench/Counters.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace graupel::runtime {

Counter::Counter(uint32_t type, uint64_t event) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = type;
  attributes.config = event;
  attributes.pinned = 1; // It counts all the time, or reads as nothing.
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  descriptor =
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

Counter::~Counter() {
  if (descriptor >= 0)
    close(descriptor);
}

double Counter::read() const {
  uint64_t count = 0;
  bool isRead = descriptor >= 0 && ::read(descriptor, &count, sizeof count) == sizeof count;
  return isRead ? static_cast<double>(count) : 0;
}

Counts readCounters() {
  thread_local const Counter instructions(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
  thread_local const Counter cycles(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  return {instructions.read(), cycles.read()};
}

bool hasCounters() {
  Counts first = readCounters(), second = readCounters();
  return second.instructions > first.instructions && second.cycles > first.cycles;
}

} // namespace graupel::runtime
