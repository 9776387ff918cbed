#include "codegen/cpu/Builder.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace graupel::cpu {

unsigned countLanes(Value *value) {
  auto *vector = dyn_cast<FixedVectorType>(value->getType());
  return vector ? vector->getNumElements() : 0;
}

Type *shapedLike(Type *element, Value *model) { return model->getType()->getWithNewType(element); }

bool isFull(Value *mask) {
  auto *constant = dyn_cast<Constant>(mask);
  return constant != nullptr && constant->isAllOnesValue();
}

Builder::Builder(Function *function, const Target &target)
    : IRBuilder(BasicBlock::Create(function->getContext(), "entry", function)), target(target) {}

Type *Builder::convert(mlir::Type type) {
  if (type.isF64())
    return getDoubleTy();
  if (type.isF32())
    return getFloatTy();
  return getIntNTy(type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
}

BasicBlock *Builder::addBlock(const Twine &name) {
  return BasicBlock::Create(getContext(), name, function());
}

Value *Builder::allocate(Type *type, const Twine &name, Align alignment) {
  return new AllocaInst(type, 0, nullptr, alignment, name, function()->getEntryBlock().begin());
}

CallInst *Builder::callExternal(StringRef name, Type *result, ArrayRef<Value *> arguments) {
  auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
  CallInst *call = CreateCall(
      module().getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
  call->setDoesNotThrow();
  return call;
}

Value *Builder::spread(Value *value, unsigned lanes) {
  return lanes == 0 || countLanes(value) != 0 ? value : CreateVectorSplat(lanes, value);
}

Value *Builder::laneNumbers(unsigned lanes) {
  return CreateStepVector(FixedVectorType::get(getInt64Ty(), lanes));
}

Value *Builder::lane(Value *value, Value *number) {
  return countLanes(value) != 0 ? CreateExtractElement(value, number) : value;
}

Value *Builder::maskBits(Value *mask) { return CreateBitCast(mask, getIntNTy(countLanes(mask))); }

Value *Builder::any(Value *mask) {
  return countLanes(mask) != 0 ? CreateIsNotNull(maskBits(mask)) : mask;
}

Value *Builder::all(Value *mask) { return CreateIsNull(CreateNot(maskBits(mask))); }

Value *Builder::both(Value *mask, Value *other) {
  return isFull(mask) ? other : CreateAnd(mask, other);
}

Value *Builder::lowestBit(Value *bits) {
  return CreateBinaryIntrinsic(Intrinsic::cttz, CreateZExt(bits, getInt64Ty()), getFalse());
}

Value *Builder::largest(Value *value, Value *mask) {
  if (countLanes(value) == 0)
    return value;
  return CreateIntMaxReduce(CreateSelect(mask, value, Constant::getNullValue(value->getType())),
                            /*IsSigned=*/true);
}

Value *Builder::smin(Value *a, Value *b) { return CreateSelect(CreateICmpSLT(a, b), a, b); }

Value *Builder::smax(Value *a, Value *b) { return CreateSelect(CreateICmpSGT(a, b), a, b); }

Value *Builder::divide(Instruction::BinaryOps opcode, Value *a, Value *b) {
  Value *one = ConstantInt::get(b->getType(), 1);
  b = CreateSelect(CreateIsNull(b), one, b);
  if (opcode == Instruction::UDiv || opcode == Instruction::URem)
    return CreateBinOp(opcode, a, b);
  // The lowest integer divided by -1 traps too.
  Value *negates = CreateICmpEQ(b, Constant::getAllOnesValue(b->getType()));
  Value *result = CreateBinOp(opcode, a, CreateSelect(negates, one, b));
  return opcode == Instruction::SDiv ? CreateSelect(negates, CreateNeg(a), result) : result;
}

Values Builder::choose(Value *condition, Arm onTrue, Arm onFalse, MDNode *weights) {
  if (auto *constant = dyn_cast<ConstantInt>(condition))
    return constant->isOne() ? onTrue() : onFalse();
  BasicBlock *head = GetInsertBlock();
  Join join(*this);
  auto emitArm = [&](Arm arm, StringRef name) {
    BasicBlock *block = addBlock(name);
    SetInsertPoint(block);
    join.arrive(arm());
    return block;
  };
  BasicBlock *first = emitArm(onTrue, "then");
  BasicBlock *second = emitArm(onFalse, "else");
  SetInsertPoint(head);
  CreateCondBr(condition, first, second, weights);
  return join.finish();
}

Values Builder::repeat(Values state, function_ref<Value *(Values &)> body) {
  BasicBlock *before = GetInsertBlock();
  BasicBlock *head = addBlock("loop");
  CreateBr(head);
  SetInsertPoint(head);
  SmallVector<PHINode *> phis;
  for (Value *&value : state) {
    phis.push_back(CreatePHI(value->getType(), 2));
    phis.back()->addIncoming(value, before);
    value = phis.back();
  }
  Value *again = body(state);
  for (auto [phi, value] : zip_equal(phis, state))
    phi->addIncoming(value, GetInsertBlock());
  BasicBlock *after = addBlock("done");
  CreateCondBr(again, head, after);
  SetInsertPoint(after);
  return state;
}

Values Builder::count(Value *begin, Value *end, int64_t step, const Values &state,
                      function_ref<void(Value *, Values &)> body) {
  auto loop = [&] {
    Values start = state;
    start.push_back(begin);
    Values last = repeat(start, [&](Values &current) {
      Value *counter = current.pop_back_val();
      body(counter, current);
      current.push_back(CreateNSWAdd(counter, getInt64(step)));
      return CreateICmpSLT(current.back(), end);
    });
    last.pop_back();
    return last;
  };
  return choose(CreateICmpSLT(begin, end), loop, [&] { return state; });
}

void Builder::forEachLane(Value *mask, function_ref<void(Value *)> body) {
  repeat({CreateZExt(maskBits(mask), getInt64Ty())}, [&](Values &state) {
    Value *&left = state.front();
    body(lowestBit(left));
    left = CreateAnd(left, CreateSub(left, getInt64(1)));
    return CreateIsNotNull(left);
  });
}

Values Join::finish() {
  if (paths.size() == 1)
    return paths.front().second;
  BasicBlock *block = builder.addBlock("join");
  for (auto &[from, values] : paths) {
    builder.SetInsertPoint(from);
    builder.CreateBr(block);
  }
  builder.SetInsertPoint(block);
  Values results;
  for (auto [position, first] : enumerate(paths.front().second)) {
    PHINode *phi = builder.CreatePHI(first->getType(), paths.size());
    for (auto &[from, values] : paths)
      phi->addIncoming(values[position], from);
    results.push_back(phi);
  }
  return results;
}

} // namespace graupel::cpu
