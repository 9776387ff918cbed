#include "frontend/sources/CompileCommands.h"

#include "frontend/sources/Reading.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace graupel::frontend;

namespace {
struct Entry {
  std::string directory, file;
  std::optional<std::string> command;
  std::optional<std::vector<std::string>> arguments;
};

bool fromJSON(const json::Value &value, Entry &entry, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("directory", entry.directory) && object.map("file", entry.file) &&
         object.map("command", entry.command) && object.map("arguments", entry.arguments);
}
} // namespace

static bool isLauncher(StringRef word) {
  return is_contained({"ccache", "sccache", "distcc", "env"}, sys::path::filename(word)) ||
         (word.contains('=') && !word.starts_with("-"));
}

Expected<std::vector<CompileCommand>> graupel::frontend::readCompileCommands(StringRef path) {
  auto fail = [&](const Twine &reason) {
    return createStringError("cannot read '" + path + "': " + reason);
  };
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return fail(file.getError().message());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  Expected<std::vector<Entry>> entries = json::parse<std::vector<Entry>>(text, "commands");
  if (!entries)
    return fail("it is no compilation database in JSON: " + toString(entries.takeError()));

  std::vector<CompileCommand> commands;
  for (const Entry &entry : *entries) {
    if (!hasFortranSuffix(entry.file))
      continue;
    std::vector<std::string> words =
        entry.arguments ? *entry.arguments : splitWords(entry.command.value_or(""));
    auto compiler = find_if_not(words, isLauncher);
    if (compiler == words.end())
      return fail("the entry for '" + entry.file + "' has neither 'command' nor 'arguments'");
    CompileCommand &command = commands.emplace_back();
    command.folder = makeAbsolute(entry.directory, sys::path::parent_path(path));
    command.file = makeAbsolute(entry.file, command.folder);
    command.compiler =
        StringRef(*compiler).contains('/') ? makeAbsolute(*compiler, command.folder) : *compiler;
    std::copy_if(compiler + 1, words.end(), std::back_inserter(command.flags),
                 [](StringRef word) { return word.starts_with("-") || !hasFortranSuffix(word); });
  }
  if (commands.empty())
    return fail("it lists no Fortran file");
  return commands;
}
