#include "frontend/Flang.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace graupel::frontend;

static std::string makeAbsolute(StringRef path) {
  SmallString<128> absolute(path);
  return llvm::sys::fs::make_absolute(absolute) ? path.str() : absolute.str().str();
}

static std::string readFile(const Twine &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

/// Returns the wait status, or -1 with `errno` set. LLVM's own launcher cannot change folder, and
/// Flang would pick up any stale module file in the current one.
static int spawn(std::vector<std::string> &arguments, const char *folder, const char *log) {
  std::vector<char *> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string &argument : arguments)
    pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  pid_t child = 0;
  int error = posix_spawn(&child, pointers.front(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    errno = error;
    return -1;
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      return -1;
  return status;
}

Flang::~Flang() {
  if (!folder.empty())
    std::ignore = llvm::sys::fs::remove_directories(folder);
}

InFlightDiagnostic Flang::error() { return emitError(UnknownLoc::get(&context)); }

FailureOr<std::string> Flang::run(StringRef path, ArrayRef<StringRef> action) {
  if (!llvm::sys::fs::is_regular_file(path))
    return error() << "cannot read '" << path << "': there is no such file";
  if (folder.empty()) {
    SmallString<128> created;
    if (std::error_code code = llvm::sys::fs::createUniqueDirectory("graupel-flang", created))
      return error() << "cannot create a temporary folder: " << code.message();
    folder = makeAbsolute(created);
  }

  std::vector<std::string> arguments = {
      std::string(GRAUPEL_LLVM_BIN) + "/flang", "-fc1", "-cpp", "-w", "-I.", "-o", "output"};
  arguments.insert(arguments.end(), action.begin(), action.end());
  for (const std::string &define : options.defines)
    arguments.insert(arguments.end(), {"-D", define});
  for (const std::string &include : options.includeDirs)
    arguments.insert(arguments.end(), {"-I", makeAbsolute(include)});
  arguments.push_back(makeAbsolute(path));

  int status = spawn(arguments, folder.c_str(), "log");
  if (status < 0)
    return error() << "cannot run " << arguments.front() << ": " << std::strerror(errno)
                   << "; install Flang 22";
  if (status != 0)
    return error() << "Flang cannot compile '" << path << "':\n"
                   << StringRef(readFile(folder + "/log")).rtrim();
  return readFile(folder + "/output");
}

FailureOr<std::vector<std::string>> Flang::sortSources() {
  const std::vector<std::string> &paths = options.sources;
  if (paths.size() <= 1)
    return paths;

  // Flang's normalised text has one statement a line, in lower case, without comments.
  llvm::Regex defines("^ *module *([a-z0-9_]+) *$");
  llvm::Regex uses("^ *(use *(, *non_intrinsic *)?(::)?|submodule *\\() *([a-z0-9_]+) *([,:)]|$)");
  llvm::StringMap<size_t> definers;
  std::vector<std::vector<std::string>> needs(paths.size());
  for (auto [file, path] : llvm::enumerate(paths)) {
    FailureOr<std::string> text = run(path, {"-E", "-fno-reformat"});
    if (failed(text))
      return failure();
    statements[path] = StringRef(*text).lower();
    llvm::replace(*text, ';', '\n');
    for (StringRef line : llvm::split(*text, '\n')) {
      SmallVector<StringRef, 6> match;
      if (uses.match(line, &match))
        needs[file].push_back(match[4].str());
      else if (defines.match(line, &match) && !match[1].starts_with("procedure") &&
               definers.try_emplace(match[1], file).first->second != file)
        return error() << "module '" << match[1] << "' is defined in both '"
                       << paths[definers[match[1]]] << "' and '" << path << "'; give only one";
    }
  }

  // Files in a cycle come out in some order, and Flang names the module that it misses.
  std::vector<std::string> sorted;
  std::vector<bool> seen(paths.size());
  std::function<void(size_t)> visit = [&](size_t file) {
    if (seen[file])
      return;
    seen[file] = true;
    for (const std::string &module : needs[file])
      if (auto definer = definers.find(module); definer != definers.end())
        visit(definer->second);
    sorted.push_back(paths[file]);
  };
  for (size_t file = 0; file < paths.size(); ++file)
    visit(file);
  return sorted;
}

bool Flang::mayMention(StringRef path, StringRef word) const {
  auto found = statements.find(path);
  return found == statements.end() || StringRef(found->second).contains(word);
}

FailureOr<std::vector<std::string>> graupel::sortFortranSources(const LiftOptions &options,
                                                                MLIRContext &context) {
  return Flang(options, context).sortSources();
}
