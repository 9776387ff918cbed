// Turns gather lists back into the masks that they stand for.
#ifndef GRAUPEL_FRONTEND_GATHERLISTS_H
#define GRAUPEL_FRONTEND_GATHERLISTS_H

#include "ir/dialect/Ops.h"

namespace graupel::frontend {

/// Finds a nest of loops that counts some of its points and fills lists under that count, and
/// later loops that walk the lists. Each list becomes an array over the nest's points, and each
/// walk a copy of the nest under a mask. The points are visited in the same order, so this needs no
/// dependence test. Expects the normal form, and returns whether it found one such nest.
bool dissolveGatherList(mlir::ModuleOp module);

} // namespace graupel::frontend

#endif
