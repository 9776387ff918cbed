// Brings a copy of the module into the form that the emitter expects.
#ifndef GRAUPEL_CODEGEN_CPU_PREPARE_H
#define GRAUPEL_CODEGEN_CPU_PREPARE_H

#include "codegen/Target.h"
#include "ir/dialect/Ops.h"

namespace graupel::cpu {

/// Inlines every call, checks the types, expands fast math, and removes each `threads` and
/// `vector` that cannot be honoured. On failure it has reported an error.
mlir::LogicalResult prepare(sdf::ProgramOp program, const Target &target);

/// The map with `vector` or with `threads` around an operation, or null. After `prepare` there is
/// at most one of each.
sdf::MapOp getVectorMap(mlir::Operation *op);
sdf::MapOp getThreadedMap(mlir::Operation *op);

/// The reduction, if all iterations combine integers into the same few elements at these sites.
/// Threads can then share them through atomic operations.
std::optional<sdf::Reduction> getSharedReduction(sdf::MapOp map, mlir::Value container,
                                                 llvm::ArrayRef<mlir::Operation *> sites);

} // namespace graupel::cpu

#endif
