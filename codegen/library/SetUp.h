// A program's set-up, as part of its library.
#ifndef GRAUPEL_CODEGEN_LIBRARY_SETUP_H
#define GRAUPEL_CODEGEN_LIBRARY_SETUP_H

#include "codegen/library/Description.h"

namespace graupel {

/// Fills in `kept` and `uses`, and gives up the cuts into columns if the set-up would see them.
/// The entry and its set-up must agree.
void describeSetUp(sdf::ProgramOp entry, Description &description);

/// Adds the functions and the slots of runtime/guest/description.h's graupel_set_up to `code`, if
/// there is a set-up. Their names start with `graupel_set_up_`.
mlir::LogicalResult addSetUp(sdf::ProgramOp entry, const Target &target, llvm::Module &code);

} // namespace graupel

#endif
