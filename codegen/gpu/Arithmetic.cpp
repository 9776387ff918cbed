// A device's arithmetic. Fast math uses the hardware's estimates, and in f64 small tables.
//
// A device issues one instruction a cycle whatever its kind, and other threads hide its latency.
// So polynomials follow Horner's rule, and special operands are found in the high word.
#include "codegen/lowering/Arithmetic.h"
#include "codegen/gpu/KernelEmitter.h"
#include "codegen/math/Accurate.h"
#include "codegen/math/Elementary.h"
#include "codegen/math/Shortcuts.h"
#include "ir/analysis/Sensitivity.h"
#include "ir/normal/Availability.h"

#include "llvm/ADT/bit.h"

#include <cmath>

using namespace mlir;
using Compare = arith::CmpFPredicate;

namespace graupel::gpu {
namespace {

constexpr int32_t kExponentMask = 0x7ff00000;
constexpr int32_t kFractionBits = 20; ///< In the high word.
constexpr int32_t kTableBits = 7, kLastEntry = (1 << kTableBits) - 1;

/// Builds the replacement of one operation, in that operation's type.
class Expander {
public:
  Expander(Kernels &kernels, Operation *op)
      : kernels(kernels), b(op->getLoc(), op), type(op->getResult(0).getType()) {}

  Value exp(Base base, Value x);
  Value log(Base base, Value x);
  Value divide(Value x, Value y, bool isApproximate);
  Value call(StringRef intrinsic, Value x) {
    return LLVM::CallIntrinsicOp::create(b, type, b.getStringAttr(intrinsic), x).getResult(0);
  }
  Value estimate(StringRef cuda, StringRef hip, Value x) {
    return call(kernels.target.isHip() ? hip : cuda, x);
  }

private:
  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return Op::create(b, operands...);
  }
  Value real(double value) { return make<arith::ConstantOp>(b.getFloatAttr(type, value)); }
  Value word(int64_t value) {
    return make<arith::ConstantOp>(b.getI32IntegerAttr(static_cast<int32_t>(value)));
  }
  Value mul(Value x, Value y) { return make<arith::MulFOp>(x, y); }
  Value fma(Value x, Value y, Value z) { return make<LLVM::FMAOp>(x, y, z); }
  Value select(Value condition, Value x, Value y) { return make<arith::SelectOp>(condition, x, y); }
  Value test(Value x, Compare how, Value y) { return make<arith::CmpFOp>(how, x, y); }

  Value getWords(Value x) { return make<LLVM::BitcastOp>(VectorType::get(2, b.getI32Type()), x); }
  Value low(Value x) { return make<LLVM::ExtractElementOp>(getWords(x), word(0)); }
  Value high(Value x) { return make<LLVM::ExtractElementOp>(getWords(x), word(1)); }
  Value withHigh(Value x, Value replacement) {
    return make<LLVM::BitcastOp>(type,
                                 make<LLVM::InsertElementOp>(getWords(x), replacement, word(1)));
  }
  Value lookUp(ArrayRef<double> table, Type entry, Value index);
  Value evaluate(ArrayRef<double> coefficients, Value r);

  Kernels &kernels;
  ImplicitLocOpBuilder b;
  Type type;
};

/// The steps of codegen/lowering/Arithmetic.h.
struct Steps {
  using State = SmallVector<Value, 4>;

  static bool isReal(Value x) { return isa<FloatType>(x.getType()); }
  Value numberLike(Value x, int number) {
    return arith::ConstantOp::create(b, isReal(x) ? TypedAttr(b.getFloatAttr(x.getType(), number))
                                                  : b.getIntegerAttr(x.getType(), number));
  }
  Value test(Value x, Compare how, Value y) { return arith::CmpFOp::create(b, how, x, y); }
  Value test(Value x, arith::CmpIPredicate how, Value y) {
    return arith::CmpIOp::create(b, how, x, y);
  }
  Value select(Value condition, Value x, Value y) {
    return arith::SelectOp::create(b, condition, x, y);
  }
  Value times(Value x, Value y) {
    return isReal(x) ? Value(arith::MulFOp::create(b, x, y)) : arith::MulIOp::create(b, x, y);
  }
  Value quotient(Value x, Value y) { return arith::DivFOp::create(b, x, y); }
  Value isOdd(Value n) { return arith::TruncIOp::create(b, b.getI1Type(), n); }
  Value halve(Value n) { return arith::ShRUIOp::create(b, n, numberLike(n, 1)); }
  Value magnitude(Value n) {
    return b.createOrFold<arith::MaxSIOp>(n, b.createOrFold<arith::SubIOp>(numberLike(n, 0), n));
  }
  State repeatForBits(State state, function_ref<void(State &)> step) {
    if (APInt constant; matchPattern(state.back(), m_ConstantInt(&constant))) {
      for (unsigned bits = constant.getActiveBits(); bits != 0; --bits)
        step(state);
      return state;
    }
    Value zero = numberLike(state.back(), 0);
    auto before = [&](OpBuilder &, Location, ValueRange now) {
      scf::ConditionOp::create(b, test(now.back(), arith::CmpIPredicate::ne, zero), now);
    };
    auto after = [&](OpBuilder &, Location, ValueRange now) {
      State next(now);
      step(next);
      scf::YieldOp::create(b, next);
    };
    return State(
        scf::WhileOp::create(b, ValueRange(state).getTypes(), state, before, after).getResults());
  }

  ImplicitLocOpBuilder b;
};

/// The nearest number with a low word of zero, which an instruction can hold.
double shorten(double value) {
  return llvm::bit_cast<double>((llvm::bit_cast<uint64_t>(value) + (uint64_t{1} << 31)) >>
                                32 << 32);
}

} // namespace

Value Expander::lookUp(ArrayRef<double> table, Type entry, Value index) {
  auto shape = RankedTensorType::get(static_cast<int64_t>(table.size()), type);
  Value base = kernels.getTable(b, DenseElementsAttr::get(shape, table));
  auto load = LLVM::LoadOp::create(
      b, entry, LLVM::GEPOp::create(b, base.getType(), entry, base, ValueRange(index)));
  load.setInvariant(true);
  return load;
}

/// For |r| <= 1/254. A coefficient is shortened where that changes nothing that rounding keeps.
Value Expander::evaluate(ArrayRef<double> coefficients, Value r) {
  Value sum;
  for (size_t power : llvm::reverse(llvm::seq(coefficients.size()))) {
    double exact = coefficients[power];
    double error = std::abs(shorten(exact) - exact) / std::pow(2.0 * kLastEntry, power);
    Value term = real(error < std::ldexp(coefficients.front(), -54) ? shorten(exact) : exact);
    sum = sum ? fma(sum, r, term) : term;
  }
  return sum;
}

/// base^x = 2^n * base^r, where n is a multiple of 1/128.
Value Expander::exp(Base base, Value x) {
  double logOfTwo = getSeries(Series::LogOfTwo, base, 64).front();
  if (type.isF32())
    return estimate("llvm.nvvm.ex2.approx.ftz", "llvm.amdgcn.exp2",
                    base == Base::Two ? x : mul(x, real(1 / logOfTwo)));
  Value shift = real(std::ldexp(1.5, 52 - kTableBits));
  Value shifted =
      base == Base::Two ? make<arith::AddFOp>(x, shift) : fma(x, real(1 / logOfTwo), shift);
  Value n = make<arith::SubFOp>(shifted, shift);
  Value r = x;
  if (base == Base::Two)
    r = make<arith::SubFOp>(x, n);
  else
    for (double part : getSeries(Series::SplitLogOfTwo, base, 64))
      r = fma(n, real(-part), r);

  // Adding n to the exponent field also adds its fraction to the fraction; the table undoes that.
  SmallVector<double> powers(getSeries(Series::FinePowers, Base::Two, 64));
  for (auto [index, power] : llvm::enumerate(powers))
    power = llvm::bit_cast<double>(llvm::bit_cast<uint64_t>(power) - (index << (52 - kTableBits)));
  Value steps = low(shifted);
  Value power = lookUp(powers, type, make<arith::AndIOp>(steps, word(kLastEntry)));
  Value exponent = make<arith::ShLIOp>(steps, word(kFractionBits - kTableBits));
  power = withHigh(power, make<arith::AddIOp>(high(power), exponent));
  SmallVector<double> series = {1};
  llvm::append_range(series, getSeries(Series::FineTableExp, base, 64));
  Value result = mul(power, evaluate(series, r));

  Value isSmall = test(x, Compare::OLT, real(shorten(-1022 * logOfTwo)));
  Value isLarge = test(x, Compare::OGT, real(shorten(1023.96 * logOfTwo)));
  Value bounded = select(make<arith::OrIOp>(isSmall, isLarge), real(0), result);
  return withHigh(bounded, select(isLarge, word(kExponentMask), high(bounded)));
}

/// x = 2^e c (1 + r), where c is the nearest of 128 centres from 1 to 2.
Value Expander::log(Base base, Value x) {
  Value top = high(x);
  Value fraction = make<arith::AndIOp>(top, word((1 << kFractionBits) - 1));
  Value m = withHigh(x, make<arith::OrIOp>(fraction, word(1023 << kFractionBits)));
  Value index = make<arith::MulIOp>(fraction, word(kLastEntry));
  index = make<arith::AddIOp>(index, word(1 << (kFractionBits - 1)));
  index = make<arith::ShRUIOp>(index, word(kFractionBits));
  SmallVector<double> pairs;
  for (auto [reciprocal, logarithm] : llvm::zip(getSeries(Series::FineReciprocals, Base::Two, 64),
                                                getSeries(Series::FineLogarithms, Base::Two, 64)))
    pairs.append({reciprocal, logarithm});
  Value pair = lookUp(pairs, VectorType::get(2, type), index);
  Value r = fma(m, make<LLVM::ExtractElementOp>(pair, word(0)), real(-1));

  Value field = make<arith::ShRUIOp>(top, word(kFractionBits));
  Value e = make<arith::SIToFPOp>(type, make<arith::SubIOp>(field, word(1023)));
  // m is always finite, so special operands need only replace e, whose low word is zero. As
  // unsigned numbers, the high words of negative operands lie above that of a NaN.
  Value isBeyond = make<arith::CmpIOp>(arith::CmpIPredicate::uge, top, word(kExponentMask));
  Value special = select(isBeyond, make<arith::MinUIOp>(top, word(0x7ff80000)), high(e));
  Value isZero = make<arith::CmpIOp>(arith::CmpIPredicate::eq,
                                     make<arith::AndIOp>(top, word(kExponentMask)), word(0));
  e = withHigh(e, select(isZero, word(0xfff00000), special));

  Value head = make<arith::AddFOp>(e, make<LLVM::ExtractElementOp>(pair, word(1)));
  if (base != Base::Two)
    head = mul(head, real(getSeries(Series::LogOfTwo, base, 64).front()));
  return fma(r, evaluate(getSeries(Series::FineTableLog, base, 64), r), head);
}

/// Unless it may be approximate, a quotient that the type can hold comes out exactly.
Value Expander::divide(Value x, Value y, bool isApproximate) {
  Value inverse =
      estimate(type.isF32() ? "llvm.nvvm.rcp.approx.ftz.f" : "llvm.nvvm.rcp.approx.ftz.d",
               "llvm.amdgcn.rcp", y);
  Value negated = make<arith::NegFOp>(y);
  if (type.isF64()) {
    Value error = fma(negated, inverse, real(1));
    error = fma(error, error, error);
    // If y is 0 or infinite, the estimate is right and the error a NaN. Its high word is then a NaN
    // in f32 too, which a minimum drops.
    Value top = make<arith::BitcastOp>(b.getF32Type(), high(error));
    top = make<LLVM::MinNumOp>(top, make<arith::ConstantOp>(b.getF32FloatAttr(1)));
    inverse = fma(inverse, withHigh(error, make<arith::BitcastOp>(b.getI32Type(), top)), inverse);
  }
  Value quotient = mul(x, inverse);
  if (isApproximate)
    return quotient;
  Value corrected = fma(fma(negated, quotient, x), inverse, quotient);
  return select(test(corrected, Compare::UNO, corrected), quotient, corrected);
}

static Value expand(Kernels &kernels, Operation *op, bool fastMath) {
  Expander expander(kernels, op);
  Steps steps{{op->getLoc(), op}};
  bool isDouble = op->getResult(0).getType().isF64();
  Value x = op->getOperand(0);
  if (isa<math::FPowIOp, math::IPowIOp>(op))
    return lowering::buildIntegerPower(steps, x, op->getOperand(1));
  // MLIR's lowering to NVVM leaves the first out, and gives the second an estimate in f32.
  if (isa<math::TruncOp>(op))
    return expander.call("llvm.trunc", x);
  if (isa<math::SqrtOp>(op) && !isDouble && !fastMath)
    return expander.call("llvm.sqrt", x);
  // Only in f32 is an extremum one instruction.
  if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op) && (isDouble || !fastMath))
    return lowering::buildExtremum(steps, isa<arith::MaxNumFOp>(op), x, op->getOperand(1),
                                   fastMath);
  if (!fastMath)
    return {};
  if (auto division = dyn_cast<arith::DivFOp>(op))
    return expander.divide(x, division.getRhs(),
                           bitEnumContainsAll(division.getFastmath(), arith::FastMathFlags::arcp));
  if (std::optional<Base> base = getExpBase(op))
    return expander.exp(*base, x);
  if (std::optional<Base> base = getLogBase(op); base && isDouble)
    return expander.log(*base, x);
  // The estimate's error is absolute, which suits a power but not the source's own logarithms.
  if (isa<math::Log2Op>(op))
    return expander.estimate("llvm.nvvm.lg2.approx.ftz.f", "llvm.amdgcn.log", x);
  if (isa<math::SqrtOp>(op) && !isDouble)
    return expander.estimate("llvm.nvvm.sqrt.approx.ftz.f", "llvm.amdgcn.sqrt", x);
  return {};
}

void markAccurate(sdf::ProgramOp program, bool fastMath) {
  auto module = cast<ModuleOp>(program->getParentOp());
  if (fastMath) {
    sdf::markSensitive(module);
    sdf::markDistant(module);
    // An IEEE division is slow on a device, so the host does those that it can.
    for (Operation &root : *program.getBody())
      root.walk([&](arith::DivFOp division) {
        if (division != &root && sdf::isSensitive(division) && sdf::isKnownAtEntry(division))
          sdf::makeAvailable(division, &root);
      });
    return;
  }
  // How much a slice holds beyond the need depends on the schedule, and strict results must not.
  if (!sdf::sliceRoundings(module).getValues().empty())
    module.walk([](Operation *op) { sdf::setSensitive(op); });
}

void expandArithmetic(Kernels &kernels, bool fastMath) {
  if (fastMath)
    kernels.module.walk(tryFastFormFirst);
  kernels.module.walk([](Operation *op) {
    if (sdf::isSensitive(op))
      expandAccurately(op);
  });
  if (fastMath)
    expandPowers(kernels.module);
  kernels.module.walk([&](Operation *op) {
    if (op->getNumResults() != 1 || op->getNumOperands() == 0)
      return;
    if (Value result = expand(kernels, op, fastMath && !sdf::isSensitive(op))) {
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    } else if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op)) {
      op->setAttr(flagged.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(op->getContext(), {}));
    }
  });
  if (fastMath)
    expandExpAndLog(kernels.module);
  sdf::unmarkSensitive(kernels.module);
}

} // namespace graupel::gpu
