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
  void takeForPower();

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
  Value shift = real(std::ldexp(1.5, digits - 2));
  Value nearest = make<arith::SubFOp>(make<arith::AddFOp>(fast, shift), shift);
  Value distance = make<math::AbsFOp>(make<arith::SubFOp>(fast, nearest));
  // A logarithm is below 2^10 in f64 and 2^7 in f32, so this margin is at least 64 of its ulps.
  replaceWhere(op, test(distance, Compare::OGT, type.isF32() ? 0x1p-11 : 0x1p-30), fast);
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
  // last digits of the base are all 0.
  Type word = b.getIntegerType(type.getWidth());
  auto integer = [&](int64_t value) {
    return make<arith::ConstantOp>(b.getIntegerAttr(word, value));
  };
  Value lastDigits = make<arith::AndIOp>(make<arith::BitcastOp>(word, x),
                                         integer((int64_t{1} << (digits / 3 - 1)) - 1));
  Value isLong = make<arith::CmpIOp>(arith::CmpIPredicate::ne, lastDigits, integer(0));
  Value isRoot = make<arith::AndIOp>(test(y, Compare::OGT, 0), test(y, Compare::OLT, 1.5));
  Value steps = make<arith::MulFOp>(y, real(kFinestRoot));
  Value isSafe = make<arith::CmpFOp>(Compare::UNE, make<math::FloorOp>(steps), steps);
  Value never = make<arith::ConstantOp>(b.getBoolAttr(false));
  isSafe = make<arith::OrIOp>(isSafe, make<arith::SelectOp>(isRoot, never, isLong));
  Value isIdentity = test(y, Compare::OEQ, 1);
  isSafe = make<arith::OrIOp>(isSafe, make<arith::OrIOp>(isIdentity, test(x, Compare::OEQ, 0)));
  replaceWhere(op, isSafe, make<arith::SelectOp>(isIdentity, x, cloneFast()));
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
    Shortcut(op).takeForLogarithm();
  else if (isDistant && isa<math::PowFOp>(op))
    Shortcut(op).takeForPower();
}
