#include "frontend/intrinsics/ComplexArithmetic.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Complex ComplexArithmetic::multiply(Complex x, Complex y) {
  std::array products = {emit.multiply(x.re, y.re), emit.multiply(x.im, y.im),
                         emit.multiply(x.re, y.im), emit.multiply(x.im, y.re)};
  return {emit.subtract(products[0], products[1]), emit.add(products[2], products[3])};
}

/// Smith's method, which gfortran uses too.
Complex ComplexArithmetic::divide(Complex x, Complex y) {
  Complex size{emit.pure<math::AbsFOp>(y.re), emit.pure<math::AbsFOp>(y.im)};
  Value isSteep = emit.pure<arith::CmpFOp>(arith::CmpFPredicate::OLT, size.re, size.im);
  // Turning both by a right angle gives the divisor the larger real part.
  for (Complex *z : {&x, &y})
    *z = {emit.select(isSteep, z->im, z->re),
          emit.select(isSteep, emit.pure<arith::NegFOp>(z->re), z->im)};
  Value ratio = emit.pure<arith::DivFOp>(y.im, y.re);
  Value divisor = emit.add(emit.multiply(y.im, ratio), y.re);
  return {emit.pure<arith::DivFOp>(emit.add(emit.multiply(x.im, ratio), x.re), divisor),
          emit.pure<arith::DivFOp>(emit.subtract(x.im, emit.multiply(x.re, ratio)), divisor)};
}

Complex ComplexArithmetic::raise(Complex x, int64_t exponent) {
  Complex one{emit.number(x.re.getType(), 1), emit.number(x.re.getType(), 0)};
  if (exponent <= 0)
    return exponent == 0 ? one : divide(one, raise(x, -exponent));
  if (exponent == 1)
    return x;
  Complex half = raise(x, exponent / 2);
  Complex square = multiply(half, half);
  return exponent % 2 == 0 ? square : multiply(square, x);
}

/// The larger part comes from a sum without cancellation, and the other from a quotient.
Complex ComplexArithmetic::sqrt(Complex x) {
  Value zero = emit.number(x.re.getType(), 0);
  Value half = emit.constant(emit.getFloatAttr(x.re.getType(), 0.5));
  Value length = functions.hypot(x.re, x.im);
  Value larger =
      emit.pure<math::SqrtOp>(emit.multiply(emit.add(length, emit.pure<math::AbsFOp>(x.re)), half));
  Value smaller =
      emit.pure<arith::DivFOp>(emit.multiply(emit.pure<math::AbsFOp>(x.im), half), larger);
  smaller =
      emit.select(emit.pure<arith::CmpFOp>(arith::CmpFPredicate::OEQ, larger, zero), zero, smaller);
  Value isLeft = emit.pure<arith::CmpFOp>(arith::CmpFPredicate::OLT, x.re, zero);
  return {emit.select(isLeft, smaller, larger),
          emit.pure<math::CopySignOp>(emit.select(isLeft, larger, smaller), x.im)};
}

Complex ComplexArithmetic::exp(Complex x) {
  Value length = emit.pure<math::ExpOp>(x.re);
  return {emit.multiply(length, emit.pure<math::CosOp>(x.im)),
          emit.multiply(length, emit.pure<math::SinOp>(x.im))};
}

Complex ComplexArithmetic::log(Complex x) {
  return {emit.pure<math::LogOp>(functions.hypot(x.re, x.im)),
          emit.pure<math::Atan2Op>(x.im, x.re)};
}

std::optional<Symbol> ComplexArithmetic::call(StringRef name, fir::CallOp op) {
  if (name == "__divdc3" || name == "__divsc3") {
    Values parts =
        llvm::map_to_vector<4>(op.getArgs(), [&](Value in) { return operands.getScalar(in); });
    return divide({parts[0], parts[1]}, {parts[2], parts[3]});
  }
  const auto *x =
      op.getArgs().empty() ? nullptr : std::get_if<Complex>(&operands.get(op.getArgs().front()));
  if (!x)
    return std::nullopt;
  name.consume_back("f");
  if (name == "cabs")
    return functions.hypot(x->re, x->im);
  if (name == "csqrt")
    return sqrt(*x);
  if (name == "cexp")
    return exp(*x);
  if (name == "clog")
    return log(*x);
  return std::nullopt;
}

std::optional<Symbol> ComplexArithmetic::evaluate(Operation *op) {
  auto get = [&](unsigned position) {
    return position < op->getNumOperands()
               ? std::get_if<Complex>(&operands.get(op->getOperand(position)))
               : nullptr;
  };
  const Complex *x = get(0);
  const Complex *y = get(1);
  Type part = op->getNumResults() == 1 ? getPartType(op->getResult(0).getType()) : Type();
  if (part && isa<fir::UndefOp, fir::ZeroOp>(op))
    return Complex{emit.number(part, 0), emit.number(part, 0)};
  if (part && isa<arith::SelectOp>(op) && y && get(2)) {
    Value condition = operands.getScalar(op->getOperand(0));
    return Complex{emit.select(condition, y->re, get(2)->re),
                   emit.select(condition, y->im, get(2)->im)};
  }
  if (!x || (!y && isa<fir::AddcOp, fir::SubcOp, fir::MulcOp, fir::CmpcOp>(op)))
    return std::nullopt;
  if (y && op->getName().getStringRef() == "complex.pow")
    return exp(multiply(*y, log(*x)));
  if (op->getName().getStringRef() == "complex.powi") {
    if (std::optional<int64_t> exponent = getConstant(operands.getScalar(op->getOperand(1))))
      return raise(*x, *exponent);
    return Opaque{"an INTEGER power of a COMPLEX value must be constant; make the exponent REAL"};
  }
  auto isReal = [](auto access) { return cast<IntegerAttr>(access.getCoor()[0]).getInt() == 0; };
  return llvm::TypeSwitch<Operation *, std::optional<Symbol>>(op)
      .Case([&](fir::ExtractValueOp access) { return isReal(access) ? x->re : x->im; })
      .Case([&](fir::InsertValueOp access) {
        Value value = operands.getScalar(access.getVal());
        return isReal(access) ? Complex{value, x->im} : Complex{x->re, value};
      })
      .Case([&](fir::ConvertOp) -> Symbol {
        if (!part)
          return Opaque{"only COMPLEX values with parts of 4 or 8 bytes are supported"};
        return Complex{emit.convert(x->re, part), emit.convert(x->im, part)};
      })
      .Case([&](fir::NegcOp) {
        return Complex{emit.pure<arith::NegFOp>(x->re), emit.pure<arith::NegFOp>(x->im)};
      })
      .Case([&](fir::AddcOp) { return Complex{emit.add(x->re, y->re), emit.add(x->im, y->im)}; })
      .Case([&](fir::SubcOp) {
        return Complex{emit.subtract(x->re, y->re), emit.subtract(x->im, y->im)};
      })
      .Case([&](fir::MulcOp) { return multiply(*x, *y); })
      .Case([&](fir::CmpcOp test) {
        Value equal = emit.pure<arith::CmpFOp>(arith::CmpFPredicate::OEQ, x->re, y->re);
        equal = emit.pure<arith::AndIOp>(
            equal, emit.pure<arith::CmpFOp>(arith::CmpFPredicate::OEQ, x->im, y->im));
        return test.getPredicate() == arith::CmpFPredicate::OEQ ? equal : emit.negate(equal);
      })
      .Default(std::nullopt);
}
