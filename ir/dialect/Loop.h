// One view of scans and maps.
#ifndef GRAUPEL_IR_DIALECT_LOOP_H
#define GRAUPEL_IR_DIALECT_LOOP_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// A scan, or one dimension of a map. Null for any other operation.
class Loop {
public:
  Loop() = default;
  Loop(mlir::Operation *op, unsigned dimension = 0)
      : op(llvm::isa_and_present<MapOp, ScanOp>(op) ? op : nullptr), dimension(dimension) {}
  /// The loop whose index `value` is.
  static Loop ofIndex(mlir::Value value);

  explicit operator bool() const { return op != nullptr; }
  bool operator==(const Loop &) const = default;
  mlir::Operation *operator*() const { return op; }
  mlir::Operation *operator->() const { return op; }

  bool isMap() const { return llvm::isa<MapOp>(op); }
  unsigned rank() const { return isMap() ? op->getNumOperands() / 3 : 1; }
  llvm::StringRef label() const;
  mlir::Block *body() const { return &op->getRegion(0).front(); }
  mlir::BlockArgument index() const { return body()->getArgument(dimension); }
  mlir::Value lower() const { return op->getOperand(dimension); }
  mlir::Value upper() const { return op->getOperand(rank() + dimension); }
  mlir::Value step() const { return op->getOperand(2 * rank() + dimension); }
  /// The values that a scan carries: as they start, in the body, and as the body yields them.
  mlir::OperandRange initial() const { return op->getOperands().take_back(op->getNumResults()); }
  mlir::Block::BlockArgListType carried() const {
    return body()->getArguments().drop_front(rank());
  }
  mlir::OperandRange yielded() const { return body()->getTerminator()->getOperands(); }
  std::optional<int64_t> constantStep() const;
  bool hasUnitStep() const { return std::abs(constantStep().value_or(0)) == 1; }
  std::optional<int64_t> constantTripCount() const;
  void setRange(mlir::Value lower, mlir::Value upper, mlir::Value step) const;

  /// Whether the value is defined by the body, or is an index or a carried value.
  bool defines(mlir::Value value) const;

private:
  mlir::Operation *op = nullptr;
  unsigned dimension = 0;
};

/// The loops around `op` that lie inside `scope` (all of them, if it is null), outermost first.
llvm::SmallVector<Loop> getEnclosingLoops(mlir::Operation *op, mlir::Operation *scope = nullptr);

/// Every scan and map in `root`, in source order, outer before inner.
llvm::SmallVector<Loop> getLoops(mlir::Operation *root);

/// Creates a loop that carries nothing. Its index takes its name from `like`.
Loop createLoop(mlir::OpBuilder &builder, bool isMap, Loop like, mlir::Value lower,
                mlir::Value upper, mlir::Value step);

/// Moves all but the terminator of `from` to the builder's position.
void moveBody(mlir::Block *from, mlir::OpBuilder &builder);

/// Replaces a rank-1 loop that carries nothing with one of the given kind. Checks nothing.
Loop convertLoop(Loop loop, bool toMap);

/// Runs a rank-1 loop with a unit step from its other end. Checks nothing.
void reverseLoop(Loop loop);

/// Whether a loop with this range runs at least once.
mlir::Value buildIsNonEmpty(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value lower,
                            mlir::Value upper, mlir::Value step);

/// Gives each loop whose label an earlier one has the suffix .2, .3 and so on.
void makeLabelsUnique(mlir::Operation *root);

/// Replaces `op` with a copy that has further results, which its terminators must then supply.
mlir::Operation *appendResults(mlir::Operation *op, mlir::TypeRange types);

} // namespace graupel::sdf

#endif
