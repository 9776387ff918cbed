// A summary of what statements touch, which is computed once and says whether they can be
// exchanged.
#ifndef GRAUPEL_IR_ANALYSIS_FOOTPRINT_H
#define GRAUPEL_IR_ANALYSIS_FOOTPRINT_H

#include "ir/analysis/Dependence.h"

namespace graupel::sdf {

/// The values and the containers that some operations of one block define, use and change. It
/// ignores subscripts, which `findHazard` looks at.
class Footprint {
public:
  Footprint() = default;
  explicit Footprint(mlir::Operation *op);
  void add(const Footprint &other);

  /// Whether `later` could run first, if no container tied the two together. What may fail could be
  /// the check that makes `later` safe.
  bool allowsEarlyStartOf(const Footprint &later) const;
  /// Whether one writes a container that the other uses.
  bool sharesStorageWith(const Footprint &other) const;

  bool commutesWith(const Footprint &later) const {
    return allowsEarlyStartOf(later) && !sharesStorageWith(later);
  }

private:
  llvm::DenseSet<mlir::Value> results, inputs, read, written;
  bool fails = false;
  /// Whether it ends and stays within bounds, whatever the values.
  bool isSafe = true;
};

} // namespace graupel::sdf

#endif
