// COMPLEX scalars, as pairs of reals.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_COMPLEXARITHMETIC_H
#define GRAUPEL_FRONTEND_INTRINSICS_COMPLEXARITHMETIC_H

#include "frontend/intrinsics/SpecialFunctions.h"
#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class ComplexArithmetic {
public:
  ComplexArithmetic(Lifter &lifter, Operands &operands)
      : emit(lifter.emit), operands(operands), functions(lifter) {}

  /// Returns nothing for an operation that neither takes nor gives a supported COMPLEX value.
  std::optional<Symbol> evaluate(mlir::Operation *op);
  /// Returns nothing if `name` is no complex function of the C library that is supported.
  std::optional<Symbol> call(llvm::StringRef name, fir::CallOp op);

private:
  Complex multiply(Complex x, Complex y);
  Complex divide(Complex x, Complex y);
  Complex raise(Complex x, int64_t exponent);
  Complex sqrt(Complex x);
  Complex exp(Complex x);
  Complex log(Complex x);

  FoldingBuilder &emit;
  Operands &operands;
  SpecialFunctions functions;
};

} // namespace graupel::frontend

#endif
