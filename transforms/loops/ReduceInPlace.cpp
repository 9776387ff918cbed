// Turns the flags, counts and integer extrema that columns build up together into reducing writes,
// whose order does not matter:
//
//   bad = scan k carry(b = bad)               seen = 0
//     scan i carry(b)                    =>   scan k:  map i:  if t(i,k) > 350:  write max 1, seen
//       yield t(i,k) > 350 ? true : b         bad = seen ? true : bad
//
// Each iteration of a column loop starts from a neutral value, and writes what it has made of it.
#include "ir/dialect/Fallback.h"
#include "transforms/support/Accumulators.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_REDUCEINPLACEPASS
#include "transforms/Passes.h.inc"

static bool isColumnScan(Operation *op) {
  auto isContiguous = [](Loop loop) { return runsAlongFirstDimension(loop); };
  return isa<ScanOp>(op) && isContiguous(op) && !op->getParentOfType<MapOp>() &&
         llvm::none_of(getEnclosingLoops(op), isContiguous);
}

/// The program's body, or the branch beside its fallback.
static Block *getScheduledBlock(ProgramOp program) {
  for (auto branch : program.getOps<scf::IfOp>())
    if (llvm::any_of(*branch.thenBlock(), [](Operation &op) { return isFallback(&op); }))
      return branch.elseBlock();
  return program.getBody();
}

/// Keeps the integer scalar arguments that a column loop writes in transients, which become carried
/// values.
static bool promoteArguments(ProgramOp program, const DenseSet<Operation *> &columnScans) {
  bool changed = false;
  for (BlockArgument argument : program.getArguments()) {
    auto type = dyn_cast<ArrayType>(argument.getType());
    if (!type || type.getRank() != 0 || isa<FloatType>(type.getElementType()))
      continue;
    Block *block = getScheduledBlock(program);
    Accesses accesses = getAccessesTo(argument);
    llvm::erase_if(accesses,
                   [&](auto &access) { return !block->findAncestorOpInBlock(*access.op); });
    auto isInScan = [&](const Access &access) {
      return access.writes && llvm::any_of(getEnclosingLoops(access.op),
                                           [&](Loop loop) { return columnScans.contains(*loop); });
    };
    if (llvm::none_of(accesses, isInScan) ||
        llvm::any_of(accesses, [](const Access &access) { return access.reads && access.writes; }))
      continue;
    Location loc = argument.getLoc();
    OpBuilder builder = OpBuilder::atBlockBegin(block);
    Value copy = TransientOp::create(builder, loc, type, getName(argument), ValueRange());
    for (const Access &access : accesses)
      access.op->replaceUsesOfWith(argument, copy);
    WriteOp::create(builder, loc, ReadOp::create(builder, loc, argument, ValueRange()), copy, {});
    builder.setInsertionPoint(block, block->without_terminator().end());
    WriteOp::create(builder, loc, ReadOp::create(builder, loc, copy, ValueRange()), argument, {});
    changed = true;
  }
  return changed;
}

/// Whether what `scan` adds surely reaches the end of `root`: at each level between them, the chain
/// goes on from one result, and never returns to an older value.
static bool reachesEnd(ScanOp scan, ScanOp root, const CarriedChain &chain) {
  auto isInChain = [&](Value value) { return chain.values.contains(value); };
  for (Operation *op = scan;; op = op->getParentOp()) {
    if (auto loop = dyn_cast<ScanOp>(op); loop && llvm::count_if(loop.getCarried(), isInChain) != 1)
      return false;
    if (op == root)
      return true;
    if (llvm::count_if(op->getResults(), isInChain) != 1)
      return false;
    for (Value value : chain.values) {
      Operation *origin = value.getDefiningOp();
      bool isOlder =
          value.getParentRegion()->isAncestor(op->getParentRegion()) &&
          (!origin || origin->getBlock() != op->getBlock() || origin->isBeforeInBlock(op));
      if (isOlder && llvm::any_of(value.getUsers(), [&](Operation *user) {
            Operation *place = op->getBlock()->findAncestorOpInBlock(*user);
            return place && op->isBeforeInBlock(place);
          }))
        return false;
    }
  }
}

static bool reduceInPlace(ScanOp root, unsigned position,
                          const DenseSet<Operation *> &columnScans) {
  Value result = root.getResult(position);
  Type type = result.getType();
  std::optional<CarriedChain> chain =
      isa<FloatType>(type) ? std::nullopt : findCarriedChain(root, position);
  if (!chain)
    return false;
  SmallVector<BlockArgument> parts;
  for (Value value : chain->values)
    if (auto carried = dyn_cast<BlockArgument>(value);
        carried && columnScans.contains(carried.getOwner()->getParentOp()))
      parts.push_back(carried);
  auto getScan = [](BlockArgument part) { return cast<ScanOp>(part.getOwner()->getParentOp()); };
  if (parts.empty() || !llvm::all_of(parts, [&](BlockArgument part) {
        return reachesEnd(getScan(part), root, *chain);
      }))
    return false;

  OpBuilder builder(root);
  Location loc = root.getLoc();
  auto number = [&](Type of, int64_t value) -> Value {
    return arith::ConstantOp::create(builder, loc, builder.getIntegerAttr(of, value));
  };
  // A flag is only ever set to one value. Its neutral value is any other.
  Value flag = chain->assigned;
  if (flag)
    makeAvailable(flag, root);
  Combiner combiner = chain->combiner.value_or(Combiner{Combiner::Maximum});
  Reduction reduction = flag ? Reduction::Max : combiner.getReduction();
  Type stored = flag ? builder.getI32Type() : type;
  Value neutral = flag ? arith::XOrIOp::create(builder, loc, flag, number(type, -1))
                       : combiner.buildIdentity(builder, loc, type);
  StringRef name = getName(root.getCarried()[position]);
  Value shared = TransientOp::create(builder, loc, ArrayType::get(root.getContext(), {}, stored),
                                     name.empty() ? "total" : name, ValueRange());
  WriteOp::create(builder, loc, flag ? number(stored, 0) : neutral, shared, ValueRange());
  auto equals = [&](Value a, Value b) -> Value {
    return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, a, b);
  };

  for (BlockArgument carried : parts) {
    ScanOp scan = getScan(carried);
    OpOperand &next = *scan.getTiedLoopYieldedValue(carried);
    carried.replaceAllUsesWith(neutral);
    builder.setInsertionPoint(scan.getYield());
    Value part = next.get();
    if (flag)
      part = arith::SelectOp::create(builder, loc, equals(part, flag), number(stored, 1),
                                     number(stored, INT32_MIN));
    buildReduction(builder, loc, part, shared, reduction);
    next.set(carried);
  }

  // The loop starts afresh, so that it need not wait for the total of an earlier one.
  Value before = root.getInits()[position];
  root.getInitsMutable()[position].set(neutral);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  builder.setInsertionPointAfter(root);
  Value total = ReadOp::create(builder, loc, shared, ValueRange());
  if (flag) {
    Value byColumns = equals(total, number(stored, 1));
    Value isSet = arith::OrIOp::create(builder, loc, byColumns, equals(result, flag));
    total = arith::SelectOp::create(builder, loc, isSet, flag, before);
  } else {
    total = combiner.build(builder, loc, before, combiner.build(builder, loc, result, total));
  }
  for (OpOperand *use : uses)
    use->set(total);
  return true;
}

namespace {
struct ReduceInPlace : impl::ReduceInPlacePassBase<ReduceInPlace> {
  using Base::Base;

  DenseSet<Operation *> findColumnScans() {
    DenseSet<Operation *> scans;
    for (Loop loop : getLoops(getOperation()))
      if (isColumnScan(*loop))
        scans.insert(*loop);
    return scans;
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    bool changed = false;
    for (ProgramOp program : module.getOps<ProgramOp>())
      changed |= promoteArguments(program, findColumnScans());
    if (changed)
      normalize(module);
    DenseSet<Operation *> columnScans = findColumnScans();
    // Outermost first, so that a total is needed as late as possible.
    for (Loop loop : columnScans.empty() ? SmallVector<Loop>() : getLoops(module))
      for (unsigned position : llvm::seq(loop->getNumResults()))
        changed |= reduceInPlace(cast<ScanOp>(*loop), position, columnScans);
    finishPass(module, changed, getArgument(), "no loop over columns carries a flag or a count");
  }
};
} // namespace

} // namespace graupel::sdf
