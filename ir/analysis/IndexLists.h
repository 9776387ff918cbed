// Index lists: a nest of loops counts some of its points, and later loops visit only those.
//
//   n = 0
//   do i = 1, im                    the fill
//     if (h(i) > 0) then
//       n = n + 1; which(n) = i     the newest entry
//   do j = 1, n                     a walk
//     work(j,k) = t(which(j),k)
#ifndef GRAUPEL_IR_ANALYSIS_INDEXLISTS_H
#define GRAUPEL_IR_ANALYSIS_INDEXLISTS_H

#include "ir/analysis/Linear.h"
#include "ir/dialect/Loop.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace graupel::sdf {

/// A rectangular nest that starts a list afresh, and adds at most one entry for each point.
struct ListFill {
  llvm::SmallVector<Loop> nest; ///< Outermost first.
  mlir::Value count;            ///< The nest's result.
  mlir::Value counter;          ///< As the innermost loop carries it.
  int64_t start;                ///< The count of an empty list.
  /// The branches that add an entry. They exclude each other.
  llvm::SmallVector<mlir::Block *> counting;
};

/// A container with a dimension that is subscripted by the position in the list.
struct ListArray {
  /// A write of the same value at every position, such as that of `work(:,k) = 0`.
  struct Broadcast {
    WriteOp write;
    Loop positions;
  };

  unsigned dimension;
  int64_t shift; ///< Entry `e`, counting from 1, has the subscript `e + shift`.
  /// Accesses to a walk's entry, and to a fill's newest.
  llvm::SetVector<mlir::Operation *> inWalks, inFills;
  llvm::SmallVector<Broadcast> broadcasts;
  /// No entry is read that was written before this operation.
  mlir::Operation *home;
};

/// A list whose entries could as well be stored at the points that they stand for.
struct IndexList {
  /// All have the first one's ranges, except those that are also walks, and so thin the list out.
  llvm::SmallVector<ListFill> fills;
  /// Loops that visit every entry in order, and use their index only to subscript `arrays`.
  llvm::SetVector<mlir::Operation *> walks;
  llvm::MapVector<mlir::Value, ListArray> arrays;
  /// The values that hold the length of the list, and what each adds to it.
  llvm::DenseMap<mlir::Value, int64_t> counts;
  /// Operations that pass on a count without a fill: that of an empty list (true), or none (false).
  llvm::MapVector<mlir::Operation *, bool> resets;
  /// Dominates all the above, or holds them. The ranges can be computed before it.
  mlir::Operation *anchor = nullptr;

  /// Reads in walks whose value is known in terms of the first fill's indices.
  llvm::DenseMap<mlir::Operation *, Linear> knownReads;
  /// Sides of IFs that run unless the list is empty.
  llvm::SetVector<mlir::Block *> unlessEmpty;

  llvm::ArrayRef<Loop> getNest() const { return fills.front().nest; }
  const ListFill *getFill(mlir::Operation *outermost) const;
};

/// Finds one list in a program or function that is in the normal form.
std::optional<IndexList> findIndexList(mlir::Operation *root);

/// Follows the counts and the arrays' contents through `root`, and completes `list`. Returns the
/// walks that may see a list other than the latest, or whose arrays pass values between positions.
llvm::SetVector<mlir::Operation *> traceListContents(IndexList &list, mlir::Operation *root);

/// Whether `value` dominates `op`.
bool isDefinedBefore(mlir::Value value, mlir::Operation *op);
/// Whether it does, or follows from such values by pure operations.
bool isComputableBefore(mlir::Value value, mlir::Operation *op);

/// The extent of a transient. Nothing for another container.
std::optional<Linear> getTransientExtent(mlir::Value container, unsigned dimension);

} // namespace graupel::sdf

#endif
