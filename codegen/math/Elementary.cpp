#include "codegen/math/Elementary.h"

#include "ir/analysis/Sensitivity.h"

#include "mlir/IR/TypeUtilities.h"

#include <cmath>
#include <limits>
#include <numbers>

using namespace mlir;
using namespace graupel;
using Compare = arith::CmpFPredicate;

namespace {
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Builds the replacement of one operation, in that operation's type.
class Expander {
public:
  explicit Expander(Operation *op)
      : builder(op), loc(op->getLoc()), type(op->getResult(0).getType()),
        element(cast<FloatType>(getElementTypeOrSelf(type))), bits(element.getWidth()),
        fractionBits(static_cast<int>(element.getFPMantissaWidth()) - 1),
        bias(APFloat::semanticsMaxExponent(element.getFloatSemantics())) {
    integerType = builder.getIntegerType(bits);
    if (auto shaped = dyn_cast<ShapedType>(type))
      integerType = shaped.clone(integerType);
  }

  Value exp(Base base, Value x);
  Value log(Base base, Value x);
  Value pow(Value x, Value y);

  Value constant(double value) { return splat(type, builder.getFloatAttr(element, value)); }
  Value mul(Value a, Value b) { return make<arith::MulFOp>(a, b); }
  Value fma(Value a, Value b, Value c) { return make<math::FmaOp>(a, b, c); }

private:
  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return Op::create(builder, loc, operands...);
  }
  Value splat(Type whole, TypedAttr value) {
    if (auto shaped = dyn_cast<ShapedType>(whole))
      value = DenseElementsAttr::get(shaped, value);
    return make<arith::ConstantOp>(value);
  }
  Value integer(int64_t value) {
    return splat(integerType, builder.getIntegerAttr(builder.getIntegerType(bits), value));
  }
  int64_t bitsOf(double value) {
    return builder.getFloatAttr(element, value).getValue().bitcastToAPInt().getSExtValue();
  }
  Value asInteger(Value x) { return make<arith::BitcastOp>(integerType, x); }
  Value asFloat(Value x) { return make<arith::BitcastOp>(type, x); }
  Value add(Value a, double b) { return make<arith::AddFOp>(a, constant(b)); }
  Value test(Value a, Compare how, double b) { return make<arith::CmpFOp>(how, a, constant(b)); }
  Value select(Value condition, Value a, Value b) { return make<arith::SelectOp>(condition, a, b); }
  /// `replacement` where x compares so with `bound`, else `otherwise`.
  Value replace(Value x, Compare how, double bound, double replacement, Value otherwise) {
    Value condition = test(x, how, bound);
    return select(condition, constant(replacement), otherwise);
  }
  Value isWhole(Value x) { return make<arith::CmpFOp>(Compare::OEQ, make<math::FloorOp>(x), x); }

  OpBuilder builder;
  Location loc;
  Type type, integerType;
  FloatType element;
  unsigned bits;
  int fractionBits, bias;
};
} // namespace

/// base^x = 2^(n-1) * 2 base^r. The factor 2 lets n reach one past the largest exponent, and the
/// clamped ends of its range make the scale 0 and infinity.
Value Expander::exp(Base base, Value x) {
  double logOfTwo = getSeries(Series::LogOfTwo, base, bits).front();
  double lowest = (1 - bias) * logOfTwo;
  double highest = (bias + 2) * logOfTwo;
  x = replace(x, Compare::OLT, lowest, lowest, x);
  x = replace(x, Compare::OGT, highest, highest, x);

  // Adding this rounds to an integer, and leaves the scale's exponent field in the low bits.
  double shift = std::ldexp(1.5, fractionBits) + bias - 1;
  Value shifted;
  if (base == Base::Two) {
    shifted = add(x, shift);
  } else {
    Value factor = constant(1 / logOfTwo);
    shifted = fma(x, factor, constant(shift));
  }
  Value n = add(shifted, -shift);
  Value r = x;
  if (base == Base::Two)
    r = make<arith::SubFOp>(x, n);
  else
    for (double part : getSeries(Series::SplitLogOfTwo, base, bits))
      r = fma(n, constant(-part), r);

  Value field = asInteger(shifted);
  Value scale = asFloat(make<arith::ShLIOp>(field, integer(fractionBits)));
  auto doubled =
      llvm::map_to_vector(getSeries(Series::Exp, base, bits), [](double c) { return 2 * c; });
  return mul(evaluatePolynomial(*this, doubled, r), scale);
}

/// x = 2^e m with m within a factor sqrt(2) of 1, and log m is a series in s = (m - 1)/(m + 1).
Value Expander::log(Base base, Value x) {
  int64_t lowest = bitsOf(std::numbers::sqrt2 / 2);
  Value raw = asInteger(x);
  Value moved = make<arith::AddIOp>(raw, integer(bitsOf(1) - lowest));
  Value fraction = make<arith::AndIOp>(moved, integer((int64_t{1} << fractionBits) - 1));
  Value m = asFloat(make<arith::AddIOp>(fraction, integer(lowest)));
  Value numerator = add(m, -1);
  Value s = make<arith::DivFOp>(numerator, add(m, 1));

  // Few processors convert 64-bit integers in vectors, so the field is made part of a float.
  double shift = std::ldexp(1, fractionBits);
  Value field = make<arith::ShRUIOp>(moved, integer(fractionBits));
  Value e = add(asFloat(make<arith::OrIOp>(field, integer(bitsOf(shift)))), -shift - bias);

  // m is always finite, so special operands need only replace e, beside the long chain through s.
  e = select(test(x, Compare::OLT, kInfinity), e, x);
  e = replace(x, Compare::OLT, std::ldexp(1, 1 - bias), -kInfinity, e);
  Value negative = make<arith::ExtSIOp>(integerType, test(x, Compare::OLT, 0));
  e = asFloat(make<arith::OrIOp>(asInteger(e), negative));
  if (base != Base::Two)
    e = mul(e, constant(getSeries(Series::LogOfTwo, base, bits).front()));

  ArrayRef<double> series = getSeries(Series::Log, base, bits);
  Value square = mul(s, s);
  Value tail = evaluatePolynomial(*this, series.drop_front(), square);
  // Adding e last costs one more operation, but rounds once at its size. In f32 a second rounding
  // there is enough to spoil the powers of small numbers.
  if (bits == 32)
    return make<arith::AddFOp>(e, fma(mul(s, square), tail, mul(s, constant(series.front()))));
  Value sum = fma(mul(s, square), tail, e);
  return fma(s, constant(series.front()), sum);
}

Value Expander::pow(Value x, Value y) {
  Value magnitude = make<math::AbsFOp>(x);
  Value exponent = mul(y, make<math::Log2Op>(magnitude));
  // These give 1 whatever the other operand is, and so must not meet it in the product.
  exponent = replace(magnitude, Compare::OEQ, 1, 0, exponent);
  exponent = replace(y, Compare::OEQ, 0, 0, exponent);
  Value result = make<math::Exp2Op>(exponent);

  Value whole = isWhole(y);
  Value odd = make<arith::XOrIOp>(whole, isWhole(mul(y, constant(0.5))));
  odd = make<arith::AndIOp>(odd, whole);
  result = select(odd, make<math::CopySignOp>(result, x), result);

  Value negative = test(x, Compare::OLT, 0);
  negative = make<arith::AndIOp>(negative, test(x, Compare::OGT, -kInfinity));
  Value checked = select(negative, constant(std::numeric_limits<double>::quiet_NaN()), result);
  return select(whole, result, checked);
}

static bool mayExpand(Operation *op) {
  return !sdf::isSensitive(op) &&
         isa<Float32Type, Float64Type>(getElementTypeOrSelf(op->getResult(0)));
}

static void replaceOp(Operation *op, Value value) {
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

std::optional<Base> graupel::getExpBase(Operation *op) {
  if (isa<math::Exp2Op>(op))
    return Base::Two;
  if (isa<math::ExpOp>(op))
    return Base::E;
  return std::nullopt;
}

std::optional<Base> graupel::getLogBase(Operation *op) {
  if (isa<math::Log2Op>(op))
    return Base::Two;
  if (isa<math::LogOp>(op))
    return Base::E;
  if (isa<math::Log10Op>(op))
    return Base::Ten;
  return std::nullopt;
}

void graupel::expandPowers(Operation *root) {
  root->walk([](math::PowFOp op) {
    if (mayExpand(op))
      replaceOp(op, Expander(op).pow(op.getLhs(), op.getRhs()));
  });
}

void graupel::expandExpAndLog(Operation *root) {
  root->walk([](Operation *op) {
    if (std::optional<Base> base = getExpBase(op); base && mayExpand(op))
      replaceOp(op, Expander(op).exp(*base, op->getOperand(0)));
    else if (base = getLogBase(op); base && mayExpand(op))
      replaceOp(op, Expander(op).log(*base, op->getOperand(0)));
  });
}
