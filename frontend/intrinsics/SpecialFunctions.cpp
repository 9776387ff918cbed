#include "frontend/intrinsics/SpecialFunctions.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using Compare = arith::CmpFPredicate;

/// Taylor's series of (1/Gamma(1 + f) - 1)/f. For |f| <= 1/2, the rest is below 1e-19.
static constexpr std::array kReciprocalGamma = {
    0.5772156649015329,    -0.6558780715202539,    -0.04200263503409524,
    0.16653861138229148,   -0.04219773455554433,   -0.009621971527876973,
    0.0072189432466631,    -0.0011651675918590652, -0.00021524167411495098,
    0.0001280502823881162, -2.013485478078824e-05, -1.2504934821426706e-06,
    1.133027231981696e-06, -2.056338416977607e-07, 6.116095104481416e-09,
    5.002007644469223e-09, -1.18127457048702e-09,  1.0434267116911005e-10,
    7.782263439905071e-12, -3.696805618642206e-12, 5.100370287454476e-13};

/// Stirling's series, B(2k)/(2k (2k - 1)) in powers of 1/x^2, and from where on it is exact in f64.
static constexpr std::array kStirling = {1.0 / 12,    -1.0 / 360, 1.0 / 1260,
                                         -1.0 / 1680, 1.0 / 1188, -691.0 / 360360};
static constexpr double kLeastForStirling = 12;

/// Beyond this, Gamma overflows or underflows.
static constexpr double kLargestArgument = 200.5;

static std::optional<double> getReal(Value value) {
  FloatAttr constant;
  if (!matchPattern(value, m_Constant(&constant)))
    return std::nullopt;
  return constant.getValueAsDouble();
}

Value SpecialFunctions::evaluate(ArrayRef<double> coefficients, Value x) {
  Value sum = real(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back())) {
    Value product = emit.multiply(sum, x);
    sum = emit.add(product, real(coefficient));
  }
  return sum;
}

/// Each factor is exact, so whole numbers give their factorials.
SpecialFunctions::Reduced SpecialFunctions::reduce(Value x) {
  Value f = emit.subtract(x, emit.pure<math::RoundOp>(x));
  Value isRaised = test(x, Compare::OGE, 0.5);
  // The factors run up from 1 + f to x - 1, or from x to f.
  Value lowest = emit.select(isRaised, emit.add(f, real(1)), x);
  Value limit = emit.select(isRaised, emit.add(x, real(-0.5)), emit.add(f, real(0.5)));
  Variable factor = memory.allocate("tmp", x.getType(), {});
  Variable product = memory.allocate("tmp", x.getType(), {});
  memory.write(lowest, factor);
  memory.write(real(1), product);
  Block again;
  path.resume(control.runWhile(&again, [&] {
    return control.branch(
        emit.pure<arith::CmpFOp>(Compare::OLT, memory.read(factor), limit),
        [&] {
          Value next = memory.read(factor);
          memory.write(emit.multiply(memory.read(product), next), product);
          memory.write(emit.add(next, real(1)), factor);
          return path.leave(&again);
        },
        [&] { return path.leave(nullptr); });
  }));
  Value excess = emit.multiply(f, evaluate(kReciprocalGamma, f));
  return {excess, memory.read(product), isRaised};
}

Value SpecialFunctions::gamma(Value given) {
  Value x = emit.convert(given, emit.getF64Type());
  Value isHuge = test(emit.pure<math::AbsFOp>(x), Compare::OGT, kLargestArgument);
  auto [excess, product, isRaised] =
      reduce(emit.select(isHuge, emit.pure<math::CopySignOp>(real(kLargestArgument), x), x));
  Value reciprocal = emit.add(excess, real(1));
  Value numerator = emit.select(isRaised, product, real(1));
  Value denominator = emit.select(isRaised, reciprocal, emit.multiply(reciprocal, product));
  Value result = emit.pure<arith::DivFOp>(numerator, denominator);
  Value isWhole = emit.pure<arith::CmpFOp>(Compare::OEQ, emit.pure<math::FloorOp>(x), x);
  Value isPole = emit.pure<arith::AndIOp>(isWhole, test(x, Compare::OLT, 0));
  return emit.convert(emit.select(isPole, real(NAN), result), given.getType());
}

Value SpecialFunctions::logGamma(Value given) {
  Value x = emit.convert(given, emit.getF64Type());
  Value size = emit.pure<math::AbsFOp>(x);
  auto log = [&](Value value) { return emit.pure<math::LogOp>(emit.pure<math::AbsFOp>(value)); };
  Variable result = memory.allocate("tmp", x.getType(), {});
  auto bySteps = [&] {
    auto [excess, product, isRaised] = reduce(x);
    Value steps = log(product);
    steps = emit.select(isRaised, steps, emit.pure<arith::NegFOp>(steps));
    memory.write(emit.subtract(steps, emit.pure<math::Log1pOp>(excess)), result);
    return path.leave(nullptr);
  };
  auto byStirling = [&] {
    Value inverse = emit.pure<arith::DivFOp>(real(1), size);
    Value tail = emit.multiply(inverse, evaluate(kStirling, emit.multiply(inverse, inverse)));
    tail = emit.add(tail, real((std::log(2 * std::numbers::pi) - 1) / 2));
    Value slope = emit.add(log(size), real(-1));
    memory.write(emit.add(emit.multiply(emit.add(size, real(-0.5)), slope), tail), result);
    // Gamma(x) Gamma(-x) = -pi/(x sin(pi x))
    control.when(test(x, Compare::OLT, 0), [&] {
      Value f = emit.subtract(x, emit.pure<math::RoundOp>(x));
      Value sine = emit.pure<math::SinOp>(emit.multiply(f, real(std::numbers::pi)));
      Value ratio = emit.multiply(emit.multiply(x, sine), real(std::numbers::inv_pi));
      Value logarithm = log(ratio);
      memory.write(emit.pure<arith::NegFOp>(emit.add(logarithm, memory.read(result))), result);
    });
    return path.leave(nullptr);
  };
  path.resume(control.branch(test(size, Compare::OLT, kLeastForStirling), bySteps, byStirling));
  return emit.convert(memory.read(result), given.getType());
}

Value SpecialFunctions::hypot(Value x, Value y) {
  Type type = x.getType();
  if (std::optional<double> left = getReal(x), right = getReal(y); left && right)
    return emit.constant(emit.getFloatAttr(type, std::hypot(*left, *right)));
  x = emit.convert(x, emit.getF64Type());
  y = emit.convert(y, emit.getF64Type());
  auto getLength = [&] {
    Value square = emit.multiply(x, x);
    return emit.pure<math::SqrtOp>(emit.add(square, emit.multiply(y, y)));
  };
  if (type.isF32())
    return emit.convert(getLength(), type);
  // A power of two keeps the squares in range, and changes no bits.
  Value size = emit.pure<math::AbsFOp>(x);
  size = emit.add(size, emit.pure<math::AbsFOp>(y));
  Value isHuge = test(size, Compare::OGT, 0x1p500);
  Value isTiny = test(size, Compare::OLT, 0x1p-450);
  auto getScale = [&](double ifTiny) {
    Value otherwise = emit.select(isTiny, real(ifTiny), real(1));
    return emit.select(isHuge, real(1 / ifTiny), otherwise);
  };
  Value scale = getScale(0x1p600);
  x = emit.multiply(x, scale);
  y = emit.multiply(y, scale);
  Value length = getLength();
  return emit.multiply(length, getScale(0x1p-600));
}
