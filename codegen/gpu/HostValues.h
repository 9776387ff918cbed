// What the host can know about the integers of code that runs on the device.
#ifndef GRAUPEL_CODEGEN_GPU_HOSTVALUES_H
#define GRAUPEL_CODEGEN_GPU_HOSTVALUES_H

#include "codegen/gpu/Launches.h"

namespace graupel::gpu {

/// Builds host code just before `ops`, which are consecutive.
class HostValues {
public:
  /// Supplies a bound where none can be derived, or null.
  using Guess = llvm::function_ref<mlir::Value(mlir::Value value, bool isUpper)>;

  HostValues(llvm::ArrayRef<mlir::Operation *> ops, const Partition &partition, Guess guess = {})
      : ops(ops), partition(partition), guess(guess), b(ops.front()->getLoc(), ops.front()) {}

  /// The value itself, or null.
  mlir::Value getExactly(mlir::Value value);
  /// An upper or a lower bound of an integer, as an index, or null.
  mlir::Value getBound(mlir::Value value, bool isUpper);

private:
  bool isInLaunch(mlir::Value value) const;
  mlir::Value deriveBound(mlir::Value value, bool isUpper);

  llvm::SmallVector<mlir::Operation *> ops;
  const Partition &partition;
  Guess guess;
  mlir::ImplicitLocOpBuilder b;
};

} // namespace graupel::gpu

#endif
