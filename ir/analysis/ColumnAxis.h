// Which loops and which dimensions of containers run over the same columns.
#ifndef GRAUPEL_IR_ANALYSIS_COLUMNAXIS_H
#define GRAUPEL_IR_ANALYSIS_COLUMNAXIS_H

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"

#include "llvm/ADT/MapVector.h"

namespace graupel::sdf {

/// The iterations of one loop, the model, are the columns. Any other loop over the same range is a
/// column loop too. So is a loop whose index subscripts a dimension that a column loop subscripts,
/// such as the loop of `z(:) = 0`. All loops must be of rank 1.
///
/// The axis is only a way to look at a program. ColumnUses says what is independent along it.
class ColumnAxis {
public:
  struct Range {
    Linear first, last;
    bool operator==(const Range &) const = default;
  };
  /// The subscript of column `c` in this dimension is `c + offset`.
  struct Dimension {
    unsigned position;
    Linear offset;
  };

  ColumnAxis(mlir::Operation *root, Loop model);

  /// The model's range.
  const Range &getRange() const { return range; }

  bool isColumnLoop(mlir::Operation *op) const { return shifts.contains(op); }
  /// Must be called for a column loop that is erased.
  void forget(Loop loop) { shifts.erase(*loop); }
  /// At column `c`, the index of this column loop is `c + shift`.
  const Linear &getShift(Loop loop) const { return shifts.at(*loop); }
  /// The columns that an ascending column loop covers.
  Range getRange(Loop loop) const;

  /// Null for a container that has no columns.
  const Dimension *getDimension(mlir::Value container) const;

  /// Whether the arrays of higher rank mostly have the columns as their first dimension.
  bool isContiguous() const;

  /// Whether a loop over something else, such as levels, has about the range of one that stands
  /// inside or around a column loop.
  bool isCrossing(Loop loop) const;

private:
  Range range;
  llvm::DenseMap<mlir::Operation *, Linear> shifts;
  llvm::DenseMap<mlir::Value, Dimension> dimensions;
  llvm::DenseSet<mlir::Value> crossingBounds;
};

/// How some statements use their containers. Code outside all column loops is called uniform,
/// because it does the same for every column.
class ColumnUses {
public:
  enum Kind : uint8_t {
    OwnRead = 1, ///< In a column loop, at that column.
    OwnWrite = 2,
    OtherRead = 4, ///< In a column loop, at any other place.
    Reduce = 8,    ///< In a column loop, an integer sum or extremum at a place that is no column's.
    UniformRead = 16,
    UniformWrite = 32,
  };
  struct Use {
    unsigned kinds = 0;
    std::optional<Reduction> reduction;
    mlir::Operation *writer = nullptr, *stranger = nullptr; ///< For messages.
  };

  ColumnUses() = default;
  /// Each column is to have its own copy of the `owned` scalars, which are left out.
  ColumnUses(const ColumnAxis &axis, mlir::Operation *statement, mlir::ValueRange owned = {});

  /// Why one column cannot go through the statements without the others, or "".
  const std::string &getObstacle() const { return obstacle; }
  /// The same, if `later` were added. Neither has an obstacle of its own.
  std::string findObstacle(const ColumnUses &later) const;
  void add(const ColumnUses &later);

  llvm::SmallVector<Loop> columnLoops;
  llvm::MapVector<mlir::Value, Use> containers;

private:
  void visit(const ColumnAxis &axis, mlir::Operation *op, Loop column);
  void record(const ColumnAxis &axis, const Access &access, Loop column);
  void refuse(const llvm::Twine &reason);

  std::string obstacle;
  llvm::SmallVector<FailOp> failures;
  bool failsInColumns = false; ///< One of them is in a column loop.
};

} // namespace graupel::sdf

#endif
