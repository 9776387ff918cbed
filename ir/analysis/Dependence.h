// The dependence analysis that every pass asks.
#ifndef GRAUPEL_IR_ANALYSIS_DEPENDENCE_H
#define GRAUPEL_IR_ANALYSIS_DEPENDENCE_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// One use of a container's elements.
struct Access {
  mlir::Operation *op;
  mlir::Value container;
  /// Absent if any element may be touched.
  std::optional<mlir::OperandRange> indices;
  bool reads, writes;
};
using Accesses = llvm::SmallVector<Access>;

/// The accesses in `op`, in source order, to containers that are declared outside it.
Accesses getAccesses(mlir::Operation *op);
Accesses getAccesses(llvm::ArrayRef<mlir::Operation *> ops);
/// All accesses to a container, in no particular order.
Accesses getAccessesTo(mlir::Value container);

bool writesTo(mlir::Operation *op, mlir::Value container);

/// Whether `op` may reach an `sdf.fail`, through calls too.
bool mayFail(mlir::Operation *op);

/// How the iteration of one access lies to that of another, in the same loop or in two loops with
/// the same step.
struct Order {
  enum Kind : uint8_t { Same, Different, Earlier, Later };
  Loop first, second;
  Kind kind;            ///< Of the second access, seen from the first.
  int64_t distance = 1; ///< For `Earlier` and `Later`: by at least this many iterations.
};

/// Two accesses that may touch one element, of which at least one writes it.
struct Hazard {
  Access first, second;
  /// Such as "'t' is written at line 4 and read at line 9".
  std::string describe() const;
};

/// Finds a hazard between one of `first` and one of `second`, within one execution of `block`,
/// with their iterations ordered as given. Updates whose order never matters are no hazard.
std::optional<Hazard> findHazard(llvm::ArrayRef<Access> first, llvm::ArrayRef<Access> second,
                                 mlir::Block *block, llvm::ArrayRef<Order> orders = {});

/// A hazard that keeps the iterations of `loop` from running at once.
std::optional<Hazard> findCarriedHazard(Loop loop);

/// Whether the subscripts follow only from values outside `loop`, and from the indices of loops
/// other than it. All its iterations then update the same few elements.
bool isAtLoopIndices(const Access &access, mlir::Operation *loop);

/// Whether the accesses include a floating-point sum, whose order must be kept.
bool hasOrderedReduction(llvm::ArrayRef<Access> accesses);

} // namespace graupel::sdf

#endif
