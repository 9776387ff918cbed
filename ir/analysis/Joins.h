// The values that IFs, scans and WHILEs only pass on.
#ifndef GRAUPEL_IR_ANALYSIS_JOINS_H
#define GRAUPEL_IR_ANALYSIS_JOINS_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// The operands that may become `value`, if it is a result or a carried value of such an operation.
llvm::SmallVector<mlir::OpOperand *, 2> getIncoming(mlir::Value value);

/// The inverse: the values that the operand may become.
llvm::SmallVector<mlir::Value, 2> getOutgoing(mlir::OpOperand &operand);

} // namespace graupel::sdf

#endif
