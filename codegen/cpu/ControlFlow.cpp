// Branches, sequential loops and failure, whether the lanes agree or not.
#include "codegen/FailureSite.h"
#include "codegen/cpu/VectorEmitter.h"
#include "ir/analysis/Settling.h"
#include "ir/dialect/Fallback.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace graupel::cpu {

/// Runs a block with the given lanes, and returns its terminator's operands.
Values VectorEmitter::emitBlock(Block &block, llvm::Value *blockMask) {
  llvm::SaveAndRestore restoreMask(mask, blockMask);
  ValueRange yielded = block.getTerminator()->getOperands();
  Join end(b);
  // A lane that fails stops, with all above it. Those below go on, since they may yet fail first.
  auto dropFailedLanes = [&](Operation *cause) {
    if (lanes == 0 || !kernel.mayFail.contains(cause))
      return;
    llvm::Value *limit = b.spread(b.CreateLoad(b.getInt64Ty(), failedLane), lanes);
    mask = b.both(mask, b.CreateICmpULT(b.laneNumbers(lanes), limit));
    llvm::BasicBlock *stop = b.addBlock("stopped");
    llvm::BasicBlock *rest = b.addBlock("alive");
    b.CreateCondBr(b.any(mask), rest, stop);
    b.SetInsertPoint(stop);
    end.arrive(zeros(yielded));
    b.SetInsertPoint(rest);
  };
  if (!isa<scf::IfOp>(block.getParentOp()))
    dropFailedLanes(block.getParentOp());
  for (Operation &op : block.without_terminator()) {
    emit(&op);
    dropFailedLanes(&op);
  }
  end.arrive(get(yielded));
  return end.finish();
}

Values VectorEmitter::blend(llvm::Value *condition, const Values &onTrue, const Values &onFalse) {
  Values results;
  for (auto [first, second] : llvm::zip_equal(onTrue, onFalse))
    results.push_back(b.CreateSelect(condition, b.spread(first, lanes), b.spread(second, lanes)));
  return results;
}

static bool doesNoWork(Region &region) {
  return llvm::all_of(region.getOps(), [](Operation &op) {
    return isa<scf::YieldOp, arith::ConstantOp, ub::PoisonOp>(op);
  });
}

/// Each side runs if any lane takes it, and blends its results into those of the side before.
Values VectorEmitter::emitVaryingIf(scf::IfOp op) {
  llvm::Value *condition = get(op.getCondition());
  std::array<std::pair<Region *, llvm::Value *>, 2> sides = {
      {{&op.getThenRegion(), condition}, {&op.getElseRegion(), b.CreateNot(condition)}}};
  if (doesNoWork(op.getElseRegion()))
    std::swap(sides[0], sides[1]);

  Values results = zeros(op.getResults());
  for (const auto &side : sides) {
    Region &region = *side.first;
    if (region.empty())
      continue;
    llvm::Value *sideMask = b.both(mask, side.second);
    auto run = [&] {
      Values own = getAs(op.getResults(), emitBlock(region.front(), sideMask));
      return &side == sides.data() ? own : blend(side.second, own, results);
    };
    results = doesNoWork(region) ? run() : b.choose(b.any(sideMask), run, [&] { return results; });
  }
  return results;
}

void VectorEmitter::emitIf(scf::IfOp op) {
  // A fallback is as large as the kernel and seldom runs, so it is not worth optimising. Nothing
  // runs after it, so a failure need only leave its function.
  if (sdf::isFallback(op)) {
    llvm::SetVector<Value> inputs;
    getUsedValuesDefinedAbove(op->getRegions(), inputs);
    return emitOutlined(
        inputs.getArrayRef(), "fallback", {},
        [&](llvm::Function *function, const Values &arguments) {
          function->addFnAttr(llvm::Attribute::OptimizeNone);
          b.CreateCall(function, arguments);
        },
        [&](VectorEmitter &inner, const Values &) { inner.emitBlock(*op.thenBlock(), nullptr); });
  }
  if (kernel.divergence.isVarying(op.getCondition()))
    return bind(op.getResults(), emitVaryingIf(op));
  auto run = [&](Region &region) {
    return region.empty() ? Values() : getAs(op.getResults(), emitBlock(region.front(), mask));
  };
  bind(op.getResults(), b.choose(
                            get(op.getCondition()), [&] { return run(op.getThenRegion()); },
                            [&] { return run(op.getElseRegion()); }));
}

/// The loop's state is its arguments, its results so far and, if lanes leave one by one, its mask.
void VectorEmitter::emitWhile(scf::WhileOp op) {
  bool diverges = kernel.divergence.isVarying(op.getConditionOp().getCondition());
  size_t count = op.getInits().size();
  Values start = getAs(op.getBeforeArguments(), get(op.getInits()));
  start.append(zeros(op.getResults()));
  if (diverges)
    start.push_back(mask);

  Values last = b.repeat(start, [&](Values &state) {
    llvm::Value *active = diverges ? state.pop_back_val() : mask;
    Values arguments(state.begin(), state.begin() + count);
    Values earlier(state.begin() + count, state.end());
    bind(op.getBeforeArguments(), arguments);
    Values passed = emitBlock(*op.getBeforeBody(), active);
    llvm::Value *again = passed.front();
    passed.erase(passed.begin());
    Values results = diverges ? blend(active, passed, earlier) : getAs(op.getResults(), passed);
    if (diverges) {
      active = b.CreateAnd(active, again);
      again = b.any(active);
    }
    auto advance = [&] {
      bind(op.getAfterArguments(), passed);
      return getAs(op.getBeforeArguments(), emitBlock(*op.getAfterBody(), active));
    };
    state = b.choose(again, advance, [&] { return arguments; });
    state.append(results);
    if (diverges)
      state.push_back(active);
    return again;
  });
  bind(op.getResults(), Values(ArrayRef(last).slice(count, op.getNumResults())));
}

VectorEmitter::Range VectorEmitter::getRange(Value lower, Value upper, Value step) {
  Values parts = get({lower, upper, step});
  if (llvm::any_of(parts, countLanes))
    for (llvm::Value *&part : parts)
      part = b.spread(part, lanes);
  llvm::Value *span = b.CreateAdd(b.CreateSub(parts[1], parts[0]), parts[2]);
  llvm::Value *count = b.divide(llvm::Instruction::SDiv, span, parts[2]);
  return {scalars.at(lower), get(step),
          b.smax(count, llvm::Constant::getNullValue(count->getType()))};
}

/// The index of the iteration that `counter` others precede.
Lanes VectorEmitter::getIndex(const Range &range, llvm::Value *counter) {
  llvm::Value *offset = b.CreateMul(b.spread(counter, countLanes(range.step)), range.step);
  llvm::Value *lower = b.spread(range.lower.value, countLanes(offset));
  Lanes index = {b.CreateAdd(lower, b.spread(offset, countLanes(lower)))};
  if (range.lower.first && countLanes(offset) == 0) {
    index.first = b.CreateAdd(range.lower.first, offset);
    index.stride = range.lower.stride;
  }
  return index;
}

/// If the lanes' ranges differ, it runs as often as the longest needs.
Values VectorEmitter::emitLoop(Value index, Value lower, Value upper, Value step,
                               const Values &inits, LoopBody body,
                               function_ref<llvm::Value *(const Values &)> goesOn) {
  Range range = getRange(lower, upper, step);
  llvm::Value *longest = b.largest(range.count, mask);
  bool together = kernel.divergence.endsTogether(lower, upper, step);
  if (together) {
    llvm::Value *span = b.CreateMul(b.CreateSub(longest, b.getInt64(1)), range.step);
    range.lower = {b.CreateSub(get(upper), span)};
  }
  auto iterate = [&](llvm::Value *counter, Values &carried) {
    Lanes current = getIndex(range, counter);
    current.value = getAs(index, current.value);
    scalars[index] = current;
    if (countLanes(range.count) == 0)
      return body(carried);
    llvm::Value *needed =
        together ? b.CreateSub(longest, counter) : b.CreateAdd(counter, b.getInt64(1));
    llvm::Value *runs = b.CreateICmpSGE(range.count, b.spread(needed, lanes));
    llvm::SaveAndRestore restoreMask(mask, b.both(mask, runs));
    Values before = carried;
    body(carried);
    carried = blend(runs, carried, before);
  };
  return b.count(b.getInt64(0), longest, 1, inits, iterate, goesOn);
}

void VectorEmitter::emitScan(sdf::ScanOp op) {
  Values inits = getAs(op.getCarried(), get(op.getInits()));
  auto body = [&](Values &carried) {
    bind(op.getCarried(), carried);
    carried = getAs(op.getCarried(), emitBlock(*op.getBody(), mask));
  };
  auto run = [&](function_ref<llvm::Value *(const Values &)> goesOn) {
    bind(op.getResults(),
         emitLoop(op.getIndex(), op.getLower(), op.getUpper(), op.getStep(), inits, body, goesOn));
  };
  std::optional<sdf::Settling> settling = sdf::findSettling(op);
  if (!settling)
    return run(nullptr);
  run([&, position = settling->position, value = settling->value](const Values &carried) {
    llvm::Value *works = value ? b.CreateNot(carried[position]) : carried[position];
    return countLanes(works) == 0 ? works : b.any(b.both(mask, works));
  });
}

/// Leaves the function, which is rare, after doing `before`.
void VectorEmitter::returnIf(llvm::Value *condition, function_ref<void()> before) {
  llvm::BasicBlock *leave = b.addBlock("leave");
  llvm::BasicBlock *rest = b.addBlock("stay");
  b.CreateCondBr(condition, leave, rest,
                 llvm::MDBuilder(b.getContext()).createUnlikelyBranchWeights());
  b.SetInsertPoint(leave);
  if (before)
    before();
  b.CreateRetVoid();
  b.SetInsertPoint(rest);
}

/// Returns the address of the words.
llvm::Value *VectorEmitter::storeReported(ValueRange values, llvm::Value *lane) {
  if (!reported)
    reported = b.allocate(llvm::ArrayType::get(b.getInt64Ty(), sdf::kMostReported), "reported",
                          llvm::Align(8));
  for (auto [position, operand] : llvm::enumerate(values)) {
    llvm::Value *value = b.lane(get(operand), lane);
    value = value->getType()->isIntegerTy()
                ? b.CreateIntCast(value, b.getInt64Ty(), !operand.getType().isInteger(1))
                : b.CreateFPCast(value, b.getDoubleTy());
    b.CreateStore(value, b.CreateConstGEP1_64(b.getInt64Ty(), reported, position));
  }
  return reported;
}

void VectorEmitter::reportFailure(llvm::Value *site, llvm::Value *lane) {
  llvm::Value *where = iteration ? b.lane(iteration, lane) : b.getInt64(INT64_MIN);
  b.callExternal("graupel_rt_fail", b.getVoidTy(), {worker, site, where, storeReported({}, lane)});
}

void VectorEmitter::emitFail(sdf::FailOp op) {
  llvm::Value *site = FailureSite(op).define(b.module());
  // Every active lane is below any that has failed before.
  llvm::Value *lane = lanes == 0 ? nullptr : b.lowestBit(b.maskBits(mask));
  storeReported(op.getValues(), lane);
  if (lanes == 0)
    return returnIf(b.getTrue(), [&] { reportFailure(site, nullptr); });
  b.CreateStore(lane, failedLane);
  b.CreateStore(site, failedSite);
}

void VectorEmitter::emitReply(sdf::ReplyOp op) {
  b.callExternal("graupel_rt_reply", b.getVoidTy(),
                 {worker, storeReported(op.getValues(), nullptr), b.getInt32(op.getNumOperands())});
}

} // namespace graupel::cpu
