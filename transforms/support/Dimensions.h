// Copies of containers, and slices that lack one of their dimensions.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_DIMENSIONS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_DIMENSIONS_H

#include "ir/analysis/Linear.h"

namespace graupel::sdf {

/// One access's subscript in the dimension.
struct Subscript {
  mlir::Operation *op;
  Linear value;
};

/// The subscripts of all accesses, or none if the transient is used in any other way.
llvm::SmallVector<Subscript> getSubscripts(TransientOp transient, unsigned dimension);

/// The containers have the same extents.
void copyElements(mlir::OpBuilder builder, mlir::Location loc, mlir::Value from, mlir::Value to);

/// Declares a transient like the container, and fills it with the container's values.
mlir::Value buildCopy(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value container);

/// Declares a transient like this one, without the dimension.
TransientOp createSlice(mlir::OpBuilder &builder, TransientOp transient, unsigned dimension,
                        const llvm::Twine &name);

/// Makes an access use the slice, and drops its subscript in the dimension.
void redirect(mlir::Operation *access, TransientOp slice, unsigned dimension);

/// Calls `reduce` on each dimension of each transient until it returns false for all. When it
/// returns true, it has erased the transient. Returns whether it ever did.
bool reduceDimensions(mlir::ModuleOp module,
                      llvm::function_ref<bool(TransientOp, unsigned)> reduce);

} // namespace graupel::sdf

#endif
