// What graupel-run does. Each command prints to standard output, and refuses with an Error.
#ifndef GRAUPEL_RUNTIME_COMMANDS_COMMANDS_H
#define GRAUPEL_RUNTIME_COMMANDS_COMMANDS_H

#include "runtime/files/Record.h"
#include "runtime/loading/Binding.h"
#include "runtime/support/Team.h"

namespace graupel::runtime {

/// The data, and how a library's arguments are bound to it.
struct DataOptions {
  InputOptions input;
  BindingOptions binding;
};

struct RunOptions {
  std::string library, output, commandLine;
  int64_t steps = 1;
  std::optional<int64_t> memory; ///< In bytes, for each rank.
  int64_t chunkColumns = 0;      ///< 0 lets the memory decide.
};

struct VerifyOptions {
  std::string library, reference, referenceF32, against, againstF32;
  bool exact = false;
  bool branches = false; ///< List every condition of the source.
  int64_t steps = 1;
  /// Whether to test another order of the columns. By default, if loops were assumed parallel.
  std::optional<bool> permutes;
  std::map<std::string, std::string> terms;
  RecordOptions records;
};

struct BenchOptions {
  std::vector<std::string> libraries;
  int64_t columns = 0; ///< 0 for the input's own.
  int64_t repeats = 100, warmup = 5, nproma = 32;
  bool blocks = false;   ///< Call generated libraries block by block too.
  bool weak = false;     ///< The columns are those of each thread, or of each rank with a GPU.
  bool transfer = false; ///< A GPU's arrays come from the host and go back in each call.
  std::vector<std::string> sweeps; ///< Each KEY=VALUE,VALUE...
  RecordOptions records;
};

void run(const RunOptions &options, const DataOptions &data, Team &team);
void verify(const VerifyOptions &options, const DataOptions &data);
void bench(const BenchOptions &options, const DataOptions &data, Team &team);
void info(const std::string &path);
void convert(const InputOptions &options, const std::string &output);
void generate(const CloudOptions &options, const std::string &output);

} // namespace graupel::runtime

#endif
