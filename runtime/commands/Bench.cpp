#include "runtime/Timing.h"
#include "runtime/commands/Commands.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"
#include "runtime/support/PendingFile.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

namespace graupel::runtime {

constexpr int recordVersion = 1;

/// Enough for every kind of weather and every climate; a larger run repeats them.
constexpr int64_t mostGeneratedColumns = 8192;

int64_t gridColumns(const std::string &name) {
  std::istringstream text(lowerCase(name));
  char r = 0, b = 0;
  int root = 0, bisections = 0;
  if (text >> r >> root >> b >> bisections && text.eof() && r == 'r' && b == 'b' && root > 0 &&
      bisections >= 0)
    if (double columns = 20 * std::pow(root, 2) * std::pow(4, bisections); columns <= INT32_MAX)
      return static_cast<int64_t>(columns);
  throw UsageError("'", name, "' is not an ICON grid such as R2B6, of under 2^31 columns");
}

static bool takeTheSameArguments(const Library &a, const Library &b) {
  auto place = [](const Library &each) { return each.gpu() ? each.gpu()->vendor : -1; };
  return place(a) == place(b) &&
         std::ranges::equal(a.parameters(), b.parameters(), [](auto &x, auto &y) {
           return std::string(x.name) == y.name && x.type == y.type && x.intent == y.intent &&
                  x.rank == y.rank && x.flags == y.flags;
         });
}

/// A size that was set as a number would stay behind, and only part of the columns be timed.
static void requireRepeatable(const Binding &binding, const Input &input) {
  if (!binding.grid)
    throw Error("the columns of ", input.file().name(),
                " cannot be repeated, as it has no vertical axis; name one with --level-dim");
  for (const Argument &each : binding.arguments)
    if (each.isSetting && !each.isReal() && binding.columns != binding.levels &&
        binding.columns > 1 && each.constant == static_cast<double>(binding.columns))
      throw Error(each.name, " = ", binding.columns,
                  " would not grow with the columns; write --set ", each.name, "=columns");
}

/// Libraries that are called alike share their data.
static std::vector<Contender> prepare(const BenchOptions &options, const Input &input,
                                      const BindingOptions &bindingOptions) {
  std::vector<Contender> contenders;
  std::map<int32_t, double> bandwidths;
  double bytes = 0;
  for (const std::string &path : options.libraries) {
    Library library(path);
    Binding binding = bind(library, input, bindingOptions);
    int64_t columns = options.columns > 0 ? options.columns : binding.columns;
    if (columns != binding.columns)
      requireRepeatable(binding, input);
    if (options.blocks && !binding.splittable)
      throw Error("--blocks needs independent columns; declare them with --independent-columns");
    bool blocked = binding.splittable && !library.gpu() && (options.blocks || library.isBaseline());
    int64_t blockWidth = blocked ? options.nproma : 0;

    auto alike = std::ranges::find_if(contenders, [&](const Contender &other) {
      return other.workload->blockWidth == blockWidth &&
             takeTheSameArguments(library, other.library);
    });
    // Before the data takes up the device's memory.
    if (const graupel_gpu *gpu = library.gpu(); gpu && !bandwidths.contains(gpu->vendor))
      bandwidths[gpu->vendor] = Device(library).copyBandwidth();
    std::shared_ptr<Workload> workload = alike == contenders.end() ? nullptr : alike->workload;
    if (!workload) {
      bytes += (library.gpu() ? 0 : binding.bytes(columns)) +
               binding.bytes(std::min(columns, binding.columns));
      requireMemory(bytes, concat("timing ", columns, " columns"));
      workload = std::make_shared<Workload>(library, binding, columns, blockWidth);
    }
    Contender &added = contenders.emplace_back(library, workload);
    if (library.gpu()) {
      added.bandwidth = bandwidths[library.gpu()->vendor];
      added.traffic = added.leastTraffic();
    }
  }
  return contenders;
}

static double median(const Contender &contender) { return quantile(contender.seconds, 0.5); }

/// Without a grid, the points are those of the largest array.
static double nanosecondsPerPoint(const Contender &contender) {
  const Binding &binding = contender.workload->binding;
  int64_t points = contender.workload->columns * binding.levels;
  if (!binding.grid)
    for (const Argument &argument : binding.arguments)
      points = std::max(points, argument.valuesPerColumn());
  return 1e9 * median(contender) / static_cast<double>(points);
}

static double floorSeconds(const Contender &contender) {
  return contender.traffic / contender.bandwidth;
}

static void printFloors(const std::vector<Contender> &contenders) {
  std::vector<std::vector<std::string>> rows{
      {"library", "device", "copy GB/s", "must move", "floor ms", "time over floor"}};
  for (const Contender &each : contenders)
    if (each.library.gpu())
      rows.push_back({each.library.path(), Device(each.library).name(),
                      fixed(1e-9 * each.bandwidth, 0), byteSize(each.traffic),
                      fixed(1e3 * floorSeconds(each), 3),
                      fixed(median(each) / floorSeconds(each), 2) + "x"});
  if (rows.size() > 1)
    std::cout << "\n" << table(rows);
}

static void printTable(const std::vector<Contender> &contenders, const Contender &yardstick) {
  std::vector<std::vector<std::string>> rows{{"library", "kind", "type", "called", "median ms",
                                              "quartiles", "ns/point", "speed-up", "scratch"}};
  for (const Contender &each : contenders) {
    int64_t width = each.workload->blockWidth;
    auto milliseconds = [&](double share) { return fixed(1e3 * quantile(each.seconds, share), 3); };
    rows.push_back({each.library.path(), each.library->kind, each.library.precision(),
                    width > 0 ? concat("in blocks of ", width) : "once", milliseconds(0.5),
                    milliseconds(0.25) + "-" + milliseconds(0.75),
                    fixed(nanosecondsPerPoint(each), 2),
                    fixed(median(yardstick) / median(each), 2) + "x",
                    byteSize(static_cast<double>(each.scratchBytes()))});
  }
  std::cout << "\n" << table(rows);
  printFloors(contenders);
  if (yardstick.library.isBaseline() && !yardstick.library.gpu() &&
      yardstick.workload->blockWidth == 0 && threadCount() > 1)
    std::cout << "\nThe baseline was called once, from one thread. If its columns are independent, "
                 "--independent-columns\nspreads it over the threads as a model would.\n";
}

static std::string environment(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

static std::string record(const BenchOptions &options, const Input &input,
                          const std::vector<Contender> &contenders, const Contender &yardstick) {
  using Json = nlohmann::ordered_json;
  Json results = Json::array(), settings = Json::object();
  for (const Contender &each : contenders) {
    const Library &library = each.library;
    Json &result = results.emplace_back();
    result["library"] = library.path();
    result["entry"] = library->entry;
    result["kind"] = library->kind;
    result["target"] = library->target;
    result["precision"] = library.precision();
    result["math"] = library->math;
    result["schedule"] = library->schedule;
    result["dropped_guards"] = split(library->dropped_guards, ',');
    result["nproma"] = each.workload->blockWidth > 0 ? Json(each.workload->blockWidth) : Json();
    result["median_s"] = median(each);
    result["ns_per_point"] = nanosecondsPerPoint(each);
    result["speedup"] = median(yardstick) / median(each);
    result["scratch_bytes"] = each.scratchBytes();
    if (library.gpu()) {
      result["device"] = Device(library).name();
      result["copy_bytes_per_s"] = each.bandwidth;
      result["least_traffic_bytes"] = each.traffic;
      result["floor_s"] = floorSeconds(each);
    }
    result["samples_s"] = each.seconds;
  }
  const Workload &workload = *yardstick.workload;
  for (const Argument &argument : workload.binding.arguments)
    if (argument.isSetting)
      settings[argument.name] = argument.constant;

  Json all;
  all["format"] = "graupel-bench";
  all["version"] = recordVersion;
  all["graupel"] = GRAUPEL_VERSION;
  all["processor"] = processorName();
  all["threads"] = threadCount();
  all["omp_proc_bind"] = environment("OMP_PROC_BIND");
  all["omp_places"] = environment("OMP_PLACES");
  all["input"] =
      input.options().path.empty() ? input.file().globals().text("title") : input.options().path;
  all["columns"] = workload.columns;
  all["levels"] = workload.binding.levels;
  all["settings"] = settings;
  all["warmup"] = options.warmup;
  all["repeats"] = options.repeats;
  all["speedup_over"] = &yardstick - contenders.data();
  all["results"] = results;
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void bench(const BenchOptions &options, const DataOptions &data) {
  std::optional<PendingFile> pending;
  if (!options.json.empty()) {
    std::vector<std::string> inputs = options.libraries;
    inputs.insert(inputs.end(), {data.input.path, data.input.heights});
    pending.emplace(options.json, inputs);
  }
  InputOptions source = data.input;
  if (options.columns > 0)
    source.clouds.columns = std::min(options.columns, mostGeneratedColumns);
  Input input(source);
  std::vector<Contender> contenders = prepare(options, input, data.binding);

  const Workload &first = *contenders.front().workload;
  std::cout << first.binding.summary(first.columns) << "\n"
            << threadCount() << (threadCount() == 1 ? " thread on " : " threads on ")
            << processorName() << "; median of " << options.repeats << " calls, after "
            << options.warmup << " discarded\n"
            << std::flush;

  // Taking turns spreads the machine's drift evenly over the libraries.
  for (int64_t round = -options.warmup; round < options.repeats; ++round)
    for (Contender &contender : contenders)
      if (double seconds = contender.time(); round >= 0)
        contender.seconds.push_back(seconds);

  auto baseline = std::ranges::find_if(contenders, &Library::isBaseline, &Contender::library);
  const Contender &yardstick = baseline == contenders.end() ? contenders.front() : *baseline;
  printTable(contenders, yardstick);
  if (pending) {
    std::ofstream file(pending->path());
    file << record(options, input, contenders, yardstick);
    file.close();
    if (!file)
      throw Error("cannot write ", options.json, "; the disk may be full");
    pending->commit();
  }
}

} // namespace graupel::runtime
