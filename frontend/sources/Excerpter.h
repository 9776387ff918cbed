// Edits a file down to what is needed and can be compiled.
#ifndef GRAUPEL_FRONTEND_SOURCES_EXCERPTER_H
#define GRAUPEL_FRONTEND_SOURCES_EXCERPTER_H

#include "frontend/sources/Needs.h"
#include "frontend/sources/Slice.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <set>

namespace graupel::frontend {

/// The marker for a gap's number. Number 0 stands for a procedure that nothing needs.
inline std::string getMarker(unsigned number) {
  return kMarkerModule.str() + "_" + std::to_string(number);
}

struct FileEdits {
  std::vector<Edit> edits;
  llvm::SetVector<const SourceFile *> usedFiles;
  std::set<unsigned> usedGaps; ///< For their stand-in types.
  std::vector<std::string> moduleFiles;
  bool usesMarkers = false;
  bool usesCompiledModules = false;
};

class Excerpter {
public:
  Excerpter(Scopes &scopes, Needs &needs, Slice::Purpose purpose,
            llvm::ArrayRef<std::string> roots);

  FileEdits edit(Scope &fileScope);

  /// The Fortran of the markers' module.
  std::string declareMarkers() const;

  /// By the number of a gap, what the reached statements need from it.
  std::map<unsigned, std::vector<Absence>> missed;

private:
  void editScope(Scope &scope);
  void editUnit(Scope &outer, const Piece &unit);
  void editUse(Scope &scope, const Piece &use);
  void editDeclaration(Scope &scope, const Piece &declaration);
  /// Returns whether any part is left.
  bool keepParts(const Piece &statement, llvm::function_ref<bool(const Piece &)> keeps);
  bool isVisible(Scope &scope, llvm::StringRef name);
  bool isImportable(const Piece &use, llvm::StringRef name);

  void editStatement(Scope &scope, const Piece &statement);
  void editFailure(Scope &scope, const Piece &call);
  void replace(const Piece &statement, const std::string &text);
  /// The variables that a piece mentions: bare if it may assign them, and else in parentheses.
  /// A procedure that is left out gives `freed`, which takes those that it only deallocates.
  std::vector<std::string> listVariables(Scope &scope, const Piece &piece,
                                         std::set<std::string> *freed = nullptr);
  std::string callMarker(unsigned number, llvm::ArrayRef<std::string> variables);
  /// What stands for a procedure that is left out. Empty unless it uses variables that are not.
  const std::string &getStub(Scope &procedure);

  Scopes &scopes;
  Needs &needs;
  Slice::Purpose purpose;
  llvm::ArrayRef<std::string> roots;
  FileEdits result;
  const Listing *listing = nullptr;
  std::map<unsigned, size_t> arities; ///< Of the markers that are called.
  std::map<const Scope *, std::string> stubs;
  llvm::SmallPtrSet<const Scope *, 8> visiting, markedProcedures;
};

} // namespace graupel::frontend

#endif
