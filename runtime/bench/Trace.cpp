#include "runtime/bench/Trace.h"

#include "runtime/bench/Counters.h"
#include "runtime/support/Machine.h"

#include <algorithm>
#include <utility>

namespace graupel::runtime {
namespace {

class Observing {
public:
  Observing(const graupel_profile *profile, graupel_observer *observer, void *data)
      : profile(profile) {
    if (profile)
      profile->observe(observer, data);
  }
  Observing(const Observing &) = delete;
  Observing &operator=(const Observing &) = delete;
  ~Observing() {
    if (profile)
      profile->observe(nullptr, nullptr);
  }

private:
  const graupel_profile *profile;
};

/// Keeps running totals, of which a call's or a kernel's times are the difference.
class Trace {
public:
  Trace(size_t kernels, bool withCounters) : sample(kernels + 1), withCounters(withCounters) {}

  /// Part 0 is the whole call.
  void mark(size_t part, bool ends) {
    Times now = read();
    now.add(totals);
    Times &start = part == 0 ? callStart : kernelStart;
    if (!ends) {
      start = now;
    } else if (part < sample.size()) {
      now.add(start, -1);
      now.entries = 1;
      sample[part].add(now);
    }
  }

  void region(Parallel run, void (*body)(void *), void *data, unsigned threads, unsigned flags);

  Sample sample;

private:
  /// The clock, and the calling thread's counters.
  Times read() const {
    Counts counts = withCounters ? readCounters() : Counts();
    return {.wall = wallClock(), .instructions = counts.instructions, .cycles = counts.cycles};
  }

  struct alignas(128) Visit {
    Times begin, end;
  };
  std::vector<Visit> visits = std::vector<Visit>(threadCount());
  Times totals, callStart, kernelStart;
  bool withCounters;
};

thread_local Trace *tracing = nullptr;

} // namespace

void Trace::region(Parallel run, void (*body)(void *), void *data, unsigned threads,
                   unsigned flags) {
  visits.resize(std::max<size_t>({visits.size(), threads, static_cast<size_t>(threadCount())}));
  auto visit = [&] {
    Visit &own = visits[threadNumber()];
    own.begin = read();
    body(data);
    own.end = read();
  };
  Times begin = read();
  run([](void *closure) { (*static_cast<decltype(visit) *>(closure))(); }, &visit, threads, flags);
  Times end = read();

  double last = begin.wall;
  for (const Visit &each : visits)
    last = std::max(last, each.end.wall);
  for (const Visit &each : visits) {
    if (each.begin.wall < begin.wall) // It is not in this team.
      continue;
    totals.busy += each.end.wall - each.begin.wall;
    totals.imbalance += last - each.end.wall;
    totals.scheduling += each.begin.wall - begin.wall + end.wall - last;
    totals.instructions += each.end.instructions - each.begin.instructions;
    totals.cycles += each.end.cycles - each.begin.cycles;
  }
  totals.regions += end.wall - begin.wall;
  // The calling thread's counters ran on while it waited, and its work has been added above.
  totals.instructions -= end.instructions - begin.instructions;
  totals.cycles -= end.cycles - begin.cycles;
}

void traceRegion(Parallel run, void (*body)(void *), void *data, unsigned threads, unsigned flags) {
  // A region inside another is part of its thread's work.
  Trace *trace = std::exchange(tracing, nullptr);
  if (trace)
    trace->region(run, body, data, threads, flags);
  else
    run(body, data, threads, flags);
  tracing = trace;
}

Sample traceCall(const std::function<void()> &call, const graupel_profile *profile, size_t kernels,
                 bool withCounters) {
  Trace trace(kernels, withCounters);
  auto observe = [](void *self, int32_t kernel, int32_t ends) {
    static_cast<Trace *>(self)->mark(kernel + 1, ends != 0);
  };
  Observing observing(profile, observe, &trace);
  std::unique_ptr<Trace, void (*)(Trace *)> scope(tracing = &trace,
                                                  [](Trace *) { tracing = nullptr; });
  trace.mark(0, false);
  call();
  trace.mark(0, true);
  return trace.sample;
}

void DeviceTrace::observe(void *data, int32_t kernel, int32_t) noexcept {
  auto &self = *static_cast<DeviceTrace *>(data);
  try {
    if (self.marks.size() == self.events.size())
      self.events.push_back(self.device.createEvent());
    self.device.record(self.events[self.marks.size()]);
    self.marks.push_back(kernel);
  } catch (...) { // It cannot pass through the library.
    self.error = std::current_exception();
  }
}

Sample DeviceTrace::trace(const std::function<void()> &launch, bool withKernels) {
  Observing observing(withKernels ? library.profile() : nullptr, observe, this);
  marks.clear();
  Sample sample(library.profile() ? library.gpu()->kernel_count + 1 : 1);
  Times &whole = sample.front();
  whole.wall = device.time(launch);
  if (error)
    std::rethrow_exception(error);
  whole.device = whole.wall;
  for (size_t i = 0; i + 1 < marks.size(); i += 2) {
    double seconds = device.between(events[i], events[i + 1]);
    sample.at(marks[i] + 1).add({.wall = seconds, .device = seconds, .entries = 1});
  }
  return sample;
}

} // namespace graupel::runtime
