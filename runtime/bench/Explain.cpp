// Turns one library's samples and counts into the parts of a call.
#include "runtime/bench/Counters.h"
#include "runtime/bench/Measurement.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace graupel::runtime {

/// The calls that remain without the fastest quarter and the slowest.
static std::vector<size_t> findMiddleHalf(const std::vector<double> &seconds) {
  std::vector<size_t> calls(seconds.size());
  std::iota(calls.begin(), calls.end(), 0);
  std::ranges::sort(calls, {}, [&](size_t call) { return seconds[call]; });
  auto quarter = (std::ssize(calls) + 1) / 4;
  return {calls.begin() + quarter, calls.end() - quarter};
}

/// The mean of some further calls, which are watched too closely to be timed.
static Sample watchClosely(Contender &contender, Team &team) {
  constexpr int discarded = 1, calls = 3;
  Sample mean;
  for (int call = -discarded; call < calls; ++call)
    team.together([&] {
      contender.workload->restore();
      Sample sample = contender.call(true);
      mean.resize(sample.size());
      for (size_t part = 0; call >= 0 && part < mean.size(); ++part)
        mean[part].add(sample[part], 1.0 / calls);
    });
  return mean;
}

static void addCounters(const Sample &watched, Sample &timed) {
  for (size_t part = 0; part < timed.size(); ++part)
    timed[part].add({.instructions = watched[part].instructions, .cycles = watched[part].cycles});
}

/// What the events have added to the call is taken out again. Of the two events around a launch,
/// one falls into the kernel's time and one into the gap before the next.
static void addKernelTimes(const Sample &watched, Sample &timed) {
  double launches = 0, total = 0, onDevice = timed.front().device;
  for (const Times &kernel : std::span(watched).subspan(1))
    launches += kernel.entries;
  double event = std::max(watched.front().device - onDevice, 0.0) / std::max(2 * launches, 1.0);
  for (size_t part = 1; part < timed.size(); ++part) {
    const Times &kernel = watched[part];
    timed[part].entries = kernel.entries;
    total += timed[part].wall = std::max(kernel.wall - event * kernel.entries, 0.0);
  }
  for (Times &kernel : std::span(timed).subspan(1))
    kernel.device = kernel.wall *= total > onDevice ? onDevice / total : 1;
  timed.front().device = std::min(total, onDevice);
}

/// Runs the probes on each rank's distinct columns, and scales their counts to all columns.
static std::vector<Work> countWork(const Contender &contender, const Profile &profile, Team &team,
                                   std::vector<Branch> &guards) {
  const Workload &workload = *contender.workload;
  double repeats = static_cast<double>(workload.columns) / workload.pristine.columns();
  std::vector<Work> own;
  std::vector<double> sides;
  team.together([&] {
    for (const Work &work :
         profile.countWork(workload.binding, workload.pristine, workload.blockWidth))
      own.emplace_back().add(work, repeats);
    std::shared_ptr<Trial> source =
        profile.start(Profile::Source, workload.binding, workload.pristine);
    source->step();
    for (const Branch &branch : profile.branchesOf(*source))
      if (!branch.guard.empty()) {
        guards.push_back({branch.guard, branch.place});
        sides.insert(sides.end(), {repeats * branch.fails, repeats * branch.holds});
      }
  });
  for (const std::vector<double> &theirs : team.gather(sides))
    for (size_t i = 0; i < guards.size(); ++i) {
      guards[i].fails += theirs[2 * i];
      guards[i].holds += theirs[2 * i + 1];
    }
  std::vector<Work> all(own.size());
  for (const std::vector<Work> &theirs : team.gather(own))
    for (size_t i = 0; i < all.size(); ++i)
      all[i].add(theirs[i]);
  return all;
}

/// A GPU's kernel is named kernelN_LABEL or kernelN_LABEL_wide, with `_` for odd letters.
static bool isLaunchOf(const std::string &symbol, std::string label) {
  constexpr size_t longest = 40;
  label.resize(std::min(label.size(), longest));
  std::ranges::replace_if(label, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  std::string rest = symbol.substr(symbol.find('_') + 1);
  return rest == label || rest == label + "_wide";
}

/// Names a kernel that the library has marked, and takes its work out of `work`.
static void describeKernel(Contender &contender, const Profile &profile, int32_t number,
                           std::vector<Work> &work, Part &part) {
  auto found = profile.kernels.begin() + std::min<size_t>(number, profile.kernels.size());
  if (const graupel_gpu *gpu = contender.library.gpu()) {
    part.resources = gpu->kernels[number];
    part.occupancy = contender.occupancy(number);
    part.section.name = part.resources->name;
    found = std::ranges::find_if(profile.kernels, [&](const Section &each) {
      return isLaunchOf(part.section.name, each.name);
    });
  }
  if (found != profile.kernels.end()) {
    part.section = *found;
    part.work = std::exchange(work[found - profile.kernels.begin()], {});
  }
}

void explain(Contender &contender, const std::vector<Sample> &samples, bool withCounters,
             const Placement &placement, Team &team, Result &result) {
  std::vector<size_t> calls = findMiddleHalf(result.seconds);
  Sample own(samples.front().size());
  double elapsed = 0, weight = 1 / static_cast<double>(calls.size());
  for (size_t call : calls) {
    elapsed += weight * result.seconds[call];
    for (size_t part = 0; part < own.size(); ++part)
      own[part].add(samples[call][part], weight);
  }
  bool onGpu = contender.library.gpu() != nullptr;
  if (onGpu && contender.profile)
    addKernelTimes(watchClosely(contender, team), own);
  else if (!onGpu && withCounters && team.sum(hasCounters() ? 0 : 1) == 0)
    addCounters(watchClosely(contender, team), own);

  std::vector<std::vector<RankTimes>> ranks(own.size());
  Sample mean(own.size());
  std::vector<Sample> all = team.gather(own);
  for (size_t rank = 0; rank < all.size(); ++rank)
    for (size_t part = 0; part < own.size(); ++part) {
      int threads = onGpu ? 1 : static_cast<int>(placement.seats[rank].size());
      ranks[part].push_back({all[rank][part], threads, placement.hostOfRank[rank]});
      mean[part].add(all[rank][part], 1.0 / team.size());
    }
  result.efficiency = Efficiency(ranks.front(), elapsed, onGpu);

  std::vector<Work> work;
  if (contender.profile) {
    work = countWork(contender, *contender.profile, team, result.guards);
    Work &total = result.work.emplace();
    for (const Work &each : work)
      total.add(each);
  }

  const Times &whole = mean.front();
  double inKernels = 0;
  team.together([&] {
    for (size_t i = 1; contender.profile && i < mean.size(); ++i) {
      if (mean[i].entries == 0)
        continue;
      Part &part = result.parts.emplace_back(Part{{}, "kernel", mean[i].wall});
      part.entries = mean[i].entries;
      part.efficiency = Efficiency(ranks[i], 0, onGpu);
      describeKernel(contender, *contender.profile, static_cast<int32_t>(i - 1), work, part);
      inKernels += part.seconds;
    }
  });
  std::optional<Work> serialWork;
  if (!contender.profile || result.nproma > 0) {
    // Without marks, one thread's call cannot be divided.
    inKernels = onGpu                               ? whole.device
                : placement.threads() > team.size() ? whole.regions
                                                    : whole.wall;
    result.parts.push_back({{"kernels", ""}, "kernel", inKernels, result.work});
  } else if (!onGpu) {
    serialWork = work.back();
  }
  result.parts.push_back({{"serial", ""},
                          "serial",
                          std::max(whole.wall - whole.transfer - inKernels, 0.0),
                          serialWork});
  if (whole.transfer > 0)
    result.parts.push_back({{"transfer", ""}, "transfer", whole.transfer});
  if (team.size() > 1)
    result.parts.push_back({{"MPI", ""}, "mpi", elapsed - whole.wall});
}

} // namespace graupel::runtime
