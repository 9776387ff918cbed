#include "transforms/support/Accumulators.h"

#include "ir/analysis/Linear.h"
#include "ir/dialect/Parentheses.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Speculation.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
namespace graupel::sdf {

Value Combiner::build(OpBuilder &builder, Location loc, Value sofar, Value next) const {
  if (isOnRight)
    std::swap(sofar, next);
  using Kinds = arith::AtomicRMWKind;
  static constexpr std::array kReal = {Kinds::addf, Kinds::minnumf, Kinds::maxnumf};
  static constexpr std::array kInteger = {Kinds::addi, Kinds::mins, Kinds::maxs, Kinds::andi,
                                          Kinds::ori};
  return arith::getReductionOp(isa<FloatType>(next.getType()) ? kReal[kind] : kInteger[kind],
                               builder, loc, sofar, next);
}

Value Combiner::buildIdentity(OpBuilder &builder, Location loc, Type type) const {
  if (auto real = dyn_cast<FloatType>(type)) {
    const llvm::fltSemantics &format = real.getFloatSemantics();
    // In strict math a NaN loses to anything, and so a result that is a NaN stays one. Fast math
    // drops the 0 that a sum starts from, and an empty sum must not then be -0.
    bool isFast = isFastMath(builder.getBlock()->getParentOp());
    APFloat identity = kind == Sum ? APFloat::getZero(format, /*Negative=*/!isFast)
                       : isFast    ? APFloat::getInf(format, kind == Maximum)
                                   : APFloat::getNaN(format);
    return arith::ConstantOp::create(builder, loc, builder.getFloatAttr(type, identity));
  }
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  APInt identity = kind == Minimum   ? APInt::getSignedMaxValue(bits)
                   : kind == Maximum ? APInt::getSignedMinValue(bits)
                   : kind == All     ? APInt::getAllOnes(bits)
                                     : APInt::getZero(bits);
  return arith::ConstantOp::create(builder, loc, builder.getIntegerAttr(type, identity));
}

static std::optional<Combiner::Kind> getKind(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Combiner::Kind>>(op)
      .Case<arith::AddFOp, arith::AddIOp, arith::SubFOp, arith::SubIOp>(
          [](auto) { return Combiner::Sum; })
      .Case<arith::MinNumFOp, arith::MinSIOp>([](auto) { return Combiner::Minimum; })
      .Case<arith::MaxNumFOp, arith::MaxSIOp>([](auto) { return Combiner::Maximum; })
      .Case([](arith::AndIOp) { return Combiner::All; })
      .Case([](arith::OrIOp) { return Combiner::Any; })
      .Default(std::nullopt);
}

Reduction Combiner::getReduction() const {
  assert(kind != All && kind != Any);
  return kind == Sum ? Reduction::Add : kind == Minimum ? Reduction::Min : Reduction::Max;
}

void buildReduction(OpBuilder &builder, Location loc, Value value, Value container,
                    Reduction reduction) {
  Value identity = Combiner::of(reduction).buildIdentity(builder, loc, value.getType());
  Value matters = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne, value, identity);
  OpBuilder inside =
      scf::IfOp::create(builder, loc, matters, /*withElseRegion=*/false).getThenBodyBuilder();
  WriteOp::create(inside, loc, value, container, ValueRange()).setReduction(reduction);
}

void expandReduction(WriteOp write) {
  OpBuilder builder(write);
  Location loc = write.getLoc();
  Value sofar = ReadOp::create(builder, loc, write.getContainer(), write.getIndices());
  write.getValueMutable().set(
      Combiner::of(*write.getReduction()).build(builder, loc, sofar, write.getValue()));
  write.removeReductionAttr();
}

Combiner Combiner::of(Reduction reduction) {
  return {reduction == Reduction::Add   ? Combiner::Sum
          : reduction == Reduction::Min ? Combiner::Minimum
                                        : Combiner::Maximum};
}

namespace {
/// All that is computed from an accumulator. Each such value must be the accumulator, combined with
/// something that does not depend on it.
class Chain {
public:
  Chain(Loop root, Value container) : root(root), container(container) {}

  std::optional<Combiner> follow(ArrayRef<Value> starts) {
    return collect(starts) && findAssigned().empty() ? combiner : std::nullopt;
  }

  /// Like `follow`, but the value may also be a flag.
  std::optional<CarriedChain> followFlag(Value start) {
    if (!collect(start))
      return std::nullopt;
    llvm::SetVector<Value> assigned = findAssigned();
    if (combiner && (combiner->kind == Combiner::Any || combiner->kind == Combiner::All)) {
      bool isSet = combiner->kind == Combiner::Any;
      auto isAbsorbing = [&](Value value) { return isConstantIntValue(value, isSet ? -1 : 0); };
      if (!start.getType().isInteger(1) || !llvm::all_of(assigned, isAbsorbing))
        return std::nullopt;
      OpBuilder builder(*root);
      return CarriedChain{
          values, std::nullopt,
          arith::ConstantOp::create(builder, root->getLoc(), builder.getBoolAttr(isSet))};
    }
    if (combiner)
      return assigned.empty() ? std::optional(CarriedChain{values, combiner, {}}) : std::nullopt;
    if (assigned.size() != 1 || !canMakeAvailable(assigned.front(), *root))
      return std::nullopt;
    return CarriedChain{values, std::nullopt, assigned.front()};
  }

  bool agreesWith(Combiner found, Type type) {
    if (!combiner)
      combiner = found;
    return combiner->kind == found.kind &&
           (combiner->isOnRight == found.isOnRight || !isa<FloatType>(type) || isFastMath(*root));
  }

  bool contains(Value value) const { return values.contains(value); }

  /// Whether this is a write of a chain's value, or the assignment in `if (x > m) m = x`.
  bool accountsFor(WriteOp write) const {
    return values.contains(write.getValue()) || write == replacement;
  }

private:
  bool collect(ArrayRef<Value> starts) {
    values.insert_range(starts);
    unsigned next = 0;
    while (next < values.size())
      for (OpOperand &use : Value(values[next++]).getUses())
        if (!addUse(use))
          return false;
    return llvm::none_of(operands, [&](Value value) { return contains(value); });
  }

  /// The values that replace the accumulator on some path, and do not depend on it.
  llvm::SetVector<Value> findAssigned() const {
    return {llvm::from_range,
            llvm::make_filter_range(merged, [&](Value value) { return !contains(value); })};
  }

  bool addUse(OpOperand &use) {
    Operation *user = use.getOwner();
    unsigned number = use.getOperandNumber();
    if (auto write = dyn_cast<WriteOp>(user))
      return number == 0 && write.getContainer() == container && !write.getReduction();
    if (auto scan = dyn_cast<ScanOp>(user))
      return number >= 3 && addCarried(scan, number - 3);
    if (isa<YieldOp>(user))
      return addCarried(cast<ScanOp>(user->getParentOp()), number);
    if (auto branch = dyn_cast<scf::IfOp>(user->getParentOp()); branch && isa<scf::YieldOp>(user)) {
      merged.append({branch.thenYield().getOperand(number), branch.elseYield().getOperand(number)});
      values.insert(branch.getResult(number));
      return true;
    }
    if (auto comparison = dyn_cast<arith::CmpFOp>(user))
      return addComparison(comparison, number);
    if (auto select = dyn_cast<arith::SelectOp>(user)) {
      auto comparison = select.getCondition().getDefiningOp<arith::CmpFOp>();
      if (comparison && llvm::is_contained(comparison->getOperands(), use.get()))
        return true; // The comparison decides.
      merged.append({select.getTrueValue(), select.getFalseValue()});
      operands.push_back(select.getCondition());
      values.insert(select);
      return true;
    }
    std::optional<Combiner::Kind> kind = getKind(user);
    if (!kind || (number == 1 && isa<arith::SubFOp, arith::SubIOp>(user)) || isParenthesised(use))
      return false;
    operands.push_back(user->getOperand(1 - number));
    values.insert(user->getResult(0));
    return agreesWith({*kind, *kind != Combiner::Sum && number == 1}, use.get().getType());
  }

  bool addCarried(ScanOp scan, unsigned position) {
    merged.append({scan.getCarried()[position], scan.getYield()->getOperand(position)});
    if (scan == *root)
      return true;
    merged.push_back(scan.getInits()[position]);
    values.insert(scan.getCarried()[position]);
    values.insert(scan.getResult(position));
    return true;
  }

  /// `if (x > m) m = x`, which differs from a maximum only where m is a NaN.
  bool addComparison(arith::CmpFOp comparison, unsigned number) {
    using Predicate = arith::CmpFPredicate;
    Predicate predicate = comparison.getPredicate();
    bool isGreater = predicate == Predicate::OGT || predicate == Predicate::OGE;
    if (!isFastMath(*root) || !comparison->hasOneUse() ||
        (!isGreater && predicate != Predicate::OLT && predicate != Predicate::OLE))
      return false;
    Value sofar = comparison->getOperand(number);
    Value next = comparison->getOperand(1 - number);
    operands.push_back(next);
    bool nextIsLarger = isGreater == (number == 1);
    Operation *user = *comparison->user_begin();
    if (auto select = dyn_cast<arith::SelectOp>(user)) {
      bool takesNext = select.getTrueValue() == next && select.getFalseValue() == sofar;
      if (!takesNext && (select.getTrueValue() != sofar || select.getFalseValue() != next))
        return false;
      nextIsLarger ^= !takesNext;
      values.insert(select);
    } else if (!addReplacement(dyn_cast<scf::IfOp>(user), sofar, next)) {
      return false;
    }
    return agreesWith({nextIsLarger ? Combiner::Maximum : Combiner::Minimum}, next.getType());
  }

  bool addReplacement(scf::IfOp branch, Value sofar, Value next) {
    auto read = sofar.getDefiningOp<ReadOp>();
    if (!branch || !read || branch.elseBlock() || read->getBlock() != branch->getBlock() ||
        !llvm::hasSingleElement(branch.thenBlock()->without_terminator()))
      return false;
    for (Operation *between = read; between != branch; between = between->getNextNode())
      if (writesTo(between, container))
        return false;
    replacement = dyn_cast<WriteOp>(branch.thenBlock()->front());
    return replacement && replacement.getContainer() == container && replacement.getValue() == next;
  }

  Loop root;
  Value container;
  llvm::SetVector<Value> values;
  /// What must turn out to be in the chain, and what must not.
  SmallVector<Value> merged, operands;
  std::optional<Combiner> combiner;
  WriteOp replacement;
};
} // namespace

std::optional<CarriedChain> findCarriedChain(ScanOp scan, unsigned position) {
  Chain chain{Loop(scan), Value()};
  std::optional<CarriedChain> found = chain.followFlag(scan.getCarried()[position]);
  return chain.contains(scan.getYield()->getOperand(position)) ? found : std::nullopt;
}

static std::optional<Accumulator> matchCarried(ScanOp scan, unsigned position) {
  Value carried = scan.getCarried()[position];
  Chain chain{Loop(scan), Value()};
  std::optional<Combiner> combiner = chain.follow(carried);
  if (!combiner || !chain.contains(scan.getYield()->getOperand(position)))
    return std::nullopt;
  Accumulator found{getName(carried), carried.getType(), *combiner, {}, {}, {}, {}};
  // Follows the scalar through the scans that only hand it on.
  while (true) {
    found.loops.emplace_back(scan);
    found.positions.push_back(position);
    auto next = dyn_cast<OpResult>(scan.getYield()->getOperand(position));
    auto inner = next ? dyn_cast<ScanOp>(next.getOwner()) : ScanOp();
    if (!inner || !next.hasOneUse() || !scan.getCarried()[position].hasOneUse() ||
        inner.getInits()[next.getResultNumber()] != scan.getCarried()[position])
      return found;
    scan = inner;
    position = next.getResultNumber();
  }
}

/// Whether the elements form a box that is known before `root`, one for each iteration of the
/// selectors, which this fills in.
static bool findSelectors(Accumulator &found, Loop root) {
  for (Value subscript : *found.accesses.front().indices) {
    size_t before = found.selectors.size();
    for (auto [value, multiple] : Linear::of(subscript).terms) {
      if (canMakeAvailable(value, *root))
        continue;
      Loop loop = Loop::ofIndex(value);
      if (!loop || !loop.hasUnitStep() || !llvm::is_contained(found.loops, loop) ||
          llvm::is_contained(found.selectors, loop) || found.selectors.size() != before)
        return false;
      found.selectors.push_back(loop);
    }
  }
  return true;
}

/// Whether the elements may be read and written after `root`, provided that all the loops ran. No
/// other iteration of a map around `root` may touch them. Fills in `mayNotExist`.
static bool mayUpdateAfter(Accumulator &found, Loop root) {
  const Access &first = found.accesses.front();
  Loop innermost = found.loops.back();
  bool isReached = true;
  for (Operation *op = *innermost; op != *root; op = op->getParentOp())
    isReached &= isa<MapOp, ScanOp>(op);
  auto isSure = [&](const Access &access) {
    return isReached && access.op->getBlock() == innermost.body();
  };
  if (llvm::any_of(getEnclosingLoops(*root),
                   [&](Loop loop) { return loop.isMap() && !loop.defines(first.container); }))
    return llvm::any_of(found.accesses,
                        [&](const Access &access) { return isSure(access) && !access.reads; });
  found.mayNotExist = !first.indices->empty() && llvm::none_of(found.accesses, isSure);
  return !found.mayNotExist || llvm::any_of(found.accesses, [&](const Access &access) {
    return isReached && canSpeculate(access, innermost);
  });
}

static std::optional<Accumulator> matchElement(const Accesses &accesses, Loop root) {
  Value container = accesses.front().container;
  Type type = getArrayType(container).getElementType();
  Chain chain(root, container);
  SmallVector<Value> reads;
  SmallVector<Loop> loops = getEnclosingLoops(accesses.front().op, root->getParentOp());
  for (const Access &access : accesses) {
    if (!access.indices ||
        compareSubscripts(*access.indices, *accesses.front().indices) != Subscripts::Same)
      return std::nullopt;
    llvm::erase_if(loops, [&](Loop loop) { return !loop->isAncestor(access.op); });
    if (!access.writes)
      reads.push_back(access.op->getResult(0));
    else if (std::optional<Reduction> reduction = cast<WriteOp>(access.op).getReduction();
             reduction && !chain.agreesWith(Combiner::of(*reduction), type))
      return std::nullopt;
  }
  std::optional<Combiner> combiner = chain.follow(reads);
  if (!combiner || llvm::any_of(accesses, [&](const Access &access) {
        return !access.reads && !chain.accountsFor(cast<WriteOp>(access.op));
      }))
    return std::nullopt;
  Accumulator found{getName(container), type, *combiner, loops, {}, accesses, {}};
  if (!llvm::all_of(loops, [&](Loop loop) { return isRangeAvailable(loop, *root); }) ||
      !findSelectors(found, root) || found.selectors.size() == loops.size() ||
      !mayUpdateAfter(found, root))
    return std::nullopt;
  return found;
}

SmallVector<Accumulator, 0> findAccumulators(Loop root) {
  SmallVector<Accumulator, 0> all;
  for (unsigned position : llvm::seq(root->getNumResults()))
    if (std::optional<Accumulator> found = matchCarried(cast<ScanOp>(*root), position))
      all.push_back(*found);
  llvm::MapVector<Value, Accesses> byContainer;
  for (const Access &access : getAccesses(*root))
    byContainer[access.container].push_back(access);
  for (auto &[container, accesses] : byContainer)
    if (writesTo(*root, container))
      if (std::optional<Accumulator> found = matchElement(accesses, root))
        all.push_back(*found);
  return all;
}

bool isAccumulated(const Access &access, ArrayRef<Accumulator> accumulators) {
  return llvm::any_of(accumulators, [&](const Accumulator &one) {
    return !one.accesses.empty() && one.accesses.front().container == access.container;
  });
}

std::string explainOtherDependence(Loop loop, ArrayRef<Accumulator> accumulators) {
  if (loop.isMap())
    return "";
  auto isCarried = [&](const Accumulator &one) {
    return !one.positions.empty() && llvm::is_contained(one.loops, loop);
  };
  if (std::cmp_less(llvm::count_if(accumulators, isCarried), loop->getNumResults()))
    return "it carries more than sums and extrema";
  Accesses others = getAccesses(*loop);
  llvm::erase_if(others, [&](const Access &access) { return isAccumulated(access, accumulators); });
  std::optional<Hazard> hazard =
      findHazard(others, others, loop->getBlock(), Order{loop, loop, Order::Later});
  return hazard ? hazard->describe() + " in a later iteration" : "";
}

} // namespace graupel::sdf
