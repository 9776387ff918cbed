// Backward slices: all that a value is computed from.
#ifndef GRAUPEL_IR_ANALYSIS_SLICE_H
#define GRAUPEL_IR_ANALYSIS_SLICE_H

#include "ir/analysis/Dependence.h"

#include "llvm/ADT/SetVector.h"

namespace graupel::sdf {

/// Follows values back through selections, branches, loops and calls, and from each read to the
/// writes that may come before it at the same element. It may hold too much, but never too little.
class Slice {
public:
  enum Kind : uint8_t {
    /// All that affects a value, with the conditions, loop bounds and subscripts that choose it.
    Influences,
    /// The values that it may be a copy of, but for the sign. A maximum copies either operand.
    Copies,
  };
  Slice(Kind kind, mlir::ValueRange roots);

  const llvm::SetVector<mlir::Value> &getValues() const { return values; }
  /// Whether a value that this operation writes may be read within the slice.
  bool containsWrite(mlir::Operation *write) const { return writes.contains(write); }

private:
  void followResult(mlir::OpResult result);
  void followArgument(mlir::BlockArgument argument);
  void followRead(ReadOp read);
  void addWrite(mlir::Operation *write, mlir::Value container);
  void addControl(mlir::Operation *op);

  Kind kind;
  llvm::SetVector<mlir::Value> values;
  llvm::DenseSet<mlir::Operation *> writes;
};

} // namespace graupel::sdf

#endif
