// Streams the input through the kernel in chunks of columns, which are dealt to the ranks in turn.
#include "runtime/capture/Capture.h"
#include "runtime/commands/Commands.h"
#include "runtime/files/Results.h"
#include "runtime/loading/Device.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"
#include "runtime/support/PendingFile.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <unistd.h>

namespace graupel::runtime {

constexpr int64_t defaultMemory = int64_t{512} << 20;

/// The number of columns in a chunk. Every rank arrives at the same.
static int64_t chooseWidth(const RunOptions &options, const Binding &binding, const Team &team,
                           bool onGpu) {
  int64_t threads = team.sum(threadCount()) / team.size();
  if (!binding.splittable) {
    if (team.size() > 1 || options.chunkColumns > 0 ||
        (options.memory && binding.bytes(binding.columns) > static_cast<double>(*options.memory)))
      throw Error("the columns cannot be split among chunks or ranks: that needs a call on all "
                  "columns, which the compiler has proved independent, or which "
                  "--independent-columns declares so");
    return binding.columns;
  }
  if (options.chunkColumns > 0)
    return std::min(options.chunkColumns, binding.columns);

  // Leave room for the program itself, for two buffers, and for the kernel's scratch memory.
  auto budget = static_cast<double>(options.memory.value_or(defaultMemory));
  double available = budget - std::min(budget / 2, 0x1p26) - binding.bytes(0);
  double perColumn = 1.5 * (binding.bytes(1) - binding.bytes(0)) + 16.0 * (binding.levels + 1);
  if (available < perColumn)
    throw Error("one column of ", binding.levels, " levels needs more than the memory budget of ",
                byteSize(budget), "; raise --memory");
  auto width = static_cast<int64_t>(available / perColumn);

  // Narrow chunks are quicker, as their memory is reused; but each may decompress a whole field.
  bool compressed = std::ranges::any_of(binding.arguments, [](const Argument &each) {
    return each.field && each.field->variable.isCompressed();
  });
  // A GPU needs wide ones to be busy, and a row of over 64 KiB bypasses a buffer in HDF5.
  if (!compressed && !onGpu)
    width = std::min(width, std::max<int64_t>(8192, 1024 * threads) + 64);
  // Clouds come in clumps, so each rank takes chunks from all over the grid.
  if (team.size() > 1)
    width = std::min(width, (binding.columns - 1) / (team.size() * (compressed ? 2 : 16)) + 1);
  return std::min(width, binding.columns);
}

namespace {

/// One line on a terminal, once a stage has lasted a second.
class Progress {
public:
  Progress(const char *stage, bool wanted)
      : stage(stage), wanted(wanted && isatty(STDERR_FILENO)) {}
  ~Progress() {
    if (shown)
      std::cerr << "\r\033[K";
  }

  void report(double share) {
    auto now = std::chrono::steady_clock::now();
    if (!wanted || now - last < std::chrono::seconds(1))
      return;
    std::cerr << '\r' << stage << ": " << static_cast<int>(100 * share) << '%';
    last = now;
    shown = true;
  }

private:
  const char *stage;
  bool wanted, shown = false;
  std::chrono::steady_clock::time_point last = std::chrono::steady_clock::now();
};

class Run {
public:
  Run(const RunOptions &options, const DataOptions &data, Team &team)
      : options(options), team(team), library(options.library),
        input(openInput(data.input, data.binding, library)),
        binding(bind(library, input, data.binding)), context(library) {}

  void execute() {
    team.together([&] { width = chooseWidth(options, binding, team, library.gpu() != nullptr); });
    input.share(team);
    std::optional<PendingFile> pending;
    team.together([&] {
      if (team.rank() == 0)
        pending.emplace(options.output, input.options().filesAnd({library.path()}));
      forEachChunk("checking", [&](Range range) { load(range); });
    });
    NetcdfFile::Create target{team.broadcast(pending ? pending->path() : ""), options.output};
    team.together([&] {
      if (team.rank() > 0)
        return;
      NetcdfFile file(target);
      defineResults(file, binding, {library, input, options.steps, options.commandLine});
      file.close();
    });

    // Opening and closing are collective, so they stand apart from what may fail on one rank.
    std::optional<NetcdfFile> file;
    team.together([&] { file.emplace(target, team); });
    team.together([&] { forEachChunk("running", [&](Range range) { advance(range, *file); }); });
    team.together([&] { file->close(); });
    notFinite = team.sum(notFinite);
    team.together([&] {
      if (pending) {
        pending->commit();
        report();
      }
    });
  }

private:
  void forEachChunk(const char *stage, const std::function<void(Range)> &visit) {
    progress.emplace(stage, team.rank() == 0);
    forEachRange(binding.columns, width, [&](Range range) {
      if (range.first / width % team.size() == team.rank() && !team.anotherFailed()) {
        showProgress(range, 0);
        visit(range);
      }
    });
    progress.reset();
  }

  void showProgress(Range range, double shareOfChunk) {
    progress->report((range.first + shareOfChunk * range.count) / binding.columns);
  }

  /// Reads a chunk, unless it is the only one and has just been checked.
  void load(Range range) {
    if (loaded == range.first)
      return;
    if (!state || state->columns() != range.count)
      state.emplace(binding, range.count);
    state->load(range.first);
    loaded = range.first;
    std::vector<graupel_value> values;
    state->describe(0, values);
    if (library.gpu())
      static_cast<void>(Device(library));
    else
      context.reserve(values);
  }

  void advance(Range range, const NetcdfFile &file) {
    load(range);
    Stepper stepper(*state, binding, context);
    for (int64_t step = 0; step < options.steps && !team.anotherFailed(); ++step) {
      showProgress(range, static_cast<double>(step) / static_cast<double>(options.steps));
      stepper.step();
    }
    stepper.finish();
    notFinite += writeResults(file, binding, *state, range.first);
  }

  void report() const {
    std::cout << library->entry << ": " << binding.summary(binding.columns) << "\nWrote "
              << options.output << " after " << options.steps
              << (options.steps == 1 ? " step" : " steps");
    if (width < binding.columns)
      std::cout << ", in chunks of " << width << " columns";
    if (team.size() > 1)
      std::cout << ", on " << team.size() << " ranks";
    std::cout << "\n";
    if (notFinite > 0)
      warn(notFinite, " results are NaN or infinite");
  }

  const RunOptions &options;
  Team &team;
  Library library;
  Input input;
  Binding binding;
  Context context;
  std::optional<State> state;
  std::optional<Progress> progress;
  int64_t width = 0, loaded = -1, notFinite = 0;
};

} // namespace

void run(const RunOptions &options, const DataOptions &data, Team &team) {
  std::optional<Run> job;
  team.together([&] { job.emplace(options, data, team); });
  job->execute();
}

} // namespace graupel::runtime
