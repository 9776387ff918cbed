// The edits of program units and of their specification parts.
#include "frontend/sources/Excerpter.h"

#include "frontend/sources/StandardNames.h"

using namespace llvm;
using namespace graupel::frontend;
using Kind = Piece::Kind;

Excerpter::Excerpter(Scopes &scopes, Needs &needs, Slice::Purpose purpose,
                     ArrayRef<std::string> roots)
    : scopes(scopes), needs(needs), purpose(purpose), roots(roots) {}

FileEdits Excerpter::edit(Scope &fileScope) {
  listing = &fileScope.file->reading->listing;
  for (const Piece &unit : fileScope.file->reading->outline.units)
    editUnit(fileScope, unit);
  result.usedFiles.remove(fileScope.file);
  return std::exchange(result, {});
}

void Excerpter::editUnit(Scope &outer, const Piece &unit) {
  Scope &scope = *scopes.get(unit);
  if (!scope.isPresent()) {
    std::string stub = getStub(scope);
    result.usesMarkers |= !stub.empty();
    return result.edits.push_back({unit.span, stub});
  }
  if (unit.kind == Kind::Module)
    result.moduleFiles.push_back(unit.name + ".mod");
  if (unit.kind == Kind::Submodule) {
    result.moduleFiles.push_back(unit.ancestor + "-" + unit.name + ".mod");
    if (Scope *host = scopes.getHost(scope))
      result.usedFiles.insert(host->file);
    else
      result.usesCompiledModules = true;
  }
  editScope(scope);
  if (markedProcedures.contains(&scope)) {
    size_t end = unit.children.front().span.end;
    result.edits.push_back({{end, end}, "; use " + kMarkerModule.str()});
    result.usesMarkers = true;
  }
}

void Excerpter::editScope(Scope &scope) {
  for (const Piece &child : scope.piece->children) {
    if (child.isUnit())
      editUnit(scope, child);
    else if (child.kind == Kind::Use)
      editUse(scope, child);
    else if (child.kind == Kind::Access && !child.children.empty())
      keepParts(child, [&](const Piece &part) { return isVisible(scope, part.declares.front()); });
    else if (child.kind == Kind::Declaration || needs.isStatementFunction(scope, child))
      editDeclaration(scope, child);
    else if (child.isExecutable())
      editStatement(scope, child);
  }
}

bool Excerpter::keepParts(const Piece &statement, function_ref<bool(const Piece &)> keeps) {
  ArrayRef<Piece> parts = statement.children;
  size_t count = parts.size();
  while (count > 0 && !keeps(parts[count - 1]))
    --count;
  if (count == 0) {
    result.edits.push_back({statement.span, ""});
    return false;
  }
  for (size_t position = 0; position + 1 < count; ++position)
    if (!keeps(parts[position]))
      result.edits.push_back({{parts[position].span.begin, parts[position + 1].span.begin}, ""});
  if (count < parts.size())
    result.edits.push_back({{parts[count - 1].span.end, parts.back().span.end}, ""});
  return true;
}

/// Whether the edited module has `name`.
bool Excerpter::isImportable(const Piece &use, StringRef name) {
  std::optional<Definition> module = scopes.peekModule(use);
  if (!module || module->gap)
    return module && module->gap->types.contains(name.str());
  return !module->scope || (module->scope->isPresent() && isVisible(*module->scope, name));
}

/// Whether the edited scope has `name`, leaving its host aside. This reads no further file.
bool Excerpter::isVisible(Scope &scope, StringRef name) {
  if (Entity *entity = scope.find(name)) {
    Scope *procedure = scopes.get(*entity->declarations.front().statement);
    if (entity->isPresent() ||
        (procedure && StringRef(getStub(*procedure)).contains(" " + name.str() + ";")))
      return true;
  }
  // A name that nothing declares is implicitly typed, or Flang will complain of it.
  if (auto asked = scope.own.find(name); asked != scope.own.end() && asked->second.isEmpty())
    return true;
  if (!visiting.insert(&scope).second)
    return false;
  bool isImported = any_of(scope.uses, [&](const Piece *use) {
    return any_of(Scopes::getImported(scope, *use, name), [&](std::pair<StringRef, bool> remote) {
      std::optional<Definition> module = scopes.peekModule(*use);
      if (!remote.second && module && module->scope) {
        auto asked = module->scope->own.find(remote.first);
        if (!Scopes::isExported(*module->scope, remote.first) ||
            (asked != module->scope->own.end() && asked->second.isEmpty()))
          return false;
      }
      return (remote.second || mayProvide(use->name, remote.first)) &&
             isImportable(*use, remote.first);
    });
  });
  visiting.erase(&scope);
  return isImported;
}

void Excerpter::editUse(Scope &scope, const Piece &use) {
  std::optional<Definition> module = scopes.peekModule(use);
  if (module && !module->scope && !module->gap) {
    result.usesCompiledModules |= !use.has(Piece::Intrinsic) && !isIntrinsicModule(use.name);
    return;
  }
  if (!module || (module->gap ? module->gap->types.empty() : !module->scope->isPresent()))
    return result.edits.push_back({use.span, ""});
  auto keeps = [&](const Piece &part) { return isImportable(use, part.name); };
  if (!use.has(Piece::Only) && !use.children.empty() && none_of(use.children, keeps))
    result.edits.push_back(
        {{listing->text.rfind(',', use.children.front().span.begin), use.span.end}, ""});
  else if (!use.children.empty() && !keepParts(use, keeps))
    return;
  if (module->gap)
    result.usedGaps.insert(module->gap->number);
  else
    result.usedFiles.insert(module->scope->file);
}

void Excerpter::editDeclaration(Scope &scope, const Piece &declaration) {
  auto isPresentIn = [](Scope &owner) {
    return [&owner](const Piece &piece) {
      return owner
          .get(piece.kind == Kind::StatementFunction ? piece.mentions.front().name
                                                     : piece.declares.front())
          .isPresent();
    };
  };
  if (!declaration.children.empty() && declaration.children.front().kind == Kind::Part) {
    keepParts(declaration, isPresentIn(scope));
    return;
  }
  if ((!declaration.declares.empty() || declaration.isExecutable()) &&
      !isPresentIn(scope)(declaration))
    return result.edits.push_back({declaration.span, ""});
  for (const Piece &child : declaration.children)
    if (child.isUnit())
      editUnit(scope, child);
    else if (child.kind == Kind::Binding && !child.children.empty())
      keepParts(child, isPresentIn(scopes.components));
    else if (child.kind == Kind::Binding && !isPresentIn(scopes.components)(child))
      result.edits.push_back({child.span, ""});
}
