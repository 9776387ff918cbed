// Shows the passes at work, as MLIR's command-line flags ask.
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_INSTRUMENTATION_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_INSTRUMENTATION_H

#include "mlir/Pass/PassManager.h"

namespace graupel::sdf {

/// Adds --mlir-timing, --mlir-pass-statistics, --mlir-print-ir-after-all and their like to the
/// command line, where --help-hidden lists them.
void registerInstrumentationOptions();

/// Does nothing unless those flags are registered and given.
void instrument(mlir::PassManager &passes);

} // namespace graupel::sdf

#endif
