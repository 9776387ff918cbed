#include "frontend/sources/Reading.h"

#include "frontend/sources/Dialects.h"
#include "ir/support/Installation.h"
#include "ir/support/Workshop.h"

#include "flang/Parser/parsing.h"
#include "flang/Parser/unparse.h"
#include "flang/Support/LangOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace graupel;
using namespace graupel::frontend;
namespace parser = Fortran::parser;
using Fortran::common::LanguageFeature;

bool frontend::hasFixedFormSuffix(StringRef path) {
  return is_contained({".f", ".for", ".ftn", ".fpp", ".ff", ".f77"},
                      sys::path::extension(path).lower());
}

bool frontend::hasFortranSuffix(StringRef path) {
  return hasFixedFormSuffix(path) ||
         is_contained({".f90", ".f95", ".f03", ".f08", ".f18"}, sys::path::extension(path).lower());
}

namespace {
/// One run of Flang's preprocessor over a file, and then of its parser.
class Scan {
public:
  Scan(const std::string &path, const HostFlags &flags, ArrayRef<Macro> macros) {
    parser::Options options;
    options.isFixedForm = flags.isFixedForm.value_or(hasFixedFormSuffix(path));
    options.fixedFormColumns = static_cast<int>(flags.fixedColumns.value_or(72));
    options.features.Enable(LanguageFeature::OpenMP, flags.openMp);
    options.features.Enable(LanguageFeature::BackslashEscapes, flags.backslashEscapes);
    options.features.Enable(LanguageFeature::OldDebugLines, flags.debugLinesAreCode);
    options.features.Enable(LanguageFeature::XOROperator, flags.compiler.has_value());
    options.searchDirectories = flags.includeDirs;
    options.searchDirectories.push_back(graupel::getLlvmPrograms() + "/../include/flang");
    options.predefinitions.assign(macros.begin(), macros.end());
    isOpen = parsing.Prescan(path, options);
  }

  bool hasFailed() { return parsing.messages().AnyFatalError(); }
  StringRef getText() const {
    parser::CharBlock text = isOpen ? parsing.cooked().AsCharBlock() : parser::CharBlock();
    return {text.begin(), text.size()};
  }

  /// The tree, or null after an error.
  const parser::Program *parse() {
    if (hasFailed())
      return nullptr;
    // The parser would demand that a directive be one that Flang knows, and stand where it fits.
    blankDirectives({const_cast<char *>(getText().data()), getText().size()});
    parsing.Parse(nulls());
    if (!parsing.consumedWholeFile() && !hasFailed())
      parsing.messages().Say(
          parser::CharBlock(parsing.finalRestingPlace()),
          parser::MessageFixedText("not understood", 14, parser::Severity::Error));
    return hasFailed() || !parsing.parseTree() ? nullptr : &*parsing.parseTree();
  }

  /// The first few errors: the others mostly follow from them.
  std::string getErrors() {
    std::string text;
    raw_string_ostream out(text);
    parsing.messages().messages().remove_if([](const parser::Message &m) { return !m.IsFatal(); });
    parsing.messages().Emit(out, cooked, true, nullptr, 3);
    return StringRef(text).rtrim().str();
  }

  std::vector<std::string> getMissingIncludes() {
    std::vector<std::string> names;
    for (const parser::Message &message : parsing.messages().messages())
      if (std::string text = message.ToString(); StringRef(text).ends_with("' was not found"))
        names.push_back(StringRef(text).split('\'').second.rsplit('\'').first.str());
    return names;
  }

  /// Every file that was opened, the main one first.
  std::vector<const parser::SourceFile *> getFiles() const {
    std::vector<const parser::SourceFile *> files;
    for (parser::Provenance at(1); sources.IsValid(at);) {
      size_t offset = 0;
      const parser::SourceFile *file = sources.GetSourceFile(at, &offset);
      bool isStart = file && offset == 0 && sources.GetReplacedProvenance(at) == at;
      if (isStart && !is_contained(files, file))
        files.push_back(file);
      at = at + (isStart ? std::max<size_t>(file->bytes(), 1) : 1);
    }
    return files;
  }

  std::optional<parser::SourcePosition> locate(const char *character) const {
    auto range = parsing.cooked().GetProvenanceRange(parser::CharBlock(character, 1));
    return range ? sources.GetSourcePosition(range->start()) : std::nullopt;
  }

private:
  parser::AllSources sources;
  parser::AllCookedSources cooked{sources};
  parser::Parsing parsing{cooked};
  bool isOpen = false;
};

/// Scans a file until Flang accepts it, or nothing is left to try.
class Reader {
public:
  Reader(const std::string &path, const HostFlags &flags, ArrayRef<Macro> predefined,
         IncludeFinder findInclude, const Workshop &root)
      : path(path), predefined(predefined), findInclude(findInclude), root(root) {
    reading.flags = flags;
  }
  Expected<Reading> read();

private:
  bool isFixedForm() const { return reading.flags.isFixedForm.value_or(hasFixedFormSuffix(path)); }
  Expected<std::unique_ptr<Scan>> scan(ArrayRef<Macro> compilerMacros);
  bool remedy(Scan &failed);
  void list(const Scan &accepted);

  std::string path;
  ArrayRef<Macro> predefined;
  IncludeFinder findInclude;
  Reading reading;
  bool hostPreprocesses = true;
  /// If some file needs mending: the text of each, to be laid out as they are under another root.
  std::map<std::string, std::string> copies;
  const Workshop &root;
};
} // namespace

static StringRef getContents(const parser::SourceFile &file) {
  return {file.content().data(), file.bytes()};
}

static StringRef getLine(const parser::SourceFile &file, int number) {
  return number < 1 ? ""
                    : getContents(file).substr(file.GetLineStartOffset(number)).split('\n').first;
}

Expected<std::unique_ptr<Scan>> Reader::scan(ArrayRef<Macro> compilerMacros) {
  std::vector<Macro> macros = compilerMacros.vec();
  append_range(macros, reading.flags.macros);
  if (copies.empty())
    return std::make_unique<Scan>(path, reading.flags, macros);
  for (const auto &[name, text] : copies) {
    std::ignore = sys::fs::create_directories(root.path(sys::path::parent_path(name)));
    if (Error error = root.write(name, "#line 1 \"" + name + "\"\n" + text))
      return error;
  }
  HostFlags flags = reading.flags;
  flags.includeDirs = {sys::path::parent_path(path).str()};
  append_range(flags.includeDirs, reading.flags.includeDirs);
  for (size_t folder = flags.includeDirs.size(); folder-- > 0;)
    flags.includeDirs.insert(flags.includeDirs.begin() + folder,
                             root.path(flags.includeDirs[folder]));
  return std::make_unique<Scan>(root.path(path), flags, macros);
}

/// Returns whether another scan may fare better.
bool Reader::remedy(Scan &failed) {
  bool hasChanged = false, needsCopies = !copies.empty();
  std::map<std::string, std::string> added;
  for (const std::string &name : failed.getMissingIncludes()) {
    std::optional<std::string> folder = findInclude(name);
    if (!folder || is_contained(reading.flags.includeDirs, *folder) ||
        is_contained(reading.omittedIncludes, name))
      continue;
    hasChanged = true;
    (folder->empty() ? reading.omittedIncludes : reading.flags.includeDirs)
        .push_back(folder->empty() ? name : *folder);
    if (folder->empty())
      added[makeAbsolute(name, sys::path::parent_path(path))] = "";
    needsCopies |= folder->empty();
  }
  for (const parser::SourceFile *file : failed.getFiles())
    if (!StringRef(file->path()).starts_with(root.path(""))) {
      std::string name = makeAbsolute(file->path());
      added[name] = blankOddities(getContents(*file), isFixedForm());
      if (added[name] != getContents(*file) && !copies.contains(name))
        hasChanged = needsCopies = true;
    }
  if (needsCopies)
    copies.merge(added);
  return hasChanged;
}

void Reader::list(const Scan &accepted) {
  Listing &listing = reading.listing = {accepted.getText().str(), {path}, {}};
  std::optional<parser::SourcePosition> last;
  unsigned file = 0;
  for (size_t offset = 0; offset < listing.text.size(); ++offset) {
    std::optional<parser::SourcePosition> at = accepted.locate(accepted.getText().data() + offset);
    bool isNewFile = at && (!last || &*last->path != &*at->path);
    bool isNewLine = at && (isNewFile || last->trueLineNumber != at->trueLineNumber);
    if (isNewFile) {
      std::string name = makeAbsolute(*at->path);
      file = find(listing.files, name) - listing.files.begin();
      if (file == listing.files.size())
        listing.files.push_back(name);
    }
    if (isNewLine || (at && at->column != last->column + 1))
      listing.runs.push_back(
          {offset, {file, static_cast<unsigned>(at->line), static_cast<unsigned>(at->column)}});
    if (isNewLine && isFixedForm() && !reading.flags.fixedColumns &&
        isCutOff(getLine(*at->sourceFile, at->trueLineNumber)))
      reading.warnings.emplace_back(
          offset, "the text after column 72 is ignored; say how long the host's lines are, as with "
                  "--fflags=-ffixed-line-length-132 or --fflags=-ffixed-line-length-72");
    if (isNewLine && hostPreprocesses &&
        swallowsNextLine(getLine(*at->sourceFile, at->trueLineNumber - 1), isFixedForm()))
      reading.warnings.emplace_back(
          offset, "this line is lifted, but gfortran's preprocessor (-cpp) joins it to the comment "
                  "above, which ends in a backslash; remove the backslash");
    if (at)
      last.emplace(*at);
    else if (last)
      ++last->column;
  }
}

Expected<Reading> Reader::read() {
  Expected<std::unique_ptr<Scan>> current = scan(predefined);
  while (current && (*current)->hasFailed() && remedy(**current))
    current = scan(predefined);
  if (!current)
    return current.takeError();
  bool namesCompiler = false;
  hostPreprocesses = reading.flags.preprocessesAll || any_of(sys::path::extension(path), isUpper);
  for (const parser::SourceFile *file : (*current)->getFiles()) {
    StringRef name = file->path(), text = getContents(*file);
    name.consume_front(root.path(""));
    if (sys::fs::exists(name))
      reading.filesRead.push_back(makeAbsolute(name));
    namesCompiler |=
        text.contains("__GFORTRAN__") || text.contains("__GNUC__") || text.contains("__flang");
  }
  list(**current);

  const parser::Program *tree = (*current)->parse();
  if (!tree) {
    std::string errors = (*current)->getErrors();
    if (!(*current)->getMissingIncludes().empty())
      errors += "\nname the folder of the included file with -I";
    else if (!reading.warnings.empty())
      errors += "\nline " + utostr(reading.listing.locate(reading.warnings.front().first).line) +
                ": " + reading.warnings.front().second;
    return createStringError(errors);
  }
  reading.outline = makeOutline(*tree, (*current)->getText());
  StringRef before = reading.listing.text;
  std::string text = (*current)->getText().str();

  if (namesCompiler && !reading.flags.compiler) {
    Expected<std::unique_ptr<Scan>> other = scan(HostCompiler().getMacros(false, false));
    if (!other)
      return other.takeError();
    if (StringRef seen = (*other)->getText(); seen != before)
      reading.warnings.emplace_back(
          std::mismatch(before.begin(), before.end(), seen.begin(), seen.end()).first -
              before.begin(),
          "gfortran has other predefined macros than Flang, and reads other text here; pass the "
          "host's flags with --fflags, and name its compiler with --host-compiler if that is not "
          "gfortran");
  }
  reading.listing.text = std::move(text);
  return std::move(reading);
}

/// Flang's parser recurses once for each level of nesting, and ends the process at its own faults.
template <typename Result>
static Expected<Result> runSafely(function_ref<Expected<Result>(const Workshop &)> work) {
  Workshop workshop;
  if (Error error = workshop.open())
    return error;
  std::optional<Expected<Result>> result;
  if (!workshop.runInProcess([&] { result.emplace(work(workshop)); }))
    return createStringError("its parser crashed");
  return std::move(*result);
}

Expected<Reading> frontend::readFortran(const std::string &path, const HostFlags &flags,
                                        ArrayRef<Macro> predefined, IncludeFinder findInclude) {
  auto read = [&](const HostFlags &tried) {
    return runSafely<Reading>([&](const Workshop &root) {
      return Reader(path, tried, predefined, findInclude, root).read();
    });
  };
  Expected<Reading> reading = read(flags);
  if (reading || flags.isFixedForm || !hasFixedFormSuffix(path))
    return reading;
  HostFlags free = flags;
  free.isFixedForm = false;
  std::optional<Reading> other = expectedToOptional(read(free));
  if (!other)
    return reading;
  consumeError(reading.takeError());
  other->warnings.emplace_back(StringRef::npos,
                               "the file's suffix means fixed form, but it is valid only in free "
                               "form, and is read so; say that with --fflags=-ffree-form");
  return std::move(*other);
}

Expected<std::string> frontend::unparse(StringRef rendered, const HostFlags &flags) {
  return runSafely<std::string>([&](const Workshop &workshop) -> Expected<std::string> {
    if (Error error = workshop.write("excerpt.f90", rendered))
      return error;
    Scan scan(workshop.path("excerpt.f90"), flags.afterScanning(), {});
    const parser::Program *tree = scan.parse();
    if (!tree)
      return createStringError(scan.getErrors());
    parser::preStatementType noteLine = [&](const parser::CharBlock &source, raw_ostream &out,
                                            int) {
      if (std::optional<parser::SourcePosition> at = scan.locate(source.begin()))
        out << "!line " << at->line << '\n';
    };
    std::string text;
    raw_string_ostream out(text);
    parser::Unparse(out, *tree, Fortran::common::LangOptions(), parser::Encoding::UTF_8, true,
                    flags.backslashEscapes, &noteLine);
    return text;
  });
}
