// The files in which the host's Fortran may lie, and the flags of each.
#ifndef GRAUPEL_FRONTEND_SOURCES_TREE_H
#define GRAUPEL_FRONTEND_SOURCES_TREE_H

#include "frontend/LiftOptions.h"
#include "frontend/sources/CompileCommands.h"
#include "frontend/sources/Reading.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem/UniqueID.h"

#include <deque>
#include <map>
#include <set>

namespace graupel::frontend {

struct SourceFile {
  bool isGiven() const { return rank == 0; }

  std::string path;
  /// 0 for a file on the command line, 1 for one in the database, and then one more for each
  /// folder. A definition hides those of higher ranks.
  unsigned rank = 0;
  std::vector<CompileCommand> commands;
  std::optional<Reading> reading;
  std::string error; ///< Why it cannot be read, once that has been tried.
};

class Tree {
public:
  enum class Keyword : char { Module = 'm', Submodule = 's', Procedure = 'p' };

  explicit Tree(const LiftOptions &options) : options(options) {}
  /// Lists the files, and reads none.
  llvm::Error open();

  /// The given files, and then by rank those in which `name` follows the keyword. A submodule goes
  /// by its ancestor's name. Only Flang can tell whether they define it.
  std::vector<SourceFile *> findCandidates(Keyword keyword, llvm::StringRef name);

  /// Null, with the file's `error`, if Flang cannot parse it.
  const Reading *read(SourceFile &file);

  std::deque<SourceFile> files;      ///< By rank.
  std::vector<std::string> warnings; ///< About flags.

private:
  SourceFile *add(llvm::StringRef path, unsigned rank);
  llvm::Error addFolder(llvm::StringRef folder, unsigned rank);
  void index(SourceFile &file);
  llvm::Expected<HostFlags> getFlags(const SourceFile &file, const CompileCommand *command);
  llvm::Expected<Reading> tryToRead(const SourceFile &file);
  std::optional<std::string> findInclude(llvm::StringRef name) const;

  const LiftOptions &options;
  std::vector<std::string> hostWords; ///< Of --fflags.
  std::string hostCommand;
  std::map<llvm::sys::fs::UniqueID, SourceFile *> identities;
  std::set<llvm::sys::fs::UniqueID> folders;
  std::vector<std::pair<unsigned, std::string>> paths; ///< Of all files in them, with their ranks.
  std::optional<llvm::StringMap<std::vector<SourceFile *>>> candidates;
  llvm::StringMap<std::optional<HostCompiler>> compilers;
  std::map<std::tuple<std::string, bool, bool>, std::vector<Macro>> predefinitions;
};

} // namespace graupel::frontend

#endif
