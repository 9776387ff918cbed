// A program's conditions as Boolean functions of its comparisons.
#ifndef GRAUPEL_IR_ANALYSIS_PREDICATES_H
#define GRAUPEL_IR_ANALYSIS_PREDICATES_H

#include "ir/analysis/Conditions.h"
#include "ir/analysis/DecisionDiagram.h"
#include "ir/analysis/Matchers.h"
#include "ir/analysis/ValueNumbers.h"
#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// Each variable of the diagram stands for one test, in the current iteration of every loop.
/// Comparisons of one quantity with constants are related, so `n > 2` implies `n /= 1`. In fast
/// math no operand is a NaN, so `a < b .or. a >= b` is true. A guard is opaque, so what is proved
/// stays true when it is switched off. Valid until the IR changes.
class Predicates : public DecisionDiagram {
public:
  struct Test {
    enum Kind : uint8_t {
      Flag,        ///< The `i1` value `left`.
      NotPositive, ///< `sum <= 0`.
      Less,        ///< Of the reals `left` and `right`.
      LessOrEqual,
      IsNan, ///< Of `left`.
    };
    llvm::SmallVector<mlir::Value, 2> getValues() const;

    Kind kind;
    mlir::Value left = nullptr, right = nullptr;
    Linear sum = 0;
  };

  explicit Predicates(mlir::Operation *root) : hasNans(!isFastMath(root)) {}

  Function of(mlir::Value condition);
  Function of(Literal literal) {
    return literal.holds ? of(literal.value) : negate(of(literal.value));
  }
  Function of(const Test &test);
  /// Whether `left <= right`, of integers.
  Function isAtMost(mlir::Value left, mlir::Value right);
  /// The same, of expressions in representatives.
  Function isAtMost(const Linear &left, const Linear &right) { return isNotPositive(left - right); }
  Function isBetween(const Linear &low, const Linear &middle, const Linear &high);
  Function isEqual(const Linear &left, const Linear &right) { return isBetween(left, right, left); }
  /// Whether a loop has any iteration.
  Function runs(Loop loop);
  /// Whether `block` runs: the conditions of branches, and the ranges of loops.
  Function path(mlir::Block *block);

  /// What `f` implies about another moment, at which each of `to` has the value that its
  /// counterpart in `from` has now. Nothing is kept of other values that vary in `loop`, if given.
  Function carryOver(Function f, mlir::Operation *loop, mlir::ValueRange from = {},
                     mlir::ValueRange to = {});

  /// The outcome of a test in another iteration, if the values here can express it.
  std::optional<Function> translate(Test test, const ValueNumbers::Elsewhere &elsewhere);

  /// True only if `f` cannot hold. Unlike a comparison with `kFalse`, this also reasons about sums
  /// of different integers. The loops whose indices `f` mentions must be running.
  bool isImpossible(Function f);

  /// What a variable stands for, unless it replaces a function that was too large.
  std::optional<Test> getTest(unsigned variable) const;

  ValueNumbers numbers;

private:
  /// A quantity, as pairs of a value's number and its multiple.
  using Quantity = llvm::SmallVector<std::pair<unsigned, int64_t>, 2>;
  /// A constant, and whether the quantity may equal it.
  using Limit = std::pair<double, bool>;

  Function compute(mlir::Value condition);
  Function compareIntegers(mlir::arith::CmpIOp op);
  Function compareReals(mlir::arith::CmpFOp op);
  Function isNotPositive(Linear sum, unsigned depth = 0);
  Function isBelow(mlir::Value left, mlir::Value right, bool orEqual, unsigned depth = 0);
  Function isNan(mlir::Value value, unsigned depth = 0);
  Function makeTest(Test test);
  Function makeLimit(const Quantity &quantity, Limit limit, Test test);

  bool hasNans;
  llvm::DenseMap<unsigned, Test> tests;
  llvm::DenseMap<mlir::Value, Function> values, nans;
  llvm::DenseMap<mlir::Block *, Function> paths;
  std::map<Quantity, std::map<Limit, Function>> limits;
};

} // namespace graupel::sdf

#endif
