// What the sources do with an address, as far as HLFIR shows without running it.
#ifndef GRAUPEL_FRONTEND_STATE_USES_H
#define GRAUPEL_FRONTEND_STATE_USES_H

#include "frontend/Hlfir.h"
#include "frontend/sources/Sources.h"

namespace graupel::frontend {

/// The procedures that `roots` call, directly or not, and the roots themselves. Calls of the
/// procedures that `skipped` names are not followed.
llvm::SmallVector<mlir::func::FuncOp> findReachable(const Sources &sources,
                                                    llvm::ArrayRef<mlir::func::FuncOp> roots,
                                                    llvm::ArrayRef<std::string> skipped = {});

/// The procedures whose calls are not lifted.
std::vector<std::string> getSkippedCalls(const LiftOptions &options);

/// Whether the procedure does nothing with this address. Each declares every global that it can
/// see.
bool isOnlyDeclared(fir::AddrOfOp address);

/// Each is false only if that is proved.
struct Effects {
  bool reads = false;
  bool writes = false;
  bool rebinds = false; ///< Allocates, frees or points it, or one of its components.

  bool changes() const { return writes || rebinds; }
  Effects &operator|=(Effects other) {
    return *this = {reads || other.reads, writes || other.writes, rebinds || other.rebinds};
  }
};

/// What may be done to the data at `address`, also by the procedures that it is passed to.
Effects findEffects(mlir::Value address, const Sources &sources);

} // namespace graupel::frontend

#endif
