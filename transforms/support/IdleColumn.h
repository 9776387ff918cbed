// Proves that work which only other columns ask for leaves a column as it was.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_IDLECOLUMN_H
#define GRAUPEL_TRANSFORMS_SUPPORT_IDLECOLUMN_H

#include "ir/analysis/ColumnAxis.h"
#include "ir/analysis/Votes.h"

namespace graupel::sdf {

/// True only if a column changes nothing in what it would skip, were the decision taken on its own
/// part of the total. The statements are adjacent, and hold the vote and its transient. `uses`
/// describes them, and has no obstacle but votes.
bool isIdleWhenOutvoted(const Vote &vote, const Vote::Decision &decision, const ColumnAxis &axis,
                        llvm::ArrayRef<mlir::Operation *> statements, const ColumnUses &uses);

} // namespace graupel::sdf

#endif
