#include "runtime/support/PendingFile.h"

#include "runtime/support/Error.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <random>
#include <unistd.h>

namespace fs = std::filesystem;

namespace graupel::runtime {

static std::atomic<const char *> unfinished;

static void removeAndDie(int signal) {
  if (const char *path = unfinished.load())
    unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

PendingFile::PendingFile(const std::string &destination, const std::vector<std::string> &inputs) {
  std::error_code problem;
  for (const std::string &input : inputs)
    if (fs::equivalent(destination, input, problem))
      throw Error("writing ", destination, " would overwrite the input ", input,
                  "; choose another name");
  fs::path resolved = fs::weakly_canonical(fs::absolute(destination, problem), problem);
  if (problem)
    throw Error("cannot write '", destination, "': ", problem.message());
  if (fs::exists(resolved, problem) && !fs::is_regular_file(resolved, problem))
    throw Error("cannot write ", destination, ": it exists and is not a regular file");

  target = resolved;
  temporary = resolved.parent_path() / concat(".graupel-", std::random_device()(), ".partial");
  int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0)
    throw Error("cannot write ", destination, ": ", std::strerror(errno));
  close(descriptor);

  unfinished = temporary.c_str();
  for (int signal : {SIGHUP, SIGINT, SIGPIPE, SIGTERM})
    if (std::signal(signal, removeAndDie) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN); // A limit on file sizes then fails a write, as a full disk does.
}

PendingFile::~PendingFile() {
  if (unfinished.exchange(nullptr))
    unlink(temporary.c_str());
}

void PendingFile::commit() {
  std::error_code absent;
  if (fs::file_status earlier = fs::status(target, absent); !absent)
    fs::permissions(temporary, earlier.permissions(), absent);
  if (std::rename(temporary.c_str(), target.c_str()) != 0)
    throw Error("cannot write ", target, ": ", std::strerror(errno));
  unfinished = nullptr;
}

std::string existingFile(const std::string &path, const char *role) {
  if (access(path.c_str(), R_OK) != 0)
    throw Error("cannot open the ", role, " ", path, ": ", std::strerror(errno));
  if (!fs::is_regular_file(path))
    throw Error("cannot open the ", role, " ", path, ": it is not a regular file");
  return fs::canonical(path);
}

} // namespace graupel::runtime
