#include "frontend/sources/Flang.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace graupel::frontend;

static std::string makeAbsolute(StringRef path) {
  SmallString<128> absolute(path);
  return llvm::sys::fs::make_absolute(absolute) ? path.str() : absolute.str().str();
}

InFlightDiagnostic Flang::error() { return emitError(UnknownLoc::get(&context)); }

FailureOr<std::string> Flang::run(StringRef path, ArrayRef<StringRef> action) {
  if (!llvm::sys::fs::is_regular_file(path))
    return error() << "cannot read '" << path << "': there is no such file";
  if (llvm::Error failure = workshop.isOpen() ? llvm::Error::success() : workshop.open())
    return error() << llvm::toString(std::move(failure));

  std::vector<std::string> arguments = {
      std::string(GRAUPEL_LLVM_BIN) + "/flang", "-fc1", "-cpp", "-w", "-I.", "-o", "output"};
  arguments.insert(arguments.end(), action.begin(), action.end());
  for (const std::string &define : options.defines)
    arguments.insert(arguments.end(), {"-D", define});
  for (const std::string &include : options.includeDirs)
    arguments.insert(arguments.end(), {"-I", makeAbsolute(include)});
  arguments.push_back(makeAbsolute(path));

  llvm::Expected<std::string> text = workshop.run(arguments);
  if (text)
    text = workshop.read("output");
  if (text)
    return std::move(*text);
  std::string reason = llvm::toString(text.takeError());
  if (StringRef log = reason; log.consume_front(arguments.front() + " failed:"))
    return error() << "Flang cannot compile '" << path << "':" << log;
  return error() << reason << (reason.starts_with("cannot run") ? "; install Flang 22" : "");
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
