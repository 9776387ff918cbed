// Small helpers for rewriting floating-point expressions.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_REALS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_REALS_H

#include "ir/analysis/Matchers.h"

namespace graupel::sdf {

/// Whether `number` keeps its full precision in `type`.
inline bool isNormalIn(double number, mlir::Type type) {
  return type.isF32() ? std::isnormal(static_cast<float>(number)) : std::isnormal(number);
}

inline mlir::Value buildReal(mlir::OpBuilder &builder, mlir::Location loc, mlir::Type type,
                             double number) {
  return mlir::arith::ConstantOp::create(builder, loc, builder.getFloatAttr(type, number));
}

/// Whether the last bit of a quotient can matter far beyond its size. In `1 - a/(a + b)`, only a
/// true division gives 0 when b is 0.
bool mustBeExact(mlir::Value quotient);

} // namespace graupel::sdf

#endif
