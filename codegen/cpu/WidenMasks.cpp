#include "codegen/cpu/WidenMasks.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

static bool isMask(const Value *value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

/// Whether more of the function's blends are of 64-bit lanes than of narrower ones.
static bool prefersLongLanes(Function &function) {
  int balance = 0;
  for (Instruction &instruction : instructions(function))
    if (isa<SelectInst>(instruction) && isMask(instruction.getOperand(0)) && !isMask(&instruction))
      balance += instruction.getType()->getScalarSizeInBits() == 64 ? 1 : -1;
  return balance >= 0;
}

namespace {
class Widener {
public:
  explicit Widener(Function &function)
      : function(function), b(function.getContext()), bits(prefersLongLanes(function) ? 64 : 32) {}
  void run();

private:
  Type *wideType(Value *mask) const { return mask->getType()->getWithNewBitWidth(bits); }
  Value *wide(Value *mask);
  Value *rebuild(Instruction &instruction);
  void narrowOperands(Instruction &instruction);

  Function &function;
  IRBuilder<> b;
  unsigned bits;
  DenseMap<Value *, Value *> widened;
};
} // namespace

Value *Widener::wide(Value *mask) {
  Value *known = widened.lookup(mask);
  return known ? known : b.CreateSExt(mask, wideType(mask));
}

/// The wide form of an operation that only combines masks, or null.
Value *Widener::rebuild(Instruction &instruction) {
  if (!isMask(&instruction))
    return nullptr;
  auto operand = [&](unsigned position) { return wide(instruction.getOperand(position)); };
  if (isa<PHINode>(instruction))
    return b.CreatePHI(wideType(&instruction), instruction.getNumOperands());
  if (instruction.isBitwiseLogicOp())
    return b.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), operand(0), operand(1));
  if (isa<FreezeInst>(instruction))
    return b.CreateFreeze(operand(0));
  if (!isa<SelectInst>(instruction))
    return nullptr;
  if (!isMask(instruction.getOperand(0)))
    return b.CreateSelect(instruction.getOperand(0), operand(1), operand(2));
  Value *taken = b.CreateAnd(operand(0), operand(1));
  return b.CreateOr(taken, b.CreateAnd(b.CreateNot(operand(0)), operand(2)));
}

/// Blends and tests read only the sign of each lane, so this compare costs nothing.
void Widener::narrowOperands(Instruction &instruction) {
  for (Use &use : instruction.operands()) {
    Value *known = widened.lookup(use);
    if (!known)
      continue;
    auto *extension = dyn_cast<SExtInst>(known);
    if (!extension || extension->getParent() != instruction.getParent())
      use.set(b.CreateIsNeg(known));
  }
}

void Widener::run() {
  EliminateUnreachableBlocks(function);
  SmallVector<Instruction *> originals;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    append_range(originals, make_pointer_range(*block));

  SmallVector<Instruction *> replaced;
  for (Instruction *instruction : originals) {
    b.SetInsertPoint(instruction);
    if (Value *value = rebuild(*instruction)) {
      widened[instruction] = value;
      replaced.push_back(instruction);
      continue;
    }
    narrowOperands(*instruction);
    if (isMask(instruction)) {
      b.SetInsertPoint(instruction->getNextNode());
      Value *value = wide(instruction);
      widened[instruction] = value;
    }
  }

  for (Instruction *instruction : replaced)
    if (auto *phi = dyn_cast<PHINode>(instruction))
      for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
        b.SetInsertPoint(block->getTerminator());
        cast<PHINode>(widened[phi])->addIncoming(wide(value), block);
      }
  for (Instruction *instruction : replaced)
    instruction->dropAllReferences();
  for (Instruction *instruction : replaced)
    instruction->eraseFromParent();
}

void graupel::widenMasks(Function &function, const Target &target) {
  if (!target.has("avx512f") && !function.isDeclaration())
    Widener(function).run();
}
