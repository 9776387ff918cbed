#include "transforms/support/AssumedScalars.h"

#include "ir/analysis/Joins.h"
#include "transforms/support/Accumulators.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

InFlightDiagnostic refuseAssumption(Loop loop, Value variable) {
  StringRef name = getName(variable);
  return emitError(loop->getLoc())
         << "cannot take loop '" << loop.label()
         << "' as parallel: " << (name.empty() ? "a value" : "'" + name.str() + "'") << " ";
}

/// The values that the operand may become unchanged.
static SmallVector<Value, 2> getCopies(OpOperand &use) {
  if (auto select = dyn_cast<arith::SelectOp>(use.getOwner()); select && use.getOperandNumber() > 0)
    return {select};
  return getOutgoing(use);
}

/// All that the scan computes from a carried value, within one iteration.
static llvm::SetVector<Value> findDerived(Loop scan, Value carried, bool onlyCopies) {
  llvm::SetVector<Value> derived;
  derived.insert(carried);
  for (unsigned next = 0; next < derived.size(); ++next)
    for (OpOperand &use : Value(derived[next]).getUses()) {
      if (use.getOwner() == scan.body()->getTerminator())
        continue;
      SmallVector<Value, 2> copies = getCopies(use);
      derived.insert_range(copies);
      if (copies.empty() && !onlyCopies)
        derived.insert_range(use.getOwner()->getResults());
    }
  return derived;
}

/// Whether some path through an iteration computes the value without anything that is carried.
static bool mayBeFresh(Value value, Loop scan, DenseMap<Value, bool> &known) {
  if (!scan.defines(value) || Loop::ofIndex(value))
    return true;
  if (auto [entry, isNew] = known.try_emplace(value, false);
      !isNew || llvm::is_contained(scan.carried(), value))
    return entry->second;
  auto isFresh = [&](Value other) { return mayBeFresh(other, scan, known); };
  SmallVector<Value> choices;
  SmallVector<Value> needed;
  for (OpOperand *incoming : getIncoming(value))
    choices.push_back(incoming->get());
  if (auto select = value.getDefiningOp<arith::SelectOp>()) {
    choices = {select.getTrueValue(), select.getFalseValue()};
    needed = {select.getCondition()};
  } else if (auto branch = value.getDefiningOp<scf::IfOp>()) {
    needed = {branch.getCondition()};
  } else if (choices.empty()) {
    needed = value.getDefiningOp()->getOperands();
  }
  bool fresh = llvm::all_of(needed, isFresh) && (choices.empty() || llvm::any_of(choices, isFresh));
  return known[value] = fresh;
}

/// Whether an iteration may assign the scalar, and none is sure to use it before that.
static bool mayBeStale(Loop scan, unsigned position) {
  DenseMap<Value, bool> known;
  return mayBeFresh(scan.yielded()[position], scan, known) &&
         llvm::none_of(scan.carried()[position].getUses(), [&](OpOperand &use) {
           return use.getOwner()->getBlock() == scan.body() && getCopies(use).empty();
         });
}

static std::optional<Combiner> findCombiner(Loop scan, unsigned position) {
  std::optional<CarriedChain> chain = findCarriedChain(cast<ScanOp>(*scan), position);
  if (!chain || !chain->assigned)
    return chain ? chain->combiner : std::nullopt;
  BoolAttr flag;
  if (!matchPattern(chain->assigned, m_Constant(&flag)))
    return std::nullopt;
  return Combiner{flag.getValue() ? Combiner::Any : Combiner::All};
}

/// Whether anything uses the result, other than as the stale value that such a scalar starts from.
static bool isUsed(Value result, const DenseSet<Value> &stale) {
  llvm::SetVector<Value> copies;
  copies.insert(result);
  for (unsigned next = 0; next < copies.size(); ++next)
    for (OpOperand &use : Value(copies[next]).getUses()) {
      SmallVector<Value, 2> targets = getCopies(use);
      if (targets.empty())
        return true;
      copies.insert_range(
          llvm::make_filter_range(targets, [&](Value target) { return !stale.contains(target); }));
    }
  return false;
}

/// Leaves the carried value and the result unused.
static void detach(Loop scan, unsigned position, Value start, Value result) {
  scan.carried()[position].replaceAllUsesWith(start);
  scan->getResult(position).replaceAllUsesWith(result);
  scan.body()->getTerminator()->setOperand(position, scan.initial()[position]);
}

static Value buildLastInvariant(Loop scan, unsigned position) {
  OpBuilder builder(*scan);
  Value runs = buildIsNonEmpty(builder, scan->getLoc(), scan.lower(), scan.upper(), scan.step());
  return arith::SelectOp::create(builder, scan->getLoc(), runs, scan.yielded()[position],
                                 scan.initial()[position]);
}

bool privatizeStaleScalars(ArrayRef<Loop> scans) {
  DenseSet<Value> stale;
  for (Loop scan : scans)
    for (auto [position, carried] : llvm::enumerate(scan.carried()))
      if (mayBeStale(scan, position) && !findCombiner(scan, position))
        stale.insert(carried);
  SmallVector<std::pair<Loop, unsigned>> chosen;
  for (Loop scan : scans)
    for (auto [position, carried] : llvm::enumerate(scan.carried()))
      if (stale.contains(carried) && !isUsed(scan->getResult(position), stale))
        chosen.emplace_back(scan, position);
  for (auto [scan, position] : chosen) {
    Value initial = scan.initial()[position];
    detach(scan, position, initial,
           scan.defines(scan.yielded()[position]) ? initial : buildLastInvariant(scan, position));
  }
  return !chosen.empty();
}

namespace {
/// One result of a scan, which its iterations compute together in a scalar container.
class Detacher {
public:
  Detacher(Loop scan, unsigned position)
      : scan(scan), position(position), carried(scan.carried()[position]),
        initial(scan.initial()[position]), loc(scan->getLoc()), before(*scan),
        inside(scan.body()->getTerminator()), after(scan->getBlock(), ++scan->getIterator()) {}

  LogicalResult run() {
    if (std::optional<Combiner> combiner = findCombiner(scan, position))
      return accumulate(*combiner);
    if (!mayBeStale(scan, position))
      return refuseAssumption(scan, carried)
             << "is built up from one iteration to the next, and not as a plain sum or extremum; "
                "compute it in a loop of its own, over another variable";
    llvm::SetVector<Value> copies = findDerived(scan, carried, /*onlyCopies=*/true);
    if (!copies.contains(getYielded()))
      return keepLastIteration();
    auto isOnlyCopied = [](Value value) {
      return llvm::all_of(value.getUses(), [](OpOperand &use) { return !getCopies(use).empty(); });
    };
    if (carried.getType().isInteger(32) && llvm::all_of(copies, isOnlyCopied))
      return keepLastAssigned();
    return refuseAssumption(scan, carried)
           << "is assigned in some iterations and used after the loop; assign it again after the "
              "loop, keep one value for each iteration, or write an extremum with MAX or MIN";
  }

private:
  Value getYielded() const { return scan.yielded()[position]; }

  Value number(Type type, int64_t value) {
    return arith::ConstantOp::create(before, loc, before.getIntegerAttr(type, value));
  }

  Value createShared(Value start) {
    auto type = ArrayType::get(before.getContext(), {}, start.getType());
    Value shared = TransientOp::create(before, loc, type, getName(carried), ValueRange());
    WriteOp::create(before, loc, start, shared, ValueRange());
    return shared;
  }

  /// Whether an iteration adds at most one term, so that its part of a real sum is not rounded.
  bool addsOneTerm() const {
    auto sums = llvm::filter_to_vector(findDerived(scan, carried, false), [](Value value) {
      return isa_and_present<arith::AddFOp, arith::SubFOp>(value.getDefiningOp());
    });
    return sums.size() == 1 &&
           sums.front().getDefiningOp()->getParentOfType<LoopLikeOpInterface>() == *scan;
  }

  LogicalResult accumulate(Combiner combiner) {
    Type type = carried.getType();
    bool isLogical = combiner.kind == Combiner::All || combiner.kind == Combiner::Any;
    if (isLogical != type.isInteger(1))
      return refuseAssumption(scan, carried)
             << "collects bits from all iterations; use LOGICAL variables";
    if (combiner.kind == Combiner::Sum && isa<FloatType>(type) && !isFastMath(*scan) &&
        !addsOneTerm())
      return refuseAssumption(scan, carried)
             << "is a real sum with several terms in an iteration, whose order strict math keeps; "
                "use --math=fast, or sum for each iteration first";
    auto widen = [&](OpBuilder &builder, Value value) -> Value {
      Type word = builder.getI32Type();
      if (!isLogical)
        return value;
      Value one = number(word, 1);
      Value zero = number(word, 0);
      return arith::SelectOp::create(builder, loc, value, one, zero);
    };
    Value shared = createShared(widen(before, initial));
    Value part = widen(inside, getYielded());
    Reduction reduction = !isLogical                       ? combiner.getReduction()
                          : combiner.kind == Combiner::All ? Reduction::Min
                                                           : Reduction::Max;
    if (isa<FloatType>(type))
      WriteOp::create(inside, loc, part, shared, ValueRange()).setReduction(reduction);
    else
      buildReduction(inside, loc, part, shared, reduction);
    Value total = ReadOp::create(after, loc, shared, ValueRange());
    if (isLogical)
      total = arith::CmpIOp::create(after, loc, arith::CmpIPredicate::ne, total,
                                    number(total.getType(), 0));
    detach(scan, position, combiner.buildIdentity(before, loc, type), total);
    return success();
  }

  /// Counts from 0.
  Value buildIterationNumber(OpBuilder &builder, Value index) {
    Value offset = arith::SubIOp::create(builder, loc, index, scan.lower());
    return builder.createOrFold<arith::DivSIOp>(loc, offset, scan.step());
  }

  /// For a scalar that every iteration assigns.
  LogicalResult keepLastIteration() {
    Value shared = createShared(initial);
    Value last = buildIterationNumber(before, scan.upper());
    Value isLast = arith::CmpIOp::create(inside, loc, arith::CmpIPredicate::eq,
                                         buildIterationNumber(inside, scan.index()), last);
    OpBuilder then = scf::IfOp::create(inside, loc, isLast, false).getThenBodyBuilder();
    WriteOp::create(then, loc, getYielded(), shared, ValueRange());
    detach(scan, position, initial, ReadOp::create(after, loc, shared, ValueRange()));
    return success();
  }

  /// For a code that some iterations assign and none reads. The last is the maximum of words that
  /// hold the iteration above the code. The lowest integer, which Fortran lacks, stands for none.
  LogicalResult keepLastAssigned() {
    Type wide = before.getI64Type();
    Value none = number(wide, -1);
    Value lowBits = number(wide, UINT32_MAX);
    Value unassigned = number(carried.getType(), INT32_MIN);
    Value shared = createShared(none);
    Value iteration =
        arith::IndexCastOp::create(inside, loc, wide, buildIterationNumber(inside, scan.index()));
    Value high = arith::ShLIOp::create(inside, loc, iteration, number(wide, 32));
    Value low = arith::AndIOp::create(
        inside, loc, arith::ExtSIOp::create(inside, loc, wide, getYielded()), lowBits);
    Value word = arith::OrIOp::create(inside, loc, high, low);
    Value isAssigned =
        arith::CmpIOp::create(inside, loc, arith::CmpIPredicate::ne, getYielded(), unassigned);
    OpBuilder then = scf::IfOp::create(inside, loc, isAssigned, false).getThenBodyBuilder();
    WriteOp::create(then, loc, word, shared, ValueRange()).setReduction(Reduction::Max);

    Value last = ReadOp::create(after, loc, shared, ValueRange());
    Value isNone = arith::CmpIOp::create(after, loc, arith::CmpIPredicate::eq, last, none);
    Value code = arith::TruncIOp::create(after, loc, carried.getType(),
                                         arith::AndIOp::create(after, loc, last, lowBits));
    detach(scan, position, unassigned, arith::SelectOp::create(after, loc, isNone, initial, code));
    return success();
  }

  Loop scan;
  unsigned position;
  Value carried, initial;
  Location loc;
  OpBuilder before, inside, after;
};
} // namespace

LogicalResult detachResults(Loop scan) {
  bool isRefused = false;
  for (unsigned position : llvm::seq(scan->getNumResults()))
    isRefused |= failed(Detacher(scan, position).run());
  return failure(isRefused);
}

} // namespace graupel::sdf
