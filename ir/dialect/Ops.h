// The sdf dialect's type and operations.
#ifndef GRAUPEL_IR_DIALECT_OPS_H
#define GRAUPEL_IR_DIALECT_OPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace graupel::sdf {

enum class Intent : uint8_t { In, Out, InOut };

/// Attributes of a program's arguments.
inline constexpr llvm::StringLiteral kNameAttr = "sdf.name";
inline constexpr llvm::StringLiteral kIntentAttr = "sdf.intent";
inline constexpr llvm::StringLiteral kLogicalAttr = "sdf.logical";

/// Attributes of the module: the version of the format, "fast" or "strict", and the pass
/// pipeline that has been applied.
inline constexpr llvm::StringLiteral kVersionAttr = "sdf.version";
inline constexpr llvm::StringLiteral kMathAttr = "sdf.math";
inline constexpr llvm::StringLiteral kScheduleAttr = "sdf.schedule";
inline constexpr int64_t kFormatVersion = 1;

/// The most operands of an `sdf.fail` or `sdf.reply`.
inline constexpr unsigned kMostReported = 32;

} // namespace graupel::sdf

#include "ir/Dialect.h.inc"
#include "ir/Enums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "ir/Types.h.inc"
#define GET_OP_CLASSES
#include "ir/Ops.h.inc"

namespace graupel::sdf {

/// Registers sdf and the dialects that it builds on.
void registerDialects(mlir::DialectRegistry &registry);

/// Whether the module around `op` allows fast math. Without the attribute it does not.
bool isFastMath(mlir::Operation *op);

/// The module's one program, or an error.
mlir::FailureOr<ProgramOp> getProgram(mlir::ModuleOp module);

inline ArrayType getArrayType(mlir::Value container) {
  return llvm::cast<ArrayType>(container.getType());
}

/// The source's name for a container or a scalar, or "" if it has none. A scalar's name is the
/// `NameLoc` of its definition.
llvm::StringRef getName(mlir::Value value);

/// Whether `value` is known before any container is read: a pure function of the program's scalar
/// arguments and of its arguments' extents.
bool isKnownAtEntry(mlir::Value value);

} // namespace graupel::sdf

#endif
