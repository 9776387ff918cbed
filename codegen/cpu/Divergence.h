// Finds the values that may differ between the lanes of a vector.
#ifndef GRAUPEL_CODEGEN_CPU_DIVERGENCE_H
#define GRAUPEL_CODEGEN_CPU_DIVERGENCE_H

#include "ir/dialect/Ops.h"

namespace graupel::cpu {

/// A value is *varying* if two active lanes may hold different values, and otherwise *uniform*.
/// A container is varying if each lane has its own.
class Divergence {
public:
  /// Analyses each map that has `vector`.
  explicit Divergence(sdf::ProgramOp program);

  bool isVarying(mlir::Value value) const { return varying.contains(value); }

  /// Whether the lanes of a range with a varying start wait for their first index, so that all
  /// share one index and reach the end together. This keeps accesses contiguous.
  bool endsTogether(mlir::Value lower, mlir::Value upper, mlir::Value step) const;

  /// Whether a lane that reaches this operation may sit out some execution of its regions.
  bool splitsLanes(mlir::Operation *op) const;

private:
  void visit(mlir::Operation *op);
  bool visitRange(mlir::Value index, mlir::Value lower, mlir::Value upper, mlir::Value step);
  void mark(mlir::ValueRange values);
  void pass(mlir::ValueRange from, mlir::ValueRange to);

  llvm::DenseSet<mlir::Value> varying;
};

} // namespace graupel::cpu

#endif
