// When the values that loops carry have an effect, and where they come from.
#ifndef GRAUPEL_IR_ANALYSIS_DEMAND_H
#define GRAUPEL_IR_ANALYSIS_DEMAND_H

#include "ir/analysis/Predicates.h"

#include "llvm/ADT/SetVector.h"

namespace graupel::sdf {

/// The values that `value` is a copy of, if a choice or a loop only passes one of them on.
llvm::SmallVector<mlir::Value, 2> getCopied(mlir::Value value);
/// The same, or the operands of the computation that gives `value`.
llvm::SmallVector<mlir::Value, 2> getSources(mlir::Value value);

/// A backward analysis. The *demand* of a value is a condition without which it has no effect: if
/// the condition is false, any other value would give the same results. Valid until the IR changes.
class Demand {
public:
  using Function = Predicates::Function;

  explicit Demand(mlir::Operation *root);

  /// The carried values and the results of all scans and `scf.while` loops, in source order.
  llvm::ArrayRef<mlir::Value> getLoopValues() const { return loopValues; }
  /// The demand of one of those.
  Function of(mlir::Value value) const { return demands.lookup(value); }

  /// The values that a carried value or a result of `loop` may be a copy of, if `premise` holds
  /// throughout one execution of the loop. Undefined values are left out.
  llvm::SmallSetVector<mlir::Value, 4> findOrigins(mlir::Value value, mlir::Operation *loop,
                                                   Function premise);

  /// Whether the value may come from a variable that was never set.
  bool mayBeUndefined(mlir::Value value) const { return undefined.contains(value); }
  /// Of the operands of a logical AND or OR, the one that counts only if the other does not decide.
  mlir::OpOperand *getMaskedOperand(mlir::Operation *op) const;

  Predicates predicates;

private:
  void collect(mlir::Block &block);
  void collect(mlir::Value value, bool isOfLoop);
  Function compute(mlir::Value value);
  Function ofUse(mlir::OpOperand &use);
  Function ofNextIteration(mlir::Operation *loop, unsigned position);
  Function ofScanUse(ScanOp scan, mlir::OpOperand &use);
  Function ofWhileUse(mlir::scf::WhileOp loop, mlir::OpOperand &use);

  llvm::SmallVector<mlir::Value> loopValues;
  /// Those, and all that is computed from them, in source order.
  llvm::SetVector<mlir::Value> tracked;
  llvm::DenseSet<mlir::Value> undefined;
  llvm::DenseMap<mlir::Value, Function> demands;
  /// How often a demand has grown.
  llvm::DenseMap<mlir::Value, unsigned> rounds;
};

} // namespace graupel::sdf

#endif
