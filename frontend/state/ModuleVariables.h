// Who may change each module variable and SAVEd local, and who therefore owns it.
#ifndef GRAUPEL_FRONTEND_STATE_MODULEVARIABLES_H
#define GRAUPEL_FRONTEND_STATE_MODULEVARIABLES_H

#include "frontend/state/Uses.h"

#include <map>
#include <set>

namespace graupel::frontend {

/// With the owner Unstated, the library owns the variables, as in release 0.1.0.
class ModuleVariables {
public:
  /// Who else might read what a call of the entry leaves in a variable.
  enum class Audience : uint8_t { Nobody, Possibly, Certainly };

  ModuleVariables(const Sources &sources, const LiftOptions &options, ModuleState owner,
                  mlir::func::FuncOp entry, llvm::ArrayRef<mlir::func::FuncOp> inits);

  bool liftsInitializers() const { return owner != ModuleState::Host; }

  /// False only if it is proved that none of the sources writes it.
  bool mayBeWritten(fir::GlobalOp global);
  /// Whether it has its initial value for ever, whatever the host does.
  bool isConstant(fir::GlobalOp global);
  /// Whether the host can give each call its value.
  bool isHostOwned(fir::GlobalOp global);
  /// The variables that become arguments of the program, unless they turn out to be scratch. Those
  /// that the host does not own are refused otherwise.
  llvm::ArrayRef<fir::GlobalOp> getPassed() const { return passed; }

  bool isChangedByEntry(fir::GlobalOp global);
  bool isReboundElsewhere(fir::GlobalOp global);
  /// Whether initialisers assign it, and no other procedure of the sources.
  bool isSteady(fir::GlobalOp global);
  Audience findAudience(fir::GlobalOp global);
  /// Whether the entry or its callees use a component of this name.
  bool namesComponent(llvm::StringRef name) const { return components.contains(name); }

  // What an earlier lift has proved of a variable, or of its component at `path`.
  /// Each call writes its elements before it reads them.
  void setScratch(fir::GlobalOp global, const std::string &path) { scratch.emplace(global, path); }
  bool isScratch(fir::GlobalOp global, const std::string &path) const {
    return scratch.contains({global, path});
  }
  /// It is a pointer or allocatable, and no call depends on the target that the last one left.
  void setSetUpByEachCall(fir::GlobalOp global, const std::string &path) {
    setUp.emplace(global, path);
  }
  bool isSetUpByEachCall(fir::GlobalOp global, const std::string &path) const {
    return setUp.contains({global, path});
  }

  /// Why a use of the variable is refused, if it is neither constant nor anyone's.
  std::string explainRefusal(fir::GlobalOp global);
  /// Why the library's own copy may come to differ from the host's, or nothing.
  std::string explainRisk(fir::GlobalOp global);

private:
  struct Use {
    mlir::func::FuncOp procedure; ///< Null in the initial value of another variable.
    Effects effects;
  };
  using Procedures = llvm::DenseSet<mlir::Operation *>;

  llvm::ArrayRef<Use> findUses(fir::GlobalOp global);
  Effects findEffectsIn(fir::GlobalOp global, const Procedures &procedures);
  std::string findMissingProcedure(const SourceName &variable) const;

  const Sources &sources;
  ModuleState owner;
  Procedures ofEntry, ofInits; ///< What they reach.
  llvm::SmallVector<fir::GlobalOp> passed;
  llvm::StringSet<> components;
  std::set<std::pair<mlir::Operation *, std::string>> scratch, setUp;
  std::map<mlir::Operation *, llvm::SmallVector<Use>> uses;
  llvm::StringMap<llvm::SmallVector<fir::AddrOfOp>> addresses; ///< In all files, once asked for.
};

} // namespace graupel::frontend

#endif
