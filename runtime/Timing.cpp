#include "runtime/Timing.h"

#include "runtime/support/Machine.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>

namespace graupel::runtime {

Workload::Workload(Binding bound, int64_t columns, int64_t blockWidth)
    : binding(std::move(bound)), blockWidth(blockWidth),
      pristine(binding, std::min(columns, binding.columns)), state(binding, columns, blockWidth) {
  pristine.load(0);
  state.fillFrom(pristine, false);
}

Contender::Contender(const Library &library, std::shared_ptr<Workload> shared)
    : library(library), workload(std::move(shared)) {
  for (int i = workload->blockWidth > 0 ? threadCount() : 1; i > 0; --i)
    callers.push_back({Context(library), {}});
  workload->state.describe(0, callers[0].values);
}

// Blocks go to the threads on demand: with clumped clouds, equal shares would be unfair.
void Contender::callBlocks() {
  const State &state = workload->state;
  std::atomic<int64_t> next = 0;
  std::vector<std::exception_ptr> errors(callers.size());
  onEachThread([&](int thread, int) {
    auto &[context, values] = callers[thread];
    try {
      for (int64_t block = next++; block < state.blocks(); block = next++) {
        state.describe(block, values);
        context.call(values);
      }
    } catch (...) {
      errors[thread] = std::current_exception();
    }
  });
  for (const std::exception_ptr &error : errors)
    if (error)
      std::rethrow_exception(error);
}

double Contender::time() {
  workload->restore();
  auto start = std::chrono::steady_clock::now();
  if (workload->blockWidth > 0)
    callBlocks();
  else
    callers[0].context.call(callers[0].values);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int64_t Contender::scratchBytes() const {
  int64_t total = 0;
  for (const Caller &caller : callers)
    total += caller.context.scratchBytes();
  return total;
}

double quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  double place = share * static_cast<double>(samples.size() - 1), below = std::floor(place);
  return std::lerp(samples[static_cast<size_t>(below)],
                   samples[static_cast<size_t>(std::ceil(place))], place - below);
}

} // namespace graupel::runtime
