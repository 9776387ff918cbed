// Transients between kernels whose size only the device knows.
//
// The host allocates them and never waits for the device, so it gives each such extent a capacity.
// That is a bound in the scalar arguments if there is one. Otherwise it is an estimate: a count
// that drives a subscript of another array is taken to stay within that array. The device checks
// every capacity, so a wrong estimate gives an error and never a wrong result.
#include "codegen/gpu/HostValues.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;

namespace graupel::gpu {

/// With no estimate, a transient gets as many elements as the largest argument, within this range.
static constexpr int64_t kFewestElements = int64_t{1} << 20, kMostElements = int64_t{1} << 28;

using Dimension = std::pair<Value, unsigned>;

/// The dimensions whose subscripts follow from `count`, through arithmetic and the ranges of loops.
static llvm::SetVector<Dimension> findDrivenDimensions(Value count) {
  llvm::SetVector<Dimension> dimensions;
  llvm::SetVector<Value> driven;
  driven.insert(count);
  for (unsigned next = 0; next < driven.size(); ++next) {
    Value value = driven[next];
    for (Operation *user : value.getUsers())
      llvm::TypeSwitch<Operation *>(user)
          .Case<sdf::ReadOp, sdf::WriteOp>([&](auto access) {
            for (auto [dimension, subscript] : llvm::enumerate(access.getIndices()))
              if (subscript == value)
                dimensions.insert({access.getContainer(), dimension});
          })
          .Case<sdf::MapOp, sdf::ScanOp>([&](Operation *op) {
            for (unsigned dimension : llvm::seq(sdf::Loop(op).rank()))
              if (sdf::Loop loop(op, dimension); loop.lower() == value || loop.upper() == value)
                driven.insert(loop.index());
          })
          .Case<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp, arith::AddIOp, arith::SubIOp,
                arith::MulIOp, arith::MinSIOp, arith::MaxSIOp>(
              [&](Operation *op) { driven.insert(op->getResult(0)); });
  }
  return dimensions;
}

namespace {
class Capper {
public:
  Capper(sdf::TransientOp op, Partition &partition)
      : op(op), partition(partition), b(op.getLoc(), op) {}

  LogicalResult run() {
    auto guess = [&](Value value, bool isUpper) { return isUpper ? estimate(value) : number(0); };
    SmallVector<Value> capacities;
    for (Value extent : op.getExtents()) {
      Value bound = HostValues(op.getOperation(), partition).getBound(extent, true);
      capacities.push_back(
          bound ? bound : HostValues(op.getOperation(), partition, guess).getBound(extent, true));
    }
    if (llvm::count(capacities, Value()) > 1)
      return emitError(op.getLoc())
             << "cannot allocate '" << op.getName() << "' for a GPU: several of its extents depend "
             << "on the contents of arrays; bound them by scalar arguments, with min()";
    if (Value *unknown = llvm::find(capacities, Value()); unknown != capacities.end())
      *unknown = arith::DivSIOp::create(b, countAllowedElements(), countElements(capacities));
    for (auto [extent, capacity] : llvm::zip_equal(op.getExtentsMutable(), capacities))
      if (partition.onDevice.contains(extent.get())) {
        check(extent.get(), atLeast(capacity, 0));
        extent.set(capacity);
      }
    partition.capped.insert(op);
    return success();
  }

private:
  Value number(int64_t value) { return arith::ConstantIndexOp::create(b, value); }
  Value atLeast(Value value, int64_t least) {
    return arith::MaxSIOp::create(b, value, number(least));
  }

  /// Whether the host has the container here, with the extents that the program gave it.
  bool hasTrueExtents(Value container) const {
    auto transient = container.getDefiningOp<sdf::TransientOp>();
    if (!transient)
      return isa<BlockArgument>(container);
    return DominanceInfo().properlyDominates(container, op) &&
           !partition.capped.contains(container);
  }

  /// The largest extent that the count drives, or null.
  Value estimate(Value count) {
    Value largest;
    for (auto [container, dimension] : findDrivenDimensions(count))
      if (hasTrueExtents(container)) {
        Value extent = sdf::ExtentOp::create(b, container, dimension);
        largest = largest ? arith::MaxSIOp::create(b, largest, extent) : extent;
      }
    return largest;
  }

  Value countAllowedElements() {
    Value largest = number(kFewestElements);
    for (Value argument : op->getParentOfType<sdf::ProgramOp>().getBody()->getArguments())
      if (auto type = dyn_cast<sdf::ArrayType>(argument.getType())) {
        Value size = number(1);
        for (unsigned dimension : llvm::seq<unsigned>(type.getRank()))
          size = arith::MulIOp::create(b, size, sdf::ExtentOp::create(b, argument, dimension));
        largest = arith::MaxSIOp::create(b, largest, size);
      }
    return arith::MinSIOp::create(b, largest, number(kMostElements));
  }

  /// In the dimensions that have an extent or a capacity. It is at least 1.
  Value countElements(ArrayRef<Value> capacities) {
    Value size = number(1);
    for (int64_t extent : op.getType().getShape())
      if (extent > 0)
        size = arith::MulIOp::create(b, size, number(extent));
    for (Value capacity : capacities)
      if (capacity)
        size = arith::MulIOp::create(b, size, atLeast(capacity, 1));
    return size;
  }

  void check(Value extent, Value capacity) {
    Value isTooLarge = arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, extent, capacity);
    partition.onDevice.insert(isTooLarge);
    auto branch = scf::IfOp::create(b, isTooLarge, /*withElseRegion=*/false);
    OpBuilder then = branch.getThenBodyBuilder();
    sdf::FailOp::create(then, op.getLoc(), describeOverflow(op));
  }

  sdf::TransientOp op;
  Partition &partition;
  ImplicitLocOpBuilder b;
};
} // namespace

LogicalResult capExtents(sdf::TransientOp op, Partition &partition) {
  return Capper(op, partition).run();
}

void foldTransientExtents(sdf::ProgramOp program) {
  PatternRewriter rewriter(program.getContext());
  program.walk([&](sdf::ExtentOp op) {
    rewriter.setInsertionPoint(op);
    if (op.getContainer().getDefiningOp<sdf::TransientOp>())
      (void)sdf::ExtentOp::canonicalize(op, rewriter);
  });
}

} // namespace graupel::gpu
