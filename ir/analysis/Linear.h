// Integer values as linear expressions. As in Fortran, integer arithmetic is taken not to overflow.
#ifndef GRAUPEL_IR_ANALYSIS_LINEAR_H
#define GRAUPEL_IR_ANALYSIS_LINEAR_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// A constant plus multiples of values that cannot be taken apart any further.
struct Linear {
  using Term = std::pair<mlir::Value, int64_t>;

  Linear(int64_t constant = 0) : constant(constant) {}
  static Linear of(mlir::Value value);

  Linear operator+(const Linear &other) const;
  Linear operator*(int64_t factor) const;
  Linear operator-(const Linear &other) const { return *this + other * -1; }
  bool operator==(const Linear &other) const { return (*this - other).asConstant() == 0; }

  std::optional<int64_t> asConstant() const {
    return terms.empty() ? std::optional(constant) : std::nullopt;
  }
  int64_t coefficient(mlir::Value value) const;
  /// This expression with the term of `value` left out.
  Linear without(mlir::Value value) const;
  /// Computes the expression as an `index`.
  mlir::Value build(mlir::OpBuilder &builder, mlir::Location loc) const;

  llvm::SmallVector<Term, 2> terms;
  int64_t constant;
};

inline std::optional<int64_t> constantDifference(mlir::Value left, mlir::Value right) {
  return (Linear::of(left) - Linear::of(right)).asConstant();
}

/// How two lists of subscripts compare, when they are evaluated at the same moment.
enum class Subscripts : uint8_t { Same, Distinct, Unknown };
Subscripts compareSubscripts(mlir::ValueRange left, mlir::ValueRange right);

} // namespace graupel::sdf

#endif
