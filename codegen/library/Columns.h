// Whether a call can be made as several calls, each on some of the columns.
#ifndef GRAUPEL_CODEGEN_LIBRARY_COLUMNS_H
#define GRAUPEL_CODEGEN_LIBRARY_COLUMNS_H

#include "ir/dialect/Ops.h"
#include "runtime/guest/description.h"

namespace graupel {

/// The `cuts` and `last` of a graupel_gpu_code. There are no cuts if a call must stay whole.
struct Columns {
  llvm::SmallVector<graupel_cut> cuts;
  unsigned last = 0;
};

/// Needs the program before its schedule, which hides the ranges of its maps.
Columns findColumns(sdf::ProgramOp program);

} // namespace graupel

#endif
