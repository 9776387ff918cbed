// Branches whose work can run elsewhere, since all that it leaves behind is in containers.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_WRITINGBRANCHES_H
#define GRAUPEL_TRANSFORMS_SUPPORT_WRITINGBRANCHES_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Whether all that the branch does is to write when its condition holds. Its results may be
/// elements that it has written.
bool onlyWrites(mlir::scf::IfOp branch);

/// Replaces the results of such a branch with reads after it.
void readResultsAgain(mlir::scf::IfOp branch);

} // namespace graupel::sdf

#endif
