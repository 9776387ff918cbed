// A guard for MLIR's parser, which recurses at each bracket and has no limit of its own.
#ifndef GRAUPEL_IR_DIALECT_NESTING_H
#define GRAUPEL_IR_DIALECT_NESTING_H

#include "mlir/IR/MLIRContext.h"

namespace graupel::sdf {

/// Fails, with an error that names `path`, if parsing the IR in `text` could overflow the stack.
mlir::LogicalResult checkNesting(llvm::StringRef text, llvm::StringRef path,
                                 mlir::MLIRContext &context);

} // namespace graupel::sdf

#endif
