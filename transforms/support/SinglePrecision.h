// Turns f64 arithmetic into f32 arithmetic that notices when it leaves its range.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_SINGLEPRECISION_H
#define GRAUPEL_TRANSFORMS_SUPPORT_SINGLEPRECISION_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Converts consecutive operations, and all that they hold. Their users still get f64 values.
///
/// These stay in f64: sensitive operations; those with a constant that f32 cannot hold; and sums,
/// extrema and comparisons of values that are still in f64, so that tests of the inputs come out as
/// they do elsewhere in the program.
///
/// The logical scalar `fits` becomes false if a product, a quotient, a power or an exponential is
/// not finite, or vanishes although none of its factors is 0.
void convertToSingle(llvm::ArrayRef<mlir::Operation *> ops, mlir::Value fits);

} // namespace graupel::sdf

#endif
