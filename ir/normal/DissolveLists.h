// Turns index lists back into the masks that they stand for.
#ifndef GRAUPEL_IR_NORMAL_DISSOLVELISTS_H
#define GRAUPEL_IR_NORMAL_DISSOLVELISTS_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Rewrites one index list, and returns whether there was one. It expects the normal form and does
/// not restore it. It renames loops, so only the front end applies it.
bool dissolveIndexList(mlir::ModuleOp module);

} // namespace graupel::sdf

#endif
