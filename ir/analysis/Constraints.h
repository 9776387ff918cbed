// Systems of integer constraints on a program's values.
#ifndef GRAUPEL_IR_ANALYSIS_CONSTRAINTS_H
#define GRAUPEL_IR_ANALYSIS_CONSTRAINTS_H

#include "ir/analysis/Conditions.h"
#include "ir/analysis/Linear.h"
#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// Constraints on two moments of a run, 0 and 1, within one execution of a block. A value has one
/// variable for both if it is defined in that block or around it, and otherwise one for each.
/// What the definition of a value says about it (a loop's range, `min`, `max`) is added by itself.
class Constraints {
public:
  /// Coefficients: the constant, and then one for each variable.
  struct Row : llvm::SmallVector<int64_t, 12> {
    Row operator+(const Row &other) const;
    Row operator*(int64_t factor) const;
    Row operator-(const Row &other) const { return *this + other * -1; }
    Row operator-(int64_t constant) const;
  };
  /// All rows are non-negative.
  using Case = llvm::SmallVector<Row, 2>;

  /// Without a block, there is one moment only.
  explicit Constraints(mlir::Block *shared = nullptr) : shared(shared) {}

  Row row(const Linear &linear, unsigned moment = 0);
  Row row(mlir::Value value, unsigned moment = 0) { return row(Linear::of(value), moment); }

  void addNonNegative(Row row) { always.push_back(std::move(row)); }
  void addZero(const Row &row) { always.append({row, row * -1}); }
  void addAnyOf(llvm::ArrayRef<Case> cases);
  /// The integer comparisons that must hold for `op` to run.
  void addPath(mlir::Operation *op, unsigned moment = 0);
  /// `later` comes at least `count` iterations after `earlier`, in a loop with this step.
  void addAfter(const Row &earlier, const Row &later, const Row &step, int64_t count);

  /// True only if there is no solution.
  bool isContradictory() const;

private:
  unsigned variable(mlir::Value value, unsigned moment);
  void define(mlir::Value value, const Row &self, unsigned moment);
  /// One of these holds if the literal does.
  llvm::SmallVector<Case, 2> getCases(Literal literal, unsigned moment);

  mlir::Block *shared;
  unsigned columns = 1;
  bool hasMultiples = false;
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, unsigned> variables;
  Case always;
  llvm::SmallVector<llvm::SmallVector<Case, 2>, 0> alternatives;
};

/// Whether `expression` is non-negative whenever `at` runs.
bool provesNonNegative(const Linear &expression, mlir::Operation *at);

} // namespace graupel::sdf

#endif
