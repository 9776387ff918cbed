// A check must never refuse a call that stays within bounds, so each has a witness: a corner of the
// loops at which the access certainly runs, and the value of the subscript there.
//
//     do k = 1, m                       at k = 1, the branch is not taken
//       if (k > 1) a(k - 1) = 0         at k = m:  expect a(m - 1) if m > 1
//
// Most witnesses repeat each other or follow from declared extents, and are dropped.
#include "ir/analysis/Bounds.h"

#include "ir/analysis/Reach.h"
#include "ir/normal/Normalize.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {

static constexpr StringLiteral kLocalMessage =
    "the arguments make a subscript leave the bounds of a local array";

/// Marks the module of a program that needs no check, so that it gets none after its schedule
/// either.
static constexpr StringLiteral kNoChecksAttr = "sdf.no_checks";

namespace {
/// Under the premises, both ends are subscripts in this dimension, and `first <= last`.
struct Span {
  Value container;
  unsigned dimension;
  const Premises *premises;
  Linear first, last, extent;

  bool isArgument() const { return isa<BlockArgument>(container); }
  /// Negative if that end is out of bounds.
  Linear getMargin(bool isLast) const { return isLast ? extent - last : first - 1; }
};

class Declarer {
public:
  explicit Declarer(ProgramOp program)
      : evaluator(program), reach(program, evaluator), loc(program.getLoc()) {
    for (ShapeOp shape : program.getOps<ShapeOp>())
      shapes[shape.getContainer()] = shape;
  }

  /// Returns whether any check was needed.
  bool run() {
    for (const Reach::Site &site : reach.getSites())
      for (unsigned dimension : llvm::seq(site.access.indices->size()))
        for (Corner others : {Corner{0}, site.step ? site.step->loops : 0})
          addWitnesses(site, dimension, others);
    dropRedundantSpans();
    emitExpects();
    emitLocalCheck();
    return !spans.empty();
  }

private:
  struct Witness {
    const Premises *premises = nullptr;
    Value subscript, extent;
  };
  Value evaluateExtent(Value container, unsigned dimension, Corner corner);
  Witness findWitness(const Reach::Site &site, unsigned dimension, Corner others, bool isHighest);
  void addWitnesses(const Reach::Site &site, unsigned dimension, Corner others);
  void addSpan(const Span &span);
  bool isEndCovered(const Span &span, bool isLast);
  void dropRedundantSpans();
  Value build(const Linear &linear) { return linear.build(evaluator.getBuilder(), loc); }
  Value build(const Premises &premises);
  void emitExpects();
  void emitLocalCheck();

  CornerEvaluator evaluator;
  Reach reach;
  Location loc;
  DenseMap<Value, ShapeOp> shapes;
  /// A dropped span has no premises, until all such are erased.
  SmallVector<Span, 0> spans;
  /// The pairs of witnesses so far, each with its extent and whether that is an argument's.
  DenseSet<std::tuple<Value, unsigned, const Premises *, Value, const Premises *, Value>> seen;
  DenseMap<std::pair<const Premises *, const Premises *>, bool> implications;
};
} // namespace

/// Null for a table, and for a transient whose extent depends on data.
Value Declarer::evaluateExtent(Value container, unsigned dimension, Corner corner) {
  auto transient = container.getDefiningOp<TransientOp>();
  if (!transient && !isa<BlockArgument>(container))
    return {};
  ArrayRef<int64_t> sizes = getArrayType(container).getShape();
  if (ShapedType::isStatic(sizes[dimension]))
    return evaluator.number(sizes[dimension]);
  if (transient)
    return evaluator.evaluate(
        transient.getExtents()[llvm::count(sizes.take_front(dimension), ShapedType::kDynamic)],
        corner);
  if (ShapeOp shape = shapes.lookup(container))
    return evaluator.evaluate(shape.getExtents()[dimension], corner);
  return evaluator.make<ExtentOp>(container, dimension);
}

/// Takes each loop that moves the subscript to the end that makes it lowest or highest, and the
/// remaining loops to the corner `others`.
Declarer::Witness Declarer::findWitness(const Reach::Site &site, unsigned dimension, Corner others,
                                        bool isHighest) {
  Value subscript = (*site.access.indices)[dimension];
  Corner corner = others;
  for (auto [value, multiple] : Linear::of(subscript).terms)
    if (Loop loop = Loop::ofIndex(value)) {
      bool grows = (multiple > 0) == (loop.constantStep().value_or(1) > 0);
      Corner bit = evaluator.getBit(loop);
      corner = grows == isHighest ? corner | bit : corner & ~bit;
    }
  const Premises *premises = reach.getPremises(site.step, corner);
  if (!premises)
    return {};
  Witness witness{premises, evaluator.evaluate(subscript, corner),
                  evaluateExtent(site.access.container, dimension, corner)};
  return witness.subscript && witness.extent ? witness : Witness();
}

void Declarer::addWitnesses(const Reach::Site &site, unsigned dimension, Corner others) {
  Value container = site.access.container;
  Witness low = findWitness(site, dimension, others, /*isHighest=*/false);
  Witness high = findWitness(site, dimension, others, /*isHighest=*/true);
  if (!seen.insert({low.extent ? low.extent : high.extent, isa<BlockArgument>(container),
                    low.premises, low.subscript, high.premises, high.subscript})
           .second)
    return;
  auto add = [&](const Witness &first, const Witness &last) {
    addSpan({container, dimension, first.premises, Linear::of(first.subscript),
             Linear::of(last.subscript), Linear::of(first.extent)});
  };
  if (low.premises && low.premises == high.premises && low.extent == high.extent &&
      low.premises->provesNonNegative(Linear::of(high.subscript) - Linear::of(low.subscript)))
    return add(low, high);
  for (const Witness &witness : {low, high})
    if (witness.premises)
      add(witness, witness);
}

/// The points of a stencil widen one span.
void Declarer::addSpan(const Span &span) {
  for (Span &other : spans) {
    if (other.container != span.container || other.dimension != span.dimension ||
        other.premises != span.premises || other.extent != span.extent)
      continue;
    std::optional<int64_t> below = (other.first - span.first).asConstant();
    std::optional<int64_t> above = (span.last - other.last).asConstant();
    if (below && above) {
      other.first = other.first - std::max<int64_t>(*below, 0);
      other.last = other.last + std::max<int64_t>(*above, 0);
      return;
    }
  }
  spans.push_back(span);
}

/// Whether that end is in bounds by itself, or whenever another span is. A transient's check does
/// not serve for an argument, since it comes later and has another status.
bool Declarer::isEndCovered(const Span &span, bool isLast) {
  Linear margin = span.getMargin(isLast);
  auto covers = [&](const Span &other) {
    if (&other == &span || !other.premises || (span.isArgument() && !other.isArgument()))
      return false;
    auto [entry, isNew] = implications.try_emplace({span.premises, other.premises});
    if (isNew)
      entry->second = span.premises->implies(*other.premises);
    return entry->second && span.premises->provesNonNegative(margin - other.getMargin(isLast));
  };
  return span.premises->provesNonNegative(margin) || llvm::any_of(spans, covers);
}

/// Of two that say the same, the one that comes first in the source stays.
void Declarer::dropRedundantSpans() {
  for (Span &span : llvm::reverse(spans))
    if (isEndCovered(span, /*isLast=*/false) && isEndCovered(span, /*isLast=*/true))
      span.premises = nullptr;
  llvm::erase_if(spans, [](const Span &span) { return !span.premises; });
}

Value Declarer::build(const Premises &premises) {
  Value all = evaluator.truth(true);
  for (Literal literal : premises.getLiterals())
    all = evaluator.make<arith::AndIOp>(
        evaluator.make<arith::XOrIOp>(literal.value, evaluator.truth(!literal.holds)), all);
  return all;
}

/// One check takes a span in each dimension. Where there is none it takes subscript 1, which exists
/// if any element does.
void Declarer::emitExpects() {
  using Box = SmallVector<const Span *>;
  llvm::MapVector<std::pair<Value, const Premises *>, SmallVector<Box, 1>> groups;
  for (const Span &span : spans) {
    if (!span.isArgument())
      continue;
    SmallVector<Box, 1> &boxes = groups[{span.container, span.premises}];
    Box *box = llvm::find_if(boxes, [&](const Box &other) { return !other[span.dimension]; });
    if (box == boxes.end())
      box = &boxes.emplace_back(getArrayType(span.container).getRank(), nullptr);
    (*box)[span.dimension] = &span;
  }
  for (auto &[key, boxes] : groups)
    for (const Box &box : boxes) {
      SmallVector<Value> first;
      SmallVector<Value> last;
      for (const Span *span : box) {
        first.push_back(build(span ? span->first : Linear(1)));
        last.push_back(build(span ? span->last : Linear(1)));
      }
      ExpectOp::create(evaluator.getBuilder(), loc, key.first, first, last, build(*key.second));
    }
}

void Declarer::emitLocalCheck() {
  Value outside;
  auto exceeds = [&](const Linear &left, const Linear &right) {
    Value value = build(left);
    return evaluator.make<arith::CmpIOp>(arith::CmpIPredicate::sgt, value, build(right));
  };
  for (const Span &span : spans) {
    if (span.isArgument())
      continue;
    Value below = exceeds(1, span.first);
    Value leaves = evaluator.make<arith::OrIOp>(exceeds(span.last, span.extent), below);
    Value fails = evaluator.make<arith::AndIOp>(leaves, build(*span.premises));
    outside = outside ? evaluator.make<arith::OrIOp>(outside, fails) : fails;
  }
  if (!outside)
    return;
  OpBuilder inside =
      scf::IfOp::create(evaluator.getBuilder(), loc, outside, /*withElseRegion=*/false)
          .getThenBodyBuilder();
  FailOp::create(inside, loc, kLocalMessage);
}

bool isBoundsCheck(Operation *op) {
  auto fail = dyn_cast<FailOp>(op);
  return isa<ExpectOp>(op) || (fail && fail.getMessage() == kLocalMessage);
}

void declareBounds(ProgramOp program) {
  auto isCheck = [](Operation *op) { return WalkResult(failure(isBoundsCheck(op))); };
  Operation *module = program->getParentOp();
  if (module->hasAttr(kNoChecksAttr) || program.walk(isCheck).wasInterrupted())
    return;
  bool hasChecks = Declarer(program).run();
  if (hasChecks)
    simplify(program);
  else
    module->setAttr(kNoChecksAttr, UnitAttr::get(program.getContext()));
}

} // namespace graupel::sdf
