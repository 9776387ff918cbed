// Builds scalar code and containers, folding integer arithmetic as it goes.
#ifndef GRAUPEL_FRONTEND_VALUES_FOLDINGBUILDER_H
#define GRAUPEL_FRONTEND_VALUES_FOLDINGBUILDER_H

#include "ir/dialect/Ops.h"

namespace graupel::frontend {

using Values = llvm::SmallVector<mlir::Value, 4>;

std::optional<int64_t> getConstant(mlir::Value value);

/// `left - right`, where that is the same for all inputs.
std::optional<int64_t> getDifference(mlir::Value left, mlir::Value right);

inline bool areEqual(mlir::Value left, mlir::Value right) {
  return getDifference(left, right) == 0;
}

/// `x` for `max(x, 0)`. Loops and transients take a negative extent as 0 by themselves.
mlir::Value unclamped(mlir::Value extent);

/// Gives a computed value the source's name for it, unless it has one.
void nameValue(mlir::Value value, llvm::StringRef name);

/// `file:line:column`, without folders.
mlir::Location shorten(mlir::Location loc);

/// Whether `value` belongs to a region of `op`.
bool isDefinedIn(mlir::Value value, mlir::Operation *op);

/// Whether both are computed by equal operations without effects from the same values.
bool areEquivalent(mlir::Value left, mlir::Value right);

/// Moves what computes `value` inside `op` to just before `before`, which is `op` or precedes it in
/// its block. Fails, and moves nothing, unless `value` is the same wherever in `op` it is computed.
mlir::LogicalResult hoist(mlir::Value value, mlir::Operation *op, mlir::Operation *before);

/// Appends to the end of a block. Equal integer expressions give the same value, so that the
/// lifter can compare subscripts and extents.
class FoldingBuilder : public mlir::OpBuilder {
public:
  FoldingBuilder(mlir::Block *body, mlir::Location location);

  /// The location of the operations to come.
  mlir::Location loc;
  /// Makes this the current statement of the source.
  void moveTo(mlir::Location statement);
  /// The current statement, with its file's whole path.
  mlir::Location getPlace() const { return here; }

  mlir::Value constant(mlir::TypedAttr value);
  mlir::Value number(mlir::Type type, int64_t value);
  mlir::Value index(int64_t value) { return number(getIndexType(), value); }
  mlir::Value boolean(bool value) { return constant(getBoolAttr(value)); }
  mlir::Value poison(mlir::Type type);
  mlir::Value table(llvm::StringRef name, mlir::DenseElementsAttr values,
                    llvm::ArrayRef<int64_t> shape);
  mlir::Value transient(llvm::StringRef name, mlir::Type element, mlir::ValueRange extents);

  template <typename Op, typename... Arguments>
  mlir::Value pure(Arguments &&...arguments) {
    return simplify(Op::create(*this, loc, std::forward<Arguments>(arguments)...));
  }
  /// The value of a new operation without effects, which is erased if it folds or is a repeat.
  mlir::Value simplify(mlir::Operation *op);

  // On `index` values, these collect like terms.
  mlir::Value add(mlir::Value left, mlir::Value right);
  mlir::Value subtract(mlir::Value left, mlir::Value right);
  mlir::Value multiply(mlir::Value left, mlir::Value right);
  /// `left + right - 1`: the subscript of place `right` in a dimension that starts at `left`.
  mlir::Value advance(mlir::Value left, mlir::Value right);
  /// `left - right + 1`: the inverse of `advance`.
  mlir::Value place(mlir::Value left, mlir::Value right);
  mlir::Value maximum(mlir::Value left, mlir::Value right);
  mlir::Value minimum(mlir::Value left, mlir::Value right);
  mlir::Value clamp(mlir::Value extent) { return maximum(extent, index(0)); }
  mlir::Value tripCount(mlir::Value first, mlir::Value last, mlir::Value step);

  mlir::Value compare(mlir::arith::CmpIPredicate predicate, mlir::Value left, mlir::Value right);
  mlir::Value negate(mlir::Value condition);
  mlir::Value select(mlir::Value condition, mlir::Value ifTrue, mlir::Value ifFalse);

  /// Converts as Fortran does. An integer expression is computed again in `index`, which is exact
  /// because a conforming program does not overflow.
  mlir::Value convert(mlir::Value value, mlir::Type type);

  /// The last operation so far; `rollBack` erases all that follow it.
  mlir::Operation *mark();
  void rollBack(mlir::Operation *mark);

  /// Ends the use of this builder.
  void finish() { anchor->erase(); }

private:
  mlir::Value combine(llvm::ArrayRef<std::pair<mlir::Value, int64_t>> scaled, int64_t offset);
  mlir::Value toIndex(mlir::Value value, unsigned depth);
  mlir::Value findRepeat(mlir::Operation *op);

  mlir::Location here;
  mlir::Operation *anchor; ///< Constants and tables go before it, and are never rolled back.
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
};

} // namespace graupel::frontend

#endif
