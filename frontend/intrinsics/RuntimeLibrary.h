// Calls of Flang's run-time library and of the C library.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_RUNTIMELIBRARY_H
#define GRAUPEL_FRONTEND_INTRINSICS_RUNTIMELIBRARY_H

#include "frontend/intrinsics/Allocations.h"
#include "frontend/intrinsics/Arithmetic.h"
#include "frontend/intrinsics/ArrayIntrinsics.h"
#include "frontend/intrinsics/InputOutput.h"

namespace graupel::frontend {

class RuntimeLibrary {
public:
  RuntimeLibrary(Lifter &lifter, Operands &operands, Arithmetic &arithmetic,
                 ArrayIntrinsics &arrayIntrinsics)
      : compilation(lifter.compilation), refusals(lifter.refusals), texts(lifter.texts),
        failures(lifter.failures), assignments(lifter.assignments), constants(lifter.constants),
        descriptors(lifter.descriptors), emit(lifter.emit), operands(operands),
        arithmetic(arithmetic), arrayIntrinsics(arrayIntrinsics), allocations(lifter, operands),
        inputOutput(lifter, operands) {}

  Symbol call(fir::CallOp op);

private:
  Compilation &compilation;
  Refusals &refusals;
  Texts &texts;
  Failures &failures;
  Assignments &assignments;
  Constants &constants;
  Descriptors &descriptors;
  FoldingBuilder &emit;
  Operands &operands;
  Arithmetic &arithmetic;
  ArrayIntrinsics &arrayIntrinsics;
  Allocations allocations;
  InputOutput inputOutput;
};

} // namespace graupel::frontend

#endif
