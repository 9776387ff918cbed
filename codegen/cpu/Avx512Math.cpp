#include "codegen/cpu/Avx512Math.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"

#include <cmath>

using namespace llvm;

namespace graupel::cpu {
namespace {

/// Builds one function of one value. Arithmetic has the value's own width; only the special
/// instructions work on whole registers.
class Expander {
public:
  Expander(Builder &builder, Type *type)
      : b(builder), type(type), bits(type->getScalarSizeInBits()), width(512 / bits),
        fractionBits(type->getScalarType()->getFPMantissaWidth() - 1) {}

  Value *exp(Base base, Value *x);
  Value *log(Base base, Value *x);

  Value *constant(double value) { return ConstantFP::get(type, value); }
  Value *mul(Value *x, Value *y) { return b.CreateFMul(x, y); }
  Value *fma(Value *x, Value *y, Value *z) {
    return b.CreateIntrinsic(Intrinsic::fma, {type}, {x, y, z});
  }

private:
  Value *perRegister(ArrayRef<Value *> operands, function_ref<Value *(Values)> instruction);
  Value *apply(Intrinsic::ID forDouble, Intrinsic::ID forFloat, ArrayRef<Value *> operands,
               std::optional<unsigned> immediate = std::nullopt);
  Value *lookUp(Series table, Value *index);

  Builder &b;
  Type *type;
  unsigned bits, width;
  int fractionBits;
};

} // namespace

/// Pads or splits the operands into whole registers, and puts the results together again.
Value *Expander::perRegister(ArrayRef<Value *> operands,
                             function_ref<Value *(Values)> instruction) {
  unsigned lanes = countLanes(operands.front());
  Values results;
  for (unsigned first = 0; first < std::max(lanes, 1U); first += width) {
    SmallVector<int> part;
    for (unsigned lane = 0; lane < width; ++lane)
      part.push_back(static_cast<int>((first + lane) % std::max(lanes, 1U)));
    Values registers;
    for (Value *operand : operands)
      registers.push_back(b.CreateShuffleVector(b.spread(operand, 1), part));
    results.push_back(instruction(registers));
  }
  if (lanes == 0)
    return b.CreateExtractElement(results.front(), uint64_t{0});
  if (results.size() > 1)
    return concatenateVectors(b, results);
  return b.CreateShuffleVector(results.front(), createSequentialMask(0, lanes, 0));
}

/// An instruction without a mask, in the current rounding mode.
Value *Expander::apply(Intrinsic::ID forDouble, Intrinsic::ID forFloat, ArrayRef<Value *> operands,
                       std::optional<unsigned> immediate) {
  return perRegister(operands, [&](Values arguments) {
    constexpr unsigned kCurrentRounding = 4;
    if (immediate)
      arguments.push_back(b.getInt32(*immediate));
    arguments.append({Constant::getNullValue(arguments.front()->getType()),
                      Constant::getAllOnesValue(b.getIntNTy(width)), b.getInt32(kCurrentRounding)});
    return b.CreateIntrinsic(bits == 64 ? forDouble : forFloat, {}, arguments);
  });
}

/// The entry that the lowest four bits of each float in `index` select.
Value *Expander::lookUp(Series table, Value *index) {
  auto entries = map_to_vector(getSeries(table, Base::Two, bits), [&](double value) {
    return ConstantFP::get(type->getScalarType(), value);
  });
  Value *low = ConstantVector::get(ArrayRef(entries).take_front(width));
  Value *high = ConstantVector::get(ArrayRef(entries).take_back(width));
  return perRegister({index}, [&](Values registers) {
    Value *raw = b.CreateBitCast(registers[0], shapedLike(b.getIntNTy(bits), low));
    if (bits == 32)
      return b.CreateIntrinsic(Intrinsic::x86_avx512_permvar_sf_512, {}, {low, raw});
    return b.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_pd_512, {}, {low, raw, high});
  });
}

/// base^x = 2^floor(n) * 2^(n - floor(n)) * base^r, where n is a multiple of 1/16.
Value *Expander::exp(Base base, Value *x) {
  Value *shift = constant(std::ldexp(1.5, fractionBits - 4));
  Value *shifted = nullptr;
  if (base == Base::Two) {
    shifted = b.CreateFAdd(x, shift);
  } else {
    // Beyond any finite result, but close enough for r to stay small.
    constexpr double kLimit = 1000;
    x = b.CreateSelect(b.CreateFCmpOLT(x, constant(-kLimit)), constant(-kLimit), x);
    x = b.CreateSelect(b.CreateFCmpOGT(x, constant(kLimit)), constant(kLimit), x);
    shifted = fma(x, constant(1 / getSeries(Series::LogOfTwo, base, bits).front()), shift);
  }
  Value *n = b.CreateFSub(shifted, shift);
  Value *r = x;
  if (base == Base::Two) {
    constexpr unsigned kToNearestSixteenth = 0x48;
    r = apply(Intrinsic::x86_avx512_mask_reduce_pd_512, Intrinsic::x86_avx512_mask_reduce_ps_512,
              {x}, kToNearestSixteenth);
  } else {
    for (double part : getSeries(Series::SplitLogOfTwo, base, bits))
      r = fma(n, constant(-part), r);
  }
  Value *power = lookUp(Series::Powers, shifted);
  Value *series = evaluatePolynomial(*this, getSeries(Series::TableExp, base, bits), r);
  return apply(Intrinsic::x86_avx512_mask_scalef_pd_512, Intrinsic::x86_avx512_mask_scalef_ps_512,
               {fma(mul(power, r), series, power), n});
}

/// x = 2^e c (1 + r), where c is the nearest of 16 centres from 1 to 2. Both ends are centres, so
/// nothing cancels on either side of x = 1.
Value *Expander::log(Base base, Value *x) {
  constexpr unsigned kFromOneToTwoOrNanIfNegative = 0xc;
  Value *m = apply(Intrinsic::x86_avx512_mask_getmant_pd_512,
                   Intrinsic::x86_avx512_mask_getmant_ps_512, {x}, kFromOneToTwoOrNanIfNegative);
  Value *e = apply(Intrinsic::x86_avx512_mask_getexp_pd_512,
                   Intrinsic::x86_avx512_mask_getexp_ps_512, {x});
  Value *index = fma(m, constant(15), constant(std::ldexp(1.5, fractionBits) - 15));
  Value *r = fma(m, lookUp(Series::Reciprocals, index), constant(-1));
  // In f32, e is added last, so that there is one rounding at its size: more would spoil the
  // powers of small numbers. Only -1 must come first, to cancel against the table.
  Value *early = bits == 32 ? b.CreateSelect(b.CreateFCmpOEQ(e, constant(-1)), e, constant(0)) : e;
  Value *logOfTwo = constant(getSeries(Series::LogOfTwo, base, bits).front());
  Value *head = b.CreateFAdd(early, lookUp(Series::Logarithms, index));
  if (base != Base::Two)
    head = mul(head, logOfTwo);

  ArrayRef<double> series = getSeries(Series::TableLog, base, bits);
  Value *tail = evaluatePolynomial(*this, series.drop_front(), r);
  Value *sum = fma(r, constant(series.front()), fma(mul(r, r), tail, head));
  return bits == 32 ? fma(b.CreateFSub(e, early), logOfTwo, sum) : sum;
}

Value *emitAvx512Exp(Builder &builder, Base base, Value *x) {
  return Expander(builder, x->getType()).exp(base, x);
}

Value *emitAvx512Log(Builder &builder, Base base, Value *x) {
  return Expander(builder, x->getType()).log(base, x);
}

} // namespace graupel::cpu
