// GAMMA, LOG_GAMMA and HYPOT, for which MLIR has no operations. They are written out in arithmetic,
// so that every back end has them. docs/numerics.md has their errors.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_SPECIALFUNCTIONS_H
#define GRAUPEL_FRONTEND_INTRINSICS_SPECIALFUNCTIONS_H

#include "frontend/lifter/Lifter.h"

namespace graupel::frontend {

class SpecialFunctions {
public:
  explicit SpecialFunctions(Lifter &lifter)
      : emit(lifter.emit), path(lifter.path), control(lifter.control), memory(lifter.memory) {}

  // These take f32 or f64, and compute in f64. They fold constants.
  mlir::Value gamma(mlir::Value x);
  mlir::Value logGamma(mlir::Value x);
  mlir::Value hypot(mlir::Value x, mlir::Value y);

private:
  /// Gamma(x) is Gamma(1 + f) times `product` if `isRaised`, and else divided by it, where f is the
  /// distance of x from the nearest integer.
  struct Reduced {
    mlir::Value excess; ///< 1/Gamma(1 + f) - 1
    mlir::Value product, isRaised;
  };
  Reduced reduce(mlir::Value x);
  mlir::Value evaluate(llvm::ArrayRef<double> coefficients, mlir::Value x);
  mlir::Value real(double value) { return emit.constant(emit.getF64FloatAttr(value)); }
  mlir::Value test(mlir::Value x, mlir::arith::CmpFPredicate relation, double bound) {
    return emit.pure<mlir::arith::CmpFOp>(relation, x, real(bound));
  }

  FoldingBuilder &emit;
  Path &path;
  ControlFlow &control;
  Memory &memory;
};

} // namespace graupel::frontend

#endif
