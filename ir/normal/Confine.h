// Tests at run time that keep an access within its container.
#ifndef GRAUPEL_IR_NORMAL_CONFINE_H
#define GRAUPEL_IR_NORMAL_CONFINE_H

#include "ir/analysis/Dependence.h"

namespace graupel::sdf {

/// Whether the container has an element at these subscripts, as a test at run time.
mlir::Value buildIsInBounds(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value container,
                            mlir::ValueRange subscripts);

/// Makes the access do nothing, or read zero, where its element does not exist.
void confine(const Access &access);

} // namespace graupel::sdf

#endif
