#include "codegen/cpu/Arithmetic.h"

#include "codegen/cpu/Avx512Math.h"
#include "codegen/lowering/Arithmetic.h"
#include "codegen/math/Elementary.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"

#include <array>
#include <cmath>

using namespace llvm;

namespace graupel::cpu {

static CallInst *markPure(CallInst *call) {
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

/// LLVM must not recognise the function: it would rewrite some scalar calls, and change their bits.
static Value *callScalarLibm(Builder &b, StringRef name, ArrayRef<Value *> operands) {
  Type *type = operands.front()->getType();
  CallInst *call = b.callExternal((name + (type->isFloatTy() ? "f" : "")).str(), type, operands);
  call->addFnAttr(Attribute::NoBuiltin);
  return markPure(call);
}

/// Vectors go through one shared function, which visits the active lanes and gives 0 in the rest.
static Value *callLibm(Builder &b, StringRef name, ArrayRef<Value *> operands, Value *mask) {
  unsigned lanes = countLanes(operands.front());
  if (lanes == 0)
    return callScalarLibm(b, name, operands);

  Type *type = operands.front()->getType();
  std::string symbol =
      (name + ".v" + Twine(lanes) + "f" + Twine(type->getScalarSizeInBits())).str();
  Values arguments(operands);
  arguments.push_back(b.CreateZExt(b.maskBits(mask), b.getInt64Ty()));
  Function *function = b.module().getFunction(symbol);
  if (!function) {
    auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
    function = Function::Create(FunctionType::get(type, types, false), Function::InternalLinkage,
                                symbol, b.module());
    function->addFnAttr(Attribute::NoInline);
    Builder inner(function, b.target);
    Type *element = type->getScalarType();
    auto spill = [&](Value *value) {
      Value *memory = inner.allocate(type, "lanes", Align(64));
      inner.CreateAlignedStore(value, memory, Align(64));
      return memory;
    };
    Values inputs;
    for (Argument &argument : drop_end(function->args()))
      inputs.push_back(spill(&argument));
    Value *output = spill(Constant::getNullValue(type));
    Value *bits = inner.CreateTrunc(function->getArg(operands.size()), inner.getIntNTy(lanes));
    inner.forEachLane(inner.CreateBitCast(bits, mask->getType()), [&](Value *lane) {
      Values scalars;
      for (Value *input : inputs)
        scalars.push_back(inner.CreateLoad(element, inner.CreateGEP(element, input, lane)));
      Value *result = callScalarLibm(inner, name, scalars);
      inner.CreateStore(result, inner.CreateGEP(element, output, lane));
    });
    inner.CreateRet(inner.CreateAlignedLoad(type, output, Align(64)));
  }
  return markPure(b.CreateCall(function, arguments));
}

static CmpInst::Predicate getPredicate(mlir::arith::CmpIPredicate predicate) {
  using C = CmpInst;
  static constexpr std::array kIntegers = {C::ICMP_EQ,  C::ICMP_NE,  C::ICMP_SLT, C::ICMP_SLE,
                                           C::ICMP_SGT, C::ICMP_SGE, C::ICMP_ULT, C::ICMP_ULE,
                                           C::ICMP_UGT, C::ICMP_UGE};
  return kIntegers[static_cast<size_t>(predicate)];
}

static CmpInst::Predicate getPredicate(mlir::arith::CmpFPredicate predicate) {
  using C = CmpInst;
  static constexpr std::array kFloats = {C::FCMP_FALSE, C::FCMP_OEQ, C::FCMP_OGT, C::FCMP_OGE,
                                         C::FCMP_OLT,   C::FCMP_OLE, C::FCMP_ONE, C::FCMP_ORD,
                                         C::FCMP_UEQ,   C::FCMP_UGT, C::FCMP_UGE, C::FCMP_ULT,
                                         C::FCMP_ULE,   C::FCMP_UNE, C::FCMP_UNO, C::FCMP_TRUE};
  return kFloats[static_cast<size_t>(predicate)];
}

namespace {
/// The steps of codegen/lowering/Arithmetic.h, on scalars and vectors alike.
struct Steps {
  static bool isReal(Value *x) { return x->getType()->isFPOrFPVectorTy(); }
  static Value *numberLike(Value *x, unsigned number) {
    return isReal(x) ? ConstantFP::get(x->getType(), number)
                     : ConstantInt::get(x->getType(), number);
  }
  template <typename Predicate>
  Value *test(Value *x, Predicate how, Value *y) {
    return b.CreateCmp(getPredicate(how), x, y);
  }
  Value *select(Value *condition, Value *x, Value *y) { return b.CreateSelect(condition, x, y); }
  Value *times(Value *x, Value *y) { return isReal(x) ? b.CreateFMul(x, y) : b.CreateMul(x, y); }
  Value *quotient(Value *x, Value *y) { return b.CreateFDiv(x, y); }
  Value *isOdd(Value *n) { return b.CreateTrunc(n, shapedLike(b.getInt1Ty(), n)); }
  Value *halve(Value *n) { return b.CreateLShr(n, 1); }
  /// Unlike the intrinsic, this folds for a constant.
  Value *magnitude(Value *n) {
    Value *isNegative = b.CreateIsNeg(n);
    return b.CreateSelect(isNegative, b.CreateNeg(n), n);
  }
  Values repeatForBits(Values state, function_ref<void(Values &)> step) {
    if (!isa<Constant>(state.back()))
      return b.repeat(state, [&](Values &current) {
        step(current);
        return b.any(b.CreateIsNotNull(current.back()));
      });
    while (!cast<Constant>(state.back())->isNullValue())
      step(state);
    return state;
  }

  Builder &b;
};
} // namespace

/// Rounds a quotient up or down, where the instruction rounds towards zero.
static Value *emitRoundedDivision(Builder &b, bool isSigned, bool up, Value *x, Value *y) {
  Value *quotient = b.divide(isSigned ? Instruction::SDiv : Instruction::UDiv, x, y);
  Value *adjust =
      b.CreateIsNotNull(b.divide(isSigned ? Instruction::SRem : Instruction::URem, x, y));
  if (isSigned) {
    Value *negative = b.CreateIsNeg(b.CreateXor(x, y));
    adjust = b.CreateAnd(adjust, up ? b.CreateNot(negative) : negative);
  }
  return b.CreateAdd(quotient, b.CreateIntCast(adjust, x->getType(), /*isSigned=*/!up));
}

static Values emitWideProduct(Builder &b, bool isSigned, Value *x, Value *y) {
  Type *type = x->getType();
  Type *wide = type->getWithNewBitWidth(2 * type->getScalarSizeInBits());
  Value *wideX = b.CreateIntCast(x, wide, isSigned);
  Value *product = b.CreateMul(wideX, b.CreateIntCast(y, wide, isSigned));
  return {b.CreateTrunc(product, type),
          b.CreateTrunc(b.CreateLShr(product, type->getScalarSizeInBits()), type)};
}

/// The operations that are one instruction or one intrinsic, or null.
static Value *emitDirect(Builder &b, StringRef name, ArrayRef<Value *> in, Type *type) {
  using I = Instruction;
  static const StringMap<I::BinaryOps> binaries = {
      {"addi", I::Add},   {"subi", I::Sub},   {"muli", I::Mul},   {"andi", I::And},
      {"ori", I::Or},     {"xori", I::Xor},   {"shli", I::Shl},   {"shrsi", I::AShr},
      {"shrui", I::LShr}, {"divsi", I::SDiv}, {"divui", I::UDiv}, {"remsi", I::SRem},
      {"remui", I::URem}, {"addf", I::FAdd},  {"subf", I::FSub},  {"mulf", I::FMul},
      {"divf", I::FDiv}};
  if (auto found = binaries.find(name); found != binaries.end()) {
    if (I::isIntDivRem(found->second))
      return b.divide(found->second, in[0], in[1]);
    Value *result = b.CreateBinOp(found->second, in[0], in[1]);
    return I::isShift(found->second) ? b.CreateFreeze(result) : result;
  }

  static const StringMap<I::CastOps> casts = {
      {"extsi", I::SExt},    {"extui", I::ZExt},     {"trunci", I::Trunc},   {"extf", I::FPExt},
      {"sitofp", I::SIToFP}, {"uitofp", I::UIToFP},  {"truncf", I::FPTrunc}, {"fptosi", I::FPToSI},
      {"fptoui", I::FPToUI}, {"bitcast", I::BitCast}};
  if (auto found = casts.find(name); found != casts.end()) {
    Value *result = b.CreateCast(found->second, in[0], type);
    return name.starts_with("fpto") ? b.CreateFreeze(result) : result;
  }

  static const StringMap<Intrinsic::ID> intrinsics = {
      {"maxsi", Intrinsic::smax},       {"minsi", Intrinsic::smin},
      {"maxui", Intrinsic::umax},       {"minui", Intrinsic::umin},
      {"maximumf", Intrinsic::maximum}, {"minimumf", Intrinsic::minimum},
      {"absf", Intrinsic::fabs},        {"copysign", Intrinsic::copysign},
      {"sqrt", Intrinsic::sqrt},        {"floor", Intrinsic::floor},
      {"ceil", Intrinsic::ceil},        {"trunc", Intrinsic::trunc},
      {"round", Intrinsic::round},      {"roundeven", Intrinsic::nearbyint},
      {"ctpop", Intrinsic::ctpop}};
  if (auto found = intrinsics.find(name); found != intrinsics.end())
    return b.CreateIntrinsic(found->second, {type}, in);

  // Their second operand says that no input gives poison.
  static const StringMap<Intrinsic::ID> flagged = {
      {"absi", Intrinsic::abs}, {"ctlz", Intrinsic::ctlz}, {"cttz", Intrinsic::cttz}};
  if (auto found = flagged.find(name); found != flagged.end())
    return b.CreateBinaryIntrinsic(found->second, in[0], b.getFalse());

  static const StringMap<FPClassTest> classes = {
      {"isnan", fcNan}, {"isinf", fcInf}, {"isfinite", fcFinite}, {"isnormal", fcNormal}};
  if (auto found = classes.find(name); found != classes.end())
    return b.createIsFPClass(in[0], found->second);
  return nullptr;
}

/// The C library's name for an operation, or "".
static StringRef getLibmName(StringRef name) {
  static const StringSet<> same = {"acos",  "acosh", "asin",  "asinh", "atan", "atan2",
                                   "atanh", "cbrt",  "cos",   "cosh",  "erf",  "erfc",
                                   "exp",   "exp2",  "expm1", "log",   "log2", "log10",
                                   "log1p", "sin",   "sinh",  "tan",   "tanh"};
  return StringSwitch<StringRef>(name)
      .Case("powf", "pow")
      .Case("remf", "fmod")
      .Default(same.contains(name) ? name : "");
}

Value *emitExtremum(Builder &b, bool larger, Value *x, Value *y, bool fastMath) {
  return lowering::buildExtremum(Steps{b}, larger, x, y, fastMath);
}

Constant *convertConstant(Builder &b, mlir::TypedAttr value) {
  Type *type = b.convert(value.getType());
  if (auto real = dyn_cast<mlir::FloatAttr>(value))
    return ConstantFP::get(type, real.getValue());
  return ConstantInt::get(type, cast<mlir::IntegerAttr>(value).getValue());
}

Values emitArithmetic(Builder &b, mlir::Operation *op, ArrayRef<Value *> in, Value *mask,
                      bool fastMath) {
  namespace arith = mlir::arith;
  namespace math = mlir::math;
  if (!isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()))
    return {};
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return {convertConstant(b, constant.getValue())};

  StringRef name = op->getName().stripDialect();
  Type *type = shapedLike(b.convert(op->getResult(0).getType()), in.back());
  if (Value *result = emitDirect(b, name, in, type))
    return {result};
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return {b.CreateCmp(getPredicate(compare.getPredicate()), in[0], in[1])};
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return {b.CreateCmp(getPredicate(compare.getPredicate()), in[0], in[1])};
  if (isa<arith::SelectOp>(op))
    return {b.CreateSelect(in[0], in[1], in[2])};
  if (isa<arith::NegFOp>(op))
    return {b.CreateFNeg(in[0])};
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return {b.CreateIntCast(in[0], type, isa<arith::IndexCastOp>(op))};
  if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op))
    return {emitExtremum(b, isa<arith::MaxNumFOp>(op), in[0], in[1], fastMath)};
  if (isa<math::ClampFOp>(op))
    return {emitExtremum(b, true, emitExtremum(b, false, in[0], in[2], fastMath), in[1], fastMath)};
  if (isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    return {emitRoundedDivision(b, !isa<arith::CeilDivUIOp>(op), !isa<arith::FloorDivSIOp>(op),
                                in[0], in[1])};
  if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op))
    return emitWideProduct(b, isa<arith::MulSIExtendedOp>(op), in[0], in[1]);
  if (isa<arith::AddUIExtendedOp>(op)) {
    Value *sum = b.CreateAdd(in[0], in[1]);
    return {sum, b.CreateICmpULT(sum, in[0])};
  }
  if (isa<math::FmaOp>(op)) {
    if (b.target.has("fma") || b.target.triple.isAArch64())
      return {b.CreateIntrinsic(Intrinsic::fma, {type}, in)};
    return {b.CreateFAdd(b.CreateFMul(in[0], in[1]), in[2])};
  }
  if (isa<math::RsqrtOp>(op))
    return {b.CreateFDiv(ConstantFP::get(type, 1), b.CreateUnaryIntrinsic(Intrinsic::sqrt, in[0]))};
  if (isa<math::FPowIOp, math::IPowIOp>(op))
    return {lowering::buildIntegerPower(Steps{b}, in[0], in[1])};
  if (isa<math::SincosOp>(op))
    return {callLibm(b, "sin", in, mask), callLibm(b, "cos", in, mask)};

  if (fastMath && hasAvx512Math(b.target)) {
    if (std::optional<Base> base = getExpBase(op))
      return {emitAvx512Exp(b, *base, in[0])};
    if (std::optional<Base> base = getLogBase(op))
      return {emitAvx512Log(b, *base, in[0])};
  }
  if (StringRef function = getLibmName(name); !function.empty())
    return {callLibm(b, function, in, mask)};
  return {};
}

} // namespace graupel::cpu
