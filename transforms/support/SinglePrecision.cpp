#include "transforms/support/SinglePrecision.h"

#include "ir/analysis/Conditions.h"
#include "ir/analysis/Sensitivity.h"

#include "mlir/IR/Matchers.h"

#include <cfloat>

using namespace mlir;
namespace graupel::sdf {

/// No sum of a realistic length overflows if its terms are below this.
static constexpr float kLargest = 0x1p120F;

static std::optional<double> getNumber(Value value) {
  FloatAttr number;
  return matchPattern(value, m_Constant(&number)) ? std::optional(number.getValueAsDouble())
                                                  : std::nullopt;
}

static bool isBeyondSingle(Value value) {
  double size = std::abs(getNumber(value).value_or(0));
  return size != 0 && (size < FLT_MIN || !(size < kLargest));
}

/// The f32 value that this is a widened copy of, or null.
static Value getSingle(Value value) {
  auto widened = value.getDefiningOp<arith::ExtFOp>();
  return widened && widened.getIn().getType().isF32() ? widened.getIn() : Value();
}

/// Whether the result is about as large as one of the operands.
static bool keepsRange(Operation *op) {
  return isa<arith::AddFOp, arith::SubFOp, arith::NegFOp, arith::MinNumFOp, arith::MaxNumFOp,
             arith::CmpFOp, arith::SelectOp, math::AbsFOp, math::CopySignOp>(op);
}

/// Whether the operation turns an operand that has become 0 or infinite into a result that is too.
/// A chain of these is checked only at its end.
static bool passesOn(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<math::PowFOp, math::FPowIOp>(op))
    return use.getOperandNumber() == 0;
  return isa<arith::MulFOp, arith::DivFOp, arith::NegFOp, math::SqrtOp>(op);
}

/// Whether an infinity or a NaN goes on to a value that is checked in its turn.
static bool reachesLaterCheck(Value value) {
  return llvm::all_of(value.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
      return reachesLaterCheck(user->getParentOp()->getResult(use.getOperandNumber()));
    return passesOn(use) ||
           (isa<arith::AddFOp, arith::SubFOp>(user) && reachesLaterCheck(user->getResult(0)));
  });
}

/// Whether the source takes the value not to be 0 here. If it is, the work is only done twice.
static bool isMeantNonZero(Value value, Block *block) {
  auto divides = [](OpOperand &use) {
    return isa<arith::DivFOp>(use.getOwner()) && use.getOperandNumber() == 1;
  };
  auto excludesZero = [&](Literal literal) {
    auto test = literal.value.getDefiningOp<arith::CmpFOp>();
    return test && literal.holds && test.getPredicate() == arith::CmpFPredicate::OGT &&
           test.getLhs() == value && getNumber(test.getRhs()).value_or(-1) >= 0;
  };
  return getNumber(value).value_or(0) != 0 || llvm::any_of(value.getUses(), divides) ||
         llvm::any_of(getPathLiterals(block), excludesZero);
}

namespace {
class Converter {
public:
  explicit Converter(Value fits) : fits(fits), b(fits.getLoc(), fits.getContext()) {}

  void convert(Operation *op);
  void convertResults(scf::IfOp branch);
  void checkRanges();

private:
  Value toSingle(OpOperand &use);
  void widenAfter(Operation *op, Value result);
  Value real(Type type, double number) {
    return arith::ConstantOp::create(b, b.getFloatAttr(type, number));
  }
  Value buildIsTrulyZero(Value value);

  Value fits;
  ImplicitLocOpBuilder b;
  /// The f32 values that may have left the range.
  llvm::SetVector<Value> scaled;
  SmallVector<Operation *> widenings;
};
} // namespace

Value Converter::toSingle(OpOperand &use) {
  b.setInsertionPoint(use.getOwner());
  b.setLoc(use.getOwner()->getLoc());
  if (Value single = getSingle(use.get()))
    return single;
  if (std::optional<double> number = getNumber(use.get()))
    return real(b.getF32Type(), *number);
  if (use.get().getDefiningOp<ub::PoisonOp>())
    return ub::PoisonOp::create(b, b.getF32Type());
  Value single = arith::TruncFOp::create(b, b.getF32Type(), use.get());
  scaled.insert(single);
  return single;
}

void Converter::widenAfter(Operation *op, Value result) {
  b.setInsertionPointAfter(op);
  result.setType(b.getF32Type());
  auto widened = arith::ExtFOp::create(b, op->getLoc(), b.getF64Type(), result);
  result.replaceAllUsesExcept(widened, widened);
  widenings.push_back(widened);
}

void Converter::convert(Operation *op) {
  auto isDouble = [](Value value) { return value.getType().isF64(); };
  bool computes = isa_and_present<math::MathDialect>(op->getDialect()) || keepsRange(op) ||
                  isa<arith::MulFOp, arith::DivFOp>(op);
  if (!computes || isSensitive(op) || isRounding(op) ||
      llvm::none_of(op->getOperands(), isDouble) ||
      llvm::any_of(op->getOperands(), isBeyondSingle) ||
      ((keepsRange(op) || !isDouble(op->getResult(0))) &&
       llvm::none_of(op->getOperands(), getSingle)))
    return;
  for (OpOperand &use : op->getOpOperands())
    if (isDouble(use.get()))
      use.set(toSingle(use));
  if (!isDouble(op->getResult(0)))
    return;
  widenAfter(op, op->getResult(0));
  if (!keepsRange(op) || (isa<arith::NegFOp>(op) && scaled.contains(op->getOperand(0))))
    scaled.insert(op->getResult(0));
}

void Converter::convertResults(scf::IfOp branch) {
  for (OpResult result : branch.getResults()) {
    std::array sides = {&branch.thenYield()->getOpOperand(result.getResultNumber()),
                        &branch.elseYield()->getOpOperand(result.getResultNumber())};
    // A value that only passes through keeps all its digits.
    auto isSingleAlready = [](OpOperand *use) {
      return getSingle(use->get()) || use->get().getDefiningOp<ub::PoisonOp>() ||
             (getNumber(use->get()) && !isBeyondSingle(use->get()));
    };
    if (!result.getType().isF64() || !llvm::all_of(sides, isSingleAlready) ||
        llvm::none_of(sides, [](OpOperand *use) { return getSingle(use->get()); }))
      continue;
    for (OpOperand *use : sides)
      use->set(toSingle(*use));
    widenAfter(branch, result);
  }
}

/// Whether the value would be 0 in f64 as well, as far as its factors show. Null if they cannot.
Value Converter::buildIsTrulyZero(Value value) {
  auto isZero = [&](Value any) -> Value {
    if (isMeantNonZero(any, b.getBlock()))
      return {};
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, any, real(any.getType(), 0));
  };
  Operation *op = value.getDefiningOp();
  if (!scaled.contains(value))
    return isZero(value);
  if (isa<arith::TruncFOp>(op))
    return isZero(op->getOperand(0));
  if (isa<math::ExpOp, math::Exp2Op>(op))
    return {};
  if (!passesOn(op->getOpOperand(0)))
    return isZero(value);
  Value first = buildIsTrulyZero(op->getOperand(0));
  Value second = isa<arith::MulFOp>(op) ? buildIsTrulyZero(op->getOperand(1)) : Value();
  return first && second ? arith::OrIOp::create(b, first, second) : first ? first : second;
}

void Converter::checkRanges() {
  for (Operation *widening : widenings)
    if (widening->use_empty())
      widening->erase();
  SmallVector<std::pair<Value, bool>> ends;
  for (Value value : scaled)
    if (!llvm::all_of(value.getUses(), passesOn))
      ends.emplace_back(value, !reachesLaterCheck(value));
  for (auto [value, checksOverflow] : ends) {
    b.setInsertionPointAfterValue(value);
    b.setLoc(value.getDefiningOp()->getLoc());
    Value size = math::AbsFOp::create(b, value);
    auto compare = [&](arith::CmpFPredicate how, float limit) -> Value {
      return arith::CmpFOp::create(b, how, size, real(size.getType(), limit));
    };
    Value holds = compare(arith::CmpFPredicate::OGE, FLT_MIN);
    if (Value isZero = buildIsTrulyZero(value))
      holds = arith::OrIOp::create(b, holds, isZero);
    if (checksOverflow)
      holds = arith::AndIOp::create(b, holds, compare(arith::CmpFPredicate::OLT, kLargest));
    holds = arith::AndIOp::create(b, holds, ReadOp::create(b, fits, ValueRange()));
    WriteOp::create(b, holds, fits, ValueRange());
  }
}

void convertToSingle(ArrayRef<Operation *> ops, Value fits) {
  SmallVector<Operation *> all;
  for (Operation *root : ops)
    root->walk([&](Operation *op) { all.push_back(op); });
  Converter converter(fits);
  for (Operation *op : all)
    if (auto branch = dyn_cast<scf::IfOp>(op))
      converter.convertResults(branch);
    else
      converter.convert(op);
  converter.checkRanges();
}

} // namespace graupel::sdf
