// Maps: as plain loops, in vectors, and dealt to threads.
#include "codegen/cpu/VectorEmitter.h"

#include "codegen/cpu/Prepare.h"
#include "codegen/lowering/Reductions.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace graupel::cpu {

/// A body of at most so many operations is emitted twice: without a mask for whole vectors, and
/// with one for the tail. In a larger one the mask costs little, and a copy costs compile time.
static constexpr unsigned kLargestCopiedBody = 300;

static bool isWorthCopying(sdf::MapOp op) {
  unsigned size = 0;
  op.walk([&](Operation *nested) { size += isa<arith::ConstantOp>(nested) ? 0 : 1; });
  return size <= kLargestCopiedBody;
}

void VectorEmitter::emitMapBody(sdf::MapOp op) {
  llvm::SaveAndRestore restore(iteration, iteration ? iteration : get(op.getIndices().front()));
  emitBlock(*op.getBody(), mask);
}

/// Emits the loops over this index and the later ones.
void VectorEmitter::emitMap(sdf::MapOp op, unsigned dimension) {
  if (dimension == op.getRank())
    return emitMapBody(op);
  Value lower = op.getLowers()[dimension];
  Value upper = op.getUppers()[dimension];
  Value step = op.getSteps()[dimension];
  if (op.getVector() && dimension + 1 == op.getRank()) {
    Range range = getRange(lower, upper, step);
    return emitRow(op, range, b.getInt64(0), range.count);
  }
  emitLoop(op.getIndices()[dimension], lower, upper, step, {},
           [&](Values &) { emitMap(op, dimension + 1); });
}

/// Runs one vector of the last index, after `counter` iterations of it.
void VectorEmitter::emitVector(sdf::MapOp op, const Range &range, llvm::Value *counter,
                               llvm::Value *active) {
  llvm::SaveAndRestore restoreLanes(lanes, countLanes(active));
  llvm::SaveAndRestore restoreMask(mask, active);
  vectorNumber = b.CreateAdd(b.CreateUDiv(counter, b.getInt64(lanes)), b.getInt64(1));
  llvm::Value *first = getIndex(range, counter).value;
  llvm::Value *offsets = b.CreateMul(b.laneNumbers(lanes), b.spread(range.step, lanes));
  Lanes index = {b.CreateAdd(b.spread(first, lanes), offsets)};
  if (auto *step = dyn_cast<llvm::ConstantInt>(range.step)) {
    index.first = first;
    index.stride = step->getSExtValue();
  }
  scalars[op.getIndices().back()] = index;
  if (!kernel.mayFail.contains(op))
    return emitMapBody(op);

  failedLane = b.allocate(b.getInt64Ty(), "failed.lane", llvm::Align(8));
  failedSite = b.allocate(b.getPtrTy(), "failed.site", llvm::Align(8));
  b.CreateStore(b.getInt64(lanes), failedLane);
  llvm::SaveAndRestore restore(iteration, iteration ? iteration : get(op.getIndices().front()));
  emitMapBody(op);
  llvm::Value *lane = b.CreateLoad(b.getInt64Ty(), failedLane);
  returnIf(b.CreateICmpNE(lane, b.getInt64(lanes)),
           [&] { reportFailure(b.CreateLoad(b.getPtrTy(), failedSite), lane); });
}

/// Runs the iterations begin..end-1 of the last index, counted from 0.
void VectorEmitter::emitRow(sdf::MapOp op, const Range &range, llvm::Value *begin,
                            llvm::Value *end) {
  auto width = static_cast<unsigned>(op.getVector().value_or(1));
  if (width == 1) {
    b.count(begin, end, 1, {}, [&](llvm::Value *counter, Values &) {
      scalars[op.getIndices().back()] = getIndex(range, counter);
      emitMapBody(op);
    });
    return;
  }

  auto emitMasked = [&](llvm::Value *counter) {
    llvm::Value *left = b.CreateSub(end, counter);
    if (64 * width > kernel.target.vectorBits())
      left = b.CreateTrunc(b.smin(left, b.getInt64(width)), b.getInt32Ty());
    llvm::Value *limit = b.spread(left, width);
    llvm::Value *numbers = b.CreateTrunc(b.laneNumbers(width), limit->getType());
    emitVector(op, range, counter, b.CreateICmpSLT(numbers, limit));
    return Values();
  };
  if (!isWorthCopying(op)) {
    b.count(begin, end, width, {}, [&](llvm::Value *counter, Values &) { emitMasked(counter); });
    return;
  }
  llvm::Value *tail = b.CreateSub(end, b.CreateAnd(b.CreateSub(end, begin), width - 1));
  b.count(begin, tail, width, {}, [&](llvm::Value *counter, Values &) {
    emitVector(op, range, counter, b.spread(b.getTrue(), width));
  });
  b.choose(b.CreateICmpSLT(tail, end), [&] { return emitMasked(tail); }, [] { return Values(); });
}

/// A work item is one vector of the last index, or one iteration if there are no vectors.
llvm::Value *VectorEmitter::countItemsInRow(sdf::MapOp op, const Range &last) {
  uint64_t width = op.getVector().value_or(1);
  return b.CreateUDiv(b.CreateAdd(last.count, b.getInt64(width - 1)), b.getInt64(width));
}

/// Runs the work items begin..end-1, a row at a time.
void VectorEmitter::emitItems(sdf::MapOp op, llvm::Value *begin, llvm::Value *end) {
  SmallVector<Range> ranges;
  for (auto [lower, upper, step] : llvm::zip(op.getLowers(), op.getUppers(), op.getSteps()))
    ranges.push_back(getRange(lower, upper, step));
  Range last = ranges.pop_back_val();
  auto emitPart = [&](llvm::Value *from, llvm::Value *to) {
    llvm::Value *width = b.getInt64(op.getVector().value_or(1));
    llvm::Value *first = b.CreateMul(from, width);
    emitRow(op, last, first, b.smin(b.CreateMul(to, width), last.count));
  };
  if (ranges.empty())
    return emitPart(begin, end);

  llvm::Value *perRow = countItemsInRow(op, last);
  returnIf(b.CreateICmpSGE(begin, end));
  b.repeat({begin}, [&](Values &state) {
    llvm::Value *&item = state.front();
    llvm::Value *row = b.CreateUDiv(item, perRow);
    for (size_t dimension : llvm::reverse(llvm::seq(ranges.size()))) {
      const Range &range = ranges[dimension];
      scalars[op.getIndices()[dimension]] = getIndex(range, b.CreateURem(row, range.count));
      row = b.CreateUDiv(row, range.count);
    }
    llvm::Value *from = b.CreateURem(item, perRow);
    llvm::Value *rowEnd = b.CreateAdd(item, b.CreateSub(perRow, from));
    llvm::Value *next = b.smin(rowEnd, end);
    emitPart(from, b.CreateAdd(from, b.CreateSub(next, item)));
    item = next;
    return b.CreateICmpSLT(item, end);
  });
}

/// Runs one thread's share of the work items. It reduces into scalars of its own, and combines each
/// with the shared one at its end. Shared elements of arrays are updated as it goes.
void VectorEmitter::emitShare(sdf::MapOp op, llvm::Value *begin, llvm::Value *end) {
  SmallVector<std::tuple<Value, Container, sdf::Reduction>, 0> scalarTotals;
  for (const auto &[total, sites] : lowering::findAccumulations(op)) {
    std::optional<sdf::Reduction> reduction = getSharedReduction(op, total, sites);
    if (!reduction)
      continue;
    Container &own = containers[total];
    own.isContended = !own.extents.empty();
    if (own.isContended)
      continue;
    scalarTotals.emplace_back(total, own, *reduction);
    own.base = b.allocate(own.stored, "part", llvm::Align(8));
    b.CreateStore(getIdentity(*reduction, own.stored), own.base);
  }
  emitItems(op, begin, end);
  for (const auto &[total, shared, reduction] : scalarTotals)
    Access(b, shared, {}, nullptr)
        .reduceAtomically(reduction, b.CreateLoad(shared.stored, containers[total].base));
}

/// A graupel_task that passes the fields of its closure on to `body`, after its own arguments.
static llvm::Function *createTask(llvm::Function *body, llvm::StructType *closure,
                                  const Target &target) {
  ArrayRef<llvm::Type *> types = body->getFunctionType()->params();
  auto *task = llvm::Function::Create(
      llvm::FunctionType::get(body->getReturnType(), {types[0], types[0], types[1], types[2]},
                              false),
      llvm::Function::InternalLinkage, body->getName() + ".task", body->getParent());
  Builder b(task, target);
  Values arguments = {task->getArg(0), task->getArg(2), task->getArg(3)};
  for (auto [field, type] : llvm::enumerate(closure->elements()))
    arguments.push_back(b.CreateLoad(type, b.CreateStructGEP(closure, task->getArg(1), field)));
  b.CreateCall(body, arguments);
  b.CreateRetVoid();
  return task;
}

void VectorEmitter::emitThreads(sdf::MapOp op) {
  llvm::Value *items = b.getInt64(1);
  for (unsigned d : llvm::seq(op.getRank())) {
    Range range = getRange(op.getLowers()[d], op.getUppers()[d], op.getSteps()[d]);
    items = b.CreateMul(items, d + 1 == op.getRank() ? countItemsInRow(op, range) : range.count);
  }
  uint64_t grain = llvm::divideCeil(op.getThreads().value_or(1), op.getVector().value_or(1));

  auto deal = [&](llvm::Function *body, const Values &arguments) {
    constexpr unsigned kTaskArguments = 3;
    auto *type = llvm::StructType::get(
        b.getContext(), body->getFunctionType()->params().drop_front(kTaskArguments));
    llvm::Value *closure = b.allocate(type, "closure", llvm::Align(16));
    for (auto [field, value] : llvm::enumerate(llvm::drop_begin(arguments, kTaskArguments)))
      b.CreateStore(value, b.CreateStructGEP(type, closure, field));
    llvm::Value *task = createTask(body, type, kernel.target);
    returnIf(b.CreateIsNotNull(b.callExternal("graupel_rt_parallel", b.getInt32Ty(),
                                              {worker, task, closure, items, b.getInt64(grain)})));
  };
  llvm::SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op.getRegion(), inputs);
  emitOutlined(
      inputs.getArrayRef(), "map", {b.getInt64(0), items}, deal,
      [&](VectorEmitter &inner, const Values &share) { inner.emitShare(op, share[0], share[1]); });
}

} // namespace graupel::cpu
