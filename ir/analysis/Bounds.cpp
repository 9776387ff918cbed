// A check must never refuse a call that stays within bounds, so an end of a range is checked only
// where it is surely reached, or where only the data's values decide whether it is.
#include "ir/analysis/Bounds.h"

#include "ir/analysis/Conditions.h"
#include "ir/analysis/Linear.h"
#include "ir/normal/Normalize.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
/// What decides whether an access runs.
struct Reach {
  explicit Reach(Operation *access);

  /// Whether the lowest or the highest value of a subscript is known at entry, and is reached.
  bool reaches(Value subscript, bool highest) const;

  SmallVector<Loop> loops; ///< Those whose range is known at entry.
  SmallVector<Literal> entryConditions;
  bool dependsOnData = false;
  /// Loop indices whose lowest (false) or highest (true) value a condition may cut off.
  DenseSet<std::pair<Value, unsigned>> cut;

private:
  void addCondition(Literal literal);
  bool reachesEnd(Value value, bool highest, DenseSet<Value> &used) const;
};
} // namespace

/// Cuts both ends of each index that `value` is computed from without reading a container.
static void cutIndices(Value value, DenseSet<std::pair<Value, unsigned>> &cut) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (unsigned next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    Operation *op = source.getDefiningOp();
    if (!op) {
      cut.insert({source, 0});
      cut.insert({source, 1});
    } else if (!isa<ReadOp>(op)) {
      sources.insert_range(op->getOperands());
    }
  }
}

void Reach::addCondition(Literal literal) {
  using Predicate = arith::CmpIPredicate;
  if (isKnownAtEntry(literal.value))
    return entryConditions.push_back(literal);
  dependsOnData = true;
  auto comparison = literal.value.getDefiningOp<arith::CmpIOp>();
  Predicate predicate = comparison ? comparison.getPredicate() : Predicate::eq;
  bool isGreater = predicate == Predicate::sge || predicate == Predicate::sgt;
  if (!isGreater && predicate != Predicate::sle && predicate != Predicate::slt)
    return cutIndices(literal.value, cut);
  Linear excess = Linear::of(comparison.getLhs()) - Linear::of(comparison.getRhs());
  for (auto [value, multiple] : excess.terms) {
    bool boundedBelow = (multiple > 0) == (isGreater == literal.holds);
    if (Loop::ofIndex(value))
      cut.insert({value, !boundedBelow});
    else
      cutIndices(value, cut);
  }
}

Reach::Reach(Operation *access) {
  for (Literal literal : getPathLiterals(access->getBlock()))
    addCondition(literal);
  dependsOnData |= access->getParentOfType<scf::WhileOp>() != nullptr;
  for (Loop loop : getEnclosingLoops(access)) {
    SmallVector<Value, 3> range = {loop.lower(), loop.upper(), loop.step()};
    if (llvm::all_of(range, isKnownAtEntry)) {
      loops.push_back(loop);
      continue;
    }
    dependsOnData = true;
    for (Value bound : range)
      cutIndices(bound, cut);
  }
}

bool Reach::reachesEnd(Value value, bool highest, DenseSet<Value> &used) const {
  return llvm::all_of(Linear::of(value).terms, [&](const Linear::Term &term) {
    auto [part, multiple] = term;
    bool end = highest == (multiple > 0);
    if (isKnownAtEntry(part))
      return true;
    if (Loop loop = Loop::ofIndex(part))
      return llvm::is_contained(loops, loop) && !cut.contains({part, end}) &&
             used.insert(part).second;
    Operation *op = part.getDefiningOp();
    return isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op) &&
           llvm::all_of(op->getOperands(), [&](Value in) { return reachesEnd(in, end, used); });
  });
}

bool Reach::reaches(Value subscript, bool highest) const {
  // Data often guards a neighbour's subscript, as in `if (inner(i)) a(i - 1)`.
  Linear linear = Linear::of(subscript);
  bool isPlain = linear.terms.size() == 1 && linear.constant == 0 &&
                 linear.terms.front().second == 1 && Loop::ofIndex(linear.terms.front().first);
  DenseSet<Value> used;
  return (!dependsOnData || isPlain || isKnownAtEntry(subscript)) &&
         reachesEnd(subscript, highest, used);
}

bool isCheckedAtEntry(const Access &access, Loop loop) {
  Reach reach(access.op);
  return access.indices && llvm::is_contained(reach.loops, loop) &&
         getEnclosingLoops(access.op).back() == loop &&
         llvm::none_of(getPathLiterals(access.op->getBlock(), loop.body()),
                       [](Literal literal) { return isKnownAtEntry(literal.value); }) &&
         llvm::all_of(*access.indices, [&](Value subscript) {
           return reach.reaches(subscript, false) && reach.reaches(subscript, true);
         });
}

namespace {
class Declarer {
public:
  explicit Declarer(ProgramOp program)
      : builder(OpBuilder::atBlockBegin(program.getBody())), loc(program.getLoc()) {}

  void declare(const Access &access) {
    Reach reach(access.op);
    SmallVector<Value> first;
    SmallVector<Value> last;
    for (Value subscript : *access.indices) {
      Value low = reach.reaches(subscript, false) ? end(subscript, false) : Value();
      Value high = reach.reaches(subscript, true) ? end(subscript, true) : Value();
      first.push_back(low ? low : high ? high : number(1));
      last.push_back(high ? high : first.back());
    }
    Value runs = truth(true);
    for (Literal literal : reach.entryConditions)
      runs = make<arith::AndIOp>(
          runs, make<arith::XOrIOp>(atEntry(literal.value), truth(!literal.holds)));
    for (Loop loop : reach.loops)
      runs =
          make<arith::AndIOp>(runs, buildIsNonEmpty(builder, loc, atEntry(loop.lower()),
                                                    atEntry(loop.upper()), atEntry(loop.step())));
    if (isa<BlockArgument>(access.container))
      ExpectOp::create(builder, loc, access.container, first, last, runs);
    else
      checkTransient(access.container.getDefiningOp<TransientOp>(), first, last, runs);
  }

  void finish() {
    if (!outside)
      return;
    auto branch = scf::IfOp::create(builder, loc, outside, /*withElseRegion=*/false);
    OpBuilder inside = branch.getThenBodyBuilder();
    FailOp::create(inside, loc, "the arguments make a subscript leave the bounds of a local array");
  }

private:
  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return builder.createOrFold<Op>(loc, operands...);
  }
  Value number(int64_t value) { return arith::ConstantIndexOp::create(builder, loc, value); }
  Value truth(bool value) {
    return arith::ConstantOp::create(builder, loc, builder.getBoolAttr(value));
  }

  /// Recomputes a value that is known at entry. It may now run where the source did not compute it,
  /// so no divisor may be 0.
  Value atEntry(Value value) {
    Operation *op = value.getDefiningOp();
    if (!op || copies.contains(value))
      return copies.lookupOrDefault(value);
    for (Value operand : op->getOperands())
      atEntry(operand);
    Operation *copy = builder.clone(*op, copies);
    if (!isSpeculatable(copy) && copy->getNumOperands() == 2 && value.getType().isIntOrIndex()) {
      OpBuilder::InsertionGuard restore(builder);
      builder.setInsertionPoint(copy);
      copy->setOperand(1, nonZero(copy->getOperand(1)));
    }
    return copies.lookup(value);
  }

  Value nonZero(Value value) {
    auto constant = [&](int64_t n) -> Value {
      return arith::ConstantOp::create(builder, loc, builder.getIntegerAttr(value.getType(), n));
    };
    Value isZero = make<arith::CmpIOp>(arith::CmpIPredicate::eq, value, constant(0));
    return make<arith::SelectOp>(isZero, constant(1), value);
  }

  Value end(Value value, bool highest) {
    Linear linear = Linear::of(value);
    for (auto &[part, multiple] : linear.terms)
      part = endOfTerm(part, highest == (multiple > 0));
    return linear.build(builder, loc);
  }

  Value endOfTerm(Value value, bool highest) {
    if (isKnownAtEntry(value))
      return atEntry(value);
    Loop loop = Loop::ofIndex(value);
    if (!loop) {
      Operation *op = value.getDefiningOp();
      Value left = end(op->getOperand(0), highest);
      return extreme(left, end(op->getOperand(1), highest), isa<arith::MaxSIOp>(op));
    }
    Value first = atEntry(loop.lower());
    Value last = atEntry(loop.upper());
    if (loop.hasUnitStep())
      return highest == (loop.constantStep() == 1) ? last : first;
    Value beyond = make<arith::SubIOp>(last, first);
    last = make<arith::SubIOp>(last, make<arith::RemSIOp>(beyond, nonZero(atEntry(loop.step()))));
    return extreme(first, last, highest);
  }

  Value extreme(Value a, Value b, bool highest) {
    return highest ? make<arith::MaxSIOp>(a, b) : make<arith::MinSIOp>(a, b);
  }

  void checkTransient(TransientOp transient, ValueRange first, ValueRange last, Value runs) {
    if (!transient || !llvm::all_of(transient.getExtents(), isKnownAtEntry))
      return;
    auto dynamic = transient.getExtents().begin();
    Value leaves = truth(false);
    for (auto [size, low, high] : llvm::zip(transient.getType().getShape(), first, last)) {
      Value extent = ShapedType::isStatic(size) ? number(size) : atEntry(*dynamic++);
      leaves = make<arith::OrIOp>(leaves,
                                  make<arith::CmpIOp>(arith::CmpIPredicate::slt, low, number(1)));
      leaves =
          make<arith::OrIOp>(leaves, make<arith::CmpIOp>(arith::CmpIPredicate::sgt, high, extent));
    }
    Value fails = make<arith::AndIOp>(runs, leaves);
    outside = outside ? make<arith::OrIOp>(outside, fails) : fails;
  }

  OpBuilder builder;
  Location loc;
  IRMapping copies;
  Value outside;
};
} // namespace

/// Rebuilds a disjunction without the terms that occur twice.
static void dropRepeatedTerms(scf::IfOp branch) {
  llvm::SetVector<Value> terms;
  for (Literal literal : getConjuncts({branch.getCondition(), false}))
    if (!literal.holds)
      terms.insert(literal.value);
    else
      return;
  OpBuilder builder(branch);
  Value any = terms.front();
  for (Value term : llvm::drop_begin(terms))
    any = arith::OrIOp::create(builder, branch.getLoc(), any, term);
  branch.getConditionMutable().assign(any);
}

/// Whether passing one check of a container means passing another. Subscript 1 is in any dimension
/// that has an element.
static bool implies(ExpectOp stronger, ExpectOp weaker) {
  auto isCovered = [&](Value subscript, size_t dimension) {
    return subscript == stronger.getFirst()[dimension] ||
           subscript == stronger.getLast()[dimension] || Linear::of(subscript) == 1;
  };
  return stronger.getCondition() == weaker.getCondition() &&
         llvm::all_of(llvm::seq(weaker.getFirst().size()), [&](size_t dimension) {
           return isCovered(weaker.getFirst()[dimension], dimension) &&
                  isCovered(weaker.getLast()[dimension], dimension);
         });
}

void declareBounds(ProgramOp program) {
  Accesses accesses;
  program.walk([&](Operation *op) {
    if (isa<ReadOp, WriteOp>(op))
      accesses.append(getAccesses(op));
  });
  Declarer declarer(program);
  for (const Access &access : accesses)
    if (!access.indices->empty())
      declarer.declare(access);
  declarer.finish();
  simplify(program);

  for (ExpectOp expect : llvm::make_early_inc_range(program.getOps<ExpectOp>()))
    if (llvm::any_of(expect.getContainer().getUsers(), [&](Operation *other) {
          return other != expect && isa<ExpectOp>(other) && implies(cast<ExpectOp>(other), expect);
        }))
      expect.erase();
  for (auto branch : program.getOps<scf::IfOp>())
    if (isa<FailOp>(branch.thenBlock()->front()))
      dropRepeatedTerms(branch);
  simplify(program);
}

} // namespace graupel::sdf
