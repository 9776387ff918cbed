#include "ir/support/Workshop.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <future>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace graupel;

void Workshop::close() {
  if (!isOpen())
    return;
  std::ignore = sys::fs::remove_directories(std::exchange(folder, ""));
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Error Workshop::open() {
  sigemptyset(&held);
  for (int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&held, number);
  }
  pthread_sigmask(SIG_BLOCK, &held, &before);
  SmallString<128> created;
  std::error_code code = sys::fs::createUniqueDirectory("graupel", created);
  if (!code)
    code = sys::fs::make_absolute(created);
  if (code) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return createStringError("cannot create a temporary folder: " + code.message() +
                             "; check TMPDIR");
  }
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

/// Waits for the child, and passes on to it any signal of `held`. Returns that signal, or 0.
static int await(pid_t child, sigset_t held, int &status) {
  // SIGCHLD ends the wait at once. The time limit is for when another thread takes it.
  constexpr timespec kPatience = {0, 20'000'000};
  sigset_t before;
  sigaddset(&held, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  int interruption = 0;
  while (waitpid(child, &status, WNOHANG) == 0)
    if (int number = sigtimedwait(&held, nullptr, &kPatience); number > 0 && number != SIGCHLD)
      kill(child, interruption = number);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return interruption;
}

// LLVM's own ExecuteAndWait cannot set the working folder, nor can posix_spawn before glibc 2.29.
Expected<std::string> Workshop::run(ArrayRef<std::string> command) const {
  ErrorOr<std::string> program = sys::findProgramByName(command.front());
  if (std::error_code code =
          program ? sys::fs::access(*program, sys::fs::AccessMode::Execute) : program.getError())
    return createStringError("cannot run " + command.front() + ": " + code.message());
  std::vector<std::string> words = {"/bin/sh", "-c", R"(cd "$0" && exec "$@")", folder};
  append_range(words, command);
  std::vector<char *> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path("log").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  int failure = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    return createStringError("cannot run " + command.front() + ": " + sys::StrError(failure));

  int status = -1;
  if (int interruption = await(child, held, status)) {
    // It stays pending until the caller has given up, and the folder is gone.
    raise(interruption);
    return createStringError(command.front() + " was interrupted");
  }
  Expected<std::string> log = read("log");
  if (log && status != 0)
    return createStringError(command.front() + " failed:\n" + StringRef(*log).rtrim());
  return log;
}

bool Workshop::runInProcess(function_ref<void()> work) {
  constexpr unsigned kStackBytes = 64 << 20;
  constexpr timespec kNoWait = {};
  CrashRecoveryContext::Enable();
  std::future<bool> survived = std::async(std::launch::async, [&] {
    return CrashRecoveryContext().RunSafelyOnThread(work, kStackBytes);
  });
  while (survived.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
    if (int number = sigtimedwait(&held, nullptr, &kNoWait); number > 0) {
      close();
      raise(number);
    }
  CrashRecoveryContext::Disable();
  return survived.get();
}
