// Decides what of the host's sources is needed, and what of that cannot be compiled.
//
// An entity is needed if a needed statement mentions it, unless that is an ignored call. It is
// absent if its declaration mentions something from a gap, or another absent entity. A procedure is
// absent only if its interface is: a statement in its body matters only once the lifter reaches it.
#ifndef GRAUPEL_FRONTEND_SOURCES_NEEDS_H
#define GRAUPEL_FRONTEND_SOURCES_NEEDS_H

#include "frontend/sources/Scopes.h"

namespace graupel::frontend {

class Needs {
public:
  Needs(Scopes &scopes, const LiftOptions &options) : scopes(scopes), options(options) {}

  void needProcedure(Scope &procedure);
  /// All that has been needed so far is reached; what follows is only compiled.
  void endReach() { isReaching = false; }
  void needAll(Scope &scope);
  /// Adds what may assign the needed variables unseen, and finds what is absent.
  void finish();

  /// Whether a statement or construct does nothing but make or prepare ignored calls.
  bool isIgnored(Scope &scope, const Piece &statement);
  bool isFailure(Scope &scope, const Piece &call) {
    return isCallOf(options.failingCalls, scope, call);
  }
  bool isFailing(llvm::StringRef procedure) const;
  bool isStatementFunction(Scope &scope, const Piece &statement);

  /// Why a name cannot be compiled, as a declaration or an executable statement mentions it.
  Absence findAbsence(Scope &scope, const Mention &mention, bool isExecuted);
  /// Whether it can be compiled, and all to which it refers is needed.
  bool isPresent(Scope &scope, const Mention &mention);
  /// The missing operator that an assignment may stand for.
  Absence findMissingAssignment(Scope &scope, const Piece &statement);

  std::vector<Scope *> needed; ///< In the order in which they became so.
  /// For a gap, a reached name that was taken to have another meaning than the gap may give it.
  std::map<unsigned, std::string> assumptions;

private:
  void need(Scope &scope);
  void need(Entity &entity);
  void need(const Meaning &meaning);
  void need(const Declaration &declaration, Entity &entity);
  void needMention(Scope &scope, const Mention &mention);
  void needMentions(Scope &scope, const Piece &piece);
  void needStatement(Scope &scope, const Piece &statement);
  void needDefinition(Scope &interface);
  void needHiddenWriters(Scope &module);

  bool isCallOf(llvm::ArrayRef<std::string> names, Scope &scope, const Piece &call);
  bool isMessageBuffer(Scope &scope, const Mention &mention);
  Absence findAbsence(Scope &scope, const Piece &piece);
  Absence findAbsence(const Declaration &declaration);
  Absence findAbsence(Scope &scope);

  Scopes &scopes;
  const LiftOptions &options;
  bool isReaching = true;
  std::vector<Entity *> neededEntities;
  llvm::DenseMap<Scope *, Definition> definitions; ///< Of interface bodies.
};

/// Calls `visit` for each mention in a piece and in its children.
void forEachMention(const Piece &piece, llvm::function_ref<void(const Mention &)> visit);

inline bool isVariable(const Entity &entity) {
  return !entity.has(Piece::Constant | Piece::Callable | Piece::Intrinsic | Piece::Generic |
                     Piece::TypeName | Piece::Namelist) &&
         entity.name.front() != '/';
}

} // namespace graupel::frontend

#endif
