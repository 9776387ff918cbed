// The command line of graupel-run. docs/running.md is its manual.
#include "runtime/commands/Commands.h"
#include "runtime/icon/Icon.h"
#include "runtime/support/Error.h"

#include <CLI/CLI.hpp>
#include <iostream>

using namespace graupel::runtime;

static CLI::Range atLeast(int64_t least, int64_t most = INT32_MAX) {
  CLI::Range range(least, most);
  range.description("");
  return range;
}

/// Adds a repeatable option whose values are NAME=TEXT.
static void addPairs(CLI::App &command, const std::string &option, const std::string &form,
                     std::map<std::string, std::string> &pairs, const std::string &help) {
  auto store = [=, &pairs](const std::vector<std::string> &items) {
    for (const std::string &item : items) {
      size_t equals = item.find('=');
      if (equals == 0 || equals == std::string::npos || equals + 1 == item.size())
        throw UsageError(option, " takes ", form, ", not '", item, "'");
      pairs[lowerCase(item.substr(0, equals))] = item.substr(equals + 1);
    }
  };
  command.add_option_function<std::vector<std::string>>(option, store, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

/// `Path` is one name, or a list for an option that may be repeated.
template <typename Path>
static CLI::Option *addPath(CLI::App &command, const std::string &option, Path &path,
                            const std::string &help) {
  return command.add_option(option, path, help)->type_name("FILE")->check([](const auto &text) {
    return text.empty() ? "the file name is empty" : "";
  });
}

/// The options of the generated field, which exclude `input`.
static void addCloudOptions(CLI::App &command, CloudOptions &clouds, CLI::Option *input,
                            bool withColumns) {
  std::vector options{
      command.add_option("--levels", clouds.levels, "Levels (90)")->check(atLeast(2, 10000)),
      command.add_option("--cloud-cover", clouds.cover, "The share of cloudy columns (0.5)")
          ->check([](const std::string &text) {
            double cover = parseNumber(text).value_or(-1);
            return cover >= 0 && cover <= 1 ? "" : "must lie between 0 and 1";
          }),
      command.add_flag("--scattered", clouds.scattered, "Scatter the clouds, in place of clumps"),
      command.add_option("--seed", clouds.seed, "The seed (1)")};
  if (withColumns)
    options.push_back(
        command.add_option("--columns", clouds.columns, "Columns (2048)")->check(atLeast(1)));
  for (CLI::Option *option : options) {
    option->group("Generated clouds");
    if (input)
      option->excludes(input);
  }
}

static void addDataOptions(CLI::App &command, DataOptions &data, bool withColumns) {
  InputOptions &input = data.input;
  BindingOptions &binding = data.binding;
  command.option_defaults()->group("Input");
  CLI::Option *file = addPath(command, "--input", input.paths,
                              "NetCDF or a capture; may be repeated (default: generated clouds)")
                          ->allow_extra_args(false);
  addPath(command, "--heights", input.heights, "A second file, with the heights")->needs(file);
  command.add_option("--time", input.time,
                     "The time index, or a capture's group of calls, from 0 (0)");
  command.add_option("--level-dim", input.levelDimension, "The vertical dimension's name");
  command
      .add_option_function<std::string>(
          "--level-order", [&](const auto &order) { input.bottomUp = order == "bottom-up"; },
          "How the file stores its levels (default: as its heights say)")
      ->check(CLI::IsMember({"top-down", "bottom-up"}));

  command.option_defaults()->group("Arguments");
  command.add_option("--dt", binding.dt, "The time step in seconds (30)");
  command.add_option("--qnc", binding.qnc, "Cloud droplets per cubic metre (100)");
  addPairs(command, "--map", "NAME=VARIABLE", input.names, "Read an argument from this variable");
  addPairs(command, "--set", "NAME=VALUE", binding.settings,
           "A number, true, false, columns, levels or levels+1");
  addPairs(command, "--shape", "NAME=N,M", binding.shapes,
           "The extents of an array not in the file");
  addPath(command, "--manifest", binding.manifest,
          "Names, units, defaults and budgets, in place of the library's");
  command.add_flag_callback(
      "--independent-columns", [&] { binding.independentColumns = input.joinsAnyCalls = true; },
      "The kernel may be called on any part of the columns, though that is not proved");
  command.add_flag("--levels-first", binding.levelsFirst,
                   "The kernel's arrays are (levels, columns)");
  addCloudOptions(command, input.clouds, file, withColumns);
}

static void addRecordOptions(CLI::App &command, RecordOptions &records) {
  command.option_defaults()->group("Records");
  addPath(command, "--json", records.json, "Also write the figures here");
  auto *folder =
      addPath(command, "--records", records.folder, "Add records for graupel report here")
          ->type_name("DIR");
  command.add_option("--machine", records.machine, "Its name (default: the processor's or GPU's)");
  command.add_option("--commit", records.commit, "What is measured (default: git's HEAD)")
      ->needs(folder);
}

static void addRun(CLI::App &app, RunOptions &options, DataOptions &data) {
  CLI::App &command = *app.add_subcommand("run", "Run a library, and write its results");
  addPath(command, "LIB", options.library, "The library")->required();
  addPath(command, "--output", options.output, "The results, as NetCDF")->required();
  command.add_option("--steps", options.steps, "Time steps (1)")->check(atLeast(1));
  command.add_option("--memory", options.memory, "The memory budget of each rank (512M)")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  command
      .add_option("--chunk-columns", options.chunkColumns,
                  "Columns in each call, whatever the budget")
      ->check(atLeast(1));
  addDataOptions(command, data, true);
}

static void addVerify(CLI::App &app, VerifyOptions &options, DataOptions &data) {
  CLI::App &command = *app.add_subcommand("verify", "Check a library's results");
  addPath(command, "LIB", options.library, "The library")->required();
  auto *reference = addPath(command, "--reference", options.reference, "The expected results");
  auto *single = addPath(command, "--reference-f32", options.referenceF32,
                         "The reference's own f32 results, which set the f32 tolerance");
  addPath(command, "--against", options.against, "Another library")->excludes(reference);
  addPath(command, "--against-f32", options.againstF32, "Its f32 build, to set the f32 tolerance")
      ->excludes(single);
  command.add_flag("--exact", options.exact, "Demand equal bits");
  command.add_option("--steps", options.steps, "Time steps (1)")->check(atLeast(1));
  command.add_flag("--branches", options.branches, "List how often each condition holds");
  command.add_flag_function(
      "--permute-columns,!--no-permute-columns",
      [&](int64_t count) { options.permutes = count > 0; },
      "Test that the columns' order does not matter (default after --assume-parallel)");
  addPairs(command, "--terms", "RESULT=A*B+C", options.terms,
           "Judge a signed sum against the sizes of these terms");
  addRecordOptions(command, options.records);
  addDataOptions(command, data, true);
}

static void addBench(CLI::App &app, BenchOptions &options, DataOptions &data) {
  CLI::App &command = *app.add_subcommand("bench", "Time libraries side by side");
  command.add_option("LIB", options.libraries, "The libraries")->required()->type_name("FILE");
  auto *columns = command.add_option("--columns", options.columns, "Repeat the input to this size")
                      ->check(atLeast(1));
  command
      .add_option_function<std::string>(
          "--grid", [&](const auto &name) { options.columns = icon::gridColumns(name); },
          "Repeat the input to the size of an ICON grid, such as R2B6")
      ->excludes(columns);
  command.add_option("--repeats", options.repeats, "Timed calls (100)")->check(atLeast(1));
  command.add_option("--warmup", options.warmup, "Calls discarded first (5)")->check(atLeast(0));
  command.add_option("--nproma", options.nproma, "Columns in a block (32)")->check(atLeast(1));
  command.add_flag("--blocks", options.blocks, "Call generated libraries block by block too");
  command.add_flag("--transfer", options.transfer, "Copy a GPU's arrays from and to the host too");
  command
      .add_option("--sweep", options.sweeps,
                  "Repeat for each value of columns, grid, nproma, cloud-cover, threads or ranks")
      ->type_name("KEY=A,B")
      ->allow_extra_args(false);
  command.add_flag("--weak", options.weak, "The columns are for each thread, or rank with a GPU");
  addRecordOptions(command, options.records);
  addDataOptions(command, data, false);
}

static void addConvert(CLI::App &app, InputOptions &input, std::string &output) {
  CLI::App &command = *app.add_subcommand("convert", "Write a capture as NetCDF");
  addPath(command, "CAPTURE", input.paths, "Its folder, or some of its files")->required();
  addPath(command, "--output", output, "The NetCDF file")->required();
  command.add_option("--time", input.time, "The group of calls, from 0 (0)");
  command.add_flag("--independent-columns", input.joinsAnyCalls,
                   "Join the calls, though their columns are not proved independent");
}

static void execute(int argc, char **argv, Team &team) {
  DataOptions data;
  RunOptions runOptions;
  VerifyOptions verifyOptions;
  BenchOptions benchOptions;
  std::string path;
  runOptions.commandLine = join(std::span(argv, argc), " ");

  CLI::App app("Runs, checks and times the libraries that graupel-opt builds.", "graupel-run");
  app.set_version_flag("--version", "graupel-run " GRAUPEL_VERSION);
  app.require_subcommand(0, 1);
  addRun(app, runOptions, data);
  addVerify(app, verifyOptions, data);
  addBench(app, benchOptions, data);
  addPath(*app.add_subcommand("info", "Describe a library"), "LIB", path, "The library")
      ->required();
  addConvert(app, data.input, path);
  CLI::App &generator = *app.add_subcommand("generate", "Write a synthetic cloud field");
  addPath(generator, "--output", path, "The field, as NetCDF")->required();
  addCloudOptions(generator, data.input.clouds, nullptr, true);

  bool answered = false;
  team.together([&] {
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success &request) {
      answered = team.rank() > 0 || app.exit(request) == 0;
      return;
    } catch (const CLI::ParseError &mistake) {
      throw UsageError(mistake.what());
    }
    if (app.get_subcommands().empty())
      throw UsageError("give a command: run, verify, bench, info, convert or generate");
    if (team.size() > 1 && !app.got_subcommand("run") && !app.got_subcommand("bench"))
      throw UsageError("only 'run' and 'bench' work on several MPI ranks");
    if (data.input.time < 0)
      throw Error("time index ", data.input.time, " is out of range: --time counts from 0");
  });

  if (answered)
    return;
  if (app.got_subcommand("run"))
    run(runOptions, data, team);
  else if (app.got_subcommand("verify"))
    verify(verifyOptions, data);
  else if (app.got_subcommand("bench"))
    bench(benchOptions, data, team);
  else if (app.got_subcommand("info"))
    info(path);
  else if (app.got_subcommand("convert"))
    convert(data.input, path);
  else
    generate(data.input.clouds, path);
  if (!std::cout.flush())
    throw Error("cannot write to standard output");
}

static int fail(int status, const char *message, const char *hint = "") {
  std::cout.flush();
  std::cerr << concat("graupel-run: error: ", message, hint, "\n");
  return status;
}

int main(int argc, char **argv) {
  std::optional<Team> team;
  int status = 0;
  try {
    execute(argc, argv, team.emplace());
  } catch (const ReportedElsewhere &) {
    status = 1;
  } catch (const UsageError &error) {
    status = fail(2, error.what(), " (see --help)");
  } catch (const std::bad_alloc &) {
    status = fail(1, "out of memory; use fewer columns, or lower --memory");
  } catch (const std::exception &error) {
    status = fail(1, error.what());
  }
  if (team)
    status = team->finish(status);
  // After a failed write, HDF5's exit handler can crash on the file that it could not close.
  if (status != 0)
    std::_Exit(status);
  return 0;
}
