// Values, straight-line code, and the functions that make up a kernel.
#include "codegen/cpu/VectorEmitter.h"

#include "codegen/cpu/Arithmetic.h"
#include "codegen/lowering/LineTables.h"
#include "ir/analysis/Resources.h"
#include "ir/analysis/Sensitivity.h"
#include "runtime/graupel_abi.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/Module.h"

using namespace mlir;

namespace graupel::cpu {

Kernel::Kernel(sdf::ProgramOp program, const Target &target, llvm::Module &module,
               lowering::Launcher launcher)
    : program(program), target(target), module(module), launcher(launcher),
      fastMath(sdf::isFastMath(program)), divergence(program),
      prefetches(choosePrefetches(program, divergence)),
      usesDouble(sdf::computesInDouble(program)) {
  program.walk([&](Operation *op) {
    if (auto map = dyn_cast<sdf::MapOp>(op))
      widest = std::max<unsigned>(widest, map.getVector().value_or(0));
    if (isa<sdf::FailOp>(op) || mayFail.contains(op))
      mayFail.insert_range(ArrayRef{op, op->getParentOp()});
  });
  assignSlots(*this);
}

VectorEmitter::VectorEmitter(Kernel &kernel, llvm::Function *function)
    : kernel(kernel), b(function, kernel.target), worker(function->getArg(0)) {
  function->setDoesNotThrow();
  b.SetCurrentDebugLocation(lowering::locate(kernel.program, kernel.program, *function));
}

Values VectorEmitter::get(ValueRange values) const {
  return llvm::map_to_vector<4>(values, [&](Value value) { return get(value); });
}

llvm::Value *VectorEmitter::getAs(Value model, llvm::Value *value) {
  return kernel.divergence.isVarying(model) ? b.spread(value, lanes) : value;
}

Values VectorEmitter::getAs(ValueRange models, const Values &values) {
  Values results;
  for (auto [model, value] : llvm::zip_equal(models, values))
    results.push_back(getAs(model, value));
  return results;
}

void VectorEmitter::bind(ValueRange names, const Values &values) {
  for (auto [name, value] : llvm::zip_equal(names, values))
    scalars[name] = {getAs(name, value)};
}

Values VectorEmitter::zeros(ValueRange models) {
  return llvm::map_to_vector<4>(models, [&](Value model) {
    return getAs(model, llvm::Constant::getNullValue(b.convert(model.getType())));
  });
}

void VectorEmitter::emit(Operation *op) {
  llvm::scope_exit restoreLine(
      [&, outer = b.getCurrentDebugLocation()] { b.SetCurrentDebugLocation(outer); });
  b.SetCurrentDebugLocation(lowering::locate(op, kernel.program, *b.function()));
  emitPrefetches(op);
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](sdf::MapOp map) { map.getThreads() ? emitThreads(map) : emitMap(map); })
      .Case([&](sdf::ScanOp scan) { emitScan(scan); })
      .Case([&](scf::IfOp branch) { emitIf(branch); })
      .Case([&](scf::WhileOp loop) { emitWhile(loop); })
      .Case([&](func::CallOp call) { emitLaunch(call); })
      .Case([&](sdf::FailOp fail) { emitFail(fail); })
      .Case([&](sdf::ReplyOp reply) { emitReply(reply); })
      .Case([&](sdf::TransientOp transient) { emitTransient(transient); })
      .Case([&](sdf::TableOp table) { emitTable(table); })
      .Case([&](sdf::WriteOp write) { emitWrite(write); })
      .Case([&](sdf::AppendOp append) { emitAppend(append); })
      .Case([&](sdf::ReadOp read) {
        bind(read.getResult(), {access(read.getContainer(), read.getIndices()).load()});
      })
      .Case([&](sdf::ExtentOp extent) {
        bind(extent.getResult(),
             {containers.at(extent.getContainer()).extents[extent.getDimension()]});
      })
      .Case([&](sdf::GuardOp guard) { bind(guard.getResult(), {get(guard.getCondition())}); })
      .Case([&](sdf::ChooseOp choose) {
        llvm::Value *measure = get(choose.getMeasure());
        llvm::Value *limit = llvm::ConstantInt::get(measure->getType(), choose.getLimit());
        bind(choose.getResult(), {b.CreateICmpSLT(measure, limit)});
      })
      .Case([&](sdf::LanesOp) {
        bind(op->getResults(), {mask ? b.countActive(mask) : b.getInt64(1)});
      })
      .Case([&](ub::PoisonOp) { bind(op->getResults(), zeros(op->getResults())); })
      .Case<sdf::ExpectOp, sdf::ShapeOp>([](Operation *) {})
      .Default([&](Operation *) { emitComputation(op); });
}

void VectorEmitter::emitLaunch(func::CallOp op) {
  SmallVector<lowering::LaunchOperand> operands;
  for (Value operand : op.getOperands()) {
    operands.push_back(containers.lookup(operand));
    if (!isa<sdf::ArrayType>(operand.getType()))
      operands.back().base = get(operand);
  }
  returnIf(kernel.launcher(b, worker, op.getCallee(), operands));
}

void VectorEmitter::emitComputation(Operation *op) {
  Values results;
  if (isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect())) {
    Values operands = get(op->getOperands());
    if (llvm::any_of(operands, countLanes))
      for (llvm::Value *&operand : llvm::drop_begin(operands, isa<arith::SelectOp>(op) ? 1 : 0))
        operand = b.spread(operand, lanes);
    results = emitArithmetic(b, op, operands, mask, kernel.fastMath && !sdf::isSensitive(op));
  }
  if (results.empty()) {
    if (!std::exchange(kernel.failed, true))
      emitError(op->getLoc()) << "cannot compile '" << op->getName()
                              << "': use sdf, arith, math, scf.if, scf.while and func.call";
    bind(op->getResults(), zeros(op->getResults()));
    return;
  }
  bind(op->getResults(), results);
  if (countLanes(results.front()) != 0)
    trackStride(op);
}

/// Follows integers that step evenly from lane to lane. A subscript that passes through 32 bits is
/// taken not to overflow there.
void VectorEmitter::trackStride(Operation *op) {
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::IndexCastOp, arith::ExtSIOp,
           arith::TruncIOp>(op) ||
      get(op->getResult(0))->getType()->getScalarSizeInBits() < 32)
    return;
  Values firsts;
  SmallVector<uint64_t, 2> strides;
  for (Value operand : op->getOperands()) {
    const Lanes &known = scalars.at(operand);
    firsts.push_back(countLanes(known.value) == 0 ? known.value : known.first);
    strides.push_back(known.stride);
  }
  if (llvm::is_contained(firsts, nullptr))
    return;

  uint64_t stride = strides[0];
  if (isa<arith::AddIOp>(op)) {
    stride += strides[1];
  } else if (isa<arith::SubIOp>(op)) {
    stride -= strides[1];
  } else if (isa<arith::MulIOp>(op)) {
    std::optional<int64_t> left = getConstantIntValue(op->getOperand(0));
    std::optional<int64_t> right = getConstantIntValue(op->getOperand(1));
    if (!left && !right)
      return;
    stride = strides[0] * right.value_or(0) + strides[1] * left.value_or(0);
  }
  Lanes &result = scalars[op->getResult(0)];
  result.first = emitArithmetic(b, op, firsts, nullptr, kernel.fastMath).front();
  result.stride = static_cast<int64_t>(stride);
}

void VectorEmitter::bindArguments() {
  for (BlockArgument argument : kernel.program.getArguments()) {
    auto field = [&](llvm::Type *type, size_t offset) {
      offset += argument.getArgNumber() * sizeof(graupel_value);
      return b.CreateLoad(type, b.CreatePtrAdd(b.function()->getArg(1), b.getInt64(offset)));
    };
    llvm::Value *data = field(b.getPtrTy(), offsetof(graupel_value, data));
    auto array = dyn_cast<sdf::ArrayType>(argument.getType());
    if (!array) {
      Type type = argument.getType();
      bind(argument, {type.isInteger(1) ? b.CreateIsNotNull(b.CreateLoad(b.getInt32Ty(), data))
                                        : b.CreateLoad(b.convert(type), data)});
      continue;
    }
    Container &container = containers[argument];
    container.base = data;
    container.element = container.stored = b.convert(array.getElementType());
    for (auto [dimension, extent] : llvm::enumerate(array.getShape())) {
      size_t offset = dimension * sizeof(int64_t);
      llvm::Value *one = b.getInt64(1);
      llvm::Value *declared = b.getInt64(extent);
      container.extents.push_back(
          ShapedType::isStatic(extent)
              ? declared
              : field(b.getInt64Ty(), offsetof(graupel_value, extent) + offset));
      container.strides.push_back(
          dimension == 0 ? one : field(b.getInt64Ty(), offsetof(graupel_value, stride) + offset));
    }
  }
}

/// Emits a value that is known at entry, after what it needs.
void VectorEmitter::emitOnDemand(Value value) {
  if (scalars.contains(value) || containers.contains(value))
    return;
  Operation *op = value.getDefiningOp();
  for (Value operand : op->getOperands())
    emitOnDemand(operand);
  emit(op);
}

void VectorEmitter::emitExpect(sdf::ExpectOp op) {
  for (Value operand : op->getOperands())
    emitOnDemand(operand);
  auto expect = [&] {
    unsigned argument = cast<BlockArgument>(op.getContainer()).getArgNumber();
    for (auto [dimension, first, last] : llvm::enumerate(op.getFirst(), op.getLast()))
      b.callExternal("graupel_rt_expect", b.getVoidTy(),
                     {worker, b.getInt32(argument), b.getInt32(dimension), get(first), get(last)});
    return Values();
  };
  b.choose(get(op.getCondition()), expect, [] { return Values(); });
}

void VectorEmitter::emitShapes() {
  auto declare = [&](Value container, size_t dimension, llvm::Value *extent) {
    unsigned argument = cast<BlockArgument>(container).getArgNumber();
    b.callExternal("graupel_rt_shape", b.getVoidTy(),
                   {worker, b.getInt32(argument), b.getInt32(dimension), extent});
  };
  for (Value argument : kernel.program.getArguments())
    if (auto array = dyn_cast<sdf::ArrayType>(argument.getType()))
      for (auto [dimension, extent] : llvm::enumerate(array.getShape()))
        if (ShapedType::isStatic(extent))
          declare(argument, dimension, b.getInt64(extent));
  for (auto shape : kernel.program.getBody()->getOps<sdf::ShapeOp>())
    for (auto [dimension, extent] : llvm::enumerate(shape.getExtents())) {
      emitOnDemand(extent);
      declare(shape.getContainer(), dimension, get(extent));
    }
}

void VectorEmitter::emitPlan() {
  bindArguments();
  emitShapes();
  for (auto expect : kernel.program.getBody()->getOps<sdf::ExpectOp>())
    emitExpect(expect);
  for (auto [transient, slot] : kernel.slots)
    if (!kernel.launcher && llvm::all_of(transient->getOperands(), sdf::isKnownAtEntry))
      emitReserve(cast<sdf::TransientOp>(transient), slot);
  b.CreateRetVoid();
}

void VectorEmitter::emitRun() {
  bindArguments();
  emitOutlined(
      SmallVector<Value>(kernel.program.getArguments()), "kernel", {},
      [&](llvm::Function *function, const Values &arguments) { b.CreateCall(function, arguments); },
      [&](VectorEmitter &inner, const Values &) {
        for (Operation &op : *kernel.program.getBody())
          inner.emit(&op);
      });
  b.CreateRetVoid();
}

/// Emits `body` in a function of its own, because only parameters can be `noalias`. They are the
/// worker, `extra`, and all that is not constant in `inputs`. `call` gets their values.
void VectorEmitter::emitOutlined(ArrayRef<Value> inputs, StringRef name, Values extra,
                                 function_ref<void(llvm::Function *, const Values &)> call,
                                 function_ref<void(VectorEmitter &, const Values &)> body) {
  auto forEachPart = [&](VectorEmitter &emitter, function_ref<void(llvm::Value *&)> visit) {
    for (Value input : inputs) {
      if (!isa<sdf::ArrayType>(input.getType())) {
        visit(emitter.scalars[input].value);
        continue;
      }
      Container &container = emitter.containers[input];
      visit(container.base);
      llvm::for_each(container.extents, visit);
      llvm::for_each(container.strides, visit);
    }
    if (emitter.iteration)
      visit(emitter.iteration);
  };
  Values arguments = {worker};
  arguments.append(extra);
  forEachPart(*this, [&](llvm::Value *&part) {
    if (!isa<llvm::Constant>(part))
      arguments.push_back(part);
  });

  auto types = llvm::map_to_vector(arguments, [](llvm::Value *value) { return value->getType(); });
  auto *function =
      llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), types, false),
                             llvm::Function::InternalLinkage, "graupel." + name, kernel.module);
  function->addFnAttr(llvm::Attribute::NoInline);
  VectorEmitter inner(kernel, function);
  inner.iteration = iteration;
  for (Value input : inputs) {
    if (!isa<sdf::ArrayType>(input.getType()))
      inner.scalars[input] = scalars.at(input);
    else
      (inner.containers[input] = containers.at(input)).isShared = true;
  }
  unsigned next = 1;
  for (llvm::Value *&value : extra)
    value = function->getArg(next++);
  forEachPart(inner, [&](llvm::Value *&part) {
    if (isa<llvm::Constant>(part))
      return;
    if (part->getType()->isPointerTy())
      function->addParamAttr(next, llvm::Attribute::NoAlias);
    part = function->getArg(next++);
  });
  body(inner, extra);
  inner.b.CreateRetVoid();
  call(function, arguments);
}

} // namespace graupel::cpu
