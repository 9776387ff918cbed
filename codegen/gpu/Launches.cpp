#include "codegen/gpu/Launches.h"

#include "ir/analysis/Dependence.h"
#include "ir/dialect/Fallback.h"
#include "ir/dialect/GpuMapping.h"

using namespace mlir;

namespace graupel::gpu {

static bool holds(Operation *root, function_ref<bool(Operation *)> matches) {
  return root->walk([&](Operation *op) { return WalkResult(failure(matches(op))); })
      .wasInterrupted();
}

static bool isKernel(Operation *op) {
  return op->hasAttr(sdf::kBlockSizeAttr) || sdf::isFallback(op);
}

namespace {
class Partitioner {
public:
  explicit Partitioner(sdf::ProgramOp program) : program(program) {}

  FailureOr<Partition> run() {
    result.strideGroups = groupByStrides(program);
    foldTransientExtents(program);
    // One sweep settles all but what loops carry round.
    for (size_t known = SIZE_MAX;
         std::exchange(known, result.onDevice.size()) != result.onDevice.size();)
      findDeviceValues(*program.getBody());
    if (failed(divide(*program.getBody(), {})))
      return failure();
    for (Launch &launch : result.launches)
      storeResults(launch);
    for (Launch &launch : result.launches)
      sizeLaunch(launch, result);
    return std::move(result);
  }

private:
  bool anyOnDevice(ValueRange values) const {
    return llvm::any_of(values, [&](Value value) { return result.onDevice.contains(value); });
  }
  bool needsDevice(Operation *op) const {
    return anyOnDevice(getInputs(op).getArrayRef()) ||
           holds(op, llvm::IsaPred<sdf::ReadOp, sdf::WriteOp, sdf::AppendOp>);
  }
  static ValueRange getCarried(Operation *op, Region &region) {
    return region.getArguments().drop_front(
        isa<scf::WhileOp, scf::IfOp>(op) ? 0 : sdf::Loop(op).rank());
  }
  /// Whether the host can run the operation's own control flow around launches.
  bool isHostControl(Operation *op) const {
    if (isa<scf::WhileOp>(op))
      return !anyOnDevice(op->getResults()) &&
             !anyOnDevice(cast<scf::WhileOp>(op).getConditionOp()->getOperands()) &&
             !anyOnDevice(op->getRegion(0).getArguments());
    if (isa<scf::IfOp>(op))
      return !anyOnDevice(op->getOperands()) || !holds(op, llvm::IsaPred<scf::WhileOp>);
    return !anyOnDevice(op->getOperands().take_front(3 * size_t{sdf::Loop(op).rank()}));
  }

  void findDeviceValues(Block &block);
  void storeCarriedValues(Operation *op);
  bool isRepeatable(Operation *op) const;
  LogicalResult divide(Block &block, ArrayRef<sdf::Literal> predicates);
  LogicalResult divideControl(Operation *op, ArrayRef<sdf::Literal> predicates);
  void storeResults(Launch &launch);

  sdf::ProgramOp program;
  Partition result;
};
} // namespace

/// The values that control flow around kernels carries are either all on the device, or none is.
void Partitioner::findDeviceValues(Block &block) {
  for (Operation &op : block) {
    if (isa<sdf::TransientOp>(op) || isKernel(&op))
      continue;
    if (!holds(&op, isKernel) || !isHostControl(&op)) {
      if (needsDevice(&op))
        result.onDevice.insert_range(op.getResults());
      continue;
    }
    bool isOnDevice = anyOnDevice(op.getOperands());
    for (Region &region : op.getRegions())
      for (Block &inner : region) {
        findDeviceValues(inner);
        isOnDevice |= anyOnDevice(inner.getTerminator()->getOperands());
      }
    if (!isOnDevice)
      continue;
    result.onDevice.insert_range(op.getResults());
    for (Region &region : op.getRegions())
      result.onDevice.insert_range(getCarried(&op, region));
  }
}

static Value createVariable(OpBuilder &builder, Value like) {
  auto type = sdf::ArrayType::get(builder.getContext(), {}, like.getType());
  return sdf::TransientOp::create(builder, like.getLoc(), type, "scalar", ValueRange());
}

/// Passes the results of a scan or a branch through device memory. The host carries only poison.
void Partitioner::storeCarriedValues(Operation *op) {
  OpBuilder before(op);
  for (OpResult value : op->getResults()) {
    Value variable = createVariable(before, value);
    Value nothing = ub::PoisonOp::create(before, op->getLoc(), value.getType());
    auto store = [&](Operation *user, unsigned first) {
      OpOperand &use = user->getOpOperand(first + value.getResultNumber());
      OpBuilder builder(user);
      sdf::WriteOp::create(builder, op->getLoc(), use.get(), variable, {});
      use.set(nothing);
    };
    auto load = [&](Value old, Operation *point) {
      OpBuilder builder(point->getContext());
      point == op ? builder.setInsertionPointAfter(op) : builder.setInsertionPoint(point);
      Value read = sdf::ReadOp::create(builder, op->getLoc(), variable, ValueRange());
      old.replaceAllUsesWith(read);
      result.onDevice.insert(read);
    };
    for (Region &region : op->getRegions())
      store(region.front().getTerminator(), 0);
    if (auto scan = dyn_cast<sdf::ScanOp>(op)) {
      store(scan, 3);
      load(scan.getCarried()[value.getResultNumber()], &scan.getBody()->front());
    }
    load(value, op);
    result.onDevice.erase(value);
  }
}

/// Whether each kernel that needs the results can compute them, cheaply and at any time.
bool Partitioner::isRepeatable(Operation *op) const {
  return !holds(op, [&](Operation *inner) {
    if (auto read = dyn_cast<sdf::ReadOp>(inner))
      return sdf::writesTo(program, read.getContainer());
    return !isa<scf::IfOp>(inner) && (inner->getNumRegions() != 0 || !isMemoryEffectFree(inner));
  });
}

LogicalResult Partitioner::divideControl(Operation *op, ArrayRef<sdf::Literal> predicates) {
  auto branch = dyn_cast<scf::IfOp>(op);
  bool isPredicated = branch && anyOnDevice(branch.getCondition());
  for (Region &region : op->getRegions())
    for (Block &inner : region) {
      SmallVector<sdf::Literal> all(predicates);
      if (isPredicated)
        all.push_back({branch.getCondition(), region.getRegionNumber() == 0});
      if (failed(divide(inner, all)))
        return failure();
      // The host goes through both sides.
      if (isPredicated)
        op->getBlock()->getOperations().splice(op->getIterator(), inner.getOperations(),
                                               inner.begin(), std::prev(inner.end()));
    }
  if (isPredicated)
    op->erase();
  return success();
}

static Launch describeKernel(Operation *op) {
  Launch launch;
  launch.ops = {op};
  if (sdf::isFallback(op))
    return launch;
  if (isKernel(op)) {
    bool isShared = holds(op, [](Operation *inner) { return inner->hasAttr(sdf::kInBlockAttr); });
    launch.shape = isShared ? Launch::BlockEach : Launch::ThreadEach;
    launch.threads = op->getAttrOfType<IntegerAttr>(sdf::kBlockSizeAttr).getInt();
    if (auto cap = op->getAttrOfType<IntegerAttr>(sdf::kRegistersAttr))
      launch.registers = cap.getInt();
    return launch;
  }
  // A thread that fails cannot take the others of its block with it.
  bool fails = sdf::mayFail(op);
  emitRemark(op->getLoc()) << "this runs on one " << (fails ? "thread" : "block")
                           << " of the GPU, since data decide how often its maps are run";
  launch.shape = fails ? Launch::OneThread : Launch::OneBlock;
  launch.threads = fails ? 1 : 256;
  op->walk([&](sdf::MapOp map) {
    map->removeAttr(sdf::kInBlockAttr);
    if (map->removeAttr(sdf::kBlockSizeAttr) && !fails)
      map->setAttr(sdf::kInBlockAttr, UnitAttr::get(map.getContext()));
  });
  return launch;
}

LogicalResult Partitioner::divide(Block &block, ArrayRef<sdf::Literal> predicates) {
  for (Operation &op : llvm::make_early_inc_range(block))
    if (anyOnDevice(op.getResults()) && holds(&op, isKernel) && isHostControl(&op))
      storeCarriedValues(&op);
  for (sdf::TransientOp transient : block.getOps<sdf::TransientOp>())
    if (anyOnDevice(transient.getExtents()) && failed(capExtents(transient, result)))
      return failure();

  bool extendsLast = false;
  auto add = [&](Launch launch) {
    launch.predicates.assign(predicates);
    result.launches.push_back(std::move(launch));
  };
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    if (holds(&op, isKernel)) {
      extendsLast = false;
      if (isKernel(&op) || !isHostControl(&op))
        add(describeKernel(&op));
      else if (failed(divideControl(&op, predicates)))
        return failure();
    } else if ((needsDevice(&op) && !isRepeatable(&op)) ||
               (!predicates.empty() && sdf::mayFail(&op))) {
      if (!std::exchange(extendsLast, true))
        add(Launch());
      result.launches.back().ops.push_back(&op);
    }
  }
  return success();
}

void Partitioner::storeResults(Launch &launch) {
  SmallPtrSet<Operation *, 16> own(launch.ops.begin(), launch.ops.end());
  for (Operation *op : SmallVector<Operation *>(launch.ops))
    for (Value value : op->getResults()) {
      result.onDevice.insert(value);
      auto isOutside = [&](Operation *user) {
        return !own.contains(op->getBlock()->findAncestorOpInBlock(*user));
      };
      bool isPredicate = llvm::any_of(result.launches, [&](const Launch &other) {
        return llvm::is_contained(
            llvm::map_range(other.predicates, [](sdf::Literal l) { return l.value; }), value);
      });
      if (!isPredicate && llvm::none_of(value.getUsers(), isOutside))
        continue;
      OpBuilder builder(launch.ops.front());
      Value variable = result.stored[value] = createVariable(builder, value);
      builder.setInsertionPointAfter(launch.ops.back());
      launch.ops.push_back(sdf::WriteOp::create(builder, op->getLoc(), value, variable, {}));
    }
}

FailureOr<Partition> partition(sdf::ProgramOp program) { return Partitioner(program).run(); }

} // namespace graupel::gpu
