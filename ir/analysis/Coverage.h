// Whether a read of a local array sees only elements that certain writes have set.
#ifndef GRAUPEL_IR_ANALYSIS_COVERAGE_H
#define GRAUPEL_IR_ANALYSIS_COVERAGE_H

#include "ir/analysis/Predicates.h"

namespace graupel::sdf {

/// True only if, whenever `read` runs and `premise` holds, one of `writes` has set its element
/// earlier in the same execution of `scope`. The container is a transient, and the read is taken to
/// be within its bounds.
bool isCovered(ReadOp read, llvm::ArrayRef<WriteOp> writes, mlir::Block *scope,
               Predicates::Function premise, Predicates &predicates);

} // namespace graupel::sdf

#endif
