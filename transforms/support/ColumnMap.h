// Rewrites a run of statements as one map over the columns.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_COLUMNMAP_H
#define GRAUPEL_TRANSFORMS_SUPPORT_COLUMNMAP_H

#include "ir/analysis/ColumnAxis.h"

namespace graupel::sdf {

/// The statements are adjacent, `uses` describes them and has no obstacle, and the ranges of their
/// column loops can be computed before the first. `model` is one of those loops: it gives the map
/// its range and its label. The statements stay behind the map, without their column loops.
/// Returns the new maps.
llvm::SmallVector<mlir::Operation *> buildColumnMap(const ColumnAxis &axis,
                                                    llvm::ArrayRef<mlir::Operation *> statements,
                                                    const ColumnUses &uses, Loop model);

} // namespace graupel::sdf

#endif
