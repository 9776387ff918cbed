// The outputs that hold machine code.
#ifndef GRAUPEL_DRIVER_LIBRARIES_H
#define GRAUPEL_DRIVER_LIBRARIES_H

#include "codegen/Target.h"
#include "codegen/library/Columns.h"
#include "codegen/library/Profile.h"
#include "driver/Driver.h"

namespace graupel {

/// The optimised kernel, as LLVM IR or as assembly.
mlir::FailureOr<std::string> printKernel(mlir::ModuleOp module, const Target &target, Emit emit);

mlir::LogicalResult emitShared(mlir::ModuleOp module, const Target &target, const Request &request,
                               const Columns &columns, const Profile *profile = nullptr);

/// One library for several processors, from a module for each.
mlir::LogicalResult emitSharedForAll(llvm::ArrayRef<mlir::OwningOpRef<mlir::ModuleOp>> modules,
                                     llvm::ArrayRef<Target> targets, const Request &request);

/// All of --emit=baseline, from the sources on.
mlir::LogicalResult emitBaseline(const Target &target, const Request &request,
                                 mlir::MLIRContext &context);

} // namespace graupel

#endif
