#include "codegen/library/Workshop.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace graupel;

Workshop::~Workshop() {
  if (!folder.empty())
    std::ignore = sys::fs::remove_directories(folder);
}

Error Workshop::open() {
  SmallString<128> created;
  if (std::error_code code = sys::fs::createUniqueDirectory("graupel", created))
    return createStringError("cannot create a temporary folder: " + code.message() +
                             "; check TMPDIR");
  folder = created.str();
  return Error::success();
}

Error Workshop::write(StringRef name, StringRef contents) const {
  std::error_code code;
  raw_fd_ostream out(path(name), code);
  if (!code) {
    out << contents;
    out.close();
    code = out.error();
    out.clear_error();
  }
  return code ? createFileError(path(name), code) : Error::success();
}

Expected<std::string> Workshop::read(StringRef name) const {
  auto file = MemoryBuffer::getFile(path(name));
  if (!file)
    return createFileError(path(name), file.getError());
  return (*file)->getBuffer().str();
}

// LLVM's own ExecuteAndWait cannot set the working folder.
Expected<std::string> Workshop::run(ArrayRef<std::string> command) const {
  std::vector<std::string> words = command.vec();
  std::vector<char *> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    return createStringError("cannot run " + command.front() + ": " + sys::StrError(failure));

  int status = 0;
  bool ended = sys::RetryAfterSignal(-1, waitpid, child, &status, 0) == child;
  Expected<std::string> log = read("log");
  if (log && (!ended || status != 0))
    return createStringError(command.front() + " failed:\n" + StringRef(*log).rtrim());
  return log;
}
