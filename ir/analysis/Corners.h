// Computes at the start of a program what its loops will compute in their first or last iteration.
#ifndef GRAUPEL_IR_ANALYSIS_CORNERS_H
#define GRAUPEL_IR_ANALYSIS_CORNERS_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// One iteration of a loop nest. Each depth of nesting has a bit, which is set for the last
/// iteration of that loop and clear for the first. A WHILE is always in its first pass.
using Corner = uint32_t;

/// Inserts operations at the start of the program, and never the same one twice, so results can be
/// compared by identity. Those that are left unused go when it is destroyed.
class CornerEvaluator {
public:
  explicit CornerEvaluator(ProgramOp program);
  CornerEvaluator(const CornerEvaluator &) = delete;
  CornerEvaluator &operator=(const CornerEvaluator &) = delete;
  ~CornerEvaluator();

  Corner getBit(Loop loop) const { return bits.at(loop.index()); }

  /// What `value` is at that corner, if the corner is reached. Null if it depends on the contents
  /// of a container, or on an earlier iteration.
  mlir::Value evaluate(mlir::Value value, Corner corner);
  /// Whether the loop has an iteration, at a corner of the loops around it. Null if unknown.
  mlir::Value evaluateIsNonEmpty(Loop loop, Corner corner);

  template <typename Op, typename... Operands>
  mlir::Value make(Operands... operands) {
    return intern(Op::create(builder, loc, operands...));
  }
  mlir::Value number(int64_t value) { return make<mlir::arith::ConstantIndexOp>(value); }
  mlir::Value truth(bool value) {
    return make<mlir::arith::ConstantOp>(mlir::TypedAttr(builder.getBoolAttr(value)));
  }
  /// Inserts after all that has been evaluated.
  mlir::OpBuilder &getBuilder() { return builder; }

private:
  void findComputable(mlir::Block &block, unsigned depth);
  mlir::Value compute(mlir::Value value, Corner corner);
  mlir::Value computeIndex(Loop loop, Corner corner);
  mlir::Value countIterations(Loop loop, Corner corner);
  mlir::Value replaceZero(mlir::Value divisor);
  mlir::Value intern(mlir::Operation *op);

  mlir::OpBuilder builder;
  mlir::Location loc;
  llvm::DenseMap<mlir::Value, Corner> bits;
  /// The values that are known at some corner. Most are not, and are never followed.
  llvm::DenseSet<mlir::Value> computable;
  llvm::DenseMap<std::pair<mlir::Value, Corner>, mlir::Value> evaluated;
  /// By name, attributes, type and operands.
  llvm::DenseMap<
      std::tuple<const void *, mlir::Attribute, mlir::Type, llvm::SmallVector<mlir::Value, 3>>,
      mlir::Value>
      interned;
};

} // namespace graupel::sdf

#endif
