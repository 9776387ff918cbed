// The named schedules, and schedules as files. A schedule is a pass pipeline.
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_SCHEDULES_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_SCHEDULES_H

#include "ir/dialect/Schedule.h"

#include "llvm/Support/Error.h"

#include <string>

namespace graupel::sdf {

/// What the named schedules need to know about the target.
struct Processor {
  unsigned vectorBits;
  bool isGpu = false;
};

bool isNamedSchedule(llvm::StringRef name);

/// Applies a named schedule, whose sizes follow from the program as it goes. None drops a guard.
/// - `reference`: the source's loop order, threaded and vectorised, or dealt to a GPU's blocks.
/// - `fused`: one sweep down each column.
/// - `split`: what is parallel over the levels runs apart from the sweeps.
/// - `grid`: for stencils, gathers and reductions, which have no sweeps.
/// - `auto`: the one of those three that suits the kernel and the processor.
mlir::LogicalResult applyNamedSchedule(mlir::ModuleOp module, llvm::StringRef name,
                                       const Processor &processor);

/// The toggles of one of the paper's variants, 'A' to 'H'.
std::string getVariant(char variant);

/// A schedule file: a header with the format's version, and one pass on each line.
std::string formatSchedule(llvm::StringRef pipeline);
llvm::Expected<std::string> parseSchedule(llvm::StringRef text);

/// Runs a pipeline, and adds it to the schedule that the module records.
mlir::LogicalResult applySchedule(mlir::ModuleOp module, llvm::StringRef pipeline);

/// Adds steps to the schedule that the module records.
void recordSteps(mlir::ModuleOp module, llvm::ArrayRef<std::string> steps);

/// Applies `sdf-set-up`, if the program runs an initialiser and no schedule has done so.
mlir::LogicalResult separateSetUp(mlir::ModuleOp module);

} // namespace graupel::sdf

#endif
