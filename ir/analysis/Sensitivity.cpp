#include "ir/analysis/Sensitivity.h"

#include "ir/analysis/Intervals.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

static constexpr StringLiteral kSensitiveAttr = "sensitive", kDistantAttr = "distant";
static constexpr StringLiteral kSettledAttr = "sdf.settled";

bool isRounding(Operation *op) {
  return isa<arith::FPToSIOp, arith::FPToUIOp, math::FloorOp, math::CeilOp, math::RoundOp,
             math::RoundEvenOp, math::TruncOp>(op);
}

static SmallVector<Value> findRounded(ModuleOp module) {
  SmallVector<Value> rounded;
  module.walk([&](Operation *op) {
    if (isRounding(op) || isa<arith::RemFOp>(op))
      llvm::append_range(rounded, op->getOperands());
  });
  return rounded;
}

Slice sliceRoundings(ModuleOp module) { return {Slice::Influences, findRounded(module)}; }

/// Whether the operation gives a NaN if its first operand is negative.
static bool needsPositive(Operation *op) {
  if (FloatAttr exponent;
      isa<math::PowFOp>(op) && matchPattern(op->getOperand(1), m_Constant(&exponent)))
    return !exponent.getValue().isInteger();
  return isa<math::SqrtOp, math::RsqrtOp, math::LogOp, math::Log2Op, math::Log10Op, math::PowFOp>(
      op);
}

/// Whether the terms of a sum may be equal and opposite.
static bool mayCancel(Operation *sum, Intervals &intervals) {
  // A small constant, as in `(q + 1e-12)**b`, is there to keep a positive value away from 0.
  constexpr double kLargestFloor = 1e-5;
  auto isFloor = [](Interval term) {
    return term.low == term.high && term.low >= 0 && term.low <= kLargestFloor;
  };
  Interval a = intervals.of(sum->getOperand(0));
  Interval b = intervals.of(sum->getOperand(1));
  if (isa<arith::SubFOp>(sum))
    b = -b;
  else if (isFloor(a) || isFloor(b))
    return false;
  bool haveOneSign = (a.low >= 0 && b.low >= 0) || (a.high <= 0 && b.high <= 0);
  return !haveOneSign && !(a.low + b.low > 0);
}

/// Terms cancel exactly by design only if they are short, and real schemes have long ones.
static constexpr unsigned kDeepestTerm = 4;

/// Adds the last operations that give a value. Of the functions, only powers and `log10` have exact
/// values that their fast forms miss. They are slow to keep, so only a plain difference does that.
static void addTerms(Value value, unsigned depth, bool isDifference,
                     llvm::SetVector<Value> &terms) {
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0 || isa<arith::SelectOp>(op))
    return;
  bool isArithmetic = isa<arith::ArithDialect>(op->getDialect()) ||
                      isa<math::FPowIOp, math::SqrtOp, math::AbsFOp>(op);
  if (!isArithmetic && !(isDifference && isa<math::PowFOp, math::Log10Op>(op)))
    return;
  terms.insert(value);
  for (Value operand : op->getOperands())
    addTerms(operand, depth - 1, isDifference, terms);
}

/// The values that may lie on the edge of a function's domain, and the expressions that give them.
static llvm::SetVector<Value> findDomainEdges(ModuleOp module) {
  llvm::SetVector<Value> factors, edges;
  module.walk([&](Operation *op) {
    if (needsPositive(op))
      factors.insert(op->getOperand(0));
    else if (isa<math::AcosOp, math::AsinOp, math::AcoshOp, math::AtanhOp, math::Log1pOp>(op))
      edges.insert(op->getOperand(0));
  });
  Intervals intervals;
  for (unsigned next = 0; next < factors.size(); ++next) {
    Value factor = factors[next];
    Operation *op = factor.getDefiningOp();
    if (isa_and_present<arith::MulFOp, arith::DivFOp, arith::NegFOp, arith::ExtFOp, arith::TruncFOp,
                        arith::MinNumFOp>(op) &&
        intervals.of(factor).low < 0)
      factors.insert_range(op->getOperands());
    else if (isa_and_present<arith::AddFOp, arith::SubFOp>(op) && mayCancel(op, intervals))
      edges.insert(factor);
  }
  llvm::SetVector<Value> terms;
  for (Value edge : edges) {
    auto sum = edge.getDefiningOp<arith::AddFOp>();
    auto isNegative = [&](Value term) { return intervals.of(term).high <= 0; };
    addTerms(edge, kDeepestTerm, !sum || llvm::any_of(sum->getOperands(), isNegative), terms);
  }
  return terms;
}

static bool isHugeConstant(Value value) {
  FloatAttr number;
  if (!matchPattern(value, m_Constant(&number)) || !number.getValue().isFiniteNonZero())
    return false;
  return (APFloat::getOne(number.getValue().getSemantics()) / number.getValue()).isDenormal();
}

static SmallVector<Value> findHugeDivisions(ModuleOp module) {
  SmallVector<Value> found;
  bool hasHuge = false;
  module.walk([&](arith::ConstantOp constant) { hasHuge |= isHugeConstant(constant); });
  if (hasHuge)
    module.walk([&](arith::DivFOp division) {
      if (llvm::any_of(Slice(Slice::Copies, {division.getRhs()}).getValues(), isHugeConstant))
        found.push_back(division);
    });
  return found;
}

void setSensitive(Operation *op) {
  if (isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
      !isa<arith::ConstantOp>(op) && isa<FloatType>(op->getResult(0).getType()))
    op->setAttr(kSensitiveAttr, UnitAttr::get(op->getContext()));
}

void markSensitive(ModuleOp module) {
  if (isArithmeticSettled(module))
    return;
  auto mark = [](ArrayRef<Value> values) {
    for (Value value : values)
      if (Operation *op = value.getDefiningOp())
        setSensitive(op);
  };
  mark(sliceRoundings(module).getValues().getArrayRef());
  mark(findDomainEdges(module).getArrayRef());
  mark(findHugeDivisions(module));
}

/// The values that are rounded after at most a few more operations. Copies do not count.
static DenseSet<Value> findNearRoundings(ModuleOp module) {
  constexpr unsigned kMostSteps = 6;
  DenseSet<Value> near;
  SmallVector<Value> frontier = findRounded(module);
  for (unsigned step = 0; step <= kMostSteps; ++step) {
    Slice copies(Slice::Copies, std::exchange(frontier, {}));
    for (Value value : copies.getValues())
      if (Operation *op = value.getDefiningOp();
          near.insert(value).second && isa<FloatType>(value.getType()) &&
          isa_and_present<arith::ArithDialect, math::MathDialect>(op ? op->getDialect() : nullptr))
        llvm::append_range(frontier, op->getOperands());
  }
  return near;
}

void markDistant(ModuleOp module) {
  if (isArithmeticSettled(module))
    return;
  DenseSet<Value> near = findNearRoundings(module);
  near.insert_range(findDomainEdges(module));
  module.walk([&](Operation *op) {
    if (isSensitive(op) && isa<math::MathDialect>(op->getDialect()) &&
        !near.contains(op->getResult(0)))
      op->setAttr(kDistantAttr, UnitAttr::get(op->getContext()));
  });
}

bool isDistant(Operation *op) { return op->getDiscardableAttr(kDistantAttr) != nullptr; }

void settleArithmetic(ModuleOp module) {
  if (!isFastMath(module))
    return;
  markSensitive(module);
  markDistant(module);
  module->setAttr(kSettledAttr, UnitAttr::get(module.getContext()));
}

void unsettleArithmetic(ModuleOp module) {
  module->removeAttr(kSettledAttr);
  unmarkSensitive(module);
}

bool isArithmeticSettled(ModuleOp module) { return module->hasAttr(kSettledAttr); }

void unmarkSensitive(Operation *root) {
  root->walk([](Operation *op) {
    op->removeDiscardableAttr(kSensitiveAttr);
    op->removeDiscardableAttr(kDistantAttr);
  });
}

bool isSensitive(Operation *op) { return op->getDiscardableAttr(kSensitiveAttr) != nullptr; }

} // namespace graupel::sdf
