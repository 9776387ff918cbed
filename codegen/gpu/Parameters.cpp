#include "codegen/gpu/Parameters.h"

#include "codegen/gpu/Device.h"
#include "runtime/guest/gpu/kernel.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace graupel::gpu {

static bool hasTooManyParameters(const Function &function) {
  return function.hasKernelCallingConv() && function.arg_size() > GRAUPEL_MOST_PARAMETERS;
}

const Function *findCrowdedKernel(const Module &module) {
  auto found = find_if(module, hasTooManyParameters);
  return found == module.end() ? nullptr : &*found;
}

void addParameterWriter(Module &module, const Function &reader) {
  IRBuilder<> builder(module.getContext());
  Type *word = builder.getInt64Ty();
  SmallVector<Type *> types(GRAUPEL_MOST_PARAMETERS, word);
  types.front() = builder.getPtrTy(kGlobalSpace);
  Function *writer = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                      GlobalValue::ExternalLinkage, kParameterWriter, module);
  writer->setCallingConv(reader.getCallingConv());
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", writer));
  for (unsigned position : seq<unsigned>(GRAUPEL_BATCH_WORDS))
    builder.CreateAlignedStore(writer->getArg(position + 1),
                               builder.CreateConstGEP1_64(word, writer->getArg(0), position),
                               Align(8));
  builder.CreateRetVoid();
}

/// Loads the value at each use. One load at the kernel's start would hold a register throughout.
static void loadFromTable(Argument &parameter, Value *table, unsigned position) {
  while (!parameter.use_empty()) {
    Use &use = *parameter.use_begin();
    auto *phi = dyn_cast<PHINode>(use.getUser());
    IRBuilder<> builder(phi ? phi->getIncomingBlock(use)->getTerminator()
                            : cast<Instruction>(use.getUser()));
    LoadInst *load = builder.CreateAlignedLoad(
        parameter.getType(), builder.CreateConstGEP1_64(builder.getInt64Ty(), table, position),
        Align(8));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
    if (phi)
      phi->setIncomingValueForBlock(phi->getIncomingBlock(use), load);
    else
      use.set(load);
  }
}

static void applyLayout(Function *old, const ParameterLayout &layout) {
  LLVMContext &context = old->getContext();
  SmallVector<Type *> types;
  SmallVector<AttributeSet> attributes;
  for (unsigned position : layout.direct) {
    types.push_back(old->getArg(position)->getType());
    attributes.push_back(old->getAttributes().getParamAttrs(position));
  }
  if (!layout.inTable.empty())
    types.push_back(PointerType::get(context, kGlobalSpace));
  Function *kernel = Function::Create(FunctionType::get(old->getReturnType(), types, false),
                                      old->getLinkage(), "", old->getParent());
  kernel->copyAttributesFrom(old);
  kernel->setAttributes(
      AttributeList::get(context, old->getAttributes().getFnAttrs(), {}, attributes));
  // What was inferred about its accesses does not cover the table, or the addresses in it.
  kernel->removeFnAttr(Attribute::Memory);
  kernel->copyMetadata(old, 0);
  kernel->takeName(old);
  kernel->splice(kernel->end(), old);
  for (auto [position, parameter] : zip(layout.direct, kernel->args()))
    old->getArg(position)->replaceAllUsesWith(&parameter);
  for (auto [word, position] : enumerate(layout.inTable))
    loadFromTable(*old->getArg(position), kernel->getArg(layout.direct.size()), word);
  old->eraseFromParent();
}

ParameterLayout fitParameters(ArrayRef<Function *> kernels) {
  ParameterLayout layout;
  append_range(layout.direct, seq<unsigned>(kernels.front()->arg_size()));
  if (!hasTooManyParameters(*kernels.front()))
    return layout;

  // The last kernel is the one that usually runs, so its needs come first.
  auto usage = map_to_vector(layout.direct, [&](unsigned position) {
    return std::pair(kernels.back()->getArg(position)->getNumUses(),
                     kernels.front()->getArg(position)->getNumUses());
  });
  erase_if(layout.direct, [&](unsigned position) {
    return all_of(kernels, [&](Function *kernel) { return kernel->getArg(position)->use_empty(); });
  });
  if (layout.direct.size() > GRAUPEL_MOST_PARAMETERS) {
    llvm::sort(layout.direct, [&](unsigned x, unsigned y) {
      return std::tie(usage[y], x) < std::tie(usage[x], y);
    });
    append_range(layout.inTable, drop_begin(layout.direct, GRAUPEL_MOST_PARAMETERS - 1));
    layout.direct.truncate(GRAUPEL_MOST_PARAMETERS - 1);
  }
  for (Function *kernel : kernels)
    applyLayout(kernel, layout);
  return layout;
}

} // namespace graupel::gpu
