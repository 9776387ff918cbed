// Checks a schedule's mapping, and works out the blocks and the memory that a launch needs.
#include "codegen/gpu/HostValues.h"
#include "codegen/gpu/Launches.h"
#include "codegen/library/Signature.h"
#include "codegen/lowering/Reductions.h"
#include "ir/analysis/Dependence.h"
#include "ir/dialect/GpuMapping.h"

using namespace mlir;

namespace graupel::gpu {

/// The most bytes of transients in a block's shared memory, and in a thread's own.
static constexpr int64_t kSharedBytes = int64_t{48} * 1024, kLocalBytes = int64_t{4} * 1024;
/// The most blocks of a launch that needs scratch memory or has a size unknown to the host.
static constexpr int64_t kRepeatingBlocks = 1024;
/// Fewer blocks are launched if their copies of one transient would have more elements than this.
static constexpr int64_t kScratchElements = int64_t{1} << 26;
/// The same for one buffer, which a narrow kernel can then address.
static constexpr int64_t kBufferElements = int64_t{7} << 28;
/// The elements in each copy of a transient whose size the host cannot bound.
static constexpr int64_t kAssumedCapacity = int64_t{1} << 14;

static bool isInside(Operation *op, StringRef attribute) {
  return llvm::any_of(sdf::getEnclosingLoops(op),
                      [&](sdf::Loop loop) { return loop->hasAttr(attribute); });
}

bool isInBlockMap(Operation *op) { return isInside(op, sdf::kInBlockAttr); }

static LogicalResult checkRange(Operation *op, StringRef name, int64_t least, int64_t most) {
  auto number = op->getAttrOfType<IntegerAttr>(name);
  if (!op->hasAttr(name) || (number && number.getType().isSignlessInteger(64) &&
                             number.getInt() >= least && number.getInt() <= most))
    return success();
  return emitError(op->getLoc()) << "'" << name << "' must be an integer from " << least << " to "
                                 << most;
}

/// Other updates of one element are atomic, but a sum of reals depends on its order.
static bool keepsSums(sdf::MapOp map) {
  for (const auto &[container, sites] : lowering::findAccumulations(map))
    if (sdf::hasOrderedReduction(sdf::getAccesses(sites)) && !lowering::areSeparated(sites, map)) {
      emitRemark(map.getLoc()) << "map '" << map.getLabel() << "' runs on one thread, to keep the "
                               << "order in which its iterations update '"
                               << sdf::getName(container) << "'";
      return false;
    }
  return true;
}

LogicalResult settleMapping(sdf::ProgramOp program) {
  auto settle = [](Operation *op) -> WalkResult {
    if (failed(checkRange(op, sdf::kBlockSizeAttr, 1, sdf::kMostBlockSize)) ||
        failed(checkRange(op, sdf::kRegistersAttr, sdf::kFewestRegisters, sdf::kMostRegisters)) ||
        failed(checkRange(op, sdf::kPrefetchAttr, -sdf::kMostPrefetch, sdf::kMostPrefetch)))
      return failure();
    auto map = dyn_cast<sdf::MapOp>(op);
    bool isKernel = op->hasAttr(sdf::kBlockSizeAttr);
    if (map) {
      map.removeThreadsAttr();
      map.removeVectorAttr();
    }
    if (!isKernel && !op->hasAttr(sdf::kInBlockAttr))
      return success();
    if (!map)
      return emitError(op->getLoc()) << "only a map can be dealt to blocks or threads";

    bool isInKernel = isInside(op, sdf::kBlockSizeAttr);
    bool isParallel = !isInBlockMap(op) && keepsSums(map);
    if (isInKernel || !isParallel)
      op->removeAttr(sdf::kBlockSizeAttr);
    auto fails = [](sdf::Loop loop) {
      return loop->hasAttr(sdf::kBlockSizeAttr) && sdf::mayFail(*loop);
    };
    if (!isInKernel || !isParallel || llvm::any_of(sdf::getEnclosingLoops(op), fails))
      op->removeAttr(sdf::kInBlockAttr);
    return success();
  };
  return failure(program.walk<WalkOrder::PreOrder>(settle).wasInterrupted());
}

Value buildTripCount(ImplicitLocOpBuilder &b, Value lower, Value upper, Value step) {
  Value span = arith::AddIOp::create(b, arith::SubIOp::create(b, upper, lower), step);
  Value count = b.createOrFold<arith::DivSIOp>(span, step);
  return arith::MaxSIOp::create(b, count, arith::ConstantIndexOp::create(b, 0));
}

/// Whether the types are equal, and the extents known to differ by a few at most.
static bool haveSimilarSize(sdf::TransientOp one, sdf::TransientOp other) {
  constexpr int64_t kFew = 4;
  return one.getType() == other.getType() &&
         llvm::equal(one.getExtents(), other.getExtents(), [](Value x, Value y) {
           std::optional<int64_t> more = sdf::constantDifference(stripClamp(x), stripClamp(y));
           return more && std::abs(*more) <= kFew;
         });
}

namespace {
/// Computes on the host, ahead of a launch, its blocks and its scratch memory.
class Sizer {
public:
  Sizer(Launch &launch, const Partition &partition)
      : launch(launch), b(launch.ops.front()->getLoc(), launch.ops.front()),
        host(launch.ops, partition) {}

  void run() {
    launch.blocks = countBlocks();
    SmallVector<Group> groups = formGroups();
    for (const Group &group : groups) {
      auto members = static_cast<int64_t>(group.members.size());
      int64_t elements = std::min(kScratchElements * members, kBufferElements);
      Value room = arith::DivSIOp::create(b, number(elements / countRow(group)), group.capacity);
      Value most = arith::MinSIOp::create(b, atLeastOne(room), number(kRepeatingBlocks));
      launch.blocks = arith::MinSIOp::create(b, launch.blocks, most);
      launch.repeats = true;
    }
    for (const Group &group : groups) {
      sdf::TransientOp first = group.members.front();
      auto type = sdf::ArrayType::get(b.getContext(),
                                      {countRow(group), ShapedType::kDynamic, ShapedType::kDynamic},
                                      first.getType().getElementType());
      Value buffer = sdf::TransientOp::create(b, type, first.getName(),
                                              ValueRange{group.capacity, launch.blocks});
      for (auto [position, op] : llvm::enumerate(group.members))
        launch.scratch[op] = {buffer, group.capacity,
                              static_cast<int64_t>(position) * countCopies(op), group.isAssumed};
    }
  }

private:
  /// The transients of one buffer.
  struct Group {
    SmallVector<sdf::TransientOp> members;
    Value capacity;
    bool isAssumed;
  };

  SmallVector<Group> formGroups() {
    SmallVector<Group> groups;
    for (sdf::TransientOp op : findLargeTransients()) {
      Value bound = getCapacity(op);
      Group *group = llvm::find_if(groups, [&](const Group &other) {
        return bound && !other.isAssumed && isShared(op) == isShared(other.members.front()) &&
               haveSimilarSize(op, other.members.front());
      });
      if (group == groups.end()) {
        groups.push_back({{op}, bound ? bound : number(kAssumedCapacity), !bound});
        continue;
      }
      group->members.push_back(op);
      group->capacity = arith::MaxSIOp::create(b, group->capacity, bound);
    }
    return groups;
  }

  int64_t countRow(const Group &group) const {
    return static_cast<int64_t>(group.members.size()) * countCopies(group.members.front());
  }
  Value number(int64_t value) { return arith::ConstantIndexOp::create(b, value); }
  Value atLeastOne(Value value) { return arith::MaxSIOp::create(b, value, number(1)); }
  bool isShared(Operation *op) const { return launch.isCooperative() && !isInBlockMap(op); }
  int64_t countCopies(Operation *op) const { return isShared(op) ? 1 : launch.threads; }

  Value countBlocks() {
    if (launch.shape == Launch::OneThread || launch.shape == Launch::OneBlock)
      return number(1);
    auto map = cast<sdf::MapOp>(launch.ops.front());
    launch.repeats = !llvm::all_of(map->getOperands(), [&](Value v) { return host.getExactly(v); });
    if (launch.repeats)
      return number(kRepeatingBlocks);
    Value count = number(1);
    for (auto [lower, upper, step] : llvm::zip(map.getLowers(), map.getUppers(), map.getSteps()))
      count = arith::MulIOp::create(b, count, buildTripCount(b, lower, upper, step));
    if (launch.shape == Launch::BlockEach)
      return count;
    return arith::CeilDivSIOp::create(b, count, number(launch.threads));
  }

  SmallVector<sdf::TransientOp> findLargeTransients() {
    SmallVector<sdf::TransientOp> large;
    std::array<uint64_t, 2> room = {kLocalBytes, kSharedBytes};
    for (Operation *root : launch.ops)
      root->walk([&](sdf::TransientOp op) {
        uint64_t bytes = getStoredType(op.getType().getElementType()).getIntOrFloatBitWidth() / 8;
        for (int64_t extent : op.getType().getShape())
          bytes = llvm::SaturatingMultiply<uint64_t>(bytes, extent);
        uint64_t &left = room[isShared(op) ? 1 : 0];
        if (op.getExtents().empty() && bytes <= left)
          left -= llvm::alignTo(bytes, 16);
        else
          large.push_back(op);
      });
    return large;
  }

  Value getCapacity(sdf::TransientOp op) {
    Value capacity = number(1);
    const auto dynamic = op.getExtents();
    size_t next = 0;
    for (int64_t declared : op.getType().getShape()) {
      Value extent =
          ShapedType::isStatic(declared) ? number(declared) : host.getBound(dynamic[next++], true);
      if (!extent)
        return {};
      capacity = arith::MulIOp::create(b, capacity, atLeastOne(extent));
    }
    return capacity;
  }

  Launch &launch;
  ImplicitLocOpBuilder b;
  HostValues host;
};
} // namespace

void sizeLaunch(Launch &launch, const Partition &partition) { Sizer(launch, partition).run(); }

} // namespace graupel::gpu
