#include "codegen/math/Accurate.h"

#include "codegen/math/Elementary.h"
#include "codegen/math/Shortcuts.h"
#include "ir/analysis/Sensitivity.h"

#include "llvm/ADT/bit.h"

#include <cfloat>
#include <cmath>
#include <numbers>

using namespace mlir;
using namespace graupel;
using Compare = arith::CmpFPredicate;

namespace {

/// A double-double number: the sum of two f64 values, of which `low` is far the smaller.
struct Pair {
  Value high, low;
};

/// Builds functions of f64 values in double-double arithmetic.
class Expander {
public:
  explicit Expander(ImplicitLocOpBuilder &builder) : b(builder) {}

  /// For |x| <= kLargestExponent.
  Value exp(Pair x);
  /// The natural logarithm of a positive, normal number.
  Pair log(Value x);
  Pair logOfTwo() { return {real(std::numbers::ln2), real(2.3190468138462996e-17)}; }
  Pair log2OfE() { return {real(std::numbers::log2e), real(2.0355273740931033e-17)}; }
  Pair log10OfE() { return {real(std::numbers::log10e), real(1.098319650216765e-17)}; }
  Pair multiply(Pair x, Pair y);
  Pair widen(Value x) { return {x, real(0)}; }
  Value round(Pair x) { return make<arith::AddFOp>(x.high, x.low); }

  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return Op::create(b, operands...);
  }
  Value real(double value) { return make<arith::ConstantOp>(b.getF64FloatAttr(value)); }
  Value test(Value x, Compare how, double y) { return make<arith::CmpFOp>(how, x, real(y)); }
  Value isWhole(Value x) { return make<arith::CmpFOp>(Compare::OEQ, make<math::FloorOp>(x), x); }
  Value isNormalAndPositive(Value x) {
    Value isLargeEnough = test(x, Compare::OGE, DBL_MIN);
    return make<arith::AndIOp>(isLargeEnough, test(x, Compare::OLE, DBL_MAX));
  }

private:
  Value integer(int64_t value) { return make<arith::ConstantOp>(b.getI64IntegerAttr(value)); }
  Value sub(Value x, Value y) { return make<arith::SubFOp>(x, y); }
  Value fma(Value x, Value y, Value z) { return make<math::FmaOp>(x, y, z); }
  Pair add(Pair x, Pair y);
  Pair sumSeries(Pair x, ArrayRef<double> divisors, size_t wideTerms);

  ImplicitLocOpBuilder &b;
};

/// The exponential of anything smaller is a normal number.
constexpr double kLargestExponent = 708;
constexpr int64_t kFractionBits = 52, kBias = 1023;

} // namespace

/// Knuth's two-sum of the high parts, after which the low part is made small again.
Pair Expander::add(Pair x, Pair y) {
  Value sum = make<arith::AddFOp>(x.high, y.high);
  Value partOfY = sub(sum, x.high);
  Value error = sub(x.high, sub(sum, partOfY));
  for (Value term : {sub(y.high, partOfY), x.low, y.low})
    error = make<arith::AddFOp>(error, term);
  Value high = make<arith::AddFOp>(sum, error);
  return {high, sub(error, sub(high, sum))};
}

Pair Expander::multiply(Pair x, Pair y) {
  Value product = make<arith::MulFOp>(x.high, y.high);
  Value error = fma(x.high, y.high, make<arith::NegFOp>(product));
  return {product, fma(x.high, y.low, fma(x.low, y.high, error))};
}

/// The sum of x^k/divisors[k]. All but the first `wideTerms` terms are so small that f64 will do.
Pair Expander::sumSeries(Pair x, ArrayRef<double> divisors, size_t wideTerms) {
  Value tail = real(1 / divisors.back());
  for (double divisor : llvm::reverse(divisors.drop_front(wideTerms).drop_back()))
    tail = fma(tail, x.high, real(1 / divisor));
  Pair sum = widen(tail);
  for (double divisor : llvm::reverse(divisors.take_front(wideTerms))) {
    Pair term = {real(1 / divisor), real(std::fma(-divisor, 1 / divisor, 1) / divisor)};
    sum = add(multiply(sum, x), term);
  }
  return sum;
}

/// e^x = 2^n e^r, with |r| <= ln(2)/2 and Taylor's series.
Value Expander::exp(Pair x) {
  // Adding this rounds to an integer, and leaves the exponent field of 2^n in the low bits.
  Value shift = real(std::ldexp(1.5, kFractionBits) + kBias);
  Value shifted = fma(x.high, real(std::numbers::log2e), shift);
  Pair minusN = widen(sub(shift, shifted));
  Pair r = add(x, multiply(minusN, logOfTwo()));
  SmallVector<double> factorials = {1};
  for (int k = 1; k <= 17; ++k)
    factorials.push_back(factorials.back() * k);
  Value field = make<arith::BitcastOp>(b.getI64Type(), shifted);
  field = make<arith::ShLIOp>(field, integer(kFractionBits));
  Value scale = make<arith::BitcastOp>(b.getF64Type(), field);
  return make<arith::MulFOp>(sumSeries(r, factorials, 6).high, scale);
}

/// x = 2^e m with m within a factor sqrt(2) of 1, and ln m = 2 atanh(s) for s = (m - 1)/(m + 1).
Pair Expander::log(Value x) {
  Value raw = make<arith::BitcastOp>(b.getI64Type(), x);
  Value e = make<arith::SubIOp>(raw, integer(llvm::bit_cast<int64_t>(std::numbers::sqrt2 / 2)));
  e = make<arith::ShRSIOp>(e, integer(kFractionBits));
  raw = make<arith::SubIOp>(raw, make<arith::ShLIOp>(e, integer(kFractionBits)));
  Value m = make<arith::BitcastOp>(b.getF64Type(), raw);

  // The remainder makes up for any error of the reciprocal.
  Value numerator = sub(m, real(1));
  Pair one = widen(real(1));
  Pair denominator = add(widen(m), one);
  Value inverse = make<arith::DivFOp>(one.high, denominator.high);
  Value quotient = make<arith::MulFOp>(numerator, inverse);
  Value negated = make<arith::NegFOp>(quotient);
  Value remainder = fma(negated, denominator.low, fma(negated, denominator.high, numerator));
  Pair s = {quotient, make<arith::MulFOp>(remainder, inverse)};

  SmallVector<double> halfOdds;
  for (int k = 0; k < 15; ++k)
    halfOdds.push_back(k + 0.5);
  Pair ofFraction = multiply(s, sumSeries(multiply(s, s), halfOdds, 5));
  Pair exponent = widen(make<arith::SIToFPOp>(b.getF64Type(), e));
  return add(multiply(exponent, logOfTwo()), ofFraction);
}

void graupel::expandAccurately(Operation *op) {
  std::optional<Base> expBase = getExpBase(op);
  std::optional<Base> logBase = getLogBase(op);
  if (!expBase && !logBase && !isa<math::PowFOp>(op))
    return;
  sdf::unmarkSensitive(op);
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Expander e(b);
  Type type = op->getResult(0).getType();
  if (type.isF32()) {
    // In f64, the ordinary function has bits enough.
    for (OpOperand &operand : op->getOpOperands())
      operand.set(e.make<arith::ExtFOp>(b.getF64Type(), operand.get()));
    Value wide = op->getResult(0);
    wide.setType(b.getF64Type());
    b.setInsertionPointAfter(op);
    Value narrow = e.make<arith::TruncFOp>(type, wide);
    return wide.replaceAllUsesExcept(narrow, narrow.getDefiningOp());
  }

  Value x = op->getOperand(0);
  if (logBase) {
    Pair result = e.log(x);
    if (logBase != Base::E)
      result = e.multiply(result, logBase == Base::Two ? e.log2OfE() : e.log10OfE());
    Value rounded = e.round(result);
    return replaceWhere(op, e.isNormalAndPositive(x), rounded);
  }
  auto isInRange = [&](Pair exponent) {
    return e.test(e.make<math::AbsFOp>(exponent.high), Compare::OLE, kLargestExponent);
  };
  if (expBase) {
    Pair exponent = e.widen(x);
    if (expBase == Base::Two)
      exponent = e.multiply(exponent, e.logOfTwo());
    Value result = e.exp(exponent);
    return replaceWhere(op, isInRange(exponent), result);
  }

  Value y = op->getOperand(1);
  Value isWhole = e.isWhole(y);
  Value isEven = e.isWhole(e.make<arith::MulFOp>(y, e.real(0.5)));
  Value base = e.make<arith::SelectOp>(isWhole, e.make<math::AbsFOp>(x), x);
  Pair logarithm = e.log(base);
  Pair exponent = e.multiply(logarithm, e.widen(y));
  Value result = e.exp(exponent);
  result = e.make<arith::SelectOp>(isEven, result, e.make<math::CopySignOp>(result, x));
  Value isOrdinary = e.isNormalAndPositive(base);
  replaceWhere(op, e.make<arith::AndIOp>(isOrdinary, isInRange(exponent)), result);
}
