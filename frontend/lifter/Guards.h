// The guards that the user names on the command line.
#ifndef GRAUPEL_FRONTEND_LIFTER_GUARDS_H
#define GRAUPEL_FRONTEND_LIFTER_GUARDS_H

#include "frontend/sources/Sources.h"
#include "frontend/values/FoldingBuilder.h"

#include <deque>

namespace graupel::frontend {

struct Guard {
  std::string name;
  std::string where;
  bool negated = false;
  bool inverted = false; ///< Flang tests the opposite of the IF that the source has.
  llvm::SmallPtrSet<mlir::Operation *, 2> places; ///< Declarations, or one IF.

  mlir::Value wrap(FoldingBuilder &emit, mlir::Value condition) const;
};

class Guards {
public:
  /// Finds the place of each `NAME=[!]WHERE` among `procedures`.
  mlir::LogicalResult resolve(llvm::ArrayRef<std::string> requests,
                              llvm::ArrayRef<mlir::func::FuncOp> procedures);

  /// The guard on this declaration or IF, if any.
  Guard *find(mlir::Operation *place);

  /// Reports the guards that the lifted module does not hold.
  mlir::LogicalResult checkAllPlaced(mlir::ModuleOp module) const;

private:
  std::deque<Guard> guards;
};

} // namespace graupel::frontend

#endif
