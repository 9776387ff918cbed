#include "ir/analysis/Intervals.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cfloat>

using namespace mlir;
namespace graupel::sdf {

static Interval join(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// The range of a function that is monotonic in each operand.
static Interval spanCorners(Interval a, Interval b, double (*function)(double, double)) {
  Interval span{HUGE_VAL, -HUGE_VAL};
  for (double x : {a.low, a.high})
    for (double y : {b.low, b.high})
      if (double corner = function(x, y); !std::isnan(corner))
        span = join(span, {corner, corner});
  return span.low <= span.high ? span : Interval();
}

static Interval magnitude(Interval a) {
  return {std::max({0.0, a.low, -a.high}), std::max(-a.low, a.high)};
}

static Interval multiply(Interval a, Interval b) {
  return spanCorners(a, b, [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; });
}

static Interval raise(Interval base, Interval exponent) {
  if (base.low < 0)
    return {};
  return spanCorners(magnitude(base), exponent, [](double x, double y) { return std::pow(x, y); });
}

Interval Intervals::compute(OpResult result) {
  Operation *op = result.getOwner();
  auto in = [&](unsigned position) { return of(op->getOperand(position)); };
  auto add = [](double x, double y) { return x + y; };
  auto point = [](double x) { return Interval{x, x}; };
  if (FloatAttr number; matchPattern(result, m_Constant(&number)))
    return number.getValue().isNaN() ? Interval() : point(number.getValueAsDouble());
  return llvm::TypeSwitch<Operation *, Interval>(op)
      .Case([&](arith::AddFOp) { return spanCorners(in(0), in(1), add); })
      .Case([&](arith::SubFOp) { return spanCorners(in(0), -in(1), add); })
      .Case([&](arith::MulFOp product) {
        return product.getLhs() == product.getRhs() ? raise(magnitude(in(0)), point(2))
                                                    : multiply(in(0), in(1));
      })
      .Case([&](arith::DivFOp) { return multiply(in(0), raise(in(1), point(-1))); })
      .Case([&](arith::MinNumFOp) {
        return spanCorners(in(0), in(1), [](double x, double y) { return std::min(x, y); });
      })
      .Case([&](arith::MaxNumFOp) {
        return spanCorners(in(0), in(1), [](double x, double y) { return std::max(x, y); });
      })
      .Case([&](arith::NegFOp) { return -in(0); })
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) { return in(0); })
      .Case([&](math::AbsFOp) { return magnitude(in(0)); })
      .Case([&](math::SqrtOp) { return raise(magnitude(in(0)), point(0.5)); })
      .Case([&](math::ExpOp) { return raise(point(std::exp(1.0)), in(0)); })
      .Case([&](math::Exp2Op) { return raise(point(2), in(0)); })
      .Case([&](math::PowFOp) {
        // Only an odd exponent gives a negative power.
        Interval exponent = in(1);
        bool isNotOdd = exponent.low == exponent.high && std::abs(std::fmod(exponent.low, 2)) != 1;
        return raise(isNotOdd ? magnitude(in(0)) : in(0), exponent);
      })
      .Case([&](math::FPowIOp power) {
        APInt exponent;
        if (!matchPattern(power.getRhs(), m_ConstantInt(&exponent)))
          return raise(in(0), Interval());
        return raise(exponent[0] ? in(0) : magnitude(in(0)), point(exponent.signedRoundToDouble()));
      })
      .Case([&](arith::SelectOp) { return join(in(1), in(2)); })
      .Case([&](scf::IfOp branch) {
        return join(of(branch.thenYield().getOperand(result.getResultNumber())),
                    of(branch.elseYield().getOperand(result.getResultNumber())));
      })
      .Default(Interval());
}

Interval Intervals::of(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  auto result = dyn_cast<OpResult>(value);
  Interval bounds = result ? compute(result) : Interval();
  bool isSingle = value.getType().isF32();
  auto widenDown = [&](double bound) {
    if (bound < -(isSingle ? FLT_MAX : DBL_MAX))
      return -HUGE_VAL;
    return bound > 0 && bound < (isSingle ? FLT_MIN : DBL_MIN) ? 0 : bound;
  };
  return known[value] = {widenDown(bounds.low), -widenDown(-bounds.high)};
}

} // namespace graupel::sdf
