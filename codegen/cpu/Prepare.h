// Brings a copy of the module into the form that the emitter expects.
#ifndef GRAUPEL_CODEGEN_CPU_PREPARE_H
#define GRAUPEL_CODEGEN_CPU_PREPARE_H

#include "codegen/Target.h"
#include "ir/dialect/Ops.h"

#include "llvm/ADT/MapVector.h"

namespace graupel::cpu {

/// Inlines every call, checks the types, expands fast math, and removes each `threads` and
/// `vector` that cannot be honoured. On failure it has reported an error.
mlir::LogicalResult prepare(sdf::ProgramOp program, const Target &target);

/// The first two of those steps, which the GPU back end shares.
mlir::LogicalResult inlineAndCheck(sdf::ProgramOp program);

/// The reductions and appends in `map`, for each container that outlives an iteration.
llvm::MapVector<mlir::Value, llvm::SmallVector<mlir::Operation *>>
findAccumulations(sdf::MapOp map);

/// Whether no two iterations of the map update the same element at these sites.
bool areSeparated(llvm::ArrayRef<mlir::Operation *> sites, sdf::MapOp map);

/// Whether `container` is declared inside `loop`, and so belongs to one iteration.
inline bool isLocalTo(mlir::Operation *loop, mlir::Value container) {
  return loop->getRegion(0).isAncestor(container.getParentRegion());
}

/// The map with `vector` or with `threads` around an operation, or null. After `prepare` there is
/// at most one of each.
sdf::MapOp getVectorMap(mlir::Operation *op);
sdf::MapOp getThreadedMap(mlir::Operation *op);

/// The reduction, if the sites combine integers into one scalar. Each thread can then build up a
/// part of its own.
std::optional<sdf::Reduction> getSharedReduction(mlir::Value container,
                                                 llvm::ArrayRef<mlir::Operation *> sites);

} // namespace graupel::cpu

#endif
