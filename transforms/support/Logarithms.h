// Base-2 logarithms of expressions, taken apart where that holds whatever the operands' signs.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_LOGARITHMS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_LOGARITHMS_H

#include "ir/analysis/Intervals.h"

namespace graupel::sdf {

class Logarithms {
public:
  /// Whether the value is positive by the way it is built, unless it underflows to 0.
  bool isPositive(mlir::Value value);

  /// Computes log2(value) at the builder's position. It is NaN for a negative value.
  mlir::Value build(mlir::OpBuilder &builder, mlir::Value value);

  /// How many exponentials and powers only `value` needs, and would go if it were computed as the
  /// exponential of its logarithm. 0 if that logarithm needs another of a plain operand.
  unsigned countReplaceable(mlir::Value value);

private:
  /// What taking an expression's logarithm apart comes down to.
  struct Parts {
    unsigned plain = 0;          ///< Logarithms that are really computed.
    bool hasExponential = false; ///< Whether there is anything to gain.
  };
  Parts getParts(mlir::Value value);
  /// The operands whose logarithms give that of `value`, if there is a rule for it.
  llvm::SmallVector<mlir::Value, 2> getOperands(mlir::Value value);
  bool maySplit(mlir::Operation *product);
  bool isTakenApart(mlir::Value value);
  mlir::Value derive(mlir::Value value);
  mlir::Value deriveBranch(mlir::OpResult result);
  mlir::Value derivePower(mlir::OpBuilder &builder, mlir::math::PowFOp power);

  Intervals intervals;
  llvm::DenseMap<mlir::Value, bool> positive;
  llvm::DenseMap<mlir::Value, Parts> parts;
  llvm::DenseMap<mlir::Value, mlir::Value> logarithms;
};

/// Whether `x**y` is `exp2(y*log2(x))` for every x: y is a constant and no integer, or x is a
/// positive constant.
bool isExponential(mlir::math::PowFOp power);

} // namespace graupel::sdf

#endif
