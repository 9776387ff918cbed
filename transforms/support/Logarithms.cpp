#include "transforms/support/Logarithms.h"

#include "transforms/support/Reals.h"

#include "llvm/ADT/SetVector.h"

#include <numbers>

using namespace mlir;
namespace graupel::sdf {

static bool isPositiveConstant(Value value) {
  std::optional<double> number = matchReal(value);
  return number > 0.0 && std::isfinite(*number);
}

bool isExponential(math::PowFOp power) {
  std::optional<double> exponent = matchReal(power.getRhs());
  return isPositiveConstant(power.getLhs()) ||
         (exponent && std::isfinite(*exponent) && *exponent != std::trunc(*exponent));
}

static bool isExponentialOrPower(Operation *op) {
  return isa_and_present<math::ExpOp, math::Exp2Op, math::PowFOp>(op);
}

/// The values that a selection or a branch may give.
static SmallVector<Value, 2> getAlternatives(Value value) {
  if (auto select = value.getDefiningOp<arith::SelectOp>())
    return {select.getTrueValue(), select.getFalseValue()};
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (!branch)
    return {};
  unsigned position = cast<OpResult>(value).getResultNumber();
  return {branch.thenYield().getOperand(position), branch.elseYield().getOperand(position)};
}

bool Logarithms::isPositive(Value value) {
  if (auto known = positive.find(value); known != positive.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  auto is = [&](Value operand) { return isPositive(operand); };
  SmallVector<Value, 2> alternatives = getAlternatives(value);
  bool result = isPositiveConstant(value) || isa_and_present<math::ExpOp, math::Exp2Op>(op);
  if (isa_and_present<arith::MulFOp, arith::DivFOp, arith::AddFOp, arith::MinNumFOp>(op))
    result = llvm::all_of(op->getOperands(), is);
  else if (isa_and_present<arith::MaxNumFOp>(op))
    result = llvm::any_of(op->getOperands(), is);
  else if (isa_and_present<math::PowFOp, math::FPowIOp, math::SqrtOp>(op))
    result = is(op->getOperand(0));
  else if (!alternatives.empty())
    result = llvm::all_of(alternatives, is);
  return positive[value] = result;
}

/// A factor that may be negative leaves its NaN in the sum of the logarithms, as it would in that
/// of the product. But if the other factor underflows, the product is a zero, and gives no NaN.
bool Logarithms::maySplit(Operation *product) {
  return llvm::any_of(product->getOpOperands(), [&](OpOperand &factor) {
    Value other = product->getOperand(1 - factor.getOperandNumber());
    return isPositive(factor.get()) && (isPositive(other) || intervals.of(other).low >= 0 ||
                                        intervals.of(factor.get()).isNormalAndPositive());
  });
}

SmallVector<Value, 2> Logarithms::getOperands(Value value) {
  Operation *op = value.getDefiningOp();
  auto is = [&](Value operand) { return isPositive(operand); };
  if (isa_and_present<arith::MulFOp, arith::DivFOp>(op) && maySplit(op))
    return op->getOperands();
  if (isa_and_present<arith::MaxNumFOp>(op) && llvm::any_of(op->getOperands(), is))
    return op->getOperands();
  if (isa_and_present<arith::MinNumFOp>(op) && isPositive(value))
    return op->getOperands();
  if (isa_and_present<math::SqrtOp>(op) ||
      (isa_and_present<math::FPowIOp>(op) && isPositive(value)))
    return {op->getOperand(0)};
  return getAlternatives(value);
}

Logarithms::Parts Logarithms::getParts(Value value) {
  if (auto known = parts.find(value); known != parts.end())
    return known->second;
  Parts sum{0, isExponentialOrPower(value.getDefiningOp())};
  SmallVector<Value, 2> operands = getOperands(value);
  for (Value operand : operands) {
    Parts part = getParts(operand);
    sum.plain += part.plain;
    sum.hasExponential |= part.hasExponential;
  }
  if (!isPositiveConstant(value) && (!sum.hasExponential || sum.plain > 1))
    sum = {1, false};
  return parts[value] = sum;
}

bool Logarithms::isTakenApart(Value value) {
  // Those of `constant/x` and `sqrt(x)` follow from that of x, which others may share.
  auto quotient = value.getDefiningOp<arith::DivFOp>();
  return getParts(value).hasExponential || value.getDefiningOp<math::SqrtOp>() ||
         (quotient && isPositiveConstant(quotient.getLhs()));
}

Value Logarithms::build(OpBuilder &builder, Value value) {
  if (isPositiveConstant(value))
    return buildReal(builder, value.getLoc(), value.getType(),
                     std::log2(matchReal(value).value_or(1)));
  if (!isTakenApart(value))
    return math::Log2Op::create(builder, value.getLoc(), value);
  if (Value known = logarithms.lookup(value))
    return known;
  Value derived = derive(value);
  return logarithms[value] = derived;
}

/// The branch stays as it is, and the logarithm leaves it through a scalar transient.
Value Logarithms::deriveBranch(OpResult result) {
  auto branch = cast<scf::IfOp>(result.getOwner());
  OpBuilder builder(branch);
  Location loc = branch.getLoc();
  Value slot =
      TransientOp::create(builder, loc, ArrayType::get(builder.getContext(), {}, result.getType()),
                          "log2", ValueRange());
  for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()}) {
    builder.setInsertionPoint(yield);
    WriteOp::create(builder, loc, build(builder, yield.getOperand(result.getResultNumber())), slot,
                    {});
  }
  builder.setInsertionPointAfter(branch);
  return ReadOp::create(builder, loc, slot, ValueRange());
}

/// The logarithm of a power. `x**0` and `1**y` are 1, even if the other factor is infinite.
static Value raise(OpBuilder &builder, Location loc, Value logarithm, Value exponent) {
  Value product = arith::MulFOp::create(builder, loc, logarithm, exponent);
  auto isOrdinary = [](Value factor) { return std::isnormal(matchReal(factor).value_or(0)); };
  if (isOrdinary(logarithm) || isOrdinary(exponent))
    return product;
  Value zero = buildReal(builder, loc, product.getType(), 0);
  for (Value factor : {logarithm, exponent}) {
    Value isZero = arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::OEQ, factor, zero);
    product = arith::SelectOp::create(builder, loc, isZero, zero, product);
  }
  return product;
}

/// Makes a logarithm infinite where its number is rounded to 0 or to infinity.
static Value saturate(OpBuilder &builder, Location loc, Value logarithm) {
  const llvm::fltSemantics &format = cast<FloatType>(logarithm.getType()).getFloatSemantics();
  auto replace = [&](arith::CmpFPredicate how, int bound, double replacement) {
    Type type = logarithm.getType();
    Value isBeyond =
        arith::CmpFOp::create(builder, loc, how, logarithm, buildReal(builder, loc, type, bound));
    logarithm = arith::SelectOp::create(builder, loc, isBeyond,
                                        buildReal(builder, loc, type, replacement), logarithm);
  };
  replace(arith::CmpFPredicate::OLE, ilogb(APFloat::getSmallest(format)) - 1, -HUGE_VAL);
  replace(arith::CmpFPredicate::OGE, ilogb(APFloat::getLargest(format)) + 1, HUGE_VAL);
  return logarithm;
}

/// A negative base may have an integer exponent. So where the product is a NaN, the general power
/// is taken, in a rare branch.
Value Logarithms::derivePower(OpBuilder &builder, math::PowFOp power) {
  Location loc = power.getLoc();
  Value ofBase = build(builder, power.getLhs());
  if (isExponential(power) || isPositive(power.getLhs()))
    return raise(builder, loc, ofBase, power.getRhs());
  Value usual = arith::MulFOp::create(builder, loc, ofBase, power.getRhs());
  Value isUsual = arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::ORD, usual, usual);
  auto thenSide = [&](OpBuilder &at, Location) { scf::YieldOp::create(at, loc, usual); };
  auto elseSide = [&](OpBuilder &at, Location) {
    Value general = at.clone(*power)->getResult(0);
    scf::YieldOp::create(at, loc, ValueRange(math::Log2Op::create(at, loc, general)));
  };
  return scf::IfOp::create(builder, loc, isUsual, thenSide, elseSide).getResult(0);
}

/// Computes the logarithm beside the value, so that it is available wherever that is.
Value Logarithms::derive(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa<scf::IfOp>(op))
    return deriveBranch(cast<OpResult>(value));
  OpBuilder builder(op);
  Location loc = op->getLoc();
  auto scale = [&](Value x, double factor) -> Value {
    return arith::MulFOp::create(builder, loc, x, buildReal(builder, loc, value.getType(), factor));
  };
  if (isa<math::Exp2Op, math::ExpOp>(op)) {
    Value exponent = op->getOperand(0);
    if (isa<math::ExpOp>(op))
      exponent = scale(exponent, std::numbers::log2e);
    return intervals.of(value).isNormalAndPositive() ? exponent : saturate(builder, loc, exponent);
  }
  if (auto power = dyn_cast<math::PowFOp>(op))
    return derivePower(builder, power);

  SmallVector<Value, 2> operands = getOperands(value);
  auto in = llvm::map_to_vector(operands, [&](Value operand) { return build(builder, operand); });
  if (isa<math::SqrtOp>(op))
    return scale(in[0], 0.5);
  if (isa<math::FPowIOp>(op))
    return raise(builder, loc, in[0],
                 builder.createOrFold<arith::SIToFPOp>(loc, value.getType(), op->getOperand(1)));
  if (isa<arith::MulFOp>(op))
    return arith::AddFOp::create(builder, loc, in[0], in[1]);
  if (isa<arith::DivFOp>(op))
    return arith::SubFOp::create(builder, loc, in[0], in[1]);
  if (isa<arith::MinNumFOp>(op))
    return arith::MinNumFOp::create(builder, loc, in[0], in[1]);
  if (isa<arith::SelectOp>(op))
    return arith::SelectOp::create(builder, loc, op->getOperand(0), in[0], in[1]);
  // Of a maximum, the operand that is not surely positive must lose if its logarithm is NaN.
  if (isPositive(operands[0]))
    std::swap(in[0], in[1]);
  Value wins = arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::OGT, in[0], in[1]);
  return arith::SelectOp::create(builder, loc, wins, in[0], in[1]);
}

unsigned Logarithms::countReplaceable(Value value) {
  if (!isPositive(value) || getParts(value).plain != 0)
    return 0;
  // Grow the set of operations that nothing outside it needs.
  llvm::SetVector<Operation *> exclusive;
  exclusive.insert(value.getDefiningOp());
  for (unsigned next = 0; next < exclusive.size(); ++next) {
    Operation *op = exclusive[next];
    if (op->getNumRegions() != 0)
      continue;
    for (Value operand : getOperands(op->getResult(0)))
      if (isTakenApart(operand) && llvm::all_of(operand.getUsers(), [&](Operation *user) {
            return exclusive.contains(user);
          }))
        exclusive.insert(operand.getDefiningOp());
  }
  return llvm::count_if(exclusive, isExponentialOrPower);
}

} // namespace graupel::sdf
