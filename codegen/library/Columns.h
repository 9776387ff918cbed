// Whether a call can be made as several calls, each on some of the columns.
#ifndef GRAUPEL_CODEGEN_LIBRARY_COLUMNS_H
#define GRAUPEL_CODEGEN_LIBRARY_COLUMNS_H

#include "ir/dialect/Ops.h"
#include "runtime/guest/description.h"

namespace graupel {

/// The `cuts` and `last` of a graupel_gpu_code. There are no cuts if no columns can be found.
struct Columns {
  llvm::SmallVector<graupel_cut> cuts;
  unsigned last = 0;
  /// Otherwise the cuts only say where the columns lie, and a call must stay whole.
  bool areIndependent = false;
  /// No subscript of an argument's columns is computed, so a trial on other columns stays in
  /// bounds.
  bool arePlain = false;
  /// By number: the arrays whose first element is the call's first column, and not column 1; and
  /// the arguments that the program does not use.
  llvm::SmallDenseSet<unsigned> startAtFirst = {}, unused = {};
};

/// There are no cuts unless the columns are proved independent.
/// Needs the program before its schedule, which hides the ranges of its maps. With `marksFailures`,
/// each sdf.fail is told which of its indices is the column.
Columns findColumns(sdf::ProgramOp program, bool marksFailures);

/// On a module: the columns that its program had before its schedule, as `last`, `areIndependent`,
/// `arePlain`, and then each cut's role and dimension. Only a library's notes rely on it.
constexpr llvm::StringLiteral kColumnsAttr = "sdf.columns";

/// Sets that attribute, unless an earlier run has.
void recordColumns(mlir::ModuleOp module);
/// There are no cuts if the attribute is absent or does not fit the program.
Columns getRecordedColumns(sdf::ProgramOp program);

} // namespace graupel

#endif
