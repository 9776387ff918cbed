#include "frontend/sources/Needs.h"

using namespace llvm;
using namespace graupel::frontend;
using Kind = Piece::Kind;
using Role = Mention::Role;

void graupel::frontend::forEachMention(const Piece &piece,
                                       function_ref<void(const Mention &)> visit) {
  for_each(piece.mentions, visit);
  for (const Piece &child : piece.children)
    forEachMention(child, visit);
}

static bool isNamed(ArrayRef<std::string> names, StringRef name) {
  return any_of(names, [&](StringRef given) { return given.equals_insensitive(name); });
}

bool Needs::isFailing(StringRef procedure) const {
  return isNamed(options.failingCalls, procedure);
}

bool Needs::isCallOf(ArrayRef<std::string> names, Scope &scope, const Piece &call) {
  if (call.kind != Kind::Call || names.empty())
    return false;
  const Meaning &callee = scopes.resolve(scope, call.name);
  if (!isNamed(names, call.name) && !(callee.absence && isNamed(names, callee.absence.name)) &&
      none_of(callee.entities, [&](Entity *entity) { return isNamed(names, entity->name); }))
    return false;
  for (Gap *gap : callee.absence.gaps)
    gap->servesCalls = true;
  return true;
}

/// A variable from a gap that the procedure hands to an ignored or failing call. Any other use of
/// it is an error, so what is written to it has no effect.
bool Needs::isMessageBuffer(Scope &scope, const Mention &mention) {
  if (!scopes.resolve(scope, mention.name).absence)
    return false;
  Scope *procedure = &scope;
  while (!procedure->piece->isUnit())
    procedure = procedure->outer;
  std::function<bool(const Piece &)> passes = [&](const Piece &piece) {
    return any_of(piece.children, passes) ||
           (any_of(piece.mentions,
                   [&](const Mention &other) { return other.name == mention.name; }) &&
            (isCallOf(options.ignoredCalls, scope, piece) || isFailure(scope, piece)));
  };
  return passes(*procedure->piece);
}

bool Needs::isIgnored(Scope &scope, const Piece &statement) {
  auto sets = [](const Mention &mention) {
    return mention.mayBeSet && mention.appliedTo.empty() && mention.role != Role::Component;
  };
  if (statement.kind == Kind::Assignment)
    return isMessageBuffer(scope, statement.mentions.front());
  if (statement.kind == Kind::Output) {
    bool isBuffer = false, isInternal = false;
    for (const Mention &mention : statement.mentions) {
      bool isUnit =
          !statement.operands.empty() && statement.operands.front().contains(mention.offset);
      if (isUnit && mention.role == Role::Component)
        return false; // Its type is not known.
      if (isUnit) {
        isBuffer |= isMessageBuffer(scope, mention);
        isInternal |= scopes.resolve(scope, mention.name).has(Piece::Text);
      } else if (sets(mention) && mention.role == Role::Value &&
                 scope.file->reading->listing.get({0, mention.offset}).rtrim().ends_with("=")) {
        return false; // IOSTAT.
      }
    }
    return isBuffer || (!isInternal && isNamed(options.ignoredCalls, "print"));
  }
  if (statement.kind != Kind::Construct || statement.has(Piece::Scoping))
    return isCallOf(options.ignoredCalls, scope, statement);
  return any_of(statement.children, [](const Piece &child) { return child.isExecutable(); }) &&
         all_of(statement.children, [&](const Piece &child) {
           // A FORMAT may serve other statements, and a DO sets its variable.
           return child.kind == Kind::Frame
                      ? none_of(child.mentions, sets) &&
                            (!child.label || child.span.begin == statement.span.begin)
                      : isIgnored(scope, child);
         });
}

bool Needs::isStatementFunction(Scope &scope, const Piece &statement) {
  if (statement.kind != Kind::StatementFunction)
    return false;
  StringRef name = statement.mentions.front().name;
  if (Entity *own = scope.find(name))
    return !own->has(Piece::Array);
  const Meaning &meaning = scopes.resolve(scope, name);
  return !meaning.has(Piece::Array) && !meaning.absence && !meaning.isCompiled;
}

void Needs::need(const Meaning &meaning) {
  for (Scope *module : meaning.route)
    need(*module);
  for (Entity *entity : meaning.entities)
    need(*entity);
}

void Needs::needMention(Scope &scope, const Mention &mention) {
  Meaning meaning = scopes.resolve(scope, mention);
  if (meaning.absence && mention.role == Role::Type)
    meaning.absence.gaps.front()->types.insert(meaning.absence.name);
  if (isReaching)
    for (Gap *gap : meaning.rival.gaps)
      assumptions.try_emplace(gap->number, mention.name);
  need(meaning);
}

void Needs::needMentions(Scope &scope, const Piece &piece) {
  if (piece.isUnit())
    return need(*scopes.get(piece));
  for (const Mention &mention : piece.mentions)
    needMention(scope, mention);
}

static Absence findMissingType(Scopes &scopes, Scope &scope, const Piece &statement) {
  for (const Mention &mention : statement.mentions)
    if (mention.role == Role::Type)
      return scopes.resolve(scope, mention).absence;
  return {};
}

void Needs::need(const Declaration &declaration, Entity &entity) {
  auto [scope, statement, part] = declaration;
  needMentions(*scope, *statement);
  if (Absence type = findMissingType(scopes, *scope, *statement); type && part)
    entity.missingType = type;
  if (part || statement->isUnit() || statement->kind == Kind::Binding)
    return part ? needMentions(*scope, *part) : void();
  for (const std::string &name : statement->declares)
    need(scope->get(name));

  // The statements of a type, or of a generic interface.
  for (const Piece &child : statement->children) {
    auto bind = [&](const std::string &name, Declaration binding) {
      Entity &component = scopes.components.get(name);
      component.declarations.push_back(binding);
      if (component.isNeeded)
        need(binding, component);
    };
    if (child.kind == Kind::Binding) {
      for (const std::string &name : child.declares)
        bind(name, {declaration.scope, &child});
      for (const Piece &binding : child.children)
        bind(binding.declares.front(), {declaration.scope, &child, &binding});
      continue;
    }
    needMentions(*scope, child);
    if (child.kind == Kind::Components)
      for (const Piece &component : child.children) {
        needMentions(*scope, component);
        if (Absence type = findMissingType(scopes, *scope, child))
          scopes.components.get(component.declares.front()).missingType = type;
      }
  }
}

void Needs::need(Entity &entity) {
  if (std::exchange(entity.isNeeded, true))
    return;
  neededEntities.push_back(&entity);
  if (entity.scope != &scopes.components)
    need(*entity.scope);
  for (const Declaration &declaration : to_vector(entity.declarations))
    need(declaration, entity);
}

void Needs::needStatement(Scope &scope, const Piece &statement) {
  if (isIgnored(scope, statement))
    return;
  bool fails = isFailure(scope, statement);
  for (const Mention &mention : statement.mentions)
    if (!fails ||
        any_of(statement.operands, [&](Span operand) { return operand.contains(mention.offset); }))
      needMention(scope, mention);
  if (statement.has(Piece::Scoping))
    return need(*scopes.get(statement));
  for (const Piece &child : statement.children)
    if (child.isExecutable() || child.kind == Kind::Frame)
      needStatement(scope, child);
}

static Scope &getModule(Scope &scope) {
  return scope.outer->piece ? getModule(*scope.outer) : scope;
}

static StringRef getAncestor(Scope &scope) {
  const Piece &module = *getModule(scope).piece;
  return module.kind == Kind::Submodule ? module.ancestor : module.name;
}

void Needs::needDefinition(Scope &interface) {
  const Piece &piece = *interface.piece;
  if (piece.has(Piece::Separate)) {
    for (Scope *submodule : scopes.findSubmodules(getAncestor(interface)))
      if (Entity *procedure = submodule->find(piece.name);
          procedure && procedure->has(Piece::Separate))
        need(*procedure);
    return;
  }
  Entity *own = interface.outer->find(piece.name);
  if (own->declarations.front().statement->kind == Kind::Frame) // A dummy argument.
    return;
  Definition external = definitions[&interface] =
      scopes.findExternal(piece.name, piece.bindingLabel);
  if (external.scope)
    needProcedure(*external.scope);
}

void Needs::needProcedure(Scope &procedure) { need(procedure.outer->get(procedure.piece->name)); }

void Needs::need(Scope &scope) {
  if (std::exchange(scope.isNeeded, true))
    return;
  needed.push_back(&scope);
  scope.isReached = isReaching;
  if (!scope.piece)
    return;
  need(*scope.outer);
  if (Scope *host = scopes.getHost(scope))
    need(*host);
  for (const Piece &child : scope.piece->children)
    if (isStatementFunction(scope, child)) {
      Entity &function = scope.get(child.mentions.front().name);
      function.declarations.push_back({&scope, &child});
      function.traits |= Piece::Callable;
      scope.own.erase(function.name);
      scope.all.erase(function.name);
    }
  for (const Piece &child : scope.piece->children) {
    if (child.kind == Kind::Frame)
      for (const std::string &name : child.declares)
        need(scope.get(name));
    if ((child.isExecutable() && !isStatementFunction(scope, child)) || child.kind == Kind::Frame)
      needStatement(scope, child);
  }
  if (scope.is(Kind::Interface))
    return needDefinition(scope);
  if (Scope *host = scope.piece->has(Piece::Separate) ? scopes.getHost(*scope.outer) : nullptr)
    need(scopes.resolve(*host, scope.piece->name));
  if (!scope.is(Kind::Module) && !scope.is(Kind::Submodule))
    for (unsigned number = 0; number < kImplicitGenerics; ++number)
      if (const Meaning &generic = scopes.resolve(scope, getImplicitGeneric(number));
          !generic.entities.empty())
        need(generic);
}

void Needs::needAll(Scope &scope) {
  need(scope);
  std::function<void(const Piece &)> visit = [&](const Piece &piece) {
    if (Scope *inner = scopes.get(piece); inner && inner != &scope)
      return needAll(*inner);
    if (piece.kind == Kind::Use) {
      if (Definition module = scopes.findModule(scope, piece); module.scope)
        need(*module.scope);
    }
    for (const Piece &child : piece.children)
      if (child.kind == Kind::Part && (piece.kind == Kind::Use || piece.kind == Kind::Access))
        need(scopes.resolve(scope, child.declares.front()));
      else if (child.kind == Kind::Part && piece.kind == Kind::Binding)
        need(scopes.components.get(child.declares.front()));
      else
        visit(child);
    for (const std::string &name : piece.declares)
      if (piece.kind == Kind::Binding)
        need(scopes.components.get(name));
  };
  // The order decides which of several missing names an error gives.
  for (StringRef name :
       std::set<StringRef>(scope.entities.keys().begin(), scope.entities.keys().end()))
    need(scope.get(name));
  if (scope.piece)
    visit(*scope.piece);
  else
    for_each(scope.file->reading->outline.units, visit);
}

/// A variable counts as constant if nothing in its module assigns it. The procedures that are left
/// out will show their uses of it, so their submodules must be there, and so must its aliases.
void Needs::needHiddenWriters(Scope &module) {
  auto isWatched = [](const Entity *entity) {
    return entity && entity->isNeeded && isVariable(*entity);
  };
  if (none_of(module.entities, [&](const auto &entry) { return isWatched(&entry.second); }))
    return;
  for (auto &[name, entity] : module.entities) {
    bool isAlias = false;
    for (const Declaration &declaration : entity.declarations)
      if (declaration.statement->kind == Kind::Declaration)
        forEachMention(declaration.part ? *declaration.part : *declaration.statement,
                       [&](const Mention &mention) {
                         isAlias |= mention.mayBeSet && mention.role == Role::Value &&
                                    isWatched(module.find(mention.name));
                       });
    bool isUndefined = entity.has(Piece::Separate);
    if (isUndefined)
      for (Scope *submodule : scopes.findSubmodules(getAncestor(module)))
        if (submodule->find(entity.name)) {
          need(*submodule);
          isUndefined = false;
        }
    if (isAlias || isUndefined)
      need(entity);
  }
}

void Needs::finish() {
  endReach();
  for (size_t before = 0; before != neededEntities.size();) {
    before = neededEntities.size();
    // The list grows meanwhile.
    for (size_t next = 0; next < needed.size();)
      if (Scope *scope = needed[next++]; scope->is(Kind::Module) || scope->is(Kind::Submodule))
        needHiddenWriters(*scope);
  }
  for (bool changed = !scopes.gaps.empty(); std::exchange(changed, false);) {
    for (Scope *scope : needed)
      if (scope->piece && scope->piece->isUnit() && !scope->absence)
        changed |= static_cast<bool>(scope->absence = findAbsence(*scope));
    for (Entity *entity : neededEntities)
      for (const Declaration &declaration : entity->declarations)
        if (!entity->absence)
          changed |= static_cast<bool>(entity->absence = findAbsence(declaration));
  }
}
