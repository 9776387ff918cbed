#include "codegen/library/FortranBuild.h"

#include "codegen/library/BaselineWrapper.h"
#include "ir/support/Workshop.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace graupel;

/// The compiler runs in another folder.
static std::string absolute(StringRef path) {
  SmallString<128> full = path;
  std::ignore = sys::fs::make_absolute(full);
  return full.str().str();
}

static bool changesKinds(StringRef word) {
  return word.starts_with("-fdefault-") || word.starts_with("-freal-") ||
         word.starts_with("-finteger-") || word == "-r8" || word == "-i8";
}

/// With these on its link line, a compiler adds start-up code that changes the floating-point mode
/// of any program that loads the library.
static bool setsModeAtStartUp(StringRef word) {
  return is_contained({"-ffast-math", "-Ofast", "-funsafe-math-optimizations", "-mdaz-ftz",
                       "-mpc32", "-mpc64", "-mpc80"},
                      word);
}

/// Reads -march=NAME, -mcpu=NAME and -mFEATURE, where LLVM knows the name.
static void noteProcessor(StringRef word, graupel::Target &target) {
  if (word.consume_front("-march=") || word.consume_front("-mcpu=")) {
    if (auto named = expectedToOptional(graupel::Target::parse(("cpu:" + word).str())))
      target = *named;
  } else if (word.consume_front("-mno-")) {
    target.features.erase(word);
  } else if (word.consume_front("-m")) {
    target.features.insert(word);
  }
}

Expected<FortranBuild> FortranBuild::parse(StringRef commandText, const Target &target) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(commandText, saver, words);
  if (words.empty())
    return createStringError("--fc names no compiler; write, for example, --fc='gfortran -O3'");

  FortranBuild build;
  build.commandText = commandText;
  build.target = target;
  for (size_t i = 0; i < words.size(); ++i) {
    StringRef word = words[i];
    noteProcessor(word, build.target);
    if (changesKinds(word)) {
      build.kindFlags.push_back(word.str());
    } else if (i > 0 && (word.starts_with("-D") || word.starts_with("-I"))) {
      StringRef value = word.size() == 2 && i + 1 < words.size() ? words[++i] : word.drop_front(2);
      (word[1] == 'D' ? build.defines : build.includeDirs).push_back(value.str());
    } else {
      build.command.push_back(i == 0 && word.contains('/') ? absolute(word) : word.str());
    }
  }
  return build;
}

bool FortranBuild::flushesSubnormals() const {
  bool flushes = false;
  for (StringRef word : command)
    if (word == "-fno-fast-math" || (setsModeAtStartUp(word) && !word.starts_with("-mpc")))
      flushes = word != "-fno-fast-math";
  return flushes;
}

/// Nothing outside its module can call a PRIVATE procedure. Returns, for each source that defines
/// one, its text with a further procedure before that one.
static Expected<std::map<std::string, std::string>> openPrivate(ArrayRef<NativeSource> sources,
                                                                const Signature &signature) {
  std::map<const NativeSource *, std::map<unsigned, size_t, std::greater<>>> places;
  auto procedures = signature.procedures();
  for (auto [position, procedure] : enumerate(procedures)) {
    if (procedure->privateAt.empty())
      continue;
    auto [file, digits] = StringRef(procedure->privateAt).rsplit(':');
    auto isIt = [file = file](const auto &source) {
      return sys::path::filename(source.path) == file;
    };
    unsigned line = 0;
    if (count_if(sources, isIt) != 1 || !to_integer(digits, line))
      return createStringError("a baseline cannot reach the PRIVATE procedure '" + procedure->name +
                               "' in " + file +
                               ", which is included or has a namesake; make it public");
    places[find_if(sources, isIt)][line] = position;
  }
  std::map<std::string, std::string> copies;
  for (const auto &[source, lines] : places) {
    auto file = MemoryBuffer::getFile(source->path);
    if (!file)
      return createFileError(source->path, file.getError());
    std::string &text = copies[source->path] = source->excerpt.value_or((*file)->getBuffer().str());
    for (auto [line, position] : lines) {
      size_t start = source->excerpt ? text.find(formatv("!line {0}\n", line).str()) : 0;
      assert(start != std::string::npos && "an excerpt holds the procedures that were lifted");
      for (unsigned passed = 1; !source->excerpt && passed < line; ++passed)
        start = text.find('\n', start) + 1;
      text.insert(start, writePrivateAccess(signature, position));
    }
  }
  return copies;
}

Expected<std::vector<std::string>> FortranBuild::compile(const Workshop &workshop,
                                                         const Signature &signature) const {
  std::vector<std::string> compiler = command;
  compiler.emplace_back("--version");
  Expected<std::string> version = workshop.run(compiler);
  if (!version)
    return createStringError("--fc: " + toString(version.takeError()));
  compiler.back() = "-fPIC";
  // Large locals would be static, and a library's procedures would not be inlined in each other.
  if (StringRef(*version).contains("GNU Fortran"))
    append_values(compiler, "-frecursive", "-fno-semantic-interposition");

  std::vector<std::string> linker;
  for (const std::string &word : compiler)
    if (word == "-Ofast")
      linker.emplace_back("-O3");
    else if (!setsModeAtStartUp(word))
      linker.push_back(word);

  auto compileOne = [&](const std::string &source, ArrayRef<std::string> flags) {
    std::vector<std::string> step = compiler;
    linker.push_back(formatv("fortran{0}.o", linker.size()));
    append_range(step, flags);
    append_values(step, "-c", source, "-o", linker.back());
    return workshop.run(step).takeError();
  };
  auto copies = openPrivate(sources, signature);
  if (!copies)
    return copies.takeError();
  // Fortran 2008 has no address for a procedure that C cannot call.
  if (!copies->empty())
    erase_if(compiler, [](StringRef word) { return word.starts_with("-std=f20"); });
  for (const NativeSource &source : sources) {
    std::string path = absolute(source.path);
    std::vector<std::string> own = {"-I."};
    auto copy = copies->find(source.path);
    if (copy != copies->end() || source.excerpt) {
      own.push_back("-I" + sys::path::parent_path(path).str());
      path = "copy-" + sys::path::filename(path).str() + (source.excerpt ? ".f90" : "");
      if (Error error =
              workshop.write(path, copy != copies->end() ? copy->second : *source.excerpt))
        return error;
    }
    append_range(own, source.flags);
    if (Error error = compileOne(path, own))
      return error;
  }

  // The user's flags on the form or the standard of the sources do not apply to the wrapper.
  erase_if(compiler, [](StringRef word) {
    return word.starts_with("-std=") || word.starts_with("-ffixed-") || word.starts_with("-W");
  });
  Expected<std::string> wrapper = writeBaselineWrapper(signature);
  if (!wrapper)
    return wrapper.takeError();
  if (Error error = workshop.write("wrapper.f90", *wrapper))
    return error;
  if (Error error = compileOne("wrapper.f90", {}))
    return error;
  return linker;
}
