// The steps from the command line to the excerpts: find the roots, follow their needs, and edit.
#include "frontend/sources/Slice.h"

#include "frontend/Frontend.h"
#include "frontend/sources/Dialects.h"
#include "frontend/sources/Excerpter.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using Kind = Piece::Kind;

/// One error for all that is missed from a gap.
static std::string explain(const Gap &gap, ArrayRef<Absence> absences) {
  constexpr size_t kMostNames = 8;
  llvm::SetVector<StringRef> names, calls, modules;
  modules.insert(gap.name);
  for (const Absence &absence : absences) {
    names.insert(absence.name);
    if (absence.isCalled)
      calls.insert(absence.name);
    for (const Gap *other : absence.gaps)
      modules.insert(other->name);
  }
  std::string text = "'" + gap.name + "' " + gap.problem;
  if (gap.isModule) {
    bool isCertain = llvm::all_of(absences, std::mem_fn(&Absence::isCertain));
    text = (names.empty()
                ? "something"
                : "'" + llvm::join(names.getArrayRef().take_front(kMostNames), "', '") + "'") +
           (names.size() > kMostNames ? " and more" : "") + (names.size() > 1 ? " are" : " is") +
           " needed" + (isCertain ? " from" : ", perhaps from") +
           (StringRef(gap.name).contains('.') ? " the file '" : " the module '") +
           llvm::join(modules, "' or '") + "', which " + gap.problem;
  }
  if (!calls.empty())
    text +=
        "; or pass --ignore-call " + llvm::join(calls, ",") +
        " for a call without effect on the results, or --fail-call for one that stops the model";
  return text;
}

namespace {
class Slicer {
public:
  Slicer(const LiftOptions &options, Slice::Purpose purpose, MLIRContext &context)
      : options(options), purpose(purpose), context(context) {}
  FailureOr<Slice> run();

private:
  Location locate(const SourceFile &file, size_t offset) const;
  InFlightDiagnostic error() { return emitError(UnknownLoc::get(&context)); }
  void warn(Location location, const std::string &message);

  LogicalResult readGivenFiles();
  LogicalResult findNeeds();
  size_t addExcerpt(const SourceFile &file);
  size_t addStandIn(StringRef module, const std::string &text);
  void warnAbout(const SourceFile &file, ArrayRef<Edit> edits);

  const LiftOptions &options;
  Slice::Purpose purpose;
  MLIRContext &context;
  Tree tree{options};
  Scopes scopes{tree};
  Needs needs{scopes, options};
  std::vector<std::string> roots;
  llvm::MapVector<const SourceFile *, FileEdits> edited;
  std::string markers;
  llvm::StringMap<size_t> positions; ///< Of the excerpts, by path.
  llvm::StringSet<> warned;
  Slice slice;
};
} // namespace

Location Slicer::locate(const SourceFile &file, size_t offset) const {
  const Listing &listing = file.reading->listing;
  Place place = offset < listing.text.size() ? listing.locate(offset) : Place();
  return FileLineColLoc::get(&context, listing.files[place.file], place.line, place.column);
}

void Slicer::warn(Location location, const std::string &message) {
  auto place = dyn_cast<FileLineColLoc>(location);
  if (purpose == Slice::Purpose::Lifting &&
      warned.insert(message + (place ? place.getFilename().str() : "")).second)
    emitWarning(location, message);
}

LogicalResult Slicer::readGivenFiles() {
  llvm::StringMap<const SourceFile *> definers;
  for (SourceFile &file : tree.files) {
    if (!file.isGiven())
      break;
    if (!scopes.getFile(file))
      return error() << file.error;
    for (const Piece &unit : file.reading->outline.units)
      if (unit.kind == Kind::Module &&
          definers.try_emplace(unit.name, &file).first->second != &file)
        return error() << "module '" << unit.name << "' is defined in both '"
                       << definers[unit.name]->path << "' and '" << file.path << "'; give only one";
  }
  return success();
}

/// Without a tree to search, every file that is given is needed as a whole.
LogicalResult Slicer::findNeeds() {
  bool searches = !options.sourceDirs.empty() || !options.compileCommands.empty();
  roots = options.inits;
  roots.insert(roots.begin(), options.entry);
  SmallVector<Scope *> procedures;
  for (const std::string &name : roots) {
    Definition root = name.empty() ? Definition() : scopes.findProcedure(name);
    StringRef option = &name == &roots.front() ? "--entry" : "--init";
    if (root.scope) {
      procedures.push_back(root.scope);
      needs.needProcedure(*root.scope);
    } else if (searches && !name.empty()) {
      return error() << option << " names '" << name << "', "
                     << (!root.gap ? "which the sources do not define"
                         : root.gap->isModule
                             ? "whose module '" + root.gap->name + "' " + root.gap->problem
                             : "which " + root.gap->problem);
    }
  }
  if (!options.entry.empty())
    needs.endReach();
  for (SourceFile &file : tree.files)
    if (file.isGiven() && (!searches || options.entry.empty()))
      needs.needAll(*scopes.getFile(file));
  needs.finish();

  // Any subroutine may turn out to be the entry.
  if (options.entry.empty())
    for (Scope *scope : needs.needed)
      if (scope->is(Kind::Procedure) || scope->is(Kind::Module))
        procedures.push_back(scope);
  for (Scope *procedure : procedures)
    if (const Absence &absence = procedure->absence)
      return emitError(locate(*procedure->file, procedure->piece->span.begin),
                       explain(*absence.gaps.front(), absence));
  return success();
}

void Slicer::warnAbout(const SourceFile &file, ArrayRef<Edit> edits) {
  const Reading &reading = *file.reading;
  auto isKept = [&](size_t offset) {
    return llvm::none_of(edits, [&](const Edit &edit) { return edit.span.contains(offset); });
  };
  for (const std::string &message : reading.flags.warnings)
    warn(UnknownLoc::get(&context), message);
  for (const auto &[offset, message] : reading.warnings)
    if (isKept(offset))
      warn(locate(file, offset), message);
  if (!options.widensReals || reading.flags.real8)
    return;
  for (Span literal : reading.outline.roundedLiterals)
    if (isKept(literal.begin) && warned.insert("literals").second)
      warn(locate(file, literal.begin),
           "default reals such as " + reading.listing.get(literal).str() +
               " are rounded to single precision before --precision=f64 widens them; if the host "
               "has default reals of 8 bytes, pass --fflags='-fdefault-real-8 -fdefault-double-8'");
}

size_t Slicer::addStandIn(StringRef module, const std::string &text) {
  std::string path = "the stand-in for " + module.str();
  auto [known, isNew] = positions.try_emplace(path, slice.excerpts.size());
  if (isNew)
    slice.excerpts.push_back({path, {}, text, {}, false, {module.str() + ".mod"}, {}, false});
  return known->second;
}

size_t Slicer::addExcerpt(const SourceFile &file) {
  // Files in a cycle come out in some order, and Flang names the module that it misses.
  if (auto [known, isNew] = positions.try_emplace(file.path, SIZE_MAX); !isNew)
    return known->second;
  const Reading &reading = *file.reading;
  FileEdits &edits = edited[&file];
  Excerpt excerpt{file.path,
                  reading.flags,
                  "",
                  reading.listing.files,
                  edits.edits.empty() && reading.omittedIncludes.empty(),
                  edits.moduleFiles,
                  {},
                  edits.usesCompiledModules};
  for (const SourceFile *used : edits.usedFiles)
    excerpt.needs.push_back(addExcerpt(*used));
  for (unsigned number : edits.usedGaps) {
    const Gap &gap = scopes.gaps[number - 1];
    std::string text = "module " + gap.name + "\n";
    for (const std::string &type : gap.types)
      text += "type " + type + "\ninteger, private :: contents\nend type\n";
    excerpt.needs.push_back(addStandIn(gap.name, text + "end\n"));
  }
  if (edits.usesMarkers)
    excerpt.needs.push_back(addStandIn(kMarkerModule, markers));

  warnAbout(file, edits.edits);
  if (purpose == Slice::Purpose::Lifting)
    llvm::append_range(edits.edits,
                       selectHostKinds(reading.listing, reading.outline, reading.flags));
  excerpt.text = reading.listing.render(edits.edits);
  slice.excerpts.push_back(std::move(excerpt));
  return positions[file.path] = slice.excerpts.size() - 1;
}

FailureOr<Slice> Slicer::run() {
  if (llvm::Error failure = tree.open())
    return error() << llvm::toString(std::move(failure));
  if (failed(readGivenFiles()) || failed(findNeeds()))
    return failure();

  Excerpter excerpter(scopes, needs, purpose, roots);
  for (SourceFile &file : tree.files)
    if (Scope *scope = file.reading ? scopes.getFile(file) : nullptr; scope && scope->isNeeded)
      edited[&file] = excerpter.edit(*scope);
  markers = excerpter.declareMarkers();
  for (const SourceFile *file : llvm::make_first_range(edited))
    addExcerpt(*file);

  for (const Gap &gap : scopes.gaps) {
    std::vector<Absence> &missed = excerpter.missed[gap.number];
    slice.explanations[getMarker(gap.number)] = explain(gap, missed);
    if (auto name = needs.assumptions.find(gap.number);
        name != needs.assumptions.end() && !gap.servesCalls && missed.empty())
      warn(UnknownLoc::get(&context), "'" + name->second +
                                          "' is assumed not to come from the module '" + gap.name +
                                          "', which is used without ONLY and " + gap.problem);
  }
  for (const std::string &message : llvm::concat<std::string>(tree.warnings, scopes.warnings))
    warn(UnknownLoc::get(&context), message);

  // A file that was read and then left out has had its say in what the names mean.
  std::set<std::string> read;
  if (!options.compileCommands.empty())
    read.insert(makeAbsolute(options.compileCommands));
  for (const SourceFile &file : tree.files)
    if (file.reading)
      read.insert(file.reading->filesRead.begin(), file.reading->filesRead.end());
  if (options.filesRead)
    options.filesRead->assign(read.begin(), read.end());
  return std::move(slice);
}

FailureOr<Slice> Slice::make(const LiftOptions &options, Purpose purpose, MLIRContext &context) {
  return Slicer(options, purpose, context).run();
}

FailureOr<std::vector<NativeSource>>
graupel::findNativeSources(const LiftOptions &options, StringRef compiler, MLIRContext &context) {
  FailureOr<Slice> slice = Slice::make(options, Slice::Purpose::Baseline, context);
  if (failed(slice))
    return failure();
  Vendor vendor = HostCompiler::identify(compiler).value_or(HostCompiler()).vendor;
  std::vector<NativeSource> sources;
  for (const Excerpt &excerpt : slice->excerpts) {
    NativeSource &source =
        sources.emplace_back(NativeSource{excerpt.path, {}, excerpt.flags.spell(vendor)});
    if (excerpt.isWhole)
      continue;
    source.flags = excerpt.flags.spellMeaning(vendor);
    for (const std::string &folder : excerpt.flags.includeDirs)
      source.flags.push_back("-I" + folder);
    if (llvm::Error failure = unparse(excerpt.text, excerpt.flags).moveInto(source.excerpt))
      return emitError(UnknownLoc::get(&context))
             << "cannot write what is needed of '" << excerpt.path
             << "': " << restorePaths(llvm::toString(std::move(failure)), excerpt.files);
  }
  return sources;
}
