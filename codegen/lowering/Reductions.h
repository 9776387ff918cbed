// Where the iterations of a map update shared elements, and whether they can meet there.
#ifndef GRAUPEL_CODEGEN_LOWERING_REDUCTIONS_H
#define GRAUPEL_CODEGEN_LOWERING_REDUCTIONS_H

#include "ir/dialect/Ops.h"

#include "llvm/ADT/MapVector.h"

namespace graupel::lowering {

/// The reductions and appends in `map`, for each container that outlives an iteration.
llvm::MapVector<mlir::Value, llvm::SmallVector<mlir::Operation *>>
findAccumulations(sdf::MapOp map);

/// Whether two iterations that first differ in this dimension never update the same element.
bool areSeparatedBy(llvm::ArrayRef<mlir::Operation *> sites, sdf::MapOp map, unsigned dimension);

/// Whether no two iterations of the map update the same element at these sites.
bool areSeparated(llvm::ArrayRef<mlir::Operation *> sites, sdf::MapOp map);

} // namespace graupel::lowering

#endif
