// Finding the sums and extrema that a loop builds up.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_ACCUMULATORS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_ACCUMULATORS_H

#include "ir/analysis/Dependence.h"

#include "llvm/ADT/SetVector.h"

namespace graupel::sdf {

/// An associative operation, with the side on which the result so far stands. The side decides
/// between zeros of different sign in an extremum.
struct Combiner {
  enum Kind : uint8_t { Sum, Minimum, Maximum, All, Any };
  Kind kind;
  bool isOnRight = false;

  static Combiner of(Reduction reduction);
  /// For a sum or an extremum.
  Reduction getReduction() const;

  mlir::Value build(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value sofar,
                    mlir::Value next) const;
  mlir::Value buildIdentity(mlir::OpBuilder &builder, mlir::Location loc, mlir::Type type) const;
};

/// Reduces an integer into a scalar container, unless that would change nothing.
void buildReduction(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value value,
                    mlir::Value container, Reduction reduction);

/// Makes a reducing write read, combine and write. No other iteration may share its element.
void expandReduction(WriteOp write);

/// All that a scan computes from a value that it carries, if that is an accumulator or a flag.
struct CarriedChain {
  llvm::SetVector<mlir::Value> values;
  std::optional<Combiner> combiner;
  /// For a flag, the one value that it is ever given. Null for a sum or an extremum.
  mlir::Value assigned;
};
std::optional<CarriedChain> findCarriedChain(ScanOp scan, unsigned position);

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
