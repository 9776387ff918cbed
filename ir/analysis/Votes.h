// Totals over the columns that only decide whether some work is done.
#ifndef GRAUPEL_IR_ANALYSIS_VOTES_H
#define GRAUPEL_IR_ANALYSIS_VOTES_H

#include "ir/dialect/Loop.h"

#include "llvm/ADT/SetVector.h"

namespace graupel::sdf {

/// Marks a reducing write in a loop whose iterations the user has declared independent.
inline constexpr llvm::StringLiteral kVouchedAttr = "vouched";

/// A count, a flag or an integer extremum, which is set, reduced into, and then read once. All its
/// uses are decisions. With a total of fewer parts the program would skip more, and do nothing new.
struct Vote {
  /// A comparison of the total, or a loop that ends at the total.
  struct Decision {
    mlir::Operation *op;
    /// The comparison's outcome when the work is done.
    bool worksIf = true;
    /// The blocks that the other outcome skips.
    llvm::SetVector<mlir::Block *> work = {};
    /// The loop whose remaining iterations are skipped too, if any. Its results are unused.
    mlir::Operation *stopped = nullptr;
  };

  TransientOp total;
  WriteOp start;
  llvm::SmallVector<WriteOp, 1> parts;
  ReadOp read;
  /// The values between the read and the decisions. None falls when the total rises.
  llvm::SetVector<mlir::Value> derived;
  llvm::SmallVector<Decision, 1> decisions;
  /// The accesses, and every operation whose operands depend on the total.
  llvm::SmallVector<mlir::Operation *> involved;
  /// False for a sum whose parts may be negative, of which the above is not known.
  bool isMonotonic = true;

  Reduction getReduction() const { return *WriteOp(parts.front()).getReduction(); }
};

std::optional<Vote> matchVote(TransientOp total);

} // namespace graupel::sdf

#endif
