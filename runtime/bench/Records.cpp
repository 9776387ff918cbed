#include "runtime/bench/Records.h"

#include "runtime/support/Machine.h"
#include "runtime/support/Text.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace graupel::runtime {

constexpr int benchVersion = 1, recordVersion = 1;

static Json unlessZero(double value) { return value == 0 ? Json() : Json(value); }

static Json describe(const std::optional<Work> &work) {
  if (!work)
    return nullptr;
  return {{"operations", work->operations},
          {"functions", work->functions},
          {"bytes", work->bytes},
          {"lane_use", work->issuedLanes > 0 ? Json(work->busyLanes / work->issuedLanes) : Json()}};
}

static Json describe(const Part &part) {
  Json result{{"name", part.section.name},
              {"place", part.section.place},
              {"kind", part.kind},
              {"seconds", part.seconds},
              {"runs", unlessZero(std::round(part.entries))},
              {"lanes", part.efficiency ? Json(part.section.lanes) : Json()},
              {"work", describe(part.work)}};
  if (const auto &own = part.resources)
    result.update({{"block", own->block[0] * own->block[1] * own->block[2]},
                   {"registers", own->registers},
                   {"spill_bytes", own->spill_bytes},
                   {"shared_bytes", own->shared_bytes},
                   {"occupancy", part.occupancy}});
  return result;
}

static int64_t nanoseconds(double seconds) { return std::llround(1e9 * seconds); }

/// One of TALP's regions.
static Json describe(const Efficiency &each, const Json &resources) {
  Json region = resources;
  region.update({{"cycles", std::llround(each.cycles)},
                 {"instructions", std::llround(each.instructions)},
                 {"elapsedTime", nanoseconds(each.elapsed)},
                 {"usefulTime", nanoseconds(each.useful)},
                 {"mpiTime", nanoseconds(each.mpiTime)},
                 {"ompLoadImbalanceTime", nanoseconds(each.imbalanceTime)},
                 {"ompSchedulingTime", nanoseconds(each.schedulingTime)},
                 {"ompSerializationTime", nanoseconds(each.serializationTime)},
                 {"gpuUsefulTime", nanoseconds(each.deviceTime)},
                 {"gpuCommunicationTime", nanoseconds(each.transferTime)},
                 {"parallelEfficiency", each.parallel},
                 {"mpiParallelEfficiency", each.mpiParallel},
                 {"mpiCommunicationEfficiency", each.mpiCommunication},
                 {"mpiLoadBalance", each.mpiLoadBalance},
                 {"mpiLoadBalanceIn", each.mpiLoadBalanceIn},
                 {"mpiLoadBalanceOut", each.mpiLoadBalanceOut},
                 {"ompParallelEfficiency", each.ompParallel},
                 {"ompLoadBalance", each.ompLoadBalance},
                 {"ompSchedulingEfficiency", each.ompScheduling},
                 {"ompSerializationEfficiency", each.ompSerialization},
                 {"deviceOffloadEfficiency", each.deviceOffload},
                 {"gpuParallelEfficiency", each.gpuParallel},
                 {"gpuLoadBalance", each.gpuLoadBalance},
                 {"gpuCommunicationEfficiency", each.gpuCommunication},
                 {"gpuOrchestrationEfficiency", each.gpuOrchestration}});
  return region;
}

/// A rank with a GPU counts as one CPU. A run without MPI has no ranks.
static Json describeResources(const Measurement &measurement, const Result &result) {
  return {{"numCpus", result.library.gpu() ? measurement.ranks() : measurement.placement.threads()},
          {"numNodes", measurement.placement.hosts()},
          {"numMpiRanks", measurement.ranks() > 1 ? measurement.ranks() : 0},
          {"numGpus", result.memory.size()}};
}

static Json describe(const Measurement &measurement, const Result &each) {
  auto points = static_cast<double>(measurement.points);
  Json result = describe(each.library), parts = Json::array(), guards = Json::array();
  for (const Part &part : each.parts)
    parts.push_back(describe(part));
  for (const Branch &guard : each.guards)
    guards.push_back({{"guard", guard.guard}, {"place", guard.place}, {"rate", guard.rate()}});
  result.update({{"nproma", each.nproma > 0 ? Json(each.nproma) : Json()},
                 {"median_s", each.median()},
                 {"ns_per_point", 1e9 * each.median() / points},
                 {"points_per_s", points / each.median()},
                 {"speedup", measurement.yardstick().median() / each.median()},
                 {"scratch_bytes", each.scratchBytes},
                 {"parts", parts},
                 {"work", describe(each.work)},
                 {"guards", guards},
                 {"roof_bytes_per_s", unlessZero(each.roofs.bandwidth)},
                 {"roof_operations_per_s", unlessZero(each.roofs.peak)},
                 {"counters", each.efficiency.cycles > 0 ? "present" : "absent"}});
  if (each.library.gpu()) {
    Json memory = Json::array();
    for (const DeviceMemory &gpu : each.memory)
      memory.push_back({{"host", gpu.host},
                        {"device", gpu.device},
                        {"ranks", gpu.ranks},
                        {"data_bytes", gpu.data},
                        {"used_bytes", gpu.used},
                        {"total_bytes", gpu.total}});
    result.update({{"device", each.device},
                   {"copy_bytes_per_s", each.roofs.bandwidth},
                   {"least_traffic_bytes", each.leastTraffic},
                   {"floor_s", each.leastTraffic / each.roofs.bandwidth},
                   {"device_memory", memory}});
  }
  result["samples_s"] = each.seconds;
  return result;
}

static std::string environment(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

/// The machine and the workload.
static Json describe(const Measurement &measurement, const BenchOptions &options) {
  const Placement &placement = measurement.placement;
  Json settings = Json::object(), binding = Json::array();
  for (const auto &[name, value] : measurement.settings)
    settings[name] = value;
  for (size_t rank = 0; rank < placement.seats.size(); ++rank)
    for (const Seat &seat : placement.seats[rank])
      binding.push_back({{"rank", rank},
                         {"host", placement.hostOfRank[rank]},
                         {"cpu", seat.cpu},
                         {"numa_node", seat.numaNode},
                         {"allowed_cpus", seat.allowed}});
  return {{"graupel", GRAUPEL_VERSION},
          {"processor", processorName()},
          {"ranks", measurement.ranks()},
          {"threads", measurement.point.threads},
          {"omp_proc_bind", environment("OMP_PROC_BIND")},
          {"omp_places", environment("OMP_PLACES")},
          {"binding", binding},
          {"numa_nodes", placement.numaNodes},
          {"input", measurement.input},
          {"columns", measurement.columns},
          {"levels", measurement.levels},
          {"points", measurement.points},
          {"settings", settings},
          {"weak", options.weak},
          {"transfer", options.transfer},
          {"warmup", options.warmup},
          {"repeats", options.repeats}};
}

static Json describeAll(const std::vector<Measurement> &measurements, const BenchOptions &options) {
  Json all{{"format", "graupel-bench"}, {"version", benchVersion}}, points = Json::array();
  for (const Measurement &measurement : measurements) {
    Json &point = points.emplace_back(describe(measurement, options));
    point["speedup_over"] = &measurement.yardstick() - measurement.results.data();
    for (const Result &each : measurement.results) {
      Json &result = point["results"].emplace_back(describe(measurement, each));
      result["efficiency"] = describe(each.efficiency, describeResources(measurement, each));
    }
  }
  all.update(points.front());
  if (!options.sweeps.empty())
    all["sweep"] = points;
  return all;
}

/// talp-pages takes the files of one folder for one experiment, on different resources.
static std::filesystem::path placeOf(const Measurement &measurement, const Result &result,
                                     const BenchOptions &options, const std::string &machine) {
  bool onGpu = result.library.gpu() != nullptr;
  int64_t workers = onGpu ? measurement.ranks() : measurement.placement.threads();
  std::string size =
      options.weak ? concat("weak_", measurement.columns / workers) : concat(measurement.columns);
  return std::filesystem::path(asFileName(machine)) /
         asFileName(concat(result.library->entry, "_",
                           std::filesystem::path(measurement.input).filename().string())) /
         concat(asFileName(variantOf(result.library)), "_", result.library.precision(), "_", size,
                "x", measurement.levels, result.nproma > 0 ? concat("_nproma", result.nproma) : "",
                onGpu && options.transfer ? "_transfer" : "") /
         concat("talp_", measurement.ranks(), "x", onGpu ? 1 : measurement.point.threads);
}

void record(const std::vector<Measurement> &measurements, const BenchOptions &options,
            Recorder &recorder) {
  recorder.finish(describeAll(measurements, options));
  if (!recorder.keepsRecords())
    return;
  for (const Measurement &measurement : measurements)
    for (const Result &result : measurement.results) {
      Json resources = describeResources(measurement, result);
      Json regions{{"Global", describe(result.efficiency, resources)}};
      for (const Part &part : result.parts)
        if (part.efficiency)
          regions["kernel " + part.section.name] = describe(*part.efficiency, resources);
      std::string machine = recorder.machineOf(result.library);
      Json own{{"format", "graupel-record"}, {"version", recordVersion}, {"machine", machine}};
      own.update(describe(measurement, options));
      own.update(describe(measurement, result));
      // Readers choose their parser by dlbVersion. DLB has no part in these figures.
      recorder.file(placeOf(measurement, result, options, machine),
                    {{"dlbVersion", "3.6"},
                     {"producer", "graupel-run " GRAUPEL_VERSION},
                     {"resources", resources},
                     {"Application", regions},
                     {"graupel", own}});
    }
}

} // namespace graupel::runtime
