#include "runtime/files/Record.h"

#include "runtime/loading/Device.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace fs = std::filesystem;

namespace graupel::runtime {

/// In UTC and with no zone, which is how TALP's readers take it.
static std::string formatTime(std::time_t seconds) {
  std::tm parts{};
  return concat(std::put_time(gmtime_r(&seconds, &parts), "%Y-%m-%dT%H:%M:%S"));
}

static std::string now() {
  using namespace std::chrono;
  int64_t micro = duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
  return concat(formatTime(micro / 1000000), ".", std::setw(6), std::setfill('0'), micro % 1000000);
}

/// The first line that git prints; empty without git or a repository.
static std::string askGit(const std::string &arguments) {
  std::string command = "git " + arguments + " 2>/dev/null";
  // NOLINTNEXTLINE(bugprone-command-processor): it holds no text of the user's but hex digits.
  std::unique_ptr<FILE, int (*)(FILE *)> pipe(popen(command.c_str(), "r"), pclose);
  std::array<char, 256> line{};
  if (!pipe || !std::fgets(line.data(), line.size(), pipe.get()))
    return "";
  std::string text = line.data();
  return text.substr(0, text.find('\n'));
}

Recorder::Recorder(const RecordOptions &options, const std::vector<std::string> &inputs)
    : options(options), commit(options.commit) {
  if (keepsRecords()) {
    std::error_code problem;
    fs::create_directories(options.folder, problem);
    if (problem || access(options.folder.c_str(), W_OK) != 0)
      throw Error("cannot keep records in ", options.folder, ": ",
                  problem ? problem.message() : "it is not writable");
    if (commit.empty()) {
      commit = askGit("rev-parse --verify -q HEAD");
      branch = askGit("symbolic-ref --short -q HEAD");
      isDirty = !askGit("status --porcelain --untracked-files=no").empty();
    }
    if (!commit.empty() && commit.find_first_not_of("0123456789abcdef") == commit.npos)
      if (auto seconds = parseNumber(askGit("log -1 --format=%ct " + commit + " --")))
        commitTime = formatTime(static_cast<std::time_t>(*seconds));
  }
  if (!options.json.empty())
    pending.emplace(options.json, inputs);
}

static void write(PendingFile &pending, const std::string &name, const Json &contents) {
  std::ofstream file(pending.path());
  file << contents.dump(2, ' ', false, Json::error_handler_t::replace) << "\n";
  file.close();
  if (!file)
    throw Error("cannot write ", name, "; the disk may be full");
  pending.commit();
}

void Recorder::finish(const Json &everything) {
  if (pending)
    write(*pending, options.json, everything);
  pending.reset();
}

void Recorder::file(const fs::path &start, Json record) const {
  std::string time = now();
  record["timestamp"] = time;
  if (!commit.empty())
    record["metadata"] = {{"gitCommit", commit},
                          {"gitBranch", branch},
                          {"gitTimestamp", commitTime.empty() ? time : commitTime},
                          {"gitDirty", isDirty}};
  std::erase_if(time, [](char letter) { return letter == '-' || letter == ':'; });
  fs::path path = options.folder / start;
  path += concat("_", commit.empty() ? "" : asFileName(commit.substr(0, 7)) + "_", time, ".json");
  std::error_code reportedBelow;
  fs::create_directories(path.parent_path(), reportedBelow);
  PendingFile draft(path, {});
  write(draft, path, record);
}

std::string Recorder::machineOf(const Library &library) const {
  if (!options.machine.empty())
    return options.machine;
  return library.gpu() ? Device(library).name() : processorName();
}

std::string variantOf(const Library &library) {
  std::string stem = fs::path(library.path()).stem();
  return stem.starts_with("lib") && stem.size() > 3 ? stem.substr(3) : stem;
}

Json describe(const Library &library) {
  return {{"library", library.path()},
          {"variant", variantOf(library)},
          {"entry", library->entry},
          {"kind", library->kind},
          {"target", library->target},
          {"precision", library.precision()},
          {"math", library->math},
          {"schedule", library->schedule},
          {"dropped_guards", split(library->dropped_guards, ',')},
          {"profile", library.profile() != nullptr}};
}

std::string describe(const Input &input) {
  return input.options().paths.empty() ? input.file().globals().text("title")
                                       : join(input.options().paths);
}

std::string asFileName(const std::string &text) {
  constexpr size_t longest = 60;
  std::string name;
  for (unsigned char letter : text)
    if (bool isPlain = std::isalnum(letter) != 0; isPlain || !name.ends_with('_'))
      name += isPlain ? static_cast<char>(letter) : '_';
  return name.empty() ? "_" : name.substr(0, longest);
}

} // namespace graupel::runtime
