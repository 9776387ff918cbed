//   x = m(j);  m(j) = x/2      =>      if j == 1:  x = m(1);  m(1) = x/2
//                                      if j == 2:  x = m(2);  m(2) = x/2
//
// Neighbouring columns mostly agree on such a subscript, so one branch runs. A short run of
// statements later becomes selections.
#include "transforms/support/Cases.h"

#include "ir/analysis/Dependence.h"
#include "transforms/support/Dimensions.h"
#include "transforms/support/Motion.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {

/// A run costs at most this, and holds no more unrelated work between two accesses than the other.
static constexpr int64_t kMostRunCost = 256, kMostGapCost = 32;

namespace {
class Splitter {
public:
  Splitter(ModuleOp module, int64_t most) {
    module.walk([&](TransientOp transient) {
      for (auto [dimension, extent] : llvm::enumerate(transient.getType().getShape())) {
        SmallVector<Subscript> subscripts = getSubscripts(transient, dimension);
        if (ShapedType::isStatic(extent) && extent <= most && !subscripts.empty() &&
            transient->getParentOfType<MapOp>() && llvm::none_of(subscripts, followsLoop))
          small.insert({transient, dimension});
      }
    });
  }

  void visit(Block &block) {
    for (Operation *op = block.empty() ? nullptr : &block.front(); op;) {
      if (std::optional<std::pair<Linear, int64_t>> subscript = findSubscript(op)) {
        op = split(op, subscript->first, subscript->second);
        continue;
      }
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          visit(inner);
      op = op->getNextNode();
    }
  }

  unsigned count = 0;

private:
  static bool followsLoop(const Subscript &subscript) {
    return llvm::any_of(llvm::make_first_range(subscript.value.terms), Loop::ofIndex);
  }

  /// A subscript of this access that is to become constant, and the extent of its dimension.
  std::optional<std::pair<Linear, int64_t>> findSubscript(Operation *op) const {
    if (!isa<ReadOp, WriteOp>(op))
      return std::nullopt;
    Access access = getAccesses(op).front();
    for (auto [dimension, index] : llvm::enumerate(*access.indices))
      if (small.contains({access.container, dimension}) && !Linear::of(index).asConstant())
        return std::pair(Linear::of(index), getArrayType(access.container).getShape()[dimension]);
    return std::nullopt;
  }

  SmallVector<Operation *> findRun(Operation *first, const Linear &subscript) const {
    SmallVector<Operation *> run = {first};
    size_t length = 1;
    int64_t cost = 0, gap = 0;
    for (Operation *op = first->getNextNode(); !op->hasTrait<OpTrait::IsTerminator>();
         op = op->getNextNode()) {
      bool isRelated = false, hasOther = isa<TransientOp, TableOp>(op);
      op->walk([&](Operation *inner) {
        if (auto found = findSubscript(inner))
          ((found->first - subscript).asConstant() ? isRelated : hasOther) = true;
      });
      cost += estimateCost(op);
      gap = isRelated ? 0 : gap + estimateCost(op);
      if (hasOther || cost > kMostRunCost || gap > kMostGapCost)
        break;
      run.push_back(op);
      length = isRelated ? run.size() : length;
    }
    run.truncate(length);
    return run;
  }

  /// The access `first` always runs, so its subscript lies within the extent. Returns the first of
  /// the new operations.
  Operation *split(Operation *first, const Linear &subscript, int64_t extent) {
    ++count;
    SmallVector<Operation *> run = findRun(first, subscript);
    Block *block = first->getBlock();
    OpBuilder builder(first);
    Location loc = first->getLoc();
    Operation *start = arith::ConstantIndexOp::create(builder, loc, 0);
    Value value = subscript.build(builder, loc);
    SmallVector<Value> escaping, current;
    for (Operation *op : run)
      for (Value result : op->getResults())
        if (llvm::any_of(result.getUsers(), [&](Operation *user) {
              return !llvm::is_contained(run, block->findAncestorOpInBlock(*user));
            })) {
          escaping.push_back(result);
          current.push_back(ub::PoisonOp::create(builder, loc, result.getType()));
        }

    for (int64_t position : llvm::seq_inclusive<int64_t>(1, extent)) {
      Value holds = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, value,
                                          arith::ConstantIndexOp::create(builder, loc, position));
      auto taken = [&](OpBuilder &at, Location) {
        IRMapping copies;
        for (Operation *op : run)
          fixSubscripts(at.clone(*op, copies), subscript, position);
        scf::YieldOp::create(at, loc, llvm::map_to_vector(escaping, [&](Value result) {
                               return copies.lookup(result);
                             }));
      };
      auto skipped = [&](OpBuilder &at, Location) { scf::YieldOp::create(at, loc, current); };
      current = scf::IfOp::create(builder, loc, holds, taken, skipped).getResults();
    }
    for (auto [old, fresh] : llvm::zip(escaping, current))
      old.replaceAllUsesWith(fresh);
    for (Operation *op : llvm::reverse(run))
      op->erase();
    return start;
  }

  static void fixSubscripts(Operation *root, const Linear &subscript, int64_t position) {
    root->walk([&](Operation *op) {
      if (!isa<ReadOp, WriteOp>(op))
        return;
      auto read = dyn_cast<ReadOp>(op);
      OpBuilder builder(op);
      for (OpOperand &index :
           read ? read.getIndicesMutable() : cast<WriteOp>(op).getIndicesMutable())
        if (std::optional<int64_t> offset = (Linear::of(index.get()) - subscript).asConstant())
          index.set(arith::ConstantIndexOp::create(builder, op->getLoc(), position + *offset));
    });
  }

  DenseSet<std::pair<Value, size_t>> small;
};
} // namespace

unsigned splitIntoCases(ModuleOp module, int64_t most) {
  Splitter splitter(module, most);
  splitter.visit(*module.getBody());
  return splitter.count;
}

} // namespace graupel::sdf
