#include "ir/analysis/Resources.h"

#include "ir/analysis/Dependence.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
namespace graupel::sdf {

bool computesInDouble(Operation *root) {
  // Each loop around an operation makes it count so many times more.
  constexpr double kRepeats = 8;
  double inDouble = 0, inSingle = 0;
  root->walk([&](Operation *op) {
    if (op->getNumResults() != 1 || op->hasTrait<OpTrait::ConstantLike>())
      return;
    Type type = op->getResult(0).getType();
    // A function is called from somewhere inside the loops.
    size_t depth = op->getParentOfType<func::FuncOp>() ? 2 : getEnclosingLoops(op).size();
    if (isa<FloatType>(type))
      (type.isF64() ? inDouble : inSingle) += std::pow(kRepeats, depth);
  });
  return 3 * inDouble > inSingle;
}

static int64_t countBytes(Type type) {
  return type.isIndex() ? 4
                        : static_cast<int64_t>(llvm::divideCeil(type.getIntOrFloatBitWidth(), 8));
}

namespace {
/// Walks a body backwards, and keeps the set of values that are yet to be used.
class Pressure {
public:
  explicit Pressure(MapOp map) {
    varying.insert_range(map.getIndices());
    map.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto isVarying = [&](Value value) { return varying.contains(value); };
      if (op->getNumRegions() != 0 || llvm::any_of(op->getOperands(), isVarying))
        varying.insert_range(op->getResults());
      if (isa<TransientOp>(op))
        varying.insert(op->getResult(0));
      for (Region &region : op->getRegions())
        if (!region.empty())
          varying.insert_range(region.getArguments().drop_front(isa<ScanOp>(op) ? 1 : 0));
    });
    visit(*map.getBody());
  }

  int64_t most = 0;

private:
  /// Conditions have registers of their own.
  int64_t sizeOf(Value value) const {
    Type type = value.getType();
    return varying.contains(value) && type.isIntOrIndexOrFloat() ? countBytes(type) / 4 : 0;
  }
  void use(Value value) {
    if (live.insert(value).second)
      current += sizeOf(value);
  }
  void define(Value value) {
    if (live.erase(value))
      current -= sizeOf(value);
  }

  void visit(Block &block) {
    for (Operation &op : llvm::reverse(block)) {
      llvm::for_each(op.getResults(), [&](Value result) { define(result); });
      // What a loop reads from outside lives throughout it.
      if (isa<LoopLikeOpInterface>(op))
        visitUsedValuesDefinedAbove(op.getRegions(), [&](OpOperand *in) { use(in->get()); });
      for (Region &region : llvm::reverse(op.getRegions()))
        for (Block &inner : region)
          visit(inner);
      llvm::for_each(op.getOperands(), [&](Value operand) { use(operand); });
      most = std::max(most, current);
    }
    llvm::for_each(block.getArguments(), [&](Value argument) { define(argument); });
  }

  DenseSet<Value> varying, live;
  int64_t current = 0;
};
} // namespace

int64_t countLiveRegisters(MapOp map) { return Pressure(map).most; }

int64_t estimateWorkingSet(MapOp map) {
  constexpr int64_t kUsualLevels = 80, kMost = int64_t{1} << 30;
  int64_t bytes = 0;
  map.walk([&](TransientOp transient) {
    int64_t size = countBytes(transient.getType().getElementType());
    for (int64_t extent : transient.getType().getShape())
      size = std::min(size * std::min(ShapedType::isStatic(extent) ? extent : kUsualLevels, kMost),
                      kMost);
    bytes += size;
  });
  map.walk([&](ScanOp scan) {
    for (Type type : scan.getResultTypes())
      bytes += countBytes(type);
  });
  DenseSet<Value> shared;
  for (const Access &access : getAccesses(map))
    if (shared.insert(access.container).second)
      bytes += 2 * countBytes(getArrayType(access.container).getElementType());
  return bytes;
}

double estimateDivergentShare(Operation *root) {
  DenseSet<Value> fromArrays;
  DenseSet<Operation *> divergent;
  double all = 0, inside = 0;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto read = dyn_cast<ReadOp>(op);
    bool varies =
        llvm::any_of(op->getOperands(), [&](Value in) { return fromArrays.contains(in); });
    if (varies || (read && !read.getIndices().empty()) || op->getNumRegions() != 0)
      fromArrays.insert_range(op->getResults());
    bool isInside = divergent.contains(op->getParentOp());
    auto scan = dyn_cast<ScanOp>(op);
    if (isInside || isa<scf::WhileOp>(op) || (varies && isa<scf::IfOp, MapOp>(op)) ||
        (scan && (fromArrays.contains(Loop(op).lower()) || fromArrays.contains(Loop(op).upper()))))
      divergent.insert(op);
    all += 1;
    inside += isInside ? 1 : 0;
  });
  return inside / all;
}

} // namespace graupel::sdf
