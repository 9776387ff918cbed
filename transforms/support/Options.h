// Checks of a pass's options.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_OPTIONS_H
#define GRAUPEL_TRANSFORMS_SUPPORT_OPTIONS_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/Pass.h"

namespace graupel::sdf {

/// Fails with an error if the option, which is a count or a limit, is negative.
inline mlir::LogicalResult checkCount(mlir::Operation *root, llvm::StringRef pass,
                                      const mlir::Pass::Option<int64_t> &option) {
  if (option.getValue() >= 0)
    return mlir::success();
  return mlir::emitError(mlir::UnknownLoc::get(root->getContext()))
         << "'" << option.ArgStr << "' of " << pass << " must not be negative, but is "
         << option.getValue();
}

} // namespace graupel::sdf

#endif
