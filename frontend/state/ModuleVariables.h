// Who may change each module variable and SAVEd local, and who therefore owns it.
#ifndef GRAUPEL_FRONTEND_STATE_MODULEVARIABLES_H
#define GRAUPEL_FRONTEND_STATE_MODULEVARIABLES_H

#include "frontend/Hlfir.h"
#include "frontend/sources/Sources.h"

namespace graupel::frontend {

/// The procedures that `roots` call, directly or not, and the roots themselves.
llvm::SmallVector<mlir::func::FuncOp> findReachable(const Sources &sources,
                                                    llvm::ArrayRef<mlir::func::FuncOp> roots);

/// Whether the procedure does nothing with this address. Each declares every global that it can
/// see.
bool isOnlyDeclared(fir::AddrOfOp address);

class ModuleVariables {
public:
  ModuleVariables(const Sources &sources, ModuleState owner, mlir::func::FuncOp entry,
                  llvm::ArrayRef<mlir::func::FuncOp> inits);

  /// False only if it is proved that none of the sources writes it.
  bool mayBeWritten(fir::GlobalOp global);
  /// Whether it has its initial value for ever, whatever the host does.
  bool isConstant(fir::GlobalOp global);
  /// Whether each call is given the host's value.
  bool isHostOwned(fir::GlobalOp global);
  /// Those that the host owns, and that this procedure or its callees use.
  llvm::SmallVector<fir::GlobalOp> findHostOwned(mlir::func::FuncOp root);
  /// Whether the program must run this initialiser, since the library owns something that it sets.
  bool isNeeded(mlir::func::FuncOp init) const { return llvm::is_contained(needed, init); }

  /// Why a use of the variable is refused, if it is neither constant nor anyone's.
  std::string explainRefusal(fir::GlobalOp global);
  /// Why the library's own copy may come to differ from the host's, or nothing.
  std::string explainRisk(fir::GlobalOp global);

private:
  /// The uses of the variable's address through which it may be written.
  llvm::ArrayRef<fir::AddrOfOp> findWriters(fir::GlobalOp global);
  llvm::SmallVector<fir::GlobalOp> findUsed(mlir::func::FuncOp root) const;
  std::string findMissingProcedure(const SourceName &variable) const;

  const Sources &sources;
  ModuleState owner;
  llvm::SmallVector<mlir::func::FuncOp> reached; ///< From the entry or any initialiser.
  llvm::SmallVector<mlir::func::FuncOp> needed;
  std::map<mlir::Operation *, llvm::SmallVector<fir::AddrOfOp>> writers;
  llvm::StringMap<llvm::SmallVector<fir::AddrOfOp>> addresses; ///< In all files, once asked for.
};

} // namespace graupel::frontend

#endif
