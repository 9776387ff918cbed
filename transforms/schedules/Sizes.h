// The sizes that the named schedules choose from a kernel's types, live values and working set.
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_SIZES_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_SIZES_H

#include "transforms/schedules/Schedules.h"

namespace graupel::sdf {

/// As many of the reals that do the work as fill a vector register.
int64_t chooseLanes(mlir::ModuleOp module, const Processor &processor);

/// The registers in a vector that runs its columns from start to end.
int64_t chooseRegistersPerVector(mlir::ModuleOp module, const Processor &processor);

/// The most columns whose working set fits in a core's second-level cache. None if that is too few
/// to make rows of, as when each column keeps many arrays over its levels.
std::optional<int64_t> chooseTileWidth(mlir::ModuleOp module, const Processor &processor);

/// For the GPU kernels that give each column a thread, and for those that give each tile a block.
struct RegisterCaps {
  int64_t forColumns = 0, forTiles = 0;
};
RegisterCaps chooseRegisterCaps(mlir::ModuleOp module);

/// The threads of a block, or 0 to leave that to `sdf-blocks`.
int64_t chooseBlockSize(mlir::ModuleOp module);

} // namespace graupel::sdf

#endif
