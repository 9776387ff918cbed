// Makes maps of the scans that the user vouches for. The promise is that no iteration needs a value
// that another has written. What the iterations visibly share must still be given a meaning:
//
// - A scalar or a local work array becomes private, and starts as it was before the loop.
// - A sum or an extremum becomes a reducing write.
// - Anything else that they all write, and that is used afterwards, is refused.
#include "ir/analysis/Joins.h"
#include "ir/analysis/Votes.h"
#include "transforms/support/Apply.h"
#include "transforms/support/AssumedScalars.h"
#include "transforms/support/Dimensions.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_ASSUMEPARALLELPASS
#include "transforms/Passes.h.inc"

static StringRef getVariable(Loop loop) { return loop.label().split('.').first; }

static llvm::MapVector<Value, Accesses> groupAccesses(Loop loop) {
  llvm::MapVector<Value, Accesses> groups;
  for (const Access &access : getAccesses(*loop))
    groups[access.container].push_back(access);
  return groups;
}

static void replaceInside(Loop loop, Value container, Value copy) {
  container.replaceUsesWithIf(copy,
                              [&](OpOperand &use) { return loop->isAncestor(use.getOwner()); });
}

/// Keeps the scalar arguments that the scan assigns in transients, which it will then carry.
static bool promoteArguments(Loop scan) {
  bool changed = false;
  for (auto &[container, accesses] : groupAccesses(scan)) {
    ArrayType type = getArrayType(container);
    if (!isa<BlockArgument>(container) || type.getRank() != 0 || scan->getParentOfType<MapOp>() ||
        !writesTo(*scan, container) ||
        llvm::any_of(accesses, [](const Access &each) { return each.reads && each.writes; }))
      continue;
    OpBuilder builder(*scan);
    Location loc = scan->getLoc();
    Value copy = buildCopy(builder, loc, container);
    replaceInside(scan, container, copy);
    builder.setInsertionPointAfter(*scan);
    copyElements(builder, loc, copy, container);
    changed = true;
  }
  return changed;
}

namespace {
/// `a(j) = a(j) + term`, or the like.
struct Update {
  WriteOp write;
  Reduction reduction;
  Value term;
};
} // namespace

static std::optional<Update> matchUpdate(WriteOp write) {
  Operation *op = write.getValue().getDefiningOp();
  bool subtracts = isa_and_present<arith::SubFOp, arith::SubIOp>(op);
  bool isMin = isa_and_present<arith::MinNumFOp, arith::MinSIOp>(op);
  bool isMax = isa_and_present<arith::MaxNumFOp, arith::MaxSIOp>(op);
  if (write.getReduction() ||
      !(subtracts || isMin || isMax || isa_and_present<arith::AddFOp, arith::AddIOp>(op)) ||
      !op->hasOneUse())
    return std::nullopt;
  for (unsigned side : llvm::seq(subtracts ? 1U : 2U)) {
    auto read = op->getOperand(side).getDefiningOp<ReadOp>();
    if (!read || read.getContainer() != write.getContainer() || !read->hasOneUse() ||
        read->getBlock() != write->getBlock() ||
        compareSubscripts(read.getIndices(), write.getIndices()) != Subscripts::Same)
      continue;
    for (Operation *between = read; between != write; between = between->getNextNode())
      if (writesTo(between, write.getContainer()))
        return std::nullopt;
    return Update{write,
                  isMin   ? Reduction::Min
                  : isMax ? Reduction::Max
                          : Reduction::Add,
                  op->getOperand(1 - side)};
  }
  return std::nullopt;
}

/// Makes reducing writes of the accesses, if they are all updates of one kind.
static bool reduceUpdates(ArrayRef<Access> accesses) {
  SmallVector<Update> updates;
  SmallVector<Reduction> kinds;
  for (const Access &access : accesses) {
    auto write = dyn_cast<WriteOp>(access.op);
    if (write && write.getReduction()) {
      kinds.push_back(*write.getReduction());
    } else if (std::optional<Update> update = write ? matchUpdate(write) : std::nullopt) {
      updates.push_back(*update);
      kinds.append(2, update->reduction); // For its read too.
    }
  }
  if (kinds.size() != accesses.size() || !llvm::all_equal(kinds))
    return false;
  for (auto [write, reduction, term] : updates) {
    Operation *op = write.getValue().getDefiningOp();
    Operation *read = op->getOperand(op->getOperand(0) == term ? 1 : 0).getDefiningOp();
    OpBuilder builder(write);
    Location loc = op->getLoc();
    if (isa<arith::SubFOp>(op))
      term = arith::NegFOp::create(builder, loc, term);
    else if (isa<arith::SubIOp>(op))
      term = arith::SubIOp::create(
          builder, loc,
          arith::ConstantOp::create(builder, loc, builder.getZeroAttr(term.getType())), term);
    write.getValueMutable().set(term);
    write.setReduction(reduction);
    op->erase();
    read->erase();
  }
  return true;
}

/// Whether the iterations may each have values of their own for a subscript. Inner loops that
/// share a bound overlap.
static bool mayBeDistinct(Value value, Loop scan, DenseSet<Value> &seen) {
  if (!scan.defines(value) || !seen.insert(value).second)
    return false;
  auto follow = [&](Value source) { return mayBeDistinct(source, scan, seen); };
  if (Loop loop = Loop::ofIndex(value))
    return loop == scan || llvm::all_of(std::array{loop.lower(), loop.upper()}, [&](Value bound) {
             DenseSet<Value> own;
             return mayBeDistinct(bound, scan, own);
           });
  if (auto read = value.getDefiningOp<ReadOp>(); read && writesTo(*scan, read.getContainer()))
    return true;
  if (SmallVector<OpOperand *, 2> incoming = getIncoming(value); !incoming.empty())
    return llvm::any_of(incoming, [&](OpOperand *each) { return follow(each->get()); });
  return llvm::any_of(value.getDefiningOp()->getOperands(), follow);
}

/// Whether a write's subscript follows the loop's index, as a column's does.
static bool hasOwnParts(Loop scan, ArrayRef<Access> accesses) {
  return llvm::any_of(accesses, [&](const Access &access) {
    return access.writes && access.indices && llvm::any_of(*access.indices, [&](Value index) {
             return Linear::of(index).coefficient(scan.index()) != 0;
           });
  });
}

/// Whether the iterations surely share an element that they write.
static bool collides(Loop scan, ArrayRef<Access> accesses) {
  return llvm::any_of(accesses, [&](const Access &access) {
    DenseSet<Value> seen;
    return access.writes && access.indices && llvm::none_of(*access.indices, [&](Value index) {
             return mayBeDistinct(index, scan, seen);
           });
  });
}

/// Whether every write stores what is computed from the container's old elements. With `onlyTotals`
/// that must be by sums and extrema alone.
static bool isBuiltUp(ArrayRef<Access> accesses, bool onlyTotals) {
  llvm::SetVector<Value> derived;
  for (const Access &access : accesses)
    derived.insert_range(access.op->getResults());
  for (unsigned next = 0; next < derived.size(); ++next)
    for (OpOperand &use : Value(derived[next]).getUses()) {
      SmallVector<Value, 2> joins = getOutgoing(use);
      derived.insert_range(joins);
      if (joins.empty() &&
          (!onlyTotals ||
           isa<arith::AddFOp, arith::AddIOp, arith::SubFOp, arith::SubIOp, arith::MinNumFOp,
               arith::MinSIOp, arith::MaxNumFOp, arith::MaxSIOp, arith::SelectOp>(use.getOwner())))
        derived.insert_range(use.getOwner()->getResults());
    }
  return llvm::all_of(accesses, [&](const Access &access) {
    return access.reads || derived.contains(cast<WriteOp>(access.op).getValue());
  });
}

/// Whether `op` may run after `loop` while the container lives.
static bool mayFollow(Operation *op, Loop loop, Value container) {
  Operation *first = container.getParentBlock()->findAncestorOpInBlock(*op);
  return !first->isBeforeInBlock(container.getParentBlock()->findAncestorOpInBlock(**loop));
}

/// Gives each iteration of these scans, inner ones first, a copy of the container.
static LogicalResult privatizeWorkArray(Value container, ArrayRef<Loop> scans) {
  auto transient = container.getDefiningOp<TransientOp>();
  if (!transient)
    return refuseAssumption(scans.front(), container)
           << "is an argument, and the iterations write the same elements of it; make it a local "
              "array, or give each iteration elements of its own";
  bool isSetOutside = false;
  for (const Access &access : getAccessesTo(container)) {
    if (llvm::any_of(scans, [&](Loop scan) { return scan->isAncestor(access.op); }))
      continue;
    isSetOutside |= access.writes;
    for (Loop scan : scans)
      if (access.reads && mayFollow(access.op, scan, container)) {
        InFlightDiagnostic error = refuseAssumption(scan, container);
        error << "is written at the same elements by the iterations, and read after the loop; use "
                 "another array there, or give each iteration elements of its own";
        error.attachNote(access.op->getLoc()) << "it is read here";
        return error;
      }
  }
  for (Loop scan : scans) {
    OpBuilder builder = OpBuilder::atBlockBegin(scan.body());
    Value copy = builder.clone(*transient)->getResult(0);
    replaceInside(scan, container, copy);
    if (isSetOutside)
      copyElements(builder, scan->getLoc(), container, copy);
  }
  return success();
}

static LogicalResult separateArrays(ArrayRef<Loop> scans) {
  llvm::MapVector<Value, SmallVector<Loop>> work;
  bool isRefused = false;
  for (Loop scan : scans)
    for (auto &[container, accesses] : groupAccesses(scan)) {
      if (hasOwnParts(scan, accesses) ||
          !findHazard(accesses, accesses, scan->getBlock(), Order{scan, scan, Order::Later}) ||
          reduceUpdates(accesses))
        continue;
      // Subscripts from the data are taken as distinct, unless they look like a histogram's.
      bool isShared = collides(scan, accesses);
      if (isBuiltUp(accesses, /*onlyTotals=*/!isShared)) {
        refuseAssumption(scan, container)
            << "is built up from one iteration to the next; update each element once in an "
               "iteration, by a sum, MIN or MAX, and use it only after the loop";
        isRefused = true;
      } else if (isShared) {
        work[container].push_back(scan);
      }
    }
  for (auto &[container, users] : work)
    isRefused |= failed(privatizeWorkArray(container, users));
  return failure(isRefused);
}

/// The scan's results and carried values must be unused.
static void replaceWithMap(Loop scan) {
  OpBuilder builder(*scan);
  Loop map = createLoop(builder, /*isMap=*/true, scan, scan.lower(), scan.upper(), scan.step());
  scan.index().replaceAllUsesWith(map.index());
  builder.setInsertionPointToStart(map.body());
  moveBody(scan.body(), builder);
  scan->erase();
  if (map.constantStep() == -1 && !mayFail(*map) && !hasOrderedReduction(getAccesses(*map)))
    reverseLoop(map);
}

namespace {
struct AssumeParallel : impl::AssumeParallelPassBase<AssumeParallel> {
  using Base::Base;

  bool isNamed(Loop loop) {
    return loop.label().equals_insensitive(loopName) ||
           getVariable(loop).equals_insensitive(loopName);
  }

  /// Inner ones first.
  SmallVector<Loop> findScans() {
    SmallVector<Loop> scans;
    getOperation().walk([&](ScanOp scan) {
      if (isNamed(Loop(scan)))
        scans.emplace_back(scan);
    });
    return scans;
  }

  LogicalResult checkName() {
    SmallVector<Loop> loops = getLoops(getOperation());
    if (llvm::any_of(loops, [&](Loop loop) { return isNamed(loop); }))
      return success();
    llvm::SetVector<StringRef> variables;
    variables.insert_range(llvm::map_range(loops, getVariable));
    return emitError(UnknownLoc::get(&getContext()))
           << "cannot take '" << loopName << "' as parallel: no loop has that variable or label; "
           << "the loops are over " << (loops.empty() ? "nothing" : llvm::join(variables, ", "))
           << ", and --emit=loops shows their labels";
  }

  /// That pass takes a count or a flag past the level loops too, which keeps the columns apart.
  LogicalResult reduceInPlace(ModuleOp module) {
    ScopedDiagnosticHandler quiet(&getContext(), [](Diagnostic &diagnostic) {
      return success(diagnostic.getSeverity() == DiagnosticSeverity::Remark);
    });
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createReduceInPlacePass());
    return runPipeline(passes, module);
  }

  LogicalResult apply(ModuleOp module) {
    if (failed(checkName()) || failed(reduceInPlace(module)))
      return failure();
    bool promoted = false;
    SmallVector<Loop> scans = findScans();
    for (Loop scan : llvm::reverse(scans))
      promoted |= promoteArguments(scan);
    if (promoted)
      normalize(module);

    privatizeStaleScalars(findScans());
    bool isRefused = failed(separateArrays(findScans()));
    normalize(module);

    for (Loop scan : findScans())
      if (failed(detachResults(scan)))
        isRefused = true;
      else
        replaceWithMap(scan);
    if (!isRefused)
      normalize(module);
    module.walk([&](WriteOp write) {
      if (write.getReduction() && write.getIndices().empty() &&
          llvm::any_of(getEnclosingLoops(write), [&](Loop loop) { return isNamed(loop); }))
        write->setAttr(kVouchedAttr, UnitAttr::get(&getContext()));
    });
    return failure(isRefused);
  }

  void runOnOperation() override {
    if (failed(apply(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
