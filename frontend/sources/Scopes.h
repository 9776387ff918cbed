// What each name in the host's sources refers to. A file is read when a name leads to it.
#ifndef GRAUPEL_FRONTEND_SOURCES_SCOPES_H
#define GRAUPEL_FRONTEND_SOURCES_SCOPES_H

#include "frontend/sources/Tree.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

namespace graupel::frontend {

struct Scope;

/// A module or an external procedure that is missing, ambiguous, or beyond Flang's parser.
struct Gap {
  std::string name;
  std::string problem; ///< A clause that says which, and gives the remedy.
  bool isModule = true;
  unsigned number = 0;
  /// Its types of which variables are declared. They get stand-ins that nothing can look into.
  std::set<std::string> types;
  bool servesCalls = false; ///< An ignored or failing call may come from it.
};

/// Why something cannot be compiled: in the end, it needs `name` from one of the gaps.
struct Absence {
  explicit operator bool() const { return !gaps.empty(); }

  llvm::SmallVector<Gap *, 1> gaps;
  std::string name;
  bool isCertain = false; ///< An ONLY list has the name.
  bool isCalled = false;
};

struct Declaration {
  Scope *scope;
  const Piece *statement;
  const Piece *part = nullptr;
};

/// All that one scope declares under one name.
struct Entity {
  bool has(uint32_t trait) const { return traits & trait; }
  bool isPresent() const { return isNeeded && !absence; }

  std::string name;
  Scope *scope = nullptr;
  uint32_t traits = 0;
  llvm::SmallVector<Declaration, 1> declarations;
  bool isNeeded = false;
  Absence absence;
  Absence missingType; ///< If it is of a stand-in type.
};

struct Meaning {
  bool isEmpty() const { return entities.empty() && !absence && !isCompiled; }
  bool has(uint32_t trait) const {
    return llvm::any_of(entities, [&](const Entity *entity) { return entity->has(trait); });
  }

  llvm::SmallVector<Entity *, 1> entities; ///< Several for a generic name.
  llvm::SmallVector<Scope *, 2> route;     ///< The modules through which they come.
  Absence absence;
  Absence rival;           ///< Gaps that would hide them, or an intrinsic, if they had this name.
  bool isCompiled = false; ///< Only Flang knows it.
};

/// A file, a program unit, an interface body or a construct with names of its own.
struct Scope {
  bool is(Piece::Kind kind) const { return piece && piece->kind == kind; }
  bool isPresent() const { return isNeeded && !absence; }
  Entity *find(llvm::StringRef name) {
    auto found = entities.find(name);
    return found == entities.end() ? nullptr : &found->second;
  }
  Entity &get(llvm::StringRef name);

  SourceFile *file = nullptr;
  const Piece *piece = nullptr; ///< Null for a file.
  Scope *outer = nullptr;
  llvm::StringMap<Entity> entities;
  llvm::StringMap<bool> isPublic; ///< By name, and under "" for all others.
  llvm::SmallVector<const Piece *> uses;
  llvm::StringMap<Meaning> own, all; ///< Known meanings, without and with host association.
  bool isNeeded = false;
  bool isReached = false; ///< The entry or an initialiser needs it.
  Absence absence;
};

/// The outcome of a search. With neither, Flang has the module, or no file has the procedure.
struct Definition {
  Scope *scope = nullptr;
  Gap *gap = nullptr;
};

class Scopes {
public:
  explicit Scopes(Tree &tree) : tree(tree) {}

  /// Null if the file cannot be read.
  Scope *getFile(SourceFile &file);
  /// Null if the piece is no scope.
  Scope *get(const Piece &piece) const { return byPiece.lookup(&piece); }
  Scope *getHost(Scope &scope);

  Definition findModule(const Scope &user, const Piece &use);
  /// Nothing if no name has led there yet.
  std::optional<Definition> peekModule(const Piece &use) const;
  Definition findExternal(llvm::StringRef name, llvm::StringRef bindingLabel);
  /// The procedure that NAME or MODULE::NAME stands for on the command line.
  Definition findProcedure(llvm::StringRef name);
  llvm::SmallVector<Scope *> findSubmodules(llvm::StringRef ancestor);

  const Meaning &resolve(Scope &scope, llvm::StringRef name);
  /// Also tells intrinsic procedures from missing ones, and finds external procedures.
  Meaning resolve(Scope &scope, const Mention &mention);

  /// The names in its module for which a USE statement of `scope` gives `name`.
  static llvm::SmallVector<std::pair<llvm::StringRef, bool>, 1>
  getImported(const Scope &scope, const Piece &use, llvm::StringRef name);
  static bool isExported(const Scope &module, llvm::StringRef name);

  std::deque<Gap> gaps;
  /// Components and bindings go by their names alone, since their objects' types are not known.
  Scope components;
  std::vector<std::string> warnings;

private:
  Scope &build(SourceFile &file, const Piece *piece, llvm::ArrayRef<Piece> children, Scope *outer);
  void enter(Scope &scope, const Piece &piece);
  Definition findUnit(Tree::Keyword keyword, llvm::StringRef name, bool isModule,
                      llvm::function_ref<bool(const Scope &)> matches);
  Definition findModule(llvm::StringRef name, llvm::ArrayRef<std::string> includeDirs);
  Gap *addGap(llvm::StringRef name, bool isModule, const llvm::Twine &problem);
  const Meaning &resolveWithoutHost(Scope &scope, llvm::StringRef name);

  Tree &tree;
  std::deque<Scope> scopes;
  llvm::DenseMap<const void *, Scope *> byPiece; ///< And by file.
  llvm::StringMap<Definition> modules, externals;
};

} // namespace graupel::frontend

#endif
