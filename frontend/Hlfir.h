// The dialects that Flang writes, and questions about their operations and types.
#ifndef GRAUPEL_FRONTEND_HLFIR_H
#define GRAUPEL_FRONTEND_HLFIR_H

#include "flang/Optimizer/Dialect/FIRDialect.h"
#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Optimizer/Dialect/FIRType.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace graupel::frontend {

/// The sdf type of a Fortran scalar type, or null if it has none.
mlir::Type getScalarType(mlir::Type type);

/// The declaration of a dummy argument, or null.
hlfir::DeclareOp findDeclaration(mlir::func::FuncOp procedure, unsigned position);

bool hasAttribute(hlfir::DeclareOp declaration, fir::FortranVariableFlagsEnum attribute);

/// `value` before the conversions that hide its type from the run-time library.
mlir::Value skipConversions(mlir::Value value);

} // namespace graupel::frontend

#endif
