#include "runtime/bench/Tables.h"

#include "runtime/support/Machine.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <iostream>

namespace graupel::runtime {

using Row = std::vector<std::string>;

/// A heading alone is left out.
static void print(const std::vector<Row> &rows) {
  if (rows.size() > 1)
    std::cout << "\n" << table(rows);
}

static std::string milliseconds(double seconds) { return fixed(1e3 * seconds, 3); }
static std::string factor(double value) { return fixed(value, 2) + "x"; }

static std::string quotient(double part, double whole, int decimals) {
  return whole > 0 ? fixed(part / whole, decimals) : "-";
}

static std::string laneUse(const std::optional<Work> &work) {
  return work && work->issuedLanes > 0 ? percent(work->busyLanes / work->issuedLanes) : "-";
}

void printWorkload(const Measurement &measurement, const BenchOptions &options) {
  int threads = measurement.point.threads;
  for (const auto &[key, value] : measurement.point.swept)
    std::cout << key << "=" << value << " ";
  std::cout << (measurement.point.swept.empty() ? "" : "| ") << measurement.summary << "\n";
  if (measurement.point.swept.empty())
    std::cout << (measurement.ranks() > 1 ? concat(measurement.ranks(), " ranks of ") : "")
              << threads << (threads == 1 ? " thread on " : " threads on ") << processorName()
              << "; median of " << options.repeats << " calls, after " << options.warmup
              << " discarded\n"
              << measurement.placement.summary();
  std::cout << std::flush;
}

static void printTimes(const Measurement &measurement) {
  std::vector<Row> rows{{"library", "kind", "type", "called", "median ms", "quartiles", "ns/point",
                         "Mpoints/s", "speed-up", "scratch"}};
  auto points = static_cast<double>(measurement.points);
  for (const Result &each : measurement.results)
    rows.push_back({each.library.path(), each.library->kind, each.library.precision(),
                    each.nproma > 0 ? concat("in blocks of ", each.nproma) : "once",
                    milliseconds(each.median()),
                    milliseconds(quantile(each.seconds, 0.25)) + "-" +
                        milliseconds(quantile(each.seconds, 0.75)),
                    fixed(1e9 * each.median() / points, 2), fixed(1e-6 * points / each.median(), 1),
                    factor(measurement.yardstick().median() / each.median()),
                    byteSize(static_cast<double>(each.scratchBytes))});
  print(rows);
}

static void printDevices(const Measurement &measurement) {
  std::vector<Row> floors{
      {"library", "device", "copy GB/s", "must move", "floor ms", "time over floor"}};
  std::vector<Row> memory{
      {"library", "host:GPU", "ranks", "its arrays and scratch", "in use by all", "of"}};
  for (const Result &each : measurement.results) {
    if (!each.library.gpu())
      continue;
    double floor = each.leastTraffic / each.roofs.bandwidth;
    floors.push_back({each.library.path(), each.device, fixed(1e-9 * each.roofs.bandwidth, 0),
                      byteSize(each.leastTraffic), milliseconds(floor),
                      factor(each.median() / floor)});
    for (const DeviceMemory &gpu : each.memory)
      memory.push_back({each.library.path(), concat(gpu.host, ":", gpu.device), concat(gpu.ranks),
                        byteSize(gpu.data), byteSize(gpu.used), byteSize(gpu.total)});
  }
  print(floors);
  print(memory);
}

static void printEfficiencies(const Measurement &measurement) {
  std::vector<Row> rows{{"efficiency", "parallel", "MPI balance", "MPI comm.", "OpenMP balance",
                         "scheduling", "serialisation", "IPC"}};
  for (const Result &result : measurement.results) {
    const Efficiency &each = result.efficiency;
    bool hasRanks = measurement.ranks() > 1;
    bool hasThreads = !result.library.gpu() && measurement.point.threads > 1;
    auto show = [](bool applies, double value) { return applies ? fixed(value, 2) : "-"; };
    if (hasRanks || hasThreads)
      rows.push_back({result.library.path(), fixed(each.parallel, 2),
                      show(hasRanks, each.mpiLoadBalance), show(hasRanks, each.mpiCommunication),
                      show(hasThreads, each.ompLoadBalance), show(hasThreads, each.ompScheduling),
                      show(hasThreads, each.ompSerialization),
                      each.cycles > 0 ? fixed(each.instructions / each.cycles, 2) : "absent"});
  }
  print(rows);
}

static Row describePart(const Result &result, const Part &part, double points) {
  const Section &section = part.section;
  Row row{section.name + (section.place.empty() ? "" : " " + section.place), part.kind,
          part.entries > 0 ? fixed(part.entries, 0) : "", milliseconds(part.seconds),
          percent(part.seconds / result.efficiency.elapsed)};
  if (const auto &work = part.work; work && work->operations + work->bytes > 0) {
    std::optional<double> roof = result.roofSeconds(*work);
    row.insert(row.end(),
               {fixed(work->operations / points, 1), fixed(work->bytes / points, 1),
                quotient(work->operations, work->bytes, 2),
                quotient(1e-9 * work->operations, part.seconds, 1),
                quotient(1e-9 * work->bytes, part.seconds, 1),
                roof && part.seconds > 0 ? percent(*roof / part.seconds) : "-", laneUse(work)});
  }
  return row;
}

static void printParts(const Result &result, double points) {
  std::vector<Row> rows{{result.library.path(), "kind", "runs", "ms", "share"}};
  std::vector<Row> kernels{{"kernel", "block", "registers", "spilled", "shared", "occupancy"}};
  if (result.work)
    rows[0].insert(rows[0].end(), {"flop/point", "B/point", "flop/B", "Gflop/s", "GB/s", "of roof",
                                   result.library.gpu() ? "warp use" : "lane use"});
  for (const Part &part : result.parts) {
    rows.push_back(describePart(result, part, points));
    if (const auto &own = part.resources)
      kernels.push_back({part.section.name, concat(own->block[0] * own->block[1] * own->block[2]),
                         concat(own->registers), byteSize(own->spill_bytes),
                         byteSize(own->shared_bytes), percent(part.occupancy)});
  }
  rows.push_back(
      describePart(result, {{"all", ""}, "", result.efficiency.elapsed, result.work}, points));
  print(rows);
  if (result.work)
    std::cout << "Roofs: " << fixed(1e-9 * result.roofs.bandwidth, 1) << " GB/s and "
              << (result.roofs.peak > 0 ? fixed(1e-9 * result.roofs.peak, 1) : "unknown")
              << " Gflop/s.";
  for (const Branch &guard : result.guards)
    if (guard.holds + guard.fails > 0)
      std::cout << " " << guard.guard << " holds for " << percent(guard.rate()) << ".";
  std::cout << (result.work ? "\n" : "");
  print(kernels);
}

/// Where the middle half of a library's times spans more than this, its median moves between runs
/// by as much as the differences that people look for.
static void warnOfNoise(const Measurement &measurement) {
  constexpr double widestSpread = 0.1;
  for (const Result &each : measurement.results) {
    double spread = (quantile(each.seconds, 0.75) - quantile(each.seconds, 0.25)) / each.median();
    if (measurement.results.size() > 1 && spread > widestSpread)
      std::cout << "Warning: the quartiles of " << each.library.path() << " lie " << percent(spread)
                << " of its median apart, so the speed-ups are uncertain. Use more --columns or a "
                   "quieter machine.\n";
  }
}

void printResults(const Measurement &measurement) {
  printTimes(measurement);
  warnOfNoise(measurement);
  printDevices(measurement);
  printEfficiencies(measurement);
  for (const Result &result : measurement.results)
    if (result.work || result.parts.size() > 2)
      printParts(result, static_cast<double>(measurement.points));
  const Result &yardstick = measurement.yardstick();
  if (yardstick.library.isBaseline() && !yardstick.library.gpu() && yardstick.nproma == 0 &&
      measurement.point.threads > 1)
    std::cout << "\nThe baseline was called once, from one thread. If its columns are independent, "
                 "--independent-columns\nspreads it over the threads as a model would.\n";
}

void printSweep(const std::vector<Measurement> &measurements) {
  std::vector<Row> rows{{"library"}};
  for (const auto &[key, value] : measurements.front().point.swept)
    rows[0].push_back(key);
  rows[0].insert(rows[0].end(), {"median ms", "Mpoints/s", "speed-up", "parallel eff.", "flop/B",
                                 "lane use", "GPU memory"});
  for (size_t i = 0; i < measurements.front().results.size(); ++i)
    for (const Measurement &measurement : measurements) {
      const Result &each = measurement.results[i];
      Row &row = rows.emplace_back(Row{each.library.path()});
      for (const auto &[key, value] : measurement.point.swept)
        row.push_back(value);
      row.insert(row.end(),
                 {milliseconds(each.median()),
                  fixed(1e-6 * static_cast<double>(measurement.points) / each.median(), 1),
                  factor(measurement.yardstick().median() / each.median()),
                  fixed(each.efficiency.parallel, 2),
                  each.work ? quotient(each.work->operations, each.work->bytes, 2) : "-",
                  laneUse(each.work),
                  each.memory.empty() ? "-" : byteSize(each.memory.front().used)});
    }
  std::cout << "\n" << processorName() << "; " << measurements.back().placement.summary();
  print(rows);
}

} // namespace graupel::runtime
