// The operations of the arith and math dialects, on scalars and on vectors alike.
#ifndef GRAUPEL_CODEGEN_CPU_ARITHMETIC_H
#define GRAUPEL_CODEGEN_CPU_ARITHMETIC_H

#include "codegen/cpu/Builder.h"

#include "mlir/IR/Operation.h"

namespace graupel::cpu {

/// Computes `op` from operands that are all scalars, or all vectors with the lanes in `mask`
/// active. Each lane gets the bits that a scalar would. No operand traps or gives LLVM's poison.
/// Returns no values for an operation that it does not know.
Values emitArithmetic(Builder &builder, mlir::Operation *op, llvm::ArrayRef<llvm::Value *> operands,
                      llvm::Value *mask, bool fastMath);

/// See `lowering::buildExtremum`.
llvm::Value *emitExtremum(Builder &builder, bool larger, llvm::Value *a, llvm::Value *b,
                          bool fastMath);

llvm::Constant *convertConstant(Builder &builder, mlir::TypedAttr value);

} // namespace graupel::cpu

#endif
