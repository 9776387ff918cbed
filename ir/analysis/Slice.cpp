#include "ir/analysis/Slice.h"

#include "ir/dialect/Fallback.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
namespace graupel::sdf {

/// Whether the read may see the write: it follows in one block, or in a later turn of a loop.
static bool mayReach(const Access &write, const Access &read) {
  Operation *scope = Value(read.container).getParentBlock()->getParentOp();
  bool isInnermost = true;
  for (Operation *op = read.op; op != scope; op = op->getParentOp()) {
    Block *block = op->getBlock();
    Operation *other = block->findAncestorOpInBlock(*write.op);
    if (!other)
      continue;
    if (std::exchange(isInnermost, false) && other->isBeforeInBlock(op) &&
        findHazard(write, read, block))
      return true;
    if (other != op)
      continue;
    if (isa<scf::WhileOp>(op) && findHazard(write, read, block))
      return true;
    if (isa<ScanOp>(op) && findHazard(write, read, block, Order{op, op, Order::Later}))
      return true;
  }
  return false;
}

Slice::Slice(Kind kind, ValueRange roots) : kind(kind) {
  values.insert_range(roots);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (unsigned next = 0; next < values.size(); ++next) {
    if (auto result = dyn_cast<OpResult>(values[next]))
      followResult(result);
    else
      followArgument(cast<BlockArgument>(values[next]));
  }
}

/// Adds what decides whether, and how often, the regions of `op` run.
void Slice::addControl(Operation *op) {
  if (kind != Influences)
    return;
  if (auto branch = dyn_cast<scf::IfOp>(op))
    values.insert(branch.getCondition());
  else if (auto loop = dyn_cast<scf::WhileOp>(op))
    values.insert(loop.getConditionOp().getCondition());
  else
    values.insert_range(op->getOperands().drop_back(op->getNumResults()));
}

void Slice::addWrite(Operation *write, Value container) {
  writes.insert(write);
  if (kind == Influences)
    values.insert_range(write->getOperands());
  else if (auto plain = dyn_cast<WriteOp>(write))
    values.insert(plain.getValue());
  for (Operation *op = write->getParentOp(); op != container.getParentBlock()->getParentOp();
       op = op->getParentOp())
    addControl(op);
}

void Slice::followRead(ReadOp read) {
  Value container = read.getContainer();
  Accesses accesses = getAccessesTo(container);
  // A fallback runs in place of the rest of the program.
  llvm::erase_if(accesses, [](const Access &access) { return isFallback(access.op); });
  auto isKnown = [](const Access &access) { return isa<ReadOp, WriteOp, AppendOp>(access.op); };
  Operation *owner = container.getParentBlock()->getParentOp();
  bool hasOneName = isa<BlockArgument>(container)
                        ? isa<ProgramOp>(owner) || isFallback(owner)
                        : isa<TransientOp, TableOp>(container.getDefiningOp());
  if (!hasOneName || !llvm::all_of(accesses, isKnown)) {
    // A container that is handed on, as to a function, may be any other.
    read->getParentOfType<ModuleOp>().walk(
        [&](WriteOp write) { addWrite(write, write.getContainer()); });
    return;
  }
  Access own{read, container, read.getIndices(), /*reads=*/true, /*writes=*/false};
  for (const Access &access : accesses)
    if (access.writes && !writes.contains(access.op) && mayReach(access, own))
      addWrite(access.op, container);
}

void Slice::followResult(OpResult result) {
  Operation *op = result.getOwner();
  unsigned position = result.getResultNumber();
  if (isa<scf::IfOp, scf::WhileOp, ScanOp>(op))
    addControl(op);
  else if (kind == Influences && !isa<func::CallOp>(op))
    values.insert_range(op->getOperands());

  llvm::TypeSwitch<Operation *>(op)
      .Case([&](ReadOp read) { followRead(read); })
      .Case([&](scf::IfOp branch) {
        values.insert(branch.thenYield().getOperand(position));
        values.insert(branch.elseYield().getOperand(position));
      })
      .Case([&](scf::WhileOp loop) { values.insert(loop.getConditionOp().getArgs()[position]); })
      .Case([&](ScanOp scan) { values.insert(scan.getCarried()[position]); })
      .Case([&](func::CallOp call) {
        SymbolTable::lookupNearestSymbolFrom(call, call.getCalleeAttr())
            ->walk([&](func::ReturnOp exit) { values.insert(exit.getOperand(position)); });
      })
      .Case([&](arith::SelectOp) { values.insert_range(op->getOperands().drop_front()); })
      .Case<arith::MaxNumFOp, arith::NegFOp, math::AbsFOp, math::CopySignOp>(
          [&](auto) { values.insert_range(op->getOperands()); });
}

void Slice::followArgument(BlockArgument argument) {
  Operation *op = argument.getOwner()->getParentOp();
  unsigned position = argument.getArgNumber();
  if (auto function = dyn_cast<func::FuncOp>(op)) {
    op->getParentOp()->walk([&](func::CallOp call) {
      if (call.getCallee() == function.getName() && argument.getOwner()->isEntryBlock())
        values.insert(call.getOperand(position));
    });
    return;
  }
  if (!isa<scf::WhileOp, ScanOp, MapOp>(op))
    return;
  addControl(op);
  if (auto loop = dyn_cast<scf::WhileOp>(op); loop && argument.getOwner() == loop.getAfterBody()) {
    values.insert(loop.getConditionOp().getArgs()[position]);
  } else if (loop) {
    values.insert(loop.getInits()[position]);
    values.insert(loop.getYieldOp().getOperand(position));
  } else if (auto scan = dyn_cast<ScanOp>(op); scan && argument != scan.getIndex()) {
    values.insert(scan.getInits()[position - 1]);
    values.insert(scan.getYield()->getOperand(position - 1));
  }
}

} // namespace graupel::sdf
