// Keeps passes away from the fallbacks that sdf-version makes.
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_HIDEFALLBACKS_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_HIDEFALLBACKS_H

#include "mlir/Pass/PassManager.h"

namespace graupel::sdf {

/// Takes the body out of each fallback while a pass runs, and erases a fallback that has lost its
/// call. Only sdf-precision, which changes the arguments' types, sees the bodies.
void hideFallbacks(mlir::PassManager &passes);

} // namespace graupel::sdf

#endif
