// An array of partial results, and the loops that fill it and fold it up.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_PARTIALS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_PARTIALS_H

#include "transforms/support/Accumulators.h"

namespace graupel::sdf {

/// It has a dimension for each of some loops of an accumulator, indexed by the iteration's number.
class Partials {
public:
  using Body = llvm::function_ref<void(mlir::OpBuilder &, mlir::ValueRange subscripts)>;

  /// Declares the array before `root`, and fills it with the identity.
  Partials(const Accumulator &accumulator, llvm::ArrayRef<Loop> loops, Loop root);

  mlir::Value getArray() const { return array; }
  llvm::ArrayRef<Loop> getLoops() const { return loops; }

  /// The subscripts of the current iteration, for a builder inside all the loops.
  llvm::SmallVector<mlir::Value> buildSubscripts(mlir::OpBuilder &builder) const;

  /// Combines, in order, each run of `size` elements along the loop's dimension. With a size of 0
  /// it combines all of them, and the dimension goes.
  void fold(mlir::OpBuilder &builder, Loop loop, int64_t size);

  /// Builds maps over all elements.
  void forEach(mlir::OpBuilder &builder, Body body) const;

private:
  void declare(mlir::OpBuilder &builder);

  std::string name;
  mlir::Type type;
  Combiner combiner;
  mlir::Location loc;
  llvm::SmallVector<Loop> loops;
  llvm::SmallVector<mlir::Value> extents;
  mlir::Value array;
};

/// Whether the loop is one that Partials builds.
bool combinesPartials(Loop loop);

} // namespace graupel::sdf

#endif
