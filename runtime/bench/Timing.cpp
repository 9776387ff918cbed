#include "runtime/bench/Timing.h"

#include "runtime/support/Machine.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace graupel::runtime {

/// Fills a state with the input's columns from `first` on, going round at its end.
static void loadCyclically(const Binding &binding, int64_t first, State &state) {
  int64_t all = binding.columns, count = state.columns();
  first %= all;
  if (first + count <= all)
    return state.load(first);
  State whole(binding, all);
  whole.load(0);
  for (size_t i = 0; i < binding.arguments.size(); ++i) {
    const Argument &argument = binding.arguments[i];
    if (argument.isColumnCount)
      continue;
    Values values = whole.get(i);
    if (argument.columnAxis >= 0) {
      Values turned(argument.valuesPerColumn() * count);
      for (int64_t at = 0; at < std::ssize(turned); ++at)
        turned[at] = values[at / count * all + (first + at % count) % all];
      values = std::move(turned);
    }
    state.set(i, values);
  }
}

Workload::Workload(const Library &library, Binding bound, Range range, int64_t blockWidth,
                   bool transfers)
    : binding(std::move(bound)), columns(range.count), blockWidth(blockWidth),
      pristine(binding, std::min(columns, binding.columns)) {
  if (library.gpu())
    resident.emplace(Device(library), library, binding, columns);
  if (!library.gpu() || transfers)
    state.emplace(binding, columns, blockWidth);
  loadCyclically(binding, range.first, pristine);
  if (resident)
    resident->fillFrom(pristine, false);
  if (state)
    state->fillFrom(pristine, false);
}

void Workload::restore() {
  if (state)
    state->fillFrom(pristine, true);
  else if (resident)
    resident->fillFrom(pristine, true);
}

Contender::Contender(const Library &library, std::shared_ptr<Workload> shared)
    : library(library), profile(Profile::of(library)), workload(std::move(shared)) {
  for (int i = workload->blockWidth > 0 ? threadCount() : 1; i > 0; --i)
    callers.push_back({Context(library), {}});
  if (workload->state)
    workload->state->describe(0, callers[0].values);
  if (workload->resident) {
    callers[0].context.reserve(workload->resident->values());
    deviceTrace.emplace(library);
  }
}

// A thread starts on the blocks that it touched first, and then helps the others: with clumped
// clouds, equal shares would be unfair.
void Contender::callBlocks(const State &state) {
  struct alignas(128) Share {
    std::atomic<int64_t> taken = 0;
    std::exception_ptr error;
  };
  int64_t count = std::ssize(callers);
  std::vector<Share> shares(count);
  onEachThread([&](int thread, int) {
    auto &[context, values] = callers[thread];
    try {
      for (int64_t turn = 0; turn < count; ++turn) {
        int64_t owner = (thread + turn) % count, first = state.blocks() * owner / count;
        int64_t end = state.blocks() * (owner + 1) / count;
        for (int64_t block = 0; (block = first + shares[owner].taken++) < end;) {
          state.describe(block, values);
          context.call(values);
        }
      }
    } catch (...) {
      shares[thread].error = std::current_exception();
    }
  });
  for (const Share &share : shares)
    if (share.error)
      std::rethrow_exception(share.error);
}

Sample Contender::callDevice(DeviceState &resident, DeviceTrace &trace, bool closely) {
  Context &context = callers[0].context;
  std::optional<State> &host = workload->state;
  double transfer = host ? resident.device.time([&] { resident.upload(*host); }) : 0;
  Sample sample = trace.trace([&] { context.launch(resident.values()); }, closely);
  context.wait();
  transfer += host ? resident.device.time([&] { resident.copyTo(*host); }) : 0;
  sample.front().add({.wall = transfer, .transfer = transfer});
  return sample;
}

Sample Contender::call(bool closely) {
  if (workload->resident && deviceTrace)
    return callDevice(*workload->resident, *deviceTrace, closely);
  // Blocks are called from many threads at once, so their kernels are not told apart.
  if (workload->state && workload->blockWidth > 0)
    return traceCall([&] { callBlocks(*workload->state); }, nullptr, 0, closely);
  return traceCall([&] { callers[0].context.call(callers[0].values); }, library.profile(),
                   profile ? profile->kernels.size() : 0, closely);
}

int64_t Contender::scratchBytes() const {
  int64_t total = 0;
  for (const Caller &caller : callers)
    total += caller.context.scratchBytes();
  return total;
}

// Every array is taken to be read in full, but those that the manifest says are needed rarely.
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
    if (binding.manifest->isOwn && argument.quantity && argument.quantity->readWhereActive)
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
