#include "runtime/bench/Roofs.h"

#include "runtime/support/Machine.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <unistd.h>

namespace graupel::runtime {

/// Independent chains of multiply-adds: enough to fill the pipelines, and few enough for registers.
constexpr int chains = 12;

/// Returns the number of operations.
template <typename Real, int Bytes>
[[gnu::always_inline]] inline double multiplyAndAdd() {
  using Vector [[gnu::vector_size(Bytes)]] = Real;
  constexpr int turns = 1 << 20;
  volatile Real opaque = 0.5;
  Vector factor = Vector{} + opaque, values[chains];
  for (Vector &value : values)
    value = Vector{} + opaque;
  for (int turn = 0; turn < turns; ++turn)
#pragma GCC unroll 12
    for (Vector &value : values)
      value = value * factor + factor;
  for (Vector &value : values)
    for (size_t lane = 0; lane < Bytes / sizeof(Real); ++lane)
      opaque = value[lane];
  return 2.0 * turns * chains * Bytes / sizeof(Real);
}

#ifdef __x86_64__
template <typename Real>
[[gnu::target("avx512f")]] static double withAvx512() {
  return multiplyAndAdd<Real, 64>();
}

template <typename Real>
[[gnu::target("avx2,fma")]] static double withAvx2() {
  return multiplyAndAdd<Real, 32>();
}
#endif

template <typename Real>
static double withWidestVectors() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return withAvx512<Real>();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return withAvx2<Real>();
#endif
  return multiplyAndAdd<Real, 16>();
}

/// The best of some rounds, in which each thread of each rank says how much it has done.
static double measureRate(Team &team, int rounds, const std::function<double(int thread)> &work) {
  double best = 0;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> done(threadCount());
    team.together([] {});
    double start = wallClock();
    team.together([&] { onEachThread([&](int thread, int) { done[thread] = work(thread); }); });
    double seconds = wallClock() - start, total = 0;
    for (const std::vector<double> &rank : team.gather(done))
      for (double amount : rank)
        total += amount;
    best = std::max(best, total / seconds);
  }
  return best;
}

/// Updates arrays in place, so that no write has to fetch a line that is not counted. Like a
/// kernel it has several going at once, without which a core cannot draw all that it may.
static double measureBandwidth(Team &team) {
  constexpr int64_t streams = 4, leastForAll = int64_t{256} << 20, leastForEach = 32 << 20;
  int64_t forAll = std::max<int64_t>(leastForAll, 4 * sysconf(_SC_LEVEL3_CACHE_SIZE));
  int64_t bytes = std::max(forAll / team.sum(threadCount()), leastForEach);
  int64_t length = bytes / streams / int64_t{sizeof(double)} + 72; // Not into the same cache sets.
  std::vector<std::unique_ptr<double[]>> arrays(threadCount());
  team.together([&] {
    for (auto &array : arrays)
      array = std::make_unique_for_overwrite<double[]>(streams * length);
    onEachThread([&](int thread, int) { std::fill_n(arrays[thread].get(), streams * length, 1); });
  });
  return measureRate(team, 12, [&](int thread) {
    double *a = arrays[thread].get(), *b = a + length, *c = b + length, *d = c + length;
    for (int64_t i = 0; i < length; ++i) {
      a[i] += c[i];
      b[i] += d[i];
    }
    return 6.0 * sizeof(double) * length;
  });
}

Roofs measureProcessors(Team &team, bool single) {
  static std::map<std::pair<int, int>, double> bandwidths;
  static std::map<std::tuple<int, int, bool>, double> peaks;
  double &bandwidth = bandwidths[{team.size(), threadCount()}];
  double &peak = peaks[{team.size(), threadCount(), single}];
  if (bandwidth == 0)
    bandwidth = measureBandwidth(team);
  if (peak == 0)
    peak = measureRate(team, 40, [&](int) {
      return single ? withWidestVectors<float>() : withWidestVectors<double>();
    });
  return {bandwidth, peak};
}

/// The memory holds the start of each chain, then their factor, and in the end the sum of all.
static std::string writePtx(bool single, int turns, int repeats) {
  std::string type = single ? ".f32" : ".f64", start, step, sum;
  auto place = [&](int index) { return concat("[%memory+", index * (single ? 4 : 8), "]"); };
  for (int chain = 0; chain < chains; ++chain) {
    start += concat("ld.global", type, " %x", chain, ", ", place(chain), ";\n");
    step += concat("fma.rn", type, " %x", chain, ", %x", chain, ", %a, 0.5;\n");
    sum += concat("add", type, " %a, %a, %x", chain, ";\n");
  }
  return concat(".version 7.0\n.target sm_70\n.address_size 64\n",
                ".visible .entry peak(.param .u64 address) {\n",
                concat(".reg ", type, " %x<", chains, ">, %a;\n"),
                ".reg .u64 %memory;\n.reg .u32 %turn;\n.reg .pred %again;\n",
                "ld.param.u64 %memory, [address];\ncvta.to.global.u64 %memory, %memory;\n", start,
                concat("ld.global", type, " %a, ", place(chains), ";\n"),
                "mov.u32 %turn, 0;\nloop:\n", join(std::vector(repeats, step), ""),
                concat("add.u32 %turn, %turn, 1;\nsetp.lt.u32 %again, %turn, ", turns, ";\n"),
                "@%again bra loop;\n", sum,
                concat("st.global", type, " ", place(chains + 1), ", %a;\nret;\n}\n"));
}

template <typename Real>
static double measurePeakIn(const Device &device) {
  // Long threads, since they all begin and end at the same few addresses.
  constexpr int blocks = 8192, threads = 128, turns = 512, repeats = 16;
  std::array<Real, chains + 2> values{};
  values[chains] = 0.5;
  Device::Memory memory = device.allocate(sizeof values);
  graupel_rows here{values.data(), sizeof values}, there{memory.get(), sizeof values};
  device.copy(there, here, sizeof values);
  std::optional<double> seconds = device.timePtx(writePtx(sizeof(Real) == 4, turns, repeats),
                                                 "peak", blocks, threads, there.data);
  device.copy(here, there, sizeof values);
  device.finish();
  // x/2 + 1/2 ends at 1, which shows that the work was done.
  bool hasRun = seconds && values.back() == chains + Real{0.5};
  return hasRun ? 2.0 * blocks * threads * turns * repeats * chains / *seconds : 0;
}

double measurePeak(const Device &device, bool single) {
  return single ? measurePeakIn<float>(device) : measurePeakIn<double>(device);
}

} // namespace graupel::runtime
