// Bounds on real values that follow from how they are computed.
#ifndef GRAUPEL_IR_ANALYSIS_INTERVALS_H
#define GRAUPEL_IR_ANALYSIS_INTERVALS_H

#include "ir/dialect/Ops.h"

#include <cmath>

namespace graupel::sdf {

/// Holds every value but NaN. A bound that the type cannot hold as a normal number is widened to 0
/// or to infinity.
struct Interval {
  double low = -HUGE_VAL, high = HUGE_VAL;

  bool isBounded() const { return std::isfinite(low) && std::isfinite(high); }
  /// Whether the value can neither underflow nor overflow, nor be negative.
  bool isNormalAndPositive() const { return low > 0 && isBounded(); }
  Interval operator-() const { return {-high, -low}; }
};

/// Answers stay valid as long as no operation is erased or given other operands.
class Intervals {
public:
  Interval of(mlir::Value value);

private:
  Interval compute(mlir::OpResult result);

  llvm::DenseMap<mlir::Value, Interval> known;
};

} // namespace graupel::sdf

#endif
