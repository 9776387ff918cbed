// Use association and host association.
#include "frontend/sources/Scopes.h"

#include "frontend/sources/StandardNames.h"

using namespace llvm;
using namespace graupel::frontend;
using Kind = Piece::Kind;
using Role = Mention::Role;

SmallVector<std::pair<StringRef, bool>, 1> Scopes::getImported(const Scope &scope, const Piece &use,
                                                               StringRef name) {
  SmallVector<std::pair<StringRef, bool>, 1> names;
  for (const Piece &part : use.children)
    if (part.declares.front() == name)
      names.emplace_back(part.name, true);
  auto renames = [&](const Piece *other) {
    return other->name == use.name &&
           any_of(other->children, [&](const Piece &part) { return part.name == name; });
  };
  if (!use.has(Piece::Only) && none_of(scope.uses, renames))
    names.emplace_back(name, false);
  return names;
}

bool Scopes::isExported(const Scope &module, StringRef name) {
  auto access = module.isPublic.find(name);
  if (access == module.isPublic.end())
    access = module.isPublic.find("");
  return access == module.isPublic.end() || access->second;
}

template <typename Range>
static void addDistinct(Range &range, const Range &added) {
  for (auto *each : added)
    if (!is_contained(range, each))
      range.push_back(each);
}

static void merge(Absence &absence, const Absence &added) {
  if (!absence || (added.isCertain && !absence.isCertain))
    absence = added;
  else if (!absence.isCertain)
    addDistinct(absence.gaps, added.gaps);
}

static void merge(Meaning &meaning, const Meaning &added) {
  addDistinct(meaning.entities, added.entities);
  addDistinct(meaning.route, added.route);
  meaning.isCompiled |= added.isCompiled;
  merge(meaning.absence, added.absence);
  // A valid program has one meaning for a name in one scope.
  if (!meaning.absence.isCertain && (!meaning.entities.empty() || meaning.isCompiled))
    meaning.absence = {};
}

const Meaning &Scopes::resolveWithoutHost(Scope &scope, StringRef name) {
  // The empty entry ends a cycle of modules.
  auto [known, isNew] = scope.own.try_emplace(name);
  Meaning &meaning = known->second;
  if (!isNew)
    return meaning;
  Meaning found;
  if (Entity *entity = scope.find(name))
    found.entities.push_back(entity);
  for (const Piece *use : scope.uses)
    for (auto [remote, isListed] : getImported(scope, *use, name)) {
      if (!isListed && !mayProvide(use->name, remote))
        continue;
      Definition module = findModule(scope, *use);
      Meaning imported;
      if (module.gap)
        imported.absence = {{module.gap}, remote.str(), false, false};
      else if (module.scope && isExported(*module.scope, remote))
        imported = resolveWithoutHost(*module.scope, remote);
      imported.isCompiled |= !module.gap && (!module.scope || (isListed && imported.isEmpty()));
      imported.absence.isCertain |= isListed && imported.absence;
      if (module.scope && !imported.isEmpty())
        imported.route.push_back(module.scope);
      merge(found, imported);
    }
  return meaning = found;
}

const Meaning &Scopes::resolve(Scope &scope, StringRef name) {
  auto [known, isNew] = scope.all.try_emplace(name);
  Meaning &meaning = known->second;
  if (!isNew)
    return meaning;
  Meaning found = resolveWithoutHost(scope, name);
  bool isSettled = found.absence.isCertain || found.isCompiled ||
                   (!found.entities.empty() && !found.has(Piece::Generic));
  Scope *host = getHost(scope);
  if (host && !isSettled) {
    Meaning outer = resolve(*host, name);
    // A generic name extends the host's generic of that name, and hides anything else.
    if (found.entities.empty() || outer.has(Piece::Generic) || outer.absence.isCertain) {
      found.rival = outer.entities.empty() || !found.absence ? outer.rival : found.absence;
      merge(found, outer);
    }
  }
  if (!host && found.isEmpty())
    for (const std::string &header : scope.file->reading->omittedIncludes)
      if (!mayProvide(header, "") && mayProvide(header, name)) {
        Gap *&gap = modules[header].gap;
        gap = gap ? gap : addGap(header, true, "was not found; name its folder with -I");
        found.absence = {{gap}, name.str(), false, false};
      }
  return meaning = found;
}

/// Whether the entity only declares a procedure's type, or that it is EXTERNAL.
static bool mayBeExternal(const Entity *entity) {
  return !entity->has(Piece::Array | Piece::Intrinsic | Piece::Generic | Piece::TypeName) &&
         all_of(entity->declarations, [](const Declaration &declaration) {
           return declaration.statement->kind == Kind::Declaration;
         });
}

Meaning Scopes::resolve(Scope &scope, const Mention &mention) {
  Meaning meaning;
  if (mention.role == Role::Component) {
    meaning.entities.push_back(&components.get(mention.name));
    return meaning;
  }
  meaning = resolve(scope, mention.name);
  meaning.absence.isCalled = mention.role == Role::Called;
  bool isCall = mention.role == Role::Called || mention.role == Role::Applied;
  if (!(isCall || meaning.has(Piece::Callable)) || meaning.absence.isCertain ||
      meaning.isCompiled || !all_of(meaning.entities, mayBeExternal))
    return meaning;
  if (!meaning.has(Piece::Callable) && isIntrinsicProcedure(mention.name)) {
    if (isLateIntrinsic(mention.name))
      meaning.rival = meaning.absence;
    if (meaning.entities.empty())
      meaning.route.clear();
    meaning.absence = {};
    return meaning;
  }
  StringRef name = meaning.entities.empty() ? mention.name : meaning.entities.front()->name;
  Definition external = findExternal(name, "");
  if (external.scope) {
    meaning.entities.push_back(external.scope->outer->find(name));
    meaning.absence = {};
  } else if (external.gap) {
    meaning.absence = {{external.gap}, name.str(), true, mention.role == Role::Called};
  }
  return meaning;
}
