// The declared extents of the entry's explicit-shape and assumed-size arguments.
#ifndef GRAUPEL_FRONTEND_STATE_SHAPES_H
#define GRAUPEL_FRONTEND_STATE_SHAPES_H

#include "frontend/values/Refusals.h"

namespace graupel::frontend {

/// Gives `argument` the extents of its declaration, the last of which is poison if it is assumed,
/// and has the library check them.
void declareExtents(FoldingBuilder &emit, Refusals &refusals, Variable &argument, Values extents);

} // namespace graupel::frontend

#endif
