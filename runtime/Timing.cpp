#include "runtime/Timing.h"

#include "runtime/support/Machine.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>

namespace graupel::runtime {

Workload::Workload(const Library &library, Binding bound, int64_t columns, int64_t blockWidth)
    : binding(std::move(bound)), columns(columns), blockWidth(blockWidth),
      pristine(binding, std::min(columns, binding.columns)) {
  if (library.gpu())
    resident.emplace(Device(library), library, binding, columns);
  else
    state.emplace(binding, columns, blockWidth);
  pristine.load(0);
  restore(false);
}

void Workload::restore(bool writtenOnly) {
  if (resident)
    resident->fillFrom(pristine, writtenOnly);
  if (state)
    state->fillFrom(pristine, writtenOnly);
}

Contender::Contender(const Library &library, std::shared_ptr<Workload> shared)
    : library(library), workload(std::move(shared)) {
  for (int i = workload->blockWidth > 0 ? threadCount() : 1; i > 0; --i)
    callers.push_back({Context(library), {}});
  if (workload->state)
    workload->state->describe(0, callers[0].values);
  if (workload->resident)
    callers[0].context.reserve(workload->resident->values());
}

// Blocks go to the threads on demand: with clumped clouds, equal shares would be unfair.
void Contender::callBlocks(const State &state) {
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
  if (const auto &resident = workload->resident) {
    Context &context = callers[0].context;
    double onDevice = resident->device.time([&] { context.launch(resident->values()); });
    context.wait();
    return onDevice;
  }
  auto start = std::chrono::steady_clock::now();
  if (workload->state && workload->blockWidth > 0)
    callBlocks(*workload->state);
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

// Every array is taken to be read in full, but those that Graupel is known to need rarely.
double Contender::leastTraffic() const {
  const Binding &binding = workload->binding;
  const State &before = workload->pristine;
  State after(binding, before.columns());
  after.fillFrom(before, false);
  Context context(library);
  Stepper stepper(after, binding, context);
  stepper.step();
  stepper.finish();

  std::vector<bool> active(before.columns() * binding.levels);
  std::vector<double> moved(binding.arguments.size());
  for (size_t i = 0; i < moved.size(); ++i) {
    if (!binding.arguments[i].isWritten())
      continue;
    std::vector<double> old = before.get(i), now = after.get(i);
    for (size_t at = 0; at < old.size(); ++at) {
      moved[i] += old[at] != now[at];
      if (old[at] != now[at] && old.size() == active.size())
        active[at] = true;
    }
  }
  double bytes = 0;
  for (size_t i = 0; i < moved.size(); ++i) {
    const Argument &argument = binding.arguments[i];
    int64_t columns = argument.columnAxis < 0 ? 1 : before.columns();
    if (icon::isGraupel(library) && icon::isReadWhereActive(argument.name))
      moved[i] += static_cast<double>(std::count(active.begin(), active.end(), true));
    else if (argument.intent != GRAUPEL_OUT)
      moved[i] += static_cast<double>(argument.valuesPerColumn() * columns);
    double repeats = argument.columnAxis < 0 ? 1 : static_cast<double>(workload->columns) / columns;
    bytes += moved[i] * argument.elementBytes() * repeats;
  }
  return bytes;
}

double quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  double place = share * static_cast<double>(samples.size() - 1), below = std::floor(place);
  return std::lerp(samples[static_cast<size_t>(below)],
                   samples[static_cast<size_t>(std::ceil(place))], place - below);
}

} // namespace graupel::runtime
