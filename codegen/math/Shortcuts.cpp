#include "codegen/math/Shortcuts.h"

#include "codegen/math/Elementary.h"
#include "ir/analysis/Sensitivity.h"

#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace graupel;
using Compare = arith::CmpFPredicate;

void graupel::replaceWhere(Operation *op, Value condition, Value value) {
  OpBuilder builder(op);
  auto branch = scf::IfOp::create(builder, op->getLoc(), value.getType(), condition,
                                  /*withElseRegion=*/true);
  op->replaceAllUsesWith(branch);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(builder, op->getLoc(), value);
  builder.setInsertionPointToStart(branch.elseBlock());
  op->moveBefore(scf::YieldOp::create(builder, op->getLoc(), op->getResults()));
}

namespace {
/// Builds tests and values in the type of one operation, just before it.
class Shortcut {
public:
  explicit Shortcut(Operation *op)
      : b(op->getLoc(), op), op(op), type(cast<FloatType>(op->getResult(0).getType())),
        digits(static_cast<int>(type.getFPMantissaWidth())) {}

  void takeForLogarithm();
  void snapLogarithm();
  void takeForPower();
  void takeForPlainExponents();

private:
  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return Op::create(b, operands...);
  }
  Value real(double value) { return make<arith::ConstantOp>(b.getFloatAttr(type, value)); }
  Value test(Value x, Compare how, double y) { return make<arith::CmpFOp>(how, x, real(y)); }
  Value cloneFast() {
    Operation *fast = b.clone(*op);
    sdf::unmarkSensitive(fast);
    return fast->getResult(0);
  }
  Value roundTo(Value x, int fractionDigits) {
    Value shift = real(std::ldexp(1.5, digits - 1 - fractionDigits));
    return make<arith::SubFOp>(make<arith::AddFOp>(x, shift), shift);
  }
  Value isLong(Value x, int lastDigits, int64_t margin);
  Value buildQuarterPower(Value x, int quarters);

  ImplicitLocOpBuilder b;
  Operation *op;
  FloatType type;
  int digits;
};

/// If a number is the 128th power of another and both are representable, they are powers of two,
/// at which the fast power is exact. So only exponents in steps of 1/64 need care.
constexpr double kFinestRoot = 64;
} // namespace

/// Both forms round alike, and neither is exact, unless they are near a multiple of 1/2.
void Shortcut::takeForLogarithm() {
  Value fast = cloneFast();
  Value distance = make<math::AbsFOp>(make<arith::SubFOp>(fast, roundTo(fast, 1)));
  // A logarithm is below 2^10 in f64 and 2^7 in f32, so this margin is at least 64 of its ulps.
  replaceWhere(op, test(distance, Compare::OGT, type.isF32() ? 0x1p-11 : 0x1p-30), fast);
}

/// A representable logarithm is a whole number, and the fast one lies within 4 ulps of it.
void Shortcut::snapLogarithm() {
  Value fast = cloneFast();
  Value whole = roundTo(fast, 0);
  Value distance = make<math::AbsFOp>(make<arith::SubFOp>(fast, whole));
  Value margin = make<arith::MulFOp>(make<math::AbsFOp>(whole), real(std::ldexp(4, 1 - digits)));
  Value isNear = make<arith::CmpFOp>(Compare::OLT, distance, margin);
  op->getResult(0).replaceAllUsesWith(make<arith::SelectOp>(isNear, whole, fast));
  op->erase();
}

/// Whether `x` is more than `margin` ulps from every number whose last digits are all 0.
Value Shortcut::isLong(Value x, int lastDigits, int64_t margin) {
  Type word = b.getIntegerType(type.getWidth());
  auto integer = [&](int64_t value) {
    return make<arith::ConstantOp>(b.getIntegerAttr(word, value));
  };
  Value shifted = make<arith::AddIOp>(make<arith::BitcastOp>(word, x), integer(margin));
  Value rest = make<arith::AndIOp>(shifted, integer((int64_t{1} << lastDigits) - 1));
  return make<arith::CmpIOp>(arith::CmpIPredicate::sgt, rest, integer(2 * margin));
}

void Shortcut::takeForPlainExponents() {
  if (FloatAttr known; matchPattern(op->getOperand(1), m_Constant(&known)) &&
                       !llvm::is_contained({0.0, 1.0}, known.getValueAsDouble()))
    return;
  Value isZero = test(op->getOperand(1), Compare::OEQ, 0);
  Value isOne = test(op->getOperand(1), Compare::OEQ, 1);
  Value either = make<arith::OrIOp>(isZero, isOne);
  replaceWhere(op, either, make<arith::SelectOp>(isZero, real(1), op->getOperand(0)));
}

/// Each square root and product is exact if the power is representable.
Value Shortcut::buildQuarterPower(Value x, int quarters) {
  Value result =
      make<math::FPowIOp>(x, make<arith::ConstantOp>(b.getI32IntegerAttr(std::abs(quarters) / 4)));
  for (int bit : {2, 1}) {
    if (quarters % (2 * bit) == 0)
      break;
    x = make<math::SqrtOp>(x);
    sdf::setSensitive(x.getDefiningOp());
    if ((std::abs(quarters) & bit) != 0)
      result = make<arith::MulFOp>(result, x);
  }
  if (quarters < 0) {
    result = make<arith::DivFOp>(real(1), result);
    sdf::setSensitive(result.getDefiningOp());
  }
  return result;
}

void Shortcut::takeForPower() {
  Value x = op->getOperand(0), y = op->getOperand(1);
  if (FloatAttr constant; matchPattern(y, m_Constant(&constant))) {
    constexpr double kMostFactors = 16;
    double exponent = constant.getValueAsDouble();
    if (std::fmod(exponent * kFinestRoot, 1) != 0)
      return sdf::unmarkSensitive(op);
    if (std::fmod(exponent * 4, 1) == 0 && std::abs(exponent) <= kMostFactors) {
      op->getResult(0).replaceAllUsesWith(buildQuarterPower(x, static_cast<int>(exponent * 4)));
      return op->erase();
    }
  }
  // An exact power has about y times the digits of its base. So from y = 3/2 up, and below 0, the
  // last digits of the base are all 0; and up to y = 1/2, those of the result.
  Value fast = cloneFast();
  Value hasLongBase = isLong(x, (digits / 3) - 1, 0);
  Value hasLongResult = isLong(fast, (digits / 2) - 1, type.isF32() ? 1 << 9 : 1 << 12);
  Value isRoot = make<arith::AndIOp>(test(y, Compare::OGT, 0), test(y, Compare::OLT, 1.5));
  Value isSafeRoot = make<arith::AndIOp>(test(y, Compare::OLE, 0.5), hasLongResult);
  Value steps = make<arith::MulFOp>(y, real(kFinestRoot));
  Value isSafe = make<arith::CmpFOp>(Compare::UNE, make<math::FloorOp>(steps), steps);
  isSafe = make<arith::OrIOp>(isSafe, make<arith::SelectOp>(isRoot, isSafeRoot, hasLongBase));
  Value isIdentity = test(y, Compare::OEQ, 1);
  isSafe = make<arith::OrIOp>(isSafe, make<arith::OrIOp>(isIdentity, test(x, Compare::OEQ, 0)));
  isSafe = make<arith::OrIOp>(isSafe, test(y, Compare::OEQ, 0));
  replaceWhere(op, isSafe, make<arith::SelectOp>(isIdentity, x, fast));
}

void graupel::tryFastFormFirst(Operation *op) {
  bool isDistant = sdf::isDistant(op);
  std::optional<Base> logBase = getLogBase(op);
  if (logBase && sdf::isSensitive(op) && llvm::all_of(op->getUsers(), sdf::isRounding))
    return Shortcut(op).takeForLogarithm();
  // These are representable only at 0 and 1, or at whole powers of 2, where they are exact anyway.
  if (isDistant && (getExpBase(op) || logBase == Base::E))
    sdf::unmarkSensitive(op);
  else if (isDistant && logBase)
    Shortcut(op).snapLogarithm();
  else if (isDistant && isa<math::PowFOp>(op))
    Shortcut(op).takeForPower();
  else if (sdf::isSensitive(op) && isa<math::PowFOp>(op))
    Shortcut(op).takeForPlainExponents();
}
