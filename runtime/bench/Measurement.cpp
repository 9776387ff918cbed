#include "runtime/bench/Measurement.h"

#include "runtime/capture/Capture.h"
#include "runtime/loading/Declared.h"
#include "runtime/parity/ColumnOrder.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"

#include <algorithm>

namespace graupel::runtime {

/// Enough for every kind of weather and every climate; a larger run repeats them.
constexpr int64_t mostGeneratedColumns = 8192;

std::optional<double> Result::roofSeconds(const Work &some) const {
  if (roofs.peak == 0 || roofs.bandwidth == 0)
    return std::nullopt;
  return std::max(some.bytes / roofs.bandwidth, some.operations / roofs.peak);
}

const Result &Measurement::yardstick() const {
  auto baseline = std::ranges::find_if(results, &Library::isBaseline, &Result::library);
  return baseline == results.end() ? results.front() : *baseline;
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
  if (!binding.grid && input.isCapture())
    throw Error("the columns of ", input.file().name(),
                " cannot be repeated, as they are not known "
                "to be independent; if they are, add --independent-columns");
  if (!binding.grid)
    throw Error("the columns of ", input.file().name(),
                " cannot be repeated, as it has no vertical axis; name one with --level-dim");
  for (const Argument &each : binding.arguments)
    if (each.isSetting && !each.isReal() && binding.columns != binding.levels &&
        binding.columns > 1 && each.constant == static_cast<double>(binding.columns))
      throw Error(each.name, " = ", binding.columns,
                  " would not grow with the columns; write --set ", each.name, "=columns");
}

namespace {

/// The steps of one measurement. Whatever may fail on one rank alone is done `together`.
class Race {
public:
  Race(const BenchOptions &options, const Point &point, Team &team) : options(options), team(team) {
    found.point = point;
  }

  void load();
  void measureRoofs();
  void prepare(const DataOptions &data);
  void run();

  Measurement found;

private:
  void addContender(const Library &library, const BindingOptions &bindingOptions, int64_t scale);
  void describeWorkload(int64_t columns);
  void measureDevices(const Contender &contender, Result &result);

  const BenchOptions &options;
  Team &team;
  std::optional<Input> input;
  std::vector<Contender> contenders;
  double hostBytes = 0;
};

} // namespace

void Race::load() {
  setThreadCount(found.point.threads);
  team.together([&] {
    for (const std::string &path : options.libraries)
      found.results.push_back({Library(path)});
    if (options.transfer && std::ranges::none_of(found.results, &Library::gpu, &Result::library))
      throw Error("--transfer needs a GPU's library");
  });
  found.placement = Placement::find(team);
}

// Before the data takes up the memory. A GPU is measured by one rank, while the others wait.
void Race::measureRoofs() {
  std::map<std::pair<int32_t, std::string>, Roofs> known;
  bool withPeak = std::ranges::any_of(found.results, &Library::profile, &Result::library);
  for (Result &result : found.results) {
    const Library &library = result.library;
    if (!library.gpu() && !library.profile())
      continue;
    bool single = library.precision() == "f32";
    auto [entry, isNew] =
        known.try_emplace({library.gpu() ? library.gpu()->vendor : -1, library.precision()});
    Roofs &roofs = entry->second;
    if (isNew && !library.gpu())
      roofs = measureProcessors(team, single);
    else if (isNew)
      team.together([&] {
        if (Device device(library); team.rank() == 0)
          roofs = {device.copyBandwidth(), withPeak ? measurePeak(device, single) : 0};
      });
    result.roofs = roofs;
  }
}

/// Libraries that are called alike share their data.
void Race::addContender(const Library &library, const BindingOptions &bindingOptions,
                        int64_t scale) {
  const Point &point = found.point;
  Binding binding = bind(library, *input, bindingOptions);
  int64_t all = (point.columns > 0 ? point.columns : binding.columns) * scale;
  if (all > INT32_MAX)
    throw Error(all, " columns are more than a call can count; use fewer");
  if (all != binding.columns || team.size() > 1)
    requireRepeatable(binding, *input);
  // A timing keeps no results, so a trial on this input can stand in for the proof.
  if (Notes notes = Notes::of(library);
      !binding.splittable && (point.blocks || team.size() > 1 || library.isBaseline()))
    binding.splittable = notes.plainColumns && hasDeclaredColumns(notes, binding) &&
                         survivesSplitting(library, binding);
  if ((point.blocks || team.size() > 1) && !binding.splittable)
    throw Error(point.blocks ? "--blocks needs" : "several ranks need",
                " independent columns; declare them with --independent-columns");
  if (all < team.size())
    throw Error(all, " columns cannot be shared by ", team.size(), " ranks; use --columns");
  int64_t first = all * team.rank() / team.size();
  int64_t columns = all * (team.rank() + 1) / team.size() - first;
  bool blocked = binding.splittable && !library.gpu() && (point.blocks || library.isBaseline());
  int64_t blockWidth = blocked ? point.nproma : 0;

  auto alike = std::ranges::find_if(contenders, [&](const Contender &other) {
    return other.workload->blockWidth == blockWidth && takeTheSameArguments(library, other.library);
  });
  std::shared_ptr<Workload> workload = alike == contenders.end() ? nullptr : alike->workload;
  if (!workload) {
    const std::vector<int> &hosts = found.placement.hostOfRank;
    hostBytes += (library.gpu() && !options.transfer ? 0 : binding.bytes(columns)) +
                 binding.bytes(std::min(columns, binding.columns));
    requireMemory(hostBytes * std::ranges::count(hosts, hosts[team.rank()]),
                  concat("timing ", all, " columns"));
    workload = std::make_shared<Workload>(library, binding, Range{first, columns}, blockWidth,
                                          options.transfer);
  }
  contenders.emplace_back(library, workload);
  if (contenders.size() == 1)
    describeWorkload(all);
}

void Race::describeWorkload(int64_t columns) {
  const Binding &binding = contenders.front().workload->binding;
  found.input = describe(*input);
  found.summary = binding.summary(columns);
  found.columns = columns;
  found.levels = binding.levels;
  found.points = columns * binding.levels;
  for (const Argument &argument : binding.arguments) {
    if (!binding.grid)
      found.points = std::max(found.points, argument.valuesPerColumn());
    if (argument.isSetting)
      found.settings.emplace_back(argument.name, argument.constant);
  }
}

void Race::prepare(const DataOptions &data) {
  InputOptions source = data.input;
  source.clouds.cover = found.point.cover;
  if (found.point.columns > 0)
    source.clouds.columns = std::min(found.point.columns, mostGeneratedColumns);
  bool onlyGpus = std::ranges::all_of(found.results, &Library::gpu, &Result::library);
  int64_t workers = onlyGpus ? team.size() : found.placement.threads();
  team.together([&] {
    BindingOptions binding = data.binding;
    for (const Result &result : found.results)
      binding.admitArgumentsOf(result.library);
    input.emplace(openInput(source, binding, found.results.front().library));
    for (const Result &result : found.results)
      addContender(result.library, binding, options.weak ? workers : 1);
  });
}

void Race::measureDevices(const Contender &contender, Result &result) {
  DeviceMemory own;
  double traffic = 0;
  team.together([&] {
    Device device(contender.library);
    const Workload &workload = *contender.workload;
    result.device = device.name();
    own = {.host = found.placement.hostOfRank[team.rank()],
           .device = device.number(),
           .data = workload.binding.bytes(workload.columns) + contender.scratchBytes(),
           .used = device.totalBytes() - device.freeBytes(),
           .total = device.totalBytes()};
  });
  team.together([&] { traffic = contender.leastTraffic(); });
  result.leastTraffic = static_cast<double>(team.sum(static_cast<int64_t>(traffic)));
  for (const std::vector<DeviceMemory> &rank : team.gather(std::vector{own})) {
    const DeviceMemory &theirs = rank.front();
    auto same = std::ranges::find_if(result.memory, [&](const DeviceMemory &each) {
      return each.host == theirs.host && each.device == theirs.device;
    });
    if (same == result.memory.end()) {
      result.memory.push_back(theirs);
    } else {
      ++same->ranks;
      same->data += theirs.data;
    }
  }
  result.roofs.bandwidth *= static_cast<double>(result.memory.size());
  result.roofs.peak *= static_cast<double>(result.memory.size());
}

void Race::run() {
  std::vector<std::vector<Sample>> samples(contenders.size());
  // Taking turns spreads the machine's drift evenly over the libraries.
  for (int64_t round = -options.warmup; round < options.repeats; ++round)
    for (size_t i = 0; i < contenders.size(); ++i) {
      Workload &workload = *contenders[i].workload;
      team.together([&] {
        workload.restore();
        if (workload.resident && team.size() > 1)
          workload.resident->device.finish();
      });
      // The ranks start together, and wait for each other at the end, as after a model's step.
      Sample sample;
      double start = wallClock();
      team.together([&] { sample = contenders[i].call(); });
      double seconds = team.size() > 1 ? wallClock() - start : sample.front().wall;
      if (round >= 0) {
        found.results[i].seconds.push_back(seconds);
        samples[i].push_back(sample);
      }
    }

  for (size_t i = 0; i < contenders.size(); ++i) {
    Result &result = found.results[i];
    for (const std::vector<double> &theirs : team.gather(result.seconds))
      for (size_t call = 0; call < theirs.size(); ++call)
        result.seconds[call] = std::max(result.seconds[call], theirs[call]);
    result.nproma = contenders[i].workload->blockWidth;
    result.scratchBytes = team.sum(contenders[i].scratchBytes());
    if (result.library.gpu())
      measureDevices(contenders[i], result);
    bool withCounters = result.library.profile() || !options.records.folder.empty();
    explain(contenders[i], samples[i], withCounters, found.placement, team, result);
  }
}

Measurement measure(const BenchOptions &options, const DataOptions &data, const Point &point,
                    Team &team, const std::function<void(const Measurement &)> &announce) {
  Race race(options, point, team);
  race.load();
  race.measureRoofs();
  race.prepare(data);
  announce(race.found);
  race.run();
  return race.found;
}

} // namespace graupel::runtime
