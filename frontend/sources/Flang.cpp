#include "frontend/sources/Flang.h"

#include "frontend/sources/Listing.h"
#include "ir/support/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace graupel::frontend;

static std::string getProgram() { return graupel::getLlvmPrograms() + "/flang"; }

static std::vector<std::string> getFlags(const Excerpt &excerpt) {
  std::vector<std::string> flags = excerpt.flags.afterScanning().spellMeaning(Vendor::Flang);
  if (excerpt.flags.compiler)
    flags.emplace_back("-fxor-operator");
  return flags;
}

Flang::Flang(ArrayRef<Excerpt> excerpts) : excerpts(excerpts) {
  sys::fs::file_status program;
  std::ignore = sys::fs::status(getProgram(), program);
  for (const Excerpt &excerpt : excerpts) {
    std::vector<std::string> inputs = getFlags(excerpt);
    append_values(inputs, GRAUPEL_VERSION, utostr(program.getSize()),
                  itostr(sys::toTimeT(program.getLastModificationTime())), excerpt.text);
    bool isKnown = !excerpt.usesCompiledModules;
    // Modules that use each other have no order, and Flang will say so.
    for (size_t needed : excerpt.needs)
      if (needed < keys.size() && keys[needed])
        inputs.push_back(*keys[needed]);
      else
        isKnown = false;
    keys.push_back(isKnown ? std::optional(hashTexts(inputs)) : std::nullopt);
  }
}

/// Leaves out the tables that describe derived types to Flang's runtime. They take 100 kB of text
/// for each component, since every line spells out their recursive types.
static std::string dropTypeTables(StringRef text) {
  std::string kept;
  bool dropping = false;
  for (StringRef line : split(text, '\n')) {
    if (line.starts_with("  fir.global ") && line.ends_with("{") &&
        line.contains("<_QM__fortran_type_infoT"))
      dropping = true;
    if (!dropping)
      kept.append(line).push_back('\n');
    else if (line.starts_with("  }"))
      dropping = false;
  }
  return kept;
}

Expected<std::vector<std::string>> Flang::execute(const Excerpt &excerpt,
                                                  ArrayRef<std::string> action) {
  std::vector<std::string> command = {getProgram(), "-fc1", "-nocpp", "-w", "-I.", "-o", "output"};
  append_range(command, action);
  append_range(command, getFlags(excerpt));
  if (any_of(excerpts, [](const Excerpt &each) { return each.usesCompiledModules; }))
    for (const std::string &folder : excerpt.flags.includeDirs)
      append_values(command, "-I", folder);
  command.emplace_back("source.f90");
  if (Error error =
          joinErrors(workshop.write("source.f90", excerpt.text), workshop.write("output", "")))
    return error;

  if (Error error = workshop.run(command).takeError()) {
    std::string reason = toString(std::move(error));
    StringRef log = reason;
    if (!log.consume_front(command.front() + " failed:"))
      return createStringError(reason +
                               (log.starts_with("cannot run") ? "; install Flang 22" : ""));
    log.consume_front("\nerror: Semantic errors in source.f90");
    return createStringError("Flang cannot compile '" + excerpt.path +
                             "':" + restorePaths(log, excerpt.files));
  }
  std::vector<std::string> names = {"output"}, results;
  append_range(names, excerpt.moduleFiles);
  for (const std::string &name : names) {
    Expected<std::string> text = workshop.read(name);
    if (!text)
      return text.takeError();
    results.push_back(results.empty() ? dropTypeTables(*text) : std::move(*text));
  }
  return results;
}

Expected<std::string> Flang::run(size_t position, ArrayRef<std::string> action) {
  if (Error error = workshop.isOpen() ? Error::success() : workshop.open())
    return error;
  const Excerpt &excerpt = excerpts[position];
  std::string key = keys[position] ? hashTexts({*keys[position], hashTexts(action)}) : "";
  if (auto results = key.empty() ? std::nullopt : cache.load(key)) {
    for (auto [name, text] : zip_equal(excerpt.moduleFiles, drop_begin(*results)))
      if (Error error = workshop.write(name, text))
        return error;
    return std::move(results->front());
  }
  Expected<std::vector<std::string>> results = execute(excerpt, action);
  if (!results)
    return results.takeError();
  if (!key.empty())
    cache.store(key, *results);
  return std::move(results->front());
}

Expected<std::string> Flang::lower(size_t excerpt) {
  Expected<std::string> text =
      run(excerpt, {"-emit-hlfir", "-ffp-contract=off", "-mmlir", "--mlir-print-debuginfo",
                    "-mmlir", "--skip-external-rtti-definition"});
  if (!text)
    return text;
  std::vector<std::string> quoted;
  for (const std::string &file : excerpts[excerpt].files) {
    raw_string_ostream out(quoted.emplace_back());
    printEscapedString(file, out);
  }
  return restorePaths(*text, quoted);
}
