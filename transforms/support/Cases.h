// Makes the subscripts that a small array takes from the data constant.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_CASES_H
#define GRAUPEL_TRANSFORMS_SUPPORT_CASES_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Repeats the statements that use such a subscript, once for each of its values, under a test of
/// that value. A dimension qualifies if it belongs to a transient inside a map, has at most `most`
/// elements, and follows no loop's index. Returns how many runs of statements were repeated.
unsigned splitIntoCases(mlir::ModuleOp module, int64_t most);

} // namespace graupel::sdf

#endif
