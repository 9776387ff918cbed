// Builds the scopes of a file, and finds the files that define modules and procedures.
#include "frontend/sources/Scopes.h"
#include "frontend/sources/StandardNames.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace graupel::frontend;
using Kind = Piece::Kind;
using Keyword = Tree::Keyword;

Entity &Scope::get(StringRef name) {
  Entity &entity = entities[name];
  entity.name = name;
  entity.scope = this;
  return entity;
}

void Scopes::enter(Scope &scope, const Piece &piece) {
  auto declare = [&](const std::string &name, const Piece *part) {
    uint32_t traits = piece.traits | (part ? part->traits : 0);
    if (traits & (Piece::Public | Piece::Private))
      scope.isPublic[name] = traits & Piece::Public;
    if (piece.kind == Kind::Access)
      return;
    Entity &entity = scope.get(name);
    // A header's traits are those of a function's result, and not of the dummy arguments.
    entity.traits |= piece.kind == Kind::Frame ? 0 : traits;
    entity.declarations.push_back({&scope, &piece, part});
  };
  if (piece.kind == Kind::Use)
    return scope.uses.push_back(&piece);
  if (piece.kind == Kind::Access && piece.children.empty())
    declare("", nullptr);
  if (piece.kind != Kind::Construct)
    for (const std::string &name : piece.declares)
      declare(name, nullptr);
  if (piece.isUnit() || piece.has(Piece::Scoping)) {
    build(*scope.file, &piece, piece.children, &scope);
    return;
  }
  for (const Piece &child : piece.children)
    if (child.kind == Kind::Part)
      declare(child.declares.front(), &child);
    else if (child.isUnit())
      build(*scope.file, &child, child.children, &scope);
    else if (piece.kind == Kind::Construct)
      enter(scope, child);
}

Scope &Scopes::build(SourceFile &file, const Piece *piece, ArrayRef<Piece> children, Scope *outer) {
  Scope &scope = scopes.emplace_back();
  scope.file = &file;
  scope.piece = piece;
  scope.outer = outer;
  byPiece[piece ? static_cast<const void *>(piece) : &file] = &scope;
  if (piece && piece->has(Piece::Scoping))
    for (const std::string &alias : piece->declares)
      scope.get(alias).traits |= Piece::Array; // For all that is known.
  for (const Piece &child : children)
    enter(scope, child);
  return scope;
}

Scope *Scopes::getFile(SourceFile &file) {
  if (Scope *known = byPiece.lookup(&file))
    return known;
  const Reading *reading = tree.read(file);
  return reading ? &build(file, nullptr, reading->outline.units, nullptr) : nullptr;
}

Gap *Scopes::addGap(StringRef name, bool isModule, const Twine &problem) {
  return &gaps.emplace_back(
      Gap{name.str(), problem.str(), isModule, static_cast<unsigned>(gaps.size() + 1), {}, false});
}

static std::string describe(const Scope &scope) {
  std::string module =
      scope.outer->piece ? " (as " + scope.outer->piece->name + "::" + scope.piece->name + ")" : "";
  return "'" + scope.file->path + "'" + module;
}

static bool isCopy(const Scope &a, const Scope &b) {
  return a.file != b.file && a.file->reading->listing.text == b.file->reading->listing.text &&
         a.file->reading->flags.spellMeaning(Vendor::Gnu) ==
             b.file->reading->flags.spellMeaning(Vendor::Gnu);
}

/// Looks at the program units, and the procedures of modules, in the files of the lowest rank
/// that has a match.
Definition Scopes::findUnit(Keyword keyword, StringRef name, bool isModule,
                            function_ref<bool(const Scope &)> matches) {
  SmallVector<Scope *> found;
  SourceFile *unreadable = nullptr;
  auto consider = [&](const Piece &piece) {
    if (Scope *scope = piece.isUnit() ? get(piece) : nullptr;
        scope && matches(*scope) &&
        none_of(found, [&](Scope *other) { return isCopy(*scope, *other); }))
      found.push_back(scope);
  };
  for (SourceFile *file : tree.findCandidates(keyword, name)) {
    if ((!found.empty() && file->rank > found.front()->file->rank) ||
        (isModule && unreadable && file->rank > unreadable->rank))
      break;
    if (!getFile(*file)) {
      unreadable = unreadable ? unreadable : file;
      continue;
    }
    for (const Piece &unit : file->reading->outline.units) {
      consider(unit);
      if (unit.kind == Kind::Module || unit.kind == Kind::Submodule)
        for_each(unit.children, consider);
    }
  }
  if (found.size() > 1)
    return {nullptr, addGap(name, isModule,
                            "is defined in both " + describe(*found[0]) + " and " +
                                describe(*found[1]) + "; give only one" +
                                (found[0]->file->isGiven()
                                     ? ""
                                     : ", as a source or with an earlier --source-dir"))};
  if (found.empty())
    return {nullptr,
            unreadable ? addGap(name, isModule, "cannot be read. " + unreadable->error) : nullptr};
  if (unreadable && keyword == Keyword::Module)
    warnings.push_back("the module '" + name.str() + "' is taken from " + describe(*found[0]) +
                       ", and not from '" + unreadable->path +
                       "', which Flang cannot parse; to be sure, give the file as a source");
  return {found.front(), nullptr};
}

static bool isCompiled(StringRef module, ArrayRef<std::string> includeDirs) {
  return any_of(includeDirs, [&](const std::string &folder) {
    auto file = MemoryBuffer::getFile(folder + "/" + module + ".mod");
    return file && (*file)->getBuffer().take_front(8).contains("!mod$");
  });
}

Definition Scopes::findModule(StringRef name, ArrayRef<std::string> includeDirs) {
  if (auto known = modules.find(name); known != modules.end())
    return known->second;
  Definition found = findUnit(Keyword::Module, name, true, [&](const Scope &scope) {
    return scope.is(Kind::Module) && scope.piece->name == name;
  });
  if (!found.scope && !found.gap && !isIntrinsicModule(name) && !isCompiled(name, includeDirs))
    found.gap = addGap(name, true,
                       "is not among the sources; add its file, or its folder with --source-dir");
  return modules[name] = found;
}

Definition Scopes::findModule(const Scope &user, const Piece &use) {
  return use.has(Piece::Intrinsic) ? Definition()
                                   : findModule(use.name, user.file->reading->flags.includeDirs);
}

std::optional<Definition> Scopes::peekModule(const Piece &use) const {
  if (auto known = modules.find(use.name); known != modules.end() && !use.has(Piece::Intrinsic))
    return known->second;
  return use.has(Piece::Intrinsic) || isIntrinsicModule(use.name) ? std::optional(Definition())
                                                                  : std::nullopt;
}

Definition Scopes::findExternal(StringRef name, StringRef bindingLabel) {
  auto [known, isNew] = externals.try_emplace(name.str() + " " + bindingLabel.str());
  Definition &found = known->second;
  if (isNew)
    found = findUnit(Keyword::Procedure, bindingLabel.empty() ? name : bindingLabel, false,
                     [&](const Scope &scope) {
                       return scope.is(Kind::Procedure) &&
                              (bindingLabel.empty() ? !scope.outer->piece &&
                                                          is_contained(scope.piece->declares, name)
                                                    : scope.piece->bindingLabel == bindingLabel);
                     });
  return found;
}

Definition Scopes::findProcedure(StringRef given) {
  std::string lower = given.lower();
  StringRef module = StringRef(lower).contains("::") ? StringRef(lower).split("::").first : "";
  StringRef name = StringRef(lower).substr(StringRef(lower).rfind(':') + 1);
  auto matches = [&](const Scope &scope) {
    const Piece *outer = scope.outer->piece;
    // The interface leads to a separate procedure, whose own header may lack its keyword.
    return scope.is(scope.piece->has(Piece::Separate) ? Kind::Interface : Kind::Procedure) &&
           (is_contained(scope.piece->declares, name) ||
            name.equals_insensitive(scope.piece->bindingLabel)) &&
           (module.empty() || (outer && (outer->name == module || outer->ancestor == module)));
  };
  Definition found = findUnit(Keyword::Procedure, name, false, matches);
  // A module that hides the procedure's own would be the one that the host uses.
  if (found.scope && found.scope->outer->is(Kind::Module))
    if (Definition owner = findModule(found.scope->outer->piece->name, {});
        owner.scope != found.scope->outer)
      return {nullptr, owner.gap ? owner.gap
                                 : addGap(given, false,
                                          "lies in " + describe(*found.scope) +
                                              ", whose module is hidden by the one in " +
                                              describe(*owner.scope))};
  return found;
}

SmallVector<Scope *> Scopes::findSubmodules(StringRef ancestor) {
  SmallVector<Scope *> found;
  std::set<std::string> names;
  for (SourceFile *file : tree.findCandidates(Keyword::Submodule, ancestor))
    if (getFile(*file))
      for (const Piece &unit : file->reading->outline.units)
        if (unit.kind == Kind::Submodule && unit.ancestor == ancestor)
          names.insert(unit.name);
  for (const std::string &name : names) {
    auto [known, isNew] = modules.try_emplace(ancestor.str() + ":" + name);
    Definition &submodule = known->second;
    if (isNew) {
      submodule = findUnit(Keyword::Submodule, ancestor, true, [&](const Scope &scope) {
        return scope.piece->ancestor == ancestor && scope.piece->name == name;
      });
      if (submodule.gap)
        warnings.push_back("the submodule '" + name + "' is left out: it " +
                           submodule.gap->problem);
    }
    if (submodule.scope)
      found.push_back(submodule.scope);
  }
  return found;
}

Scope *Scopes::getHost(Scope &scope) {
  if (!scope.is(Kind::Submodule))
    return scope.outer && scope.outer->piece ? scope.outer : nullptr;
  for (Scope *other : findSubmodules(scope.piece->ancestor))
    if (other != &scope && other->piece->name == scope.piece->parent &&
        other->piece->parent != scope.piece->name)
      return other;
  return findModule(scope.piece->ancestor, scope.file->reading->flags.includeDirs).scope;
}
