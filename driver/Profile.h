// What --profile adds to a library.
#ifndef GRAUPEL_DRIVER_PROFILE_H
#define GRAUPEL_DRIVER_PROFILE_H

#include "codegen/Target.h"
#include "codegen/library/Profile.h"
#include "driver/Driver.h"

namespace graupel {

/// Builds the probes from the program as it was loaded, and as the request has transformed it.
mlir::FailureOr<Profile> buildProfile(mlir::ModuleOp source, mlir::ModuleOp scheduled,
                                      const Target &target, const Request &request);

} // namespace graupel

#endif
