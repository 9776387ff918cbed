// Parameters, control flow and barriers.
#include "codegen/gpu/KernelEmitter.h"

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Settling.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/Iterations.h"
#include "runtime/guest/gpu/kernel.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using Compare = arith::CmpIPredicate;

namespace graupel::gpu {

KernelEmitter::KernelEmitter(Kernels &kernels, const Launch &launch, StringRef name, bool isNarrow)
    : kernels(kernels), launch(launch), isNarrow(isNarrow),
      b(ImplicitLocOpBuilder::atBlockEnd(UnknownLoc::get(kernels.module.getContext()),
                                         kernels.module.getBody())) {
  function = mlir::gpu::GPUFuncOp::create(b, name, b.getFunctionType({}, {}));
  function->setAttr(mlir::gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  function.setKnownBlockSizeAttr(
      b.getDenseI32ArrayAttr({static_cast<int32_t>(launch.threads), 1, 1}));
  b.setInsertionPointToStart(&function.front());
}

SmallVector<Value> KernelEmitter::run() {
  thread = mlir::gpu::ThreadIdOp::create(b, mlir::gpu::Dimension::x);
  block = mlir::gpu::BlockIdOp::create(b, mlir::gpu::Dimension::x);
  if (kernels.code.reports()) {
    failureWord = addParameter(LLVM::LLVMPointerType::get(b.getContext(), kGlobalSpace));
    launchNumber =
        arith::ShLIOp::create(b, addParameter(b.getI64Type()),
                              arith::ConstantIntOp::create(b, GRAUPEL_FAILURE_LAUNCH_SHIFT, 64));
    // What follows a failure may rely on its not having happened.
    Value word = LLVM::LoadOp::create(b, b.getI64Type(), failureWord);
    auto constant = [&](int64_t value) { return arith::ConstantIntOp::create(b, value, 64); };
    Value isOther = test(arith::XOrIOp::create(b, word, launchNumber), Compare::uge,
                         constant(int64_t{1} << GRAUPEL_FAILURE_LAUNCH_SHIFT));
    emitWhen(arith::AndIOp::create(b, isOther, test(word, Compare::ne, constant(-1))),
             [&] { emitExit(); });
  }
  require(launch.blocks);
  for (sdf::Literal predicate : launch.predicates) {
    require(predicate.value);
    Value isSkipped = arith::XOrIOp::create(b, get(predicate.value),
                                            arith::ConstantIntOp::create(b, predicate.holds, 1));
    emitWhen(isSkipped, [&] { emitExit(); });
  }
  for (Operation *op : launch.ops) {
    for (Value input : getInputs(op))
      require(input);
    op->walk([&](sdf::TransientOp transient) {
      if (Scratch scratch = launch.scratch.lookup(transient); scratch.buffer) {
        require(scratch.buffer);
        if (scratch.isAssumed)
          require(scratch.capacity);
      }
    });
    isUniform = launch.isCooperative();
    op->hasAttr(sdf::kBlockSizeAttr) ? emitGrid(cast<sdf::MapOp>(op)) : emit(op);
    isUniform = false;
  }
  mlir::gpu::ReturnOp::create(b);
  function.setType(b.getFunctionType(function.front().getArgumentTypes(), {}));
  declareAliases();
  return inputs;
}

KernelEmitter::Values KernelEmitter::get(ValueRange range) const {
  return llvm::map_to_vector<4>(range, [&](Value value) { return get(value); });
}

Value KernelEmitter::addParameter(Type type) {
  return function.front().addArgument(type, b.getLoc());
}

/// Whether the host's math library would take part in a value, and give other bits than a device's.
static bool usesMathLibrary(Value value) {
  llvm::SetVector<Operation *> ops;
  auto add = [&](Value input) {
    if (Operation *op = input.getDefiningOp(); op && isMemoryEffectFree(op))
      ops.insert(op);
  };
  add(value);
  bool found = false;
  for (unsigned next = 0; next < ops.size() && !found; ++next) {
    ops[next]->walk([&](Operation *op) { found |= isa<math::MathDialect>(op->getDialect()); });
    llvm::for_each(getInputs(ops[next]), add);
  }
  return found;
}

/// Makes a value from outside the launch available.
void KernelEmitter::require(Value value) {
  if (values.contains(value) || containers.contains(value))
    return;
  Operation *op = value.getDefiningOp();
  if (Value variable = kernels.partition.stored.lookup(value)) {
    require(variable);
    return values.map(value, load(variable, getAddress(variable, {})));
  }
  if (kernels.partition.onDevice.contains(value) ||
      isa_and_present<sdf::TableOp, arith::ConstantOp, ub::PoisonOp>(op) ||
      (isa<FloatType>(value.getType()) && usesMathLibrary(value))) {
    for (Value input : getInputs(op))
      require(input);
    return emit(op);
  }
  inputs.push_back(value);
  Type type = value.getType();
  if (isa<sdf::ArrayType>(type))
    return addContainer(value);
  bool isSmall = type.isInteger() && type.getIntOrFloatBitWidth() < 32;
  values.map(value, convert(addParameter(isSmall ? b.getI32Type() : type), type));
}

void KernelEmitter::emitWhen(Value condition, function_ref<void()> body) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(scf::IfOp::create(b, condition, /*withElseRegion=*/false).thenBlock());
  body();
}

void KernelEmitter::emitFor(Value first, Value end, Value step, function_ref<void(Value)> body) {
  OpBuilder::InsertionGuard guard(b);
  auto loop = scf::ForOp::create(b, first, end, step);
  b.setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

void KernelEmitter::emit(Operation *op) {
  if (isUniform && (op->getNumRegions() == 0 || op->hasAttr(sdf::kInBlockAttr)))
    synchronizeBefore(op);
  auto once = [&](function_ref<void()> body) {
    isUniform ? emitWhen(test(thread, Compare::eq, number(0)), body) : body();
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](sdf::MapOp map) { emitMap(map, 0); })
      .Case([&](sdf::ScanOp scan) { emitScan(scan); })
      .Case<scf::IfOp, scf::WhileOp>([&](Operation *) { emitRegions(op); })
      .Case([&](sdf::FailOp fail) { emitFail(FailureSite(fail), fail.getValues()); })
      .Case([&](sdf::ReplyOp reply) { emitReply(reply); })
      .Case([&](sdf::TransientOp transient) { emitTransient(transient); })
      .Case([&](sdf::TableOp table) { emitTable(table); })
      .Case([&](sdf::ReadOp read) { emitRead(read); })
      .Case([&](sdf::WriteOp write) { once([&] { emitWrite(write); }); })
      .Case([&](sdf::AppendOp append) { once([&] { emitAppend(append); }); })
      .Case([&](sdf::ExtentOp extent) {
        values.map(extent.getResult(),
                   containers.at(extent.getContainer()).extents[extent.getDimension()]);
      })
      .Case([&](sdf::GuardOp guard) { values.map(guard.getResult(), get(guard.getCondition())); })
      .Case([&](sdf::ChooseOp choose) {
        values.map(choose.getResult(), test(get(choose.getMeasure()), Compare::slt,
                                            number(choose.getLimitAttr().getInt())));
      })
      .Case([&](sdf::LanesOp lanes) { values.map(lanes.getResult(), number(1)); })
      .Case([&](ub::PoisonOp poison) {
        values.map(poison.getResult(),
                   arith::ConstantOp::create(b, cast<TypedAttr>(b.getZeroAttr(poison.getType()))));
      })
      .Default([&](Operation *) { b.clone(*op, values); });
}

KernelEmitter::Values KernelEmitter::emitBlock(Block &source) {
  for (Operation &op : source.without_terminator())
    emit(&op);
  return get(source.getTerminator()->getOperands());
}

void KernelEmitter::emitRegions(Operation *op) {
  Operation *copy = b.insert(op->cloneWithoutRegions(values));
  OpBuilder::InsertionGuard guard(b);
  const Touched before = touched;
  Touched after = before;
  for (auto [from, to] : llvm::zip(op->getRegions(), copy->getRegions()))
    for (Block &source : from) {
      Block *target = b.createBlock(&to);
      for (BlockArgument argument : source.getArguments())
        values.map(argument, target->addArgument(argument.getType(), b.getLoc()));
      touched = before;
      emitBlock(source);
      if (isa<scf::WhileOp>(op))
        synchronizeRepeats(op);
      b.clone(*source.getTerminator(), values);
      after.read.insert_range(touched.read);
      after.written.insert_range(touched.written);
    }
  touched = after;
}

Value KernelEmitter::countIterations(sdf::Loop loop) {
  return buildTripCount(b, get(loop.lower()), get(loop.upper()), get(loop.step()));
}

void KernelEmitter::bindIndex(sdf::Loop loop, Value counter) {
  Value offset = b.createOrFold<arith::MulIOp>(counter, get(loop.step()));
  values.map(loop.index(), arith::AddIOp::create(b, get(loop.lower()), offset));
}

void KernelEmitter::emitScan(sdf::ScanOp op) {
  Value count = countIterations(sdf::Loop(op));
  Value idle = countIdleIterations(op);
  const Touched before = touched;
  auto iterate = [&](Value counter, ValueRange carried) {
    bindIndex(sdf::Loop(op), counter);
    values.map(op.getCarried(), carried);
    Values next = emitBlock(*op.getBody());
    synchronizeRepeats(op);
    return next;
  };
  std::optional<sdf::Settling> settling = isUniform ? std::nullopt : sdf::findSettling(op);
  Values state = get(op.getInits());
  OpBuilder::InsertionGuard guard(b);
  if (settling) {
    state.push_back(idle);
    auto loop = scf::WhileOp::create(b, ValueRange(state).getTypes(), state, nullptr, nullptr);
    b.setInsertionPointToStart(loop.getBeforeBody());
    ValueRange now = loop.getBeforeArguments();
    Value works = arith::XOrIOp::create(
        b, now[settling->position], arith::ConstantOp::create(b, b.getBoolAttr(settling->value)));
    Value remains = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, now.back(), count);
    scf::ConditionOp::create(b, arith::AndIOp::create(b, works, remains), now);
    b.setInsertionPointToStart(loop.getAfterBody());
    now = loop.getAfterArguments();
    state = iterate(now.back(), now.drop_back());
    state.push_back(arith::AddIOp::create(b, now.back(), number(1)));
    scf::YieldOp::create(b, state);
    values.map(op.getResults(), loop.getResults().drop_back());
  } else {
    auto loop = scf::ForOp::create(b, idle, count, number(1), state,
                                   [](OpBuilder &, Location, Value, ValueRange) {});
    b.setInsertionPointToStart(loop.getBody());
    scf::YieldOp::create(b, iterate(loop.getInductionVar(), loop.getRegionIterArgs()));
    values.map(op.getResults(), loop.getResults());
  }
  touched.read.insert_range(before.read);
  touched.written.insert_range(before.written);
}

void KernelEmitter::emitMapBody(sdf::MapOp op) {
  llvm::SaveAndRestore restore(iteration, iteration ? iteration : get(op.getIndices().front()));
  const Touched before = touched;
  emitBlock(*op.getBody());
  synchronizeRepeats(op);
  touched.read.insert_range(before.read);
  touched.written.insert_range(before.written);
}

/// Emits the loops over this index and the later ones. Threads share only the last.
void KernelEmitter::emitMap(sdf::MapOp op, unsigned dimension) {
  if (dimension == op.getRank())
    return emitMapBody(op);
  bool isInBlock = op->hasAttr(sdf::kInBlockAttr);
  bool isShared = isInBlock && dimension + 1 == op.getRank();
  llvm::SaveAndRestore restore(isUniform, isUniform && !isInBlock);
  sdf::Loop loop(op, dimension);
  Value count = countIterations(loop);
  Value first = isShared ? thread : number(0);
  auto body = [&](Value counter) {
    bindIndex(loop, counter);
    emitMap(op, dimension + 1);
  };
  if (isShared && sdf::getMostIterations(loop).value_or(INT64_MAX) <= launch.threads)
    return emitWhen(test(thread, Compare::slt, count), [&] { body(thread); });
  emitFor(first, count, number(isShared ? launch.threads : 1), body);
}

/// Numbers the iterations with the last index fastest, and deals them to threads or to blocks.
void KernelEmitter::emitGrid(sdf::MapOp op) {
  Values counts;
  Value total = number(1);
  for (unsigned dimension : llvm::seq(op.getRank())) {
    counts.push_back(countIterations({op, dimension}));
    total = b.createOrFold<arith::MulIOp>(counts.back(), total);
  }
  auto body = [&](Value rest) {
    llvm::SaveAndRestore restore(rank, rest);
    for (unsigned dimension = op.getRank() - 1; dimension > 0; --dimension) {
      bindIndex({op, dimension}, arith::RemUIOp::create(b, rest, counts[dimension]));
      rest = arith::DivUIOp::create(b, rest, counts[dimension]);
    }
    bindIndex({op, 0}, rest);
    emitMapBody(op);
  };
  Value first = block;
  Value workers = get(launch.blocks);
  if (launch.shape == Launch::ThreadEach) {
    first =
        arith::AddIOp::create(b, thread, arith::MulIOp::create(b, block, number(launch.threads)));
    workers = arith::MulIOp::create(b, workers, number(launch.threads));
  }
  if (isNarrow && !launch.repeats)
    emitWhen(test(first, Compare::slt, total), [&] { body(first); });
  else
    emitFor(first, total, workers, body);
}

void KernelEmitter::synchronizeBefore(Operation *op) {
  sdf::Accesses own = sdf::getAccesses(op);
  if (llvm::any_of(own, [&](const sdf::Access &access) {
        return touched.written.contains(access.container) ||
               (access.writes && touched.read.contains(access.container));
      })) {
    mlir::gpu::BarrierOp::create(b);
    touched = {};
  }
  for (const sdf::Access &access : own)
    (access.writes ? touched.written : touched.read).insert(access.container);
}

/// Ends an iteration, so that the next may take for granted that nothing has been touched.
void KernelEmitter::synchronizeRepeats(Operation *loop) {
  if (!isUniform || (touched.read.empty() && touched.written.empty()) ||
      wouldOpBeTriviallyDead(loop))
    return;
  mlir::gpu::BarrierOp::create(b);
  touched = {};
}

void KernelEmitter::emitExit() {
  if (!kernels.module.lookupSymbol(kExitFunction)) {
    auto top = OpBuilder::atBlockBegin(kernels.module.getBody());
    auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()), {});
    LLVM::LLVMFuncOp::create(top, b.getLoc(), kExitFunction, type);
  }
  LLVM::CallOp::create(b, TypeRange(), kExitFunction, ValueRange());
}

/// An integer, or the bits of a double.
Value KernelEmitter::toWord(Value value) {
  if (!isa<FloatType>(value.getType()))
    return convert(value, b.getI64Type());
  if (!value.getType().isF64())
    value = arith::ExtFOp::create(b, b.getF64Type(), value);
  return arith::BitcastOp::create(b, b.getI64Type(), value);
}

Value KernelEmitter::getWordAddress(unsigned position) {
  return LLVM::GEPOp::create(b, failureWord.getType(), b.getI64Type(), failureWord,
                             ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(position)});
}

/// runtime/guest/gpu/kernel.h describes the words.
void KernelEmitter::emitFail(const FailureSite &site, ValueRange operands) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, value, 64);
  };
  Value key = rank ? arith::MinUIOp::create(b, toWord(rank), constant(UINT32_MAX)) : constant(0);
  unsigned position = 0;
  auto lower = [&](int64_t shift, Value rest) {
    Value word = arith::OrIOp::create(b, arith::ShLIOp::create(b, key, constant(shift)), rest);
    LLVM::AtomicRMWOp::create(b, LLVM::AtomicBinOp::umin, getWordAddress(position++), word,
                              LLVM::AtomicOrdering::monotonic);
  };
  const std::vector<FailureSite> &sites = kernels.code.failures;
  lower(GRAUPEL_FAILURE_MESSAGE_BITS,
        arith::OrIOp::create(b, launchNumber, constant(llvm::find(sites, site) - sites.begin())));
  Values words = {iteration ? toWord(iteration) : constant(INT64_MIN)};
  for (Value operand : operands)
    words.push_back(toWord(get(operand)));
  for (Value word : words) {
    lower(32, arith::AndIOp::create(b, word, constant(UINT32_MAX)));
    lower(32, arith::ShRUIOp::create(b, word, constant(32)));
  }
  emitExit();
}

void KernelEmitter::emitReply(sdf::ReplyOp op) {
  unsigned position = 1 + (2 * kernels.code.failureValues);
  for (Value operand : op.getValues())
    LLVM::StoreOp::create(b, toWord(get(operand)), getWordAddress(position++));
}

} // namespace graupel::gpu
