// Which of a procedure's integer outputs are error codes.
#ifndef GRAUPEL_FRONTEND_MESSAGES_ERRORCODES_H
#define GRAUPEL_FRONTEND_MESSAGES_ERRORCODES_H

#include "frontend/messages/Continuation.h"
#include "frontend/values/Symbols.h"

namespace graupel::frontend {

/// The end of a conditional block of the source, and what that block does.
struct BlockEnd {
  mlir::Operation *marker = nullptr;
  Continuation::Memory known;              ///< What holds there.
  llvm::SmallVector<Object *, 2> integers; ///< The scalars that it may make non-zero or false.
  bool hasMessage = false;
  bool works = false;  ///< It writes an argument other than an integer scalar.
  bool jumps = false;  ///< By RETURN, EXIT, CYCLE or GOTO.
  bool isTail = false; ///< It holds the last statements of its procedure.
};

/// Fortran does not say what an integer means, and a call that is taken for failed may lose its
/// outputs. So an output is a code only if
///  - some block makes it non-zero beside a message, or gives a message where it is non-zero; and
///  - it counts nothing. Every value that it gets follows from constants and inputs, or is set on
///    leaving a loop over the elements of arrays, where it tells which element is at fault.
bool isErrorCode(mlir::Value container, llvm::ArrayRef<BlockEnd> ends);

} // namespace graupel::frontend

#endif
