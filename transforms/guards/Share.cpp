// sdf-share.
#include "ir/analysis/Predicates.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SHAREPASS
#include "transforms/Passes.h.inc"

/// Operations from this cost on are worth a branch of their own.
static constexpr int64_t kCostly = 8;
/// What may be spent on computing a condition earlier than the source does.
static constexpr int64_t kConditionBudget = 6;

namespace {
/// Numbers values so that those that are computed alike get the same number, wherever they stand.
class Numbering {
public:
  unsigned of(Value value) {
    if (auto known = numbers.find(value); known != numbers.end())
      return known->second;
    Operation *op = value.getDefiningOp();
    unsigned number = ++count;
    if (op && isMovable(op) && op->getNumResults() == 1) {
      Key key = {op->getName().getAsOpaquePointer(), op->getAttrDictionary().getAsOpaquePointer(),
                 value.getType().getAsOpaquePointer(),
                 llvm::map_to_vector<3>(op->getOperands(), [&](Value in) { return of(in); })};
      if (isa<arith::AddFOp, arith::MulFOp>(op))
        llvm::sort(std::get<3>(key));
      number = expressions.try_emplace(key, number).first->second;
    }
    return numbers[value] = number;
  }

private:
  using Key = std::tuple<const void *, const void *, const void *, SmallVector<unsigned, 3>>;
  unsigned count = 0;
  DenseMap<Value, unsigned> numbers;
  DenseMap<Key, unsigned> expressions;
};
} // namespace

/// The block of the loop, or the program, within whose branches `op` stands.
static Block *getScope(Operation *op) {
  while (isa<scf::IfOp>(op->getParentOp()))
    op = op->getParentOp();
  return op->getBlock();
}

/// The first operation that holds one of the copies, in the innermost block that holds all.
static Operation *findMeetingPoint(ArrayRef<Operation *> copies) {
  Operation *point = copies.front();
  while (!llvm::all_of(
      copies, [&](Operation *op) { return point->getBlock()->findAncestorOpInBlock(*op); }))
    point = point->getParentOp();
  for (Operation *copy : copies)
    if (Operation *ancestor = point->getBlock()->findAncestorOpInBlock(*copy);
        ancestor->isBeforeInBlock(point))
      point = ancestor;
  return point;
}

/// A condition, computed at `point`, that holds if any copy may run. Null if one always runs, and
/// absent if it takes too much to tell.
static std::optional<Value> buildNeed(ArrayRef<Operation *> copies, Operation *point,
                                      Numbering &numbering) {
  auto same = [&](Literal a, Literal b) {
    return a.holds == b.holds && numbering.of(a.value) == numbering.of(b.value);
  };
  auto has = [&](ArrayRef<Literal> path, Literal literal) {
    return llvm::any_of(path, [&](Literal other) { return same(literal, other); });
  };
  SmallVector<SmallVector<Literal>> paths;
  for (Operation *copy : copies) {
    SmallVector<Literal> &path =
        paths.emplace_back(getPathLiterals(copy->getBlock(), point->getBlock()));
    llvm::erase_if(path, [&](Literal literal) {
      return !canMakeAvailable(literal.value, point, kConditionBudget);
    });
    if (path.empty())
      return std::nullopt;
  }
  // What all paths have in common is the cheapest test, if there is any.
  SmallVector<Literal> common = paths.front();
  llvm::erase_if(common, [&](Literal literal) {
    return !llvm::all_of(paths, [&](ArrayRef<Literal> path) { return has(path, literal); });
  });
  if (!common.empty())
    paths = {common};

  OpBuilder builder(point);
  Location loc = point->getLoc();
  auto truth = [&](bool holds) -> Value {
    return arith::ConstantOp::create(builder, loc, builder.getBoolAttr(holds));
  };
  Value any = truth(false);
  for (ArrayRef<Literal> path : paths) {
    Value all = truth(true);
    for (Literal literal : path) {
      makeAvailable(literal.value, point);
      all = builder.createOrFold<arith::AndIOp>(
          loc, builder.createOrFold<arith::XOrIOp>(loc, literal.value, truth(!literal.holds)), all);
    }
    any = builder.createOrFold<arith::OrIOp>(loc, all, any);
  }
  return Predicates(point).of(any) == Predicates::kTrue ? Value() : any;
}

static bool share(ArrayRef<Operation *> copies, Numbering &numbering) {
  Operation *point = findMeetingPoint(copies);
  Operation *kept = llvm::is_contained(copies, point) ? point : copies.front();
  if (!llvm::all_of(kept->getOperands(), [&](Value in) { return canMakeAvailable(in, point); }))
    return false;
  Value shared = kept->getResult(0);
  if (kept != point) {
    // Two branches that are both skipped most of the time would lose by computing it always.
    std::optional<Value> tested = buildNeed(copies, point, numbering);
    if (!tested && copies.size() == 2)
      return false;
    Value need = tested.value_or(Value());
    for (Value operand : kept->getOperands())
      makeAvailable(operand, point);
    OpBuilder builder(point);
    auto compute = [&](OpBuilder &at, Location loc) {
      scf::YieldOp::create(at, loc, at.clone(*kept)->getResults());
    };
    auto skip = [&](OpBuilder &at, Location loc) {
      scf::YieldOp::create(at, loc, ValueRange(ub::PoisonOp::create(at, loc, shared.getType())));
    };
    shared = (need ? scf::IfOp::create(builder, kept->getLoc(), need, compute, skip)
                   : builder.clone(*kept))
                 ->getResult(0);
  }
  for (Operation *copy : copies)
    if (copy->getResult(0) != shared)
      copy->getResult(0).replaceAllUsesWith(shared);
  return true;
}

namespace {
struct Share : impl::SharePassBase<Share> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    // In the order of first appearance, so that what an operation needs is shared before it.
    Numbering numbering;
    llvm::MapVector<std::pair<Block *, unsigned>, SmallVector<Operation *>> groups;
    module.walk([&](Operation *op) {
      if (isMovable(op) && estimateCost(op) >= kCostly)
        groups[{getScope(op), numbering.of(op->getResult(0))}].push_back(op);
    });
    bool changed = false;
    for (ArrayRef<Operation *> copies : llvm::make_second_range(groups))
      changed |= copies.size() > 1 && share(copies, numbering);
    finishPass(module, changed, getArgument(), "nothing costly is computed in several branches");
  }
};
} // namespace

} // namespace graupel::sdf
