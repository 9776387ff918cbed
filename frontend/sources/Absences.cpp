// Follows what is missing through the declarations that depend on it.
#include "frontend/sources/Needs.h"

using namespace llvm;
using namespace graupel::frontend;
using Kind = Piece::Kind;
using Role = Mention::Role;

Absence Needs::findAbsence(Scope &scope, const Mention &mention, bool isExecuted) {
  Meaning meaning = scopes.resolve(scope, mention);
  if (meaning.absence && mention.role != Role::Type)
    return meaning.absence;
  for (Scope *module : meaning.route)
    if (module->absence)
      return module->absence;
  for (Entity *entity : meaning.entities) {
    if (entity->absence)
      return entity->absence;
    // A value of a stand-in type can only be handed on.
    bool looksInside = mention.isSelected ||
                       (isExecuted && mention.role != Role::Component && !mention.isArgument);
    if (entity->missingType && looksInside)
      return entity->missingType;
  }
  return {};
}

bool Needs::isPresent(Scope &scope, const Mention &mention) {
  Meaning meaning = scopes.resolve(scope, mention);
  auto isNeeded = [&](const Entity *entity) {
    return entity->isNeeded || (mention.role == Role::Component && entity->declarations.empty());
  };
  return !findAbsence(scope, mention, true) && all_of(meaning.entities, isNeeded) &&
         all_of(meaning.route, [](const Scope *module) { return module->isNeeded; });
}

Absence Needs::findMissingAssignment(Scope &scope, const Piece &statement) {
  if (statement.kind != Kind::Assignment ||
      !scopes.resolve(scope, statement.mentions.front().name).has(Piece::Derived))
    return {};
  const Meaning &generic = scopes.resolve(scope, getImplicitGeneric(kAssignmentGeneric));
  if (generic.absence.isCertain)
    return {generic.absence.gaps, "assignment(=)", true, false};
  for (Entity *entity : generic.entities)
    if (entity->absence)
      return entity->absence;
  return {};
}

/// With the children, but for the bindings of a type.
Absence Needs::findAbsence(Scope &scope, const Piece &piece) {
  if (piece.isUnit())
    return scopes.get(piece)->absence;
  for (const Mention &mention : piece.mentions)
    if (Absence absence = findAbsence(scope, mention, piece.isExecutable()))
      return absence;
  Scope &inner = piece.has(Piece::Scoping) ? *scopes.get(piece) : scope;
  for (const Piece &child : piece.children)
    if (Absence absence = child.kind == Kind::Binding ? Absence() : findAbsence(inner, child))
      return absence;
  return {};
}

Absence Needs::findAbsence(const Declaration &declaration) {
  auto [scope, statement, part] = declaration;
  if (scope->absence)
    return scope->absence;
  if (!part) {
    // What one statement declares together goes together.
    for (const std::string &name : statement->declares)
      if (Entity *other = statement->kind == Kind::Binding ? nullptr : scope->find(name);
          other && other->absence)
        return other->absence;
    return findAbsence(*scope, *statement);
  }
  for (const Mention &mention : statement->mentions)
    if (Absence absence = findAbsence(*scope, mention, false))
      return absence;
  return findAbsence(*scope, *part);
}

Absence Needs::findAbsence(Scope &scope) {
  if (Scope *host = scopes.getHost(scope); host && host->absence)
    return host->absence;
  if (Entity *own = scope.outer->find(scope.piece->name); own && own->absence)
    return own->absence;
  Definition external = definitions.lookup(&scope);
  if (external.gap)
    return {{external.gap}, scope.piece->name, true, false};
  if (external.scope && external.scope->absence)
    return external.scope->absence;
  if (scope.is(Kind::Procedure) && scope.piece->has(Piece::Separate))
    if (Scope *host = scopes.getHost(*scope.outer))
      for (Entity *interface : scopes.resolve(*host, scope.piece->name).entities)
        if (interface->absence)
          return interface->absence;
  // A main program is never lifted, so it goes as a whole.
  for (const Piece &child : scope.piece->children)
    if (child.kind == Kind::Frame || (scope.is(Kind::Program) && child.isExecutable()))
      if (Absence absence = findAbsence({&scope, &child}))
        return absence;
  return {};
}
