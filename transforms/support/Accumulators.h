// Finding the sums and extrema that a loop builds up.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_ACCUMULATORS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_ACCUMULATORS_H

#include "ir/analysis/Dependence.h"

namespace graupel::sdf {

/// An associative operation, with the side on which the result so far stands. The side decides
/// between zeros of different sign in an extremum.
struct Combiner {
  enum Kind : uint8_t { Sum, Minimum, Maximum, All, Any };
  Kind kind;
  bool isOnRight = false;

  mlir::Value build(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value sofar,
                    mlir::Value next) const;
  mlir::Value buildIdentity(mlir::OpBuilder &builder, mlir::Location loc, mlir::Type type) const;
};

/// A scalar or an array element that a nest only combines with values that do not depend on it.
struct Accumulator {
  llvm::StringRef name;
  mlir::Type type;
  Combiner combiner;
  /// The loops around all updates, outermost first.
  llvm::SmallVector<Loop> loops;

  /// For a scalar, its position among what each of those loops carries.
  llvm::SmallVector<unsigned> positions;

  /// For an element, its accesses, and those of the loops whose index is in its subscripts.
  Accesses accesses;
  llvm::SmallVector<Loop> selectors;
  /// Whether each update is under a condition, which may keep it from elements that do not exist.
  bool mayNotExist = false;
};

/// The accumulators that live across the iterations of `root`. An element counts only if its
/// subscripts are loop indices or invariant, and if it may be updated once more after `root`.
llvm::SmallVector<Accumulator, 0> findAccumulators(Loop root);

/// Whether the access is to one of these accumulators.
bool isAccumulated(const Access &access, llvm::ArrayRef<Accumulator> accumulators);

/// Why the loop's iterations would depend on each other even without these accumulators, or "".
std::string explainOtherDependence(Loop loop, llvm::ArrayRef<Accumulator> accumulators);

} // namespace graupel::sdf

#endif
