// Divides a program between the host and the launches of kernels.
//
// The host never waits for the device, so it runs only what depends on scalars and extents.
#ifndef GRAUPEL_CODEGEN_GPU_LAUNCHES_H
#define GRAUPEL_CODEGEN_GPU_LAUNCHES_H

#include "ir/analysis/Conditions.h"
#include "ir/dialect/Iterations.h"

namespace graupel::gpu {

using sdf::getInputs;

/// Device memory for all the copies of a transient that is declared inside a kernel. Transients of
/// about one size share a buffer, which has a row for each element and block. A row holds that
/// element of each of them, for each thread. So a loop reaches them all through one address, and
/// the threads' accesses coalesce.
struct Scratch {
  mlir::Value buffer;
  mlir::Value capacity;   ///< The elements of one copy.
  int64_t place = 0;      ///< Of the first thread's copy, in a row.
  bool isAssumed = false; ///< Whether the capacity is no bound, and the kernel must check it.
};

/// Consecutive operations that one kernel runs.
struct Launch {
  enum Shape : uint8_t {
    OneThread,
    OneBlock,   ///< Its threads share the maps that have `in_block`.
    ThreadEach, ///< One map, with a thread for each iteration.
    BlockEach,  ///< One map, with a block for each iteration.
  };
  bool isCooperative() const { return shape == OneBlock || shape == BlockEach; }

  Shape shape = OneThread;
  llvm::SmallVector<mlir::Operation *> ops;
  /// Conditions that only the device knows, outermost first. Unless all hold, nothing is run.
  llvm::SmallVector<sdf::Literal> predicates;
  int64_t threads = 1;
  int64_t registers = 0; ///< 0 leaves the number to the assembler.
  mlir::Value blocks;
  /// Whether there may be too few blocks to take all iterations at once.
  bool repeats = false;
  llvm::DenseMap<mlir::Operation *, Scratch> scratch;
};

struct Partition {
  llvm::SmallVector<Launch, 0> launches;
  /// The scalars that only the device knows.
  llvm::DenseSet<mlir::Value> onDevice;
  /// The transients that take such scalars from one kernel to the next. Each kernel computes any
  /// others for itself.
  llvm::DenseMap<mlir::Value, mlir::Value> stored;
  /// The transients that have been through capExtents.
  llvm::DenseSet<mlir::Value> capped;
  /// The result of groupByStrides.
  llvm::DenseMap<mlir::Value, unsigned> strideGroups;
};

/// Leaves the launches' operations in place. On failure it has reported an error.
mlir::FailureOr<Partition> partition(sdf::ProgramOp program);

/// Checks the attributes that map loops to a GPU, and removes those that cannot be honoured.
mlir::LogicalResult settleMapping(sdf::ProgramOp program);

/// Gives the same number, from 1, to arguments that usually have the same strides.
llvm::DenseMap<mlir::Value, unsigned> groupByStrides(sdf::ProgramOp program);

/// Chooses a launch's number of blocks, and allocates its scratch memory.
void sizeLaunch(Launch &launch, const Partition &partition);

/// Replaces the extents that only the device knows with capacities that the host can allocate, and
/// has the device check them. On failure it has reported an error.
mlir::LogicalResult capExtents(sdf::TransientOp op, Partition &partition);

/// Replaces each query of a transient's extent with that extent, as capExtents needs.
void foldTransientExtents(sdf::ProgramOp program);

/// What a kernel reports if a transient outgrows its scratch memory.
std::string describeOverflow(sdf::TransientOp op);

/// Whether `op` lies in a map whose iterations the threads of a block share.
bool isInBlockMap(mlir::Operation *op);

/// The type that an element has in memory.
mlir::Type getStoredType(mlir::Type element);

/// The number of iterations of a Fortran DO range.
mlir::Value buildTripCount(mlir::ImplicitLocOpBuilder &b, mlir::Value lower, mlir::Value upper,
                           mlir::Value step);

} // namespace graupel::gpu

#endif
