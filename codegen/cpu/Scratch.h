// Arranges the transients of run-time size so that they take less of the cache.
#ifndef GRAUPEL_CODEGEN_CPU_SCRATCH_H
#define GRAUPEL_CODEGEN_CPU_SCRATCH_H

#include "ir/dialect/Ops.h"

namespace graupel::cpu {

/// Decides which transients are stored in blocks, and lets each take over the storage of a like one
/// that is no longer needed. It hides dependences, so it comes after all analyses.
void arrangeScratch(sdf::ProgramOp program);

/// A transient that passes from one vector map to another, with its first subscript counting their
/// iterations, is stored in one block for each vector. Returns the width of those vectors, or 0.
unsigned getBlockWidth(mlir::Value container);

} // namespace graupel::cpu

#endif
