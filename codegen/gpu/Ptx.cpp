// The PTX instructions that LLVM does not choose by itself.
#include "codegen/gpu/Device.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace graupel::gpu {

static Value *spell(IRBuilder<> &builder, Type *result, StringRef text, StringRef constraints,
                    ArrayRef<Value *> operands) {
  auto types = map_to_vector(operands, [](Value *operand) { return operand->getType(); });
  return builder.CreateCall(InlineAsm::get(FunctionType::get(result, types, false), text,
                                           constraints, /*hasSideEffects=*/result->isVoidTy()),
                            operands);
}

/// LLVM turns comparisons into minima and maxima where it can. In f64 those take NVIDIA's chips
/// seven instructions, against three for a comparison and a selection.
static void spellComparison(FCmpInst *test) {
  // LLVM's "ogt" and "ugt" are PTX's "gt" and "gtu".
  StringRef name = CmpInst::getPredicateName(test->getPredicate());
  std::string text = ("setp." + name.drop_front() + (name.front() == 'u' ? "u" : "")).str();
  IRBuilder<> builder(test);
  test->replaceAllUsesWith(spell(builder, test->getType(), text + ".f64 $0, $1, $2;", "=b,d,d",
                                 {test->getOperand(0), test->getOperand(1)}));
  test->eraseFromParent();
}

/// The instruction that prefetches to the first-level cache reaches only the second. An
/// asynchronous copy fills the first on its way, so each thread copies to words that nothing
/// reads. Two copies to one word must not be in flight together. `calls` are in program order.
static void spellNearPrefetches(Function &kernel, ArrayRef<CallInst *> calls) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstInsertionPt());
  uint64_t threads = 0;
  kernel.getFnAttribute("nvvm.maxntid").getValueAsString().consumeInteger(10, threads);
  constexpr uint64_t kMostWords = 2048;
  uint64_t slots = std::min<uint64_t>(calls.size(), kMostWords / threads);
  auto *type = ArrayType::get(builder.getInt32Ty(), slots * threads);
  auto *words = new GlobalVariable(*kernel.getParent(), type, /*isConstant=*/false,
                                   GlobalValue::InternalLinkage, PoisonValue::get(type),
                                   kernel.getName() + "_unread", nullptr,
                                   GlobalValue::NotThreadLocal, kSharedSpace);
  Value *own = builder.CreateGEP(builder.getInt32Ty(), words,
                                 builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {}));
  own = builder.CreatePtrToInt(own, builder.getInt32Ty());
  BasicBlock *current = nullptr;
  uint64_t slot = 0;
  for (CallInst *call : calls) {
    builder.SetInsertPoint(call);
    // The copies that this waits for are mostly those of the level that is being read now.
    if (std::exchange(current, call->getParent()) != call->getParent() || slot == slots) {
      spell(builder, builder.getVoidTy(), "cp.async.wait_all;", "", {});
      slot = 0;
    }
    std::string offset = std::to_string(4 * threads * slot++);
    spell(builder, builder.getVoidTy(), "cp.async.ca.shared.global [$0+" + offset + "], [$1], 4;",
          "r,l", {own, call->getArgOperand(0)});
    call->eraseFromParent();
  }
  // The next block may get the same memory.
  for (BasicBlock &block : kernel)
    if (isa<ReturnInst>(block.getTerminator())) {
      builder.SetInsertPoint(block.getTerminator());
      spell(builder, builder.getVoidTy(), "cp.async.wait_all;", "", {});
    }
}

void spellPtx(Module &module) {
  for (Function &function : module) {
    SmallVector<CallInst *> near;
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *test = dyn_cast<FCmpInst>(&instruction);
      auto *call = dyn_cast<CallInst>(&instruction);
      StringRef callee = call ? call->getCalledOperand()->getName() : "";
      if (test && test->getOperand(0)->getType()->isDoubleTy() && !test->isCommutative()) {
        spellComparison(test);
      } else if (callee == kNearPrefetchIntrinsic) {
        near.push_back(call);
      } else if (callee == kPrefetchIntrinsic) {
        // LLVM selects this only for the latest chips, though all have it.
        IRBuilder<> builder(call);
        spell(builder, builder.getVoidTy(), "prefetch.global.L2 [$0];", "l",
              call->getArgOperand(0));
        call->eraseFromParent();
      }
    }
    if (!near.empty())
      spellNearPrefetches(function, near);
  }
}

} // namespace graupel::gpu
