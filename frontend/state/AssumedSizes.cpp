#include "frontend/state/AssumedSizes.h"

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Predicates.h"
#include "ir/normal/Normalize.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace graupel;
using sdf::Linear;

namespace {
/// Builds bounds on integer values at the start of the program.
class Bounder {
public:
  explicit Bounder(sdf::ProgramOp program)
      : builder(OpBuilder::atBlockBegin(program.getBody())), loc(program.getLoc()) {}

  /// An upper or a lower bound, in values that are known at entry.
  std::optional<Linear> bound(const Linear &sum, bool isUpper);
  /// Computes an expression in such values.
  Value build(const Linear &sum);
  template <typename Op>
  Value combine(Value left, Value right) {
    return builder.createOrFold<Op>(loc, left, right);
  }
  Value select(Value condition, Value value) {
    return arith::SelectOp::create(builder, loc, hoist(condition), value, build(0));
  }
  Value hoist(Value value);

private:
  std::optional<Linear> boundTerm(Value value, bool isUpper);
  std::optional<Linear> boundBoth(Value left, Value right, bool isUpper);

  OpBuilder builder;
  Location loc;
  IRMapping hoisted;
};
} // namespace

Value Bounder::hoist(Value value) {
  if (Operation *op = value.getDefiningOp(); op && !hoisted.contains(value)) {
    for (Value operand : op->getOperands())
      hoist(operand);
    builder.clone(*op, hoisted);
  }
  return hoisted.lookupOrDefault(value);
}

Value Bounder::build(const Linear &sum) {
  Linear atEntry = sum;
  for (Linear::Term &term : atEntry.terms)
    term.first = hoist(term.first);
  return atEntry.build(builder, loc);
}

std::optional<Linear> Bounder::bound(const Linear &sum, bool isUpper) {
  // The innermost index goes first, since its bounds may cancel against outer ones.
  const Linear::Term *next = nullptr;
  for (const Linear::Term &term : sum.terms)
    if (!sdf::isKnownAtEntry(term.first) &&
        (!next ||
         Value(next->first).getParentRegion()->isAncestor(Value(term.first).getParentRegion())))
      next = &term;
  if (!next)
    return sum;
  std::optional<Linear> limit = boundTerm(next->first, isUpper == (next->second > 0));
  if (!limit)
    return std::nullopt;
  return bound(sum.without(next->first) + *limit * next->second, isUpper);
}

/// A bound that holds for either value.
std::optional<Linear> Bounder::boundBoth(Value left, Value right, bool isUpper) {
  std::optional<Linear> one = bound(Linear::of(left), isUpper);
  std::optional<Linear> other = bound(Linear::of(right), isUpper);
  if (!one || !other)
    return std::nullopt;
  Value first = build(*one);
  Value second = build(*other);
  return Linear::of(isUpper ? combine<arith::MaxSIOp>(first, second)
                            : combine<arith::MinSIOp>(first, second));
}

/// The result may hold other values that are not known at entry.
std::optional<Linear> Bounder::boundTerm(Value value, bool isUpper) {
  if (sdf::Loop loop = sdf::Loop::ofIndex(value)) {
    if (!loop.constantStep())
      return boundBoth(loop.lower(), loop.upper(), isUpper);
    return Linear::of(isUpper == (loop.constantStep() > 0) ? loop.upper() : loop.lower());
  }
  Operation *op = value.getDefiningOp();
  if (auto choice = dyn_cast_if_present<arith::SelectOp>(op))
    return boundBoth(choice.getTrueValue(), choice.getFalseValue(), isUpper);
  if (isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op)) {
    if (isa<arith::MaxSIOp>(op) == isUpper)
      return boundBoth(op->getOperand(0), op->getOperand(1), isUpper);
    std::optional<Linear> one = bound(Linear::of(op->getOperand(0)), isUpper);
    std::optional<Linear> other = bound(Linear::of(op->getOperand(1)), isUpper);
    if (!one || !other)
      return one ? one : other;
    Value first = build(*one);
    Value second = build(*other);
    return Linear::of(isUpper ? combine<arith::MinSIOp>(first, second)
                              : combine<arith::MaxSIOp>(first, second));
  }
  // As in `a(i + (k - 1)*n)`. The factor that is known at entry may have either sign.
  if (isa_and_present<arith::MulIOp>(op))
    for (unsigned side : {0U, 1U}) {
      Value factor = op->getOperand(side);
      Linear varying = Linear::of(op->getOperand(1 - side));
      if (!sdf::isKnownAtEntry(factor))
        continue;
      std::optional<Linear> low = bound(varying, false);
      std::optional<Linear> high = bound(varying, true);
      if (!low || !high)
        return std::nullopt;
      Value known = build(Linear::of(factor));
      Value first = combine<arith::MulIOp>(build(*low), known);
      return boundBoth(first, combine<arith::MulIOp>(build(*high), known), isUpper);
    }
  return std::nullopt;
}

/// Lowers the bound where a condition keeps the subscript below it, as in `if (k < m) a(k+1) = 0`.
static Linear tighten(const sdf::Access &access, Linear highest, sdf::Predicates &predicates) {
  constexpr int kMostSteps = 4;
  auto represent = [&](const Linear &sum) {
    Linear result = sum.constant;
    for (auto [value, multiple] : sum.terms)
      result = result + predicates.numbers.linearize(value) * multiple;
    return result;
  };
  Linear subscript = predicates.numbers.linearize(access.indices->back());
  for (int step = 0; step < kMostSteps; ++step, highest = highest - 1)
    if (!predicates.isImpossible(
            predicates.both(predicates.path(access.op->getBlock()),
                            predicates.isAtMost(represent(highest), subscript))))
      break;
  return highest;
}

/// The choice of an extent of 0 for an absent argument, if it is OPTIONAL.
static arith::SelectOp findPresence(sdf::ShapeOp shape) {
  return shape.getExtents().back().getDefiningOp<arith::SelectOp>();
}

static bool isAssumedSize(sdf::ShapeOp shape) {
  arith::SelectOp presence = findPresence(shape);
  auto own = (presence ? presence.getTrueValue() : shape.getExtents().back())
                 .getDefiningOp<sdf::ExtentOp>();
  return own && own.getContainer() == shape.getContainer();
}

LogicalResult frontend::inferAssumedSizes(sdf::ProgramOp program) {
  auto shapes = llvm::filter_to_vector(program.getOps<sdf::ShapeOp>(), isAssumedSize);
  Bounder bounder(program);
  // Operations are only added while this is in use.
  sdf::Predicates predicates(program);
  bool isBounded = true;
  for (sdf::ShapeOp shape : shapes) {
    SmallVector<Linear> highest;
    for (const sdf::Access &access : sdf::getAccessesTo(shape.getContainer())) {
      std::optional<Linear> last = bounder.bound(Linear::of(access.indices->back()), true);
      if (!last) {
        access.op->emitError()
            << "the size of the argument '" << sdf::getName(shape.getContainer())
            << "' is not known, and the other arguments do not bound this "
               "subscript; declare it with extents that are arguments, or with (:)";
        isBounded = false;
        break;
      }
      last = tighten(access, *last, predicates);
      auto *alike =
          llvm::find_if(highest, [&](Linear &other) { return (other - *last).asConstant(); });
      if (alike == highest.end())
        highest.push_back(*last);
      else
        alike->constant = std::max(alike->constant, last->constant);
    }
    Value extent = bounder.build(0);
    for (const Linear &last : highest)
      extent = bounder.combine<arith::MaxSIOp>(bounder.build(last), extent);
    if (arith::SelectOp presence = findPresence(shape))
      extent = bounder.select(presence.getCondition(), extent);
    shape.getExtentsMutable().slice(shape.getExtents().size() - 1, 1).assign(extent);
  }
  if (!shapes.empty())
    sdf::simplify(program);
  return success(isBounded);
}
