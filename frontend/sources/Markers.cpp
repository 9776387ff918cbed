// The edits of executable statements, and the calls that stand for what is left out.
#include "frontend/sources/Excerpter.h"

#include "frontend/sources/StandardNames.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace graupel::frontend;
using Kind = Piece::Kind;
using Role = Mention::Role;

/// The entity of this name in the scope or in one of its hosts. This reads no further module.
static Entity *findNearby(Scopes &scopes, Scope *scope, StringRef name) {
  for (; scope; scope = scopes.getHost(*scope))
    if (Entity *entity = scope->find(name))
      return entity;
  return nullptr;
}

std::vector<std::string> Excerpter::listVariables(Scope &scope, const Piece &piece,
                                                  std::set<std::string> *freed) {
  bool isLeftOut = freed != nullptr;
  std::map<std::string, bool> mayBeSet;
  auto find = [&](Scope &inner, StringRef name) -> Entity * {
    Entity *nearby = findNearby(scopes, &inner, name);
    if (isLeftOut || nearby != findNearby(scopes, &scope, name))
      return nearby;
    const Meaning &meaning = scopes.resolve(scope, name);
    bool isThere =
        meaning.entities.size() == 1 && all_of(meaning.route, std::mem_fn(&Scope::isPresent));
    return isThere ? meaning.entities.front() : nullptr;
  };
  std::function<void(Scope &, const Mention &)> note = [&](Scope &inner, const Mention &mention) {
    Entity *entity = mention.role == Role::Component ? nullptr : find(inner, mention.name);
    if (entity && entity->has(Piece::Namelist))
      for (const Declaration &group : entity->declarations)
        for (const Mention &member : group.statement->mentions)
          if (member.name != mention.name)
            note(inner, member);
    if (!entity || entity != find(scope, mention.name) || !entity->isPresent() ||
        !isVariable(*entity) || (mention.role == Role::Applied && !entity->has(Piece::Array)))
      return;
    Entity *applied = mention.appliedTo.empty() ? nullptr : find(inner, mention.appliedTo);
    bool isOnlyRead =
        applied ? applied->has(Piece::Array | Piece::TypeName) && !applied->has(Piece::Callable)
                : isIntrinsicProcedure(mention.appliedTo);
    if (freed && mention.isFreed && !entity->has(Piece::Derived))
      freed->insert(mention.name);
    else if (mention.mayBeSet && !isOnlyRead)
      mayBeSet[mention.name] = true;
    else if (entity->scope->is(Kind::Module) || entity->scope->is(Kind::Submodule))
      mayBeSet.try_emplace(mention.name, false);
  };
  std::function<void(Scope &, const Piece &)> visit = [&](Scope &outer, const Piece &visited) {
    for (const Mention &mention : visited.mentions)
      note(outer, mention);
    for (const Piece &child : visited.children)
      visit(scopes.get(visited) ? *scopes.get(visited) : outer, child);
  };
  visit(scope, piece);
  std::vector<std::string> variables;
  variables.reserve(mayBeSet.size());
  for (const auto &[name, isSet] : mayBeSet)
    variables.push_back(isSet ? name : "(" + name + ")");
  return variables;
}

std::string Excerpter::callMarker(unsigned number, ArrayRef<std::string> variables) {
  arities[number] = std::max(arities[number], variables.size());
  return "call " + getMarker(number) + "(" + join(variables, ",") + ")";
}

std::string Excerpter::declareMarkers() const {
  std::string text = "module " + kMarkerModule.str() + "\ninterface\n";
  for (auto [number, arity] : arities) {
    std::string dummies = join(
        map_range(seq<size_t>(0, arity + 1), [](size_t each) { return "a" + utostr(each); }), ",");
    text += "pure subroutine " + getMarker(number) + "(" + dummies + ")\n";
    text += "type(*), optional, intent(in), dimension(*) :: " + dummies + "\n";
    text += "!dir$ ignore_tkr " + dummies + "\nend\n";
  }
  return text + "end interface\nend\n";
}

const std::string &Excerpter::getStub(Scope &procedure) {
  auto [known, isNew] = stubs.try_emplace(&procedure);
  std::string &stub = known->second;
  if (!isNew || purpose != Slice::Purpose::Lifting || !procedure.is(Kind::Procedure) ||
      !procedure.outer->piece || procedure.isPresent())
    return stub;
  // Nothing calls an internal procedure that is not needed.
  if (!procedure.isNeeded && procedure.outer->is(Kind::Procedure))
    return stub;
  std::set<std::string> freed;
  std::vector<std::string> variables = listVariables(*procedure.outer, *procedure.piece, &freed);
  if (variables.empty() && freed.empty())
    return stub;
  std::string name = procedure.piece->name;
  bool isTaken = procedure.piece->has(Piece::Separate) ||
                 procedure.outer->get(name).declarations.size() > 1 ||
                 any_of(roots, [&](StringRef root) { return root.ends_with_insensitive(name); });
  bool isPure = procedure.outer->piece->has(Piece::Pure);
  stub = (isPure ? "pure subroutine " : "subroutine ") + name + (isTaken ? "$" : "") + "; use " +
         kMarkerModule.str() + "; ";
  for (const std::string &variable : variables)
    stub += callMarker(0, variable) + "; ";
  for (const std::string &variable : freed)
    stub += "deallocate(" + variable + "); ";
  return stub += "end subroutine";
}

void Excerpter::replace(const Piece &statement, const std::string &text) {
  std::string kept;
  std::function<void(const Piece &)> keepSpecifications = [&](const Piece &piece) {
    StringRef own = listing->get(piece.span).ltrim("0123456789 ");
    if ((piece.kind == Kind::Frame && own.starts_with("format")) ||
        (piece.kind == Kind::Declaration && own.starts_with("data")))
      kept += "; " + listing->get(piece.span).str();
    else if (!piece.has(Piece::Scoping))
      for_each(piece.children, keepSpecifications);
  };
  keepSpecifications(statement);
  if (statement.lastLabel)
    kept += "; do " + utostr(*statement.lastLabel) + " while (.false.)";
  result.edits.push_back(
      {statement.span, (statement.label ? utostr(*statement.label) + " " : "") + text + kept});
}

static Scope &getProcedure(Scope &scope) {
  return scope.piece->isUnit() ? scope : getProcedure(*scope.outer);
}

/// The call goes to an external procedure of the same name. Its suffix, which `demangle` removes,
/// keeps Flang from comparing one call's arguments with another's.
void Excerpter::editFailure(Scope &scope, const Piece &call) {
  std::vector<std::string> arguments;
  for (Span operand : call.operands) {
    bool isThere = all_of(call.mentions, [&](const Mention &mention) {
      return !operand.contains(mention.offset) || needs.isPresent(scope, mention);
    });
    arguments.push_back(isThere ? listing->get(operand).str() : "'...'");
  }
  const Meaning &callee = scopes.resolve(scope, call.name);
  std::string name = call.name;
  for (const std::string &other :
       {callee.absence.name, callee.entities.empty() ? "" : callee.entities.front()->name})
    if (!other.empty() && !needs.isFailing(name))
      name = other;
  if (purpose == Slice::Purpose::Baseline || getProcedure(scope).piece->has(Piece::Pure))
    return replace(call, "error stop '" + name + " was called'");
  replace(call, "call " + name + kRenamed.str() + utostr(call.span.begin) + "(" +
                    join(arguments, ",") + ")");
}

void Excerpter::editStatement(Scope &scope, const Piece &statement) {
  bool isIgnored = needs.isIgnored(scope, statement);
  if (isIgnored || needs.isFailure(scope, statement)) {
    bool isWhole = true;
    forEachMention(statement,
                   [&](const Mention &mention) { isWhole &= needs.isPresent(scope, mention); });
    if (!isWhole)
      isIgnored ? replace(statement, "continue") : editFailure(scope, statement);
    return;
  }

  Scope &inner = statement.has(Piece::Scoping) ? *scopes.get(statement) : scope;
  std::vector<Absence> absences;
  auto check = [&](Scope &owner, const Piece &piece) {
    for (const Mention &mention : piece.mentions) {
      Absence absence = needs.findAbsence(owner, mention, true);
      // Output is refused or left out whatever its unit.
      if (absence && piece.kind == Kind::Output && !piece.operands.empty() &&
          piece.operands.front().contains(mention.offset))
        result.edits.push_back({piece.operands.front(), "*"});
      else if (absence)
        absences.push_back(absence);
    }
  };
  check(scope, statement);
  if (Absence assignment = needs.findMissingAssignment(scope, statement))
    absences.push_back(assignment);
  for (const Piece &child : statement.children)
    if (child.kind == Kind::Frame)
      check(inner, child);

  if (absences.empty()) {
    if (&inner != &scope)
      return editScope(inner);
    for (const Piece &child : statement.children)
      if (child.isExecutable())
        editStatement(scope, child);
      else if (child.kind == Kind::Declaration)
        editDeclaration(scope, child);
    return;
  }
  for (const Absence &absence : absences)
    if (scope.isReached)
      missed[absence.gaps.front()->number].push_back(absence);
  const Gap &gap = *absences.front().gaps.front();
  if (purpose == Slice::Purpose::Baseline)
    return replace(statement, "error stop '" + absences.front().name + " from " + gap.name +
                                  " is not in this library'");
  markedProcedures.insert(&getProcedure(scope));
  replace(statement, callMarker(gap.number, listVariables(scope, statement)));
}
