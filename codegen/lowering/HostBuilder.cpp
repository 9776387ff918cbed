#include "codegen/lowering/HostBuilder.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace graupel::lowering {

HostBuilder::HostBuilder(Function *function)
    : IRBuilder(BasicBlock::Create(function->getContext(), "entry", function)) {}

BasicBlock *HostBuilder::addBlock(const Twine &name) {
  return BasicBlock::Create(getContext(), name, function());
}

Value *HostBuilder::allocate(Type *type, const Twine &name, Align alignment) {
  return new AllocaInst(type, 0, nullptr, alignment, name, function()->getEntryBlock().begin());
}

CallInst *HostBuilder::callExternal(StringRef name, Type *result, ArrayRef<Value *> arguments) {
  auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
  CallInst *call = CreateCall(
      module().getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
  call->setDoesNotThrow();
  return call;
}

Value *HostBuilder::smin(Value *a, Value *b) { return CreateSelect(CreateICmpSLT(a, b), a, b); }

Value *HostBuilder::smax(Value *a, Value *b) { return CreateSelect(CreateICmpSGT(a, b), a, b); }

Values HostBuilder::choose(Value *condition, Arm onTrue, Arm onFalse, MDNode *weights) {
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

Values HostBuilder::repeat(Values state, function_ref<Value *(Values &)> body) {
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

Values HostBuilder::count(Value *begin, Value *end, int64_t step, const Values &state,
                          function_ref<void(Value *, Values &)> body,
                          function_ref<Value *(const Values &)> goesOn) {
  auto loop = [&] {
    Values start = state;
    start.push_back(begin);
    Values last = repeat(start, [&](Values &current) {
      Value *counter = current.pop_back_val();
      body(counter, current);
      Value *wanted = goesOn ? goesOn(current) : nullptr;
      current.push_back(CreateNSWAdd(counter, getInt64(step)));
      Value *remains = CreateICmpSLT(current.back(), end);
      return wanted ? CreateAnd(remains, wanted, "unsettled") : remains;
    });
    last.pop_back();
    return last;
  };
  return choose(CreateICmpSLT(begin, end), loop, [&] { return state; });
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

} // namespace graupel::lowering
