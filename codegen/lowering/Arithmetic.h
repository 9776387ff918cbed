// The operations whose results must agree between the back ends, though no instruction defines
// them.
//
// Each is written over `Ops`, which builds single operations on a back end's own `Value`. It names
// comparisons by arith's predicates.
#ifndef GRAUPEL_CODEGEN_LOWERING_ARITHMETIC_H
#define GRAUPEL_CODEGEN_LOWERING_ARITHMETIC_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace graupel::lowering {

/// The larger or smaller of two reals; `y` if they are equal, whatever the signs of zeros. A NaN
/// loses, except that in fast math a NaN in `y` wins, which makes it one instruction on x86.
template <typename Ops, typename Value>
Value buildExtremum(Ops ops, bool larger, Value x, Value y, bool fastMath) {
  using Compare = mlir::arith::CmpFPredicate;
  Value result = ops.select(ops.test(x, larger ? Compare::OGT : Compare::OLT, y), x, y);
  return fastMath ? result : ops.select(ops.test(y, Compare::UNO, y), x, result);
}

/// x^n for an integer n, by repeated squaring with the products in the order of libgcc's __powidf2.
///
/// `ops.repeatForBits(state, step)` applies `step` until the last value of the state is 0. A step
/// more does no harm, so the lanes of a vector may all take as many as the longest needs.
template <typename Ops, typename Value>
Value buildIntegerPower(Ops ops, Value x, Value n) {
  using Compare = mlir::arith::CmpIPredicate;
  using State = llvm::SmallVector<Value, 4>;
  auto step = [&](State &state) {
    Value isOdd = ops.isOdd(state[2]);
    state[0] = ops.select(isOdd, ops.times(state[0], state[1]), state[0]);
    state[1] = ops.times(state[1], state[1]);
    state[2] = ops.halve(state[2]);
  };
  Value one = ops.numberLike(x, 1);
  Value power = ops.repeatForBits(State{one, x, ops.magnitude(n)}, step)[0];
  Value inverse;
  if (ops.isReal(x)) {
    inverse = ops.quotient(one, power);
  } else {
    Value isUnit = ops.test(ops.magnitude(x), Compare::eq, one);
    inverse = ops.select(isUnit, power, ops.numberLike(x, 0));
  }
  Value isNegative = ops.test(n, Compare::slt, ops.numberLike(n, 0));
  return ops.select(isNegative, inverse, power);
}

} // namespace graupel::lowering

#endif
