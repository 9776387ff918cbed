#include "ir/analysis/Constraints.h"

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "mlir/Analysis/Presburger/Simplex.h"

using namespace mlir;
namespace graupel::sdf {

using Row = Constraints::Row;

/// A search that takes more steps than this proves nothing.
static constexpr unsigned kMostSteps = 256;

Row Row::operator+(const Row &other) const {
  Row sum = *this;
  sum.resize(std::max(size(), other.size()));
  for (auto [total, term] : llvm::zip(sum, other))
    total += term;
  return sum;
}

Row Row::operator*(int64_t factor) const {
  Row product = *this;
  for (int64_t &term : product)
    term *= factor;
  return product;
}

Row Row::operator-(int64_t constant) const {
  Row difference = *this;
  difference.front() -= constant;
  return difference;
}

static Row unitRow(unsigned column) {
  Row unit;
  unit.resize(column + 1);
  unit.back() = 1;
  return unit;
}

unsigned Constraints::variable(Value value, unsigned moment) {
  if (!shared || value.getParentRegion()->isAncestor(shared->getParent()))
    moment = 0;
  auto [entry, isNew] = variables.try_emplace({value, moment}, columns);
  unsigned column = entry->second;
  if (isNew) {
    ++columns;
    define(value, unitRow(column), moment);
  }
  return column;
}

Row Constraints::row(const Linear &linear, unsigned moment) {
  Row result = unitRow(0) * linear.constant;
  for (auto [value, multiple] : linear.terms) {
    result = result + unitRow(variable(value, moment)) * multiple;
    hasMultiples |= std::abs(multiple) > 1;
  }
  return result;
}

void Constraints::define(Value value, const Row &self, unsigned moment) {
  if (Loop loop = Loop::ofIndex(value)) {
    Row lower = row(loop.lower(), moment);
    Row upper = row(loop.upper(), moment);
    Row step = row(loop.step(), moment);
    addAfter(lower, self, step, 0);
    addAfter(self, upper, step, 0);
    std::optional<int64_t> stride = Linear::of(loop.step()).asConstant();
    if (stride && !loop.hasUnitStep()) {
      addZero(self - lower - unitRow(columns++) * *stride);
      hasMultiples = true;
    }
    return;
  }
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op)) {
    int64_t sign = isa<arith::MaxSIOp>(op) ? 1 : -1;
    Row first = (self - row(op->getOperand(0), moment)) * sign;
    Row second = (self - row(op->getOperand(1), moment)) * sign;
    always.append({first, second});
    addAnyOf({{first * -1}, {second * -1}});
  } else if (auto select = dyn_cast_if_present<arith::SelectOp>(op)) {
    SmallVector<Case, 2> cases;
    for (bool holds : {true, false}) {
      Row difference = self - row(holds ? select.getTrueValue() : select.getFalseValue(), moment);
      for (Case &rows : getCases({select.getCondition(), holds}, moment)) {
        rows.append({difference, difference * -1});
        cases.push_back(rows);
      }
    }
    addAnyOf(cases);
  } else if (auto quotient = dyn_cast_if_present<arith::DivSIOp>(op)) {
    int64_t divisor = Linear::of(quotient.getRhs()).asConstant().value_or(0);
    if (divisor <= 0)
      return;
    // The remainder, whatever its sign, is smaller than the divisor.
    Row remainder = row(quotient.getLhs(), moment) - self * divisor;
    always.append({remainder - (1 - divisor), remainder * -1 - (1 - divisor)});
    hasMultiples = true;
  } else if (isa_and_present<ExtentOp>(op)) {
    addNonNegative(self);
  }
}

void Constraints::addAfter(const Row &earlier, const Row &later, const Row &step, int64_t count) {
  Row ahead = later - earlier - step * count;
  if (llvm::all_of(llvm::drop_begin(step), [](int64_t term) { return term == 0; }))
    addNonNegative(step.front() > 0 ? ahead : ahead * -1);
  else
    addAnyOf({{step - 1, ahead}, {step * -1 - 1, ahead * -1}});
}

SmallVector<Constraints::Case, 2> Constraints::getCases(Literal literal, unsigned moment) {
  using Predicate = arith::CmpIPredicate;
  auto comparison = literal.value.getDefiningOp<arith::CmpIOp>();
  if (!comparison || comparison.getLhs().getType().isInteger(1))
    return {Case()};
  Row left = row(comparison.getLhs(), moment);
  Row excess = left - row(comparison.getRhs(), moment);
  Predicate predicate = comparison.getPredicate();
  switch (literal.holds ? predicate : arith::invertPredicate(predicate)) {
  case Predicate::eq:
    return {Case{excess, excess * -1}};
  case Predicate::ne:
    return {Case{excess - 1}, Case{excess * -1 - 1}};
  case Predicate::sge:
    return {Case{excess}};
  case Predicate::sgt:
    return {Case{excess - 1}};
  case Predicate::sle:
    return {Case{excess * -1}};
  case Predicate::slt:
    return {Case{excess * -1 - 1}};
  default:
    return {Case()};
  }
}

void Constraints::addAnyOf(ArrayRef<Case> cases) {
  if (cases.size() == 1)
    always.append(cases.front());
  else
    alternatives.emplace_back(cases);
}

void Constraints::addPath(Operation *op, unsigned moment) {
  for (Loop loop : getEnclosingLoops(op))
    variable(loop.index(), moment);
  for (Literal literal : getPathLiterals(op->getBlock()))
    addAnyOf(getCases(literal, moment));
}

bool Constraints::isContradictory() const {
  using presburger::IntegerPolyhedron;
  auto with = [&](IntegerPolyhedron set, const Case &rows) {
    for (Row row : rows) {
      row.resize(columns);
      std::rotate(row.begin(), row.begin() + 1, row.end());
      set.addInequality(row);
    }
    return set;
  };
  unsigned steps = 0;
  std::function<bool(const IntegerPolyhedron &, unsigned)> refute =
      [&](const IntegerPolyhedron &set, unsigned next) {
        if (presburger::Simplex(set).isEmpty())
          return true;
        if (++steps > kMostSteps)
          return false;
        // The exact test is costly, and adds little unless there are multiples to fall between.
        if (next == alternatives.size())
          return hasMultiples && set.isIntegerEmpty();
        return llvm::all_of(alternatives[next],
                            [&](const Case &rows) { return refute(with(set, rows), next + 1); });
      };
  IntegerPolyhedron everything(presburger::PresburgerSpace::getSetSpace(columns - 1));
  return refute(with(everything, always), 0);
}

bool provesNonNegative(const Linear &expression, Operation *at) {
  if (std::optional<int64_t> constant = expression.asConstant())
    return *constant >= 0;
  Constraints system;
  system.addPath(at);
  system.addNonNegative(system.row(expression * -1 - 1));
  return system.isContradictory();
}

} // namespace graupel::sdf
