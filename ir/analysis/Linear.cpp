#include "ir/analysis/Linear.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
namespace graupel::sdf {

/// Larger numbers and deeper expressions stay opaque, so that our own arithmetic is safe and quick.
static constexpr int64_t kLargest = int64_t(1) << 31;
static constexpr unsigned kDeepest = 12;

static bool isSmall(const Linear &linear) {
  auto small = [](int64_t number) { return number >= -kLargest && number <= kLargest; };
  return small(linear.constant) && llvm::all_of(llvm::make_second_range(linear.terms), small);
}

static Linear linearize(Value value, unsigned depth);

static std::optional<Linear> takeApart(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  if (!op || depth > kDeepest || value.getType().isInteger(1))
    return std::nullopt;
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return Linear(*constant);
  auto operand = [&](unsigned position) { return linearize(op->getOperand(position), depth + 1); };
  if (isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op)) {
    auto isWide = [](Type type) { return type.isIndex() || type.getIntOrFloatBitWidth() >= 32; };
    if (isWide(value.getType()) && isWide(op->getOperand(0).getType()))
      return operand(0);
  }
  if (isa<arith::AddIOp>(op))
    return operand(0) + operand(1);
  if (isa<arith::SubIOp>(op))
    return operand(0) - operand(1);
  if (isa<arith::MulIOp>(op)) {
    Linear left = operand(0);
    Linear right = operand(1);
    if (left.asConstant())
      return right * left.constant;
    if (right.asConstant())
      return left * right.constant;
  }
  return std::nullopt;
}

static Linear linearize(Value value, unsigned depth) {
  if (std::optional<Linear> parts = takeApart(value, depth); parts && isSmall(*parts))
    return *parts;
  Linear opaque;
  opaque.terms.emplace_back(value, 1);
  return opaque;
}

Linear Linear::of(Value value) { return linearize(value, 0); }

Linear Linear::operator+(const Linear &other) const {
  Linear sum = *this;
  sum.constant += other.constant;
  for (const Term &term : other.terms) {
    auto *same = llvm::find_if(sum.terms, [&](const Term &t) { return t.first == term.first; });
    if (same == sum.terms.end())
      sum.terms.push_back(term);
    else if (same->second += term.second; same->second == 0)
      sum.terms.erase(same);
  }
  return sum;
}

Linear Linear::operator*(int64_t factor) const {
  Linear product(constant * factor);
  if (factor != 0)
    for (auto [value, multiple] : terms)
      product.terms.emplace_back(value, multiple * factor);
  return product;
}

int64_t Linear::coefficient(Value value) const {
  for (const Term &term : terms)
    if (term.first == value)
      return term.second;
  return 0;
}

Linear Linear::without(Value value) const {
  Linear rest = *this;
  llvm::erase_if(rest.terms, [&](const Term &term) { return term.first == value; });
  return rest;
}

Value Linear::build(OpBuilder &builder, Location loc) const {
  auto number = [&](int64_t n) -> Value { return arith::ConstantIndexOp::create(builder, loc, n); };
  Value sum = number(0);
  for (auto [value, multiple] : terms) {
    Value term = value;
    if (!term.getType().isIndex())
      term = arith::IndexCastOp::create(builder, loc, builder.getIndexType(), term);
    term = builder.createOrFold<arith::MulIOp>(loc, term, number(std::abs(multiple)));
    sum = multiple > 0 ? builder.createOrFold<arith::AddIOp>(loc, term, sum)
                       : builder.createOrFold<arith::SubIOp>(loc, sum, term);
  }
  return builder.createOrFold<arith::AddIOp>(loc, sum, number(constant));
}

Subscripts compareSubscripts(ValueRange left, ValueRange right) {
  Subscripts result = Subscripts::Same;
  for (auto [a, b] : llvm::zip_equal(left, right)) {
    std::optional<int64_t> difference = a == b ? 0 : constantDifference(a, b);
    if (!difference)
      result = Subscripts::Unknown;
    else if (*difference != 0)
      return Subscripts::Distinct;
  }
  return result;
}

} // namespace graupel::sdf
