#include "codegen/cpu/PoolConstants.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// Whether knowing an operand's value would give no better instruction than reading it does.
static bool takesMemoryOperand(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return call->getIntrinsicID() == Intrinsic::fma;
  return is_contained<unsigned>({Instruction::FAdd, Instruction::FSub, Instruction::FMul,
                                 Instruction::FDiv, Instruction::FCmp, Instruction::Select,
                                 Instruction::Add, Instruction::And, Instruction::Or},
                                instruction.getOpcode());
}

/// Whether the value is one number in every lane, which is not free to make in a register.
static bool isWorthPooling(Value *value) {
  auto *constant = dyn_cast<Constant>(value);
  return constant != nullptr && value->getType()->isVectorTy() && !constant->isNullValue() &&
         !constant->isAllOnesValue() && value->getType()->getScalarSizeInBits() >= 32 &&
         constant->getSplatValue() != nullptr;
}

void graupel::poolConstants(Module &module, const Target &target) {
  if (target.has("avx512f") || !(target.has("avx") || target.has("neon")))
    return;
  DenseMap<Value *, GlobalVariable *> pool;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      if (!takesMemoryOperand(instruction))
        continue;
      for (Use &operand : instruction.operands()) {
        // A broadcast pays if several registers use it.
        if (!isWorthPooling(operand) ||
            (target.has("avx") &&
             operand->getType()->getPrimitiveSizeInBits() > target.vectorBits()))
          continue;
        Align alignment(target.vectorBits() / 8);
        GlobalVariable *&global = pool[operand];
        if (!global) {
          global =
              new GlobalVariable(module, operand->getType(), /*isConstant=*/true,
                                 GlobalValue::PrivateLinkage, cast<Constant>(operand), "lanes");
          global->setAlignment(alignment);
        }
        operand.set(
            IRBuilder<>(&instruction).CreateAlignedLoad(operand->getType(), global, alignment));
      }
    }
}
