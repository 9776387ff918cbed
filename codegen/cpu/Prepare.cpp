#include "codegen/cpu/Prepare.h"

#include "codegen/cpu/Avx512Math.h"
#include "codegen/math/Accurate.h"
#include "codegen/math/Elementary.h"
#include "ir/analysis/Dependence.h"
#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/Fallback.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace graupel::cpu {

/// `active` holds the functions that are being expanded, to find recursion.
static LogicalResult inlineCalls(Operation *root, SymbolTable &symbols,
                                 SmallPtrSetImpl<Operation *> &active) {
  SmallVector<func::CallOp> calls;
  root->walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!callee || !callee.getBody().hasOneBlock())
      return emitError(call.getLoc()) << "cannot compile the call of '" << call.getCallee()
                                      << "': it needs a body with structured control flow";
    if (!active.insert(callee).second)
      return emitError(call.getLoc()) << "cannot compile the recursive call of '"
                                      << call.getCallee() << "': write it as a loop";
    if (failed(inlineCalls(callee, symbols, active)))
      return failure();
    active.erase(callee);

    Block &body = callee.getBody().front();
    IRMapping mapping;
    mapping.map(body.getArguments(), call.getOperands());
    OpBuilder builder(call);
    if (sdf::isFallback(call)) {
      Value always = arith::ConstantOp::create(builder, call.getLoc(), builder.getBoolAttr(true));
      auto holder = scf::IfOp::create(builder, call.getLoc(), always, /*withElseRegion=*/false);
      holder->setAttr(sdf::kFallbackAttr, call->getAttr(sdf::kFallbackAttr));
      builder.setInsertionPoint(holder.thenYield());
    }
    for (Operation &op : body.without_terminator())
      builder.clone(op, mapping);
    for (auto [result, value] : llvm::zip(call.getResults(), body.getTerminator()->getOperands()))
      result.replaceAllUsesWith(mapping.lookup(value));
    call.erase();
  }
  return success();
}

static LogicalResult checkTypes(sdf::ProgramOp program) {
  auto isScalar = [](Type type) {
    return type.isF32() || type.isF64() || type.isIndex() ||
           (type.isSignlessInteger() && type.getIntOrFloatBitWidth() > 0 &&
            type.getIntOrFloatBitWidth() <= 128);
  };
  WalkResult result = program.walk([&](Operation *op) -> WalkResult {
    if (isa<sdf::ProgramOp, sdf::TransientOp, sdf::TableOp>(op))
      return success();
    SmallVector<Type> types(op->getResultTypes());
    for (Region &region : op->getRegions())
      llvm::append_range(types, region.getArgumentTypes());
    for (Type type : types)
      if (!isScalar(type))
        return emitError(op->getLoc())
               << "cannot compile '" << op->getName() << "' with a value of type " << type
               << ": only f32, f64, integers and index can be computed";
    return success();
  });
  return failure(result.wasInterrupted());
}

llvm::MapVector<Value, SmallVector<Operation *>> findAccumulations(sdf::MapOp map) {
  llvm::MapVector<Value, SmallVector<Operation *>> sites;
  map.walk([&](Operation *op) {
    Value container;
    if (auto write = dyn_cast<sdf::WriteOp>(op); write && write.getReduction())
      container = write.getContainer();
    else if (auto append = dyn_cast<sdf::AppendOp>(op))
      container = append.getCount();
    if (container && !isLocalTo(map, container))
      sites[container].push_back(op);
  });
  return sites;
}

/// Whether two iterations that first differ in this dimension never update the same element.
static bool areSeparatedBy(ArrayRef<Operation *> sites, sdf::MapOp map, unsigned dimension) {
  if (!llvm::all_of(sites, llvm::IsaPred<sdf::WriteOp>))
    return false;
  sdf::Accesses accesses = sdf::getAccesses(sites);
  if (llvm::all_of(accesses, [](const sdf::Access &one) { return hasOrderedReduction(one); })) {
    SmallVector<sdf::Order> orders;
    for (unsigned d = 0; d <= dimension; ++d)
      orders.push_back({{map, d}, {map, d}, d < dimension ? sdf::Order::Same : sdf::Order::Later});
    return !findHazard(accesses, accesses, map->getBlock(), orders);
  }
  // The analysis sees no hazard in updates that commute, but these are not atomic.
  return llvm::any_of(
      llvm::seq(cast<sdf::WriteOp>(sites.front()).getIndices().size()), [&](size_t position) {
        return llvm::all_of(sites, [&](Operation *site) {
          return cast<sdf::WriteOp>(site).getIndices()[position] == map.getIndices()[dimension];
        });
      });
}

bool areSeparated(ArrayRef<Operation *> sites, sdf::MapOp map) {
  return llvm::all_of(llvm::seq(map.getRank()),
                      [&](unsigned d) { return areSeparatedBy(sites, map, d); });
}

/// Lanes take their turns at each site, which is the order of the iterations only if an iteration
/// reaches one site once. The order of integers and of a list's entries does not matter.
static bool keepsOrderInLanes(sdf::MapOp map, Value container, ArrayRef<Operation *> sites) {
  auto reduction = [](Operation *site) { return site->getAttr("reduction"); };
  if (!isa<FloatType>(sdf::getArrayType(container).getElementType()) &&
      llvm::all_equal(llvm::map_range(sites, reduction)))
    return true;
  Operation *parent = sites.front()->getParentOp();
  while (isa<scf::IfOp>(parent))
    parent = parent->getParentOp();
  return (sites.size() == 1 && parent == map) || areSeparatedBy(sites, map, map.getRank() - 1);
}

std::optional<sdf::Reduction> getSharedReduction(Value container, ArrayRef<Operation *> sites) {
  sdf::ArrayType type = sdf::getArrayType(container);
  auto reduction = [](Operation *site) { return site->getAttr("reduction"); };
  auto write = dyn_cast<sdf::WriteOp>(sites.front());
  bool isWord = type.getElementType().isIndex() || type.getElementType().isInteger(32) ||
                type.getElementType().isInteger(64);
  if (!write || type.getRank() != 0 || !isWord ||
      !llvm::all_equal(llvm::map_range(sites, reduction)))
    return std::nullopt;
  return write.getReduction();
}

static void settleSchedule(sdf::MapOp map) {
  if (getVectorMap(map) || map.getVector() == 1U)
    map.removeVectorAttr();
  if (getVectorMap(map) || getThreadedMap(map))
    map.removeThreadsAttr();
  if (!map.getVector() && !map.getThreads())
    return;

  for (const auto &entry : findAccumulations(map)) {
    auto explain = [&](StringRef what) {
      emitRemark(map.getLoc()) << "map '" << map.getLabel() << "' runs without " << what
                               << ", to keep the order in which its iterations update '"
                               << sdf::getName(entry.first) << "'";
    };
    if (map.getThreads() && !getSharedReduction(entry.first, entry.second) &&
        !areSeparated(entry.second, map)) {
      explain("threads");
      map.removeThreadsAttr();
    }
    if (map.getVector() && !keepsOrderInLanes(map, entry.first, entry.second)) {
      explain("vectors");
      map.removeVectorAttr();
    }
  }
}

static sdf::MapOp findMapAround(Operation *op, function_ref<bool(sdf::MapOp)> matches) {
  auto map = op->getParentOfType<sdf::MapOp>();
  while (map && !matches(map))
    map = map->getParentOfType<sdf::MapOp>();
  return map;
}

sdf::MapOp getVectorMap(Operation *op) {
  return findMapAround(op, [](sdf::MapOp map) { return map.getVector().has_value(); });
}

sdf::MapOp getThreadedMap(Operation *op) {
  return findMapAround(op, [](sdf::MapOp map) { return map.getThreads().has_value(); });
}

LogicalResult inlineAndCheck(sdf::ProgramOp program) {
  SymbolTable symbols(program->getParentOp());
  SmallPtrSet<Operation *, 8> active;
  return failure(failed(inlineCalls(program, symbols, active)) || failed(checkTypes(program)));
}

LogicalResult prepare(sdf::ProgramOp program, const Target &target) {
  if (failed(inlineAndCheck(program)))
    return failure();
  if (sdf::isFastMath(program)) {
    sdf::markSensitive(cast<ModuleOp>(program->getParentOp()));
    // What the checks of a call's arguments depend on cannot hold a branch.
    program.walk([](Operation *op) {
      if (getLogBase(op) && getVectorMap(op) && !sdf::isKnownAtEntry(op->getResult(0)))
        tryFastLogarithmFirst(op);
    });
    expandPowers(program);
    if (!hasAvx512Math(target))
      expandExpAndLog(program);
  }
  program.walk<WalkOrder::PreOrder>(settleSchedule);
  return success();
}

} // namespace graupel::cpu
