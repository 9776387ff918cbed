#include "codegen/profile/Instrument.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Path.h"

using namespace mlir;

namespace graupel::profile {

Value addArray(sdf::ProgramOp program, const llvm::Twine &name, ArrayRef<int64_t> shape,
               Type element) {
  // A probe has no callers in Fortran, so each of its arguments stands for itself.
  program->removeAttr("sdf.interface");
  auto type = sdf::ArrayType::get(program.getContext(), shape, element);
  return program.addArgument(name.str(), type, sdf::Intent::InOut, program.getLoc());
}

std::string getPlace(Operation *op) {
  auto line = op->getLoc()->findInstanceOf<FileLineColLoc>();
  if (!line)
    return "";
  return asText(llvm::sys::path::filename(line.getFilename().getValue())) + ":" +
         std::to_string(line.getLine());
}

static SmallVector<llvm::CallInst *> findCalls(llvm::Module &code, StringRef name) {
  SmallVector<llvm::CallInst *> calls;
  if (llvm::Function *callee = code.getFunction(name))
    for (llvm::User *user : callee->users())
      calls.push_back(cast<llvm::CallInst>(user));
  return calls;
}

void markKernels(llvm::Module &code) {
  llvm::IRBuilder<> b(code.getContext());
  auto surround = [&](llvm::CallInst *call, llvm::Value *kernel) {
    llvm::FunctionCallee mark = code.getOrInsertFunction(
        "graupel_rt_mark", b.getVoidTy(), b.getPtrTy(), b.getInt32Ty(), b.getInt32Ty());
    b.SetInsertPoint(call);
    b.CreateCall(mark, {call->getArgOperand(0), kernel, b.getInt32(0)});
    b.SetInsertPoint(call->getParent(), std::next(call->getIterator()));
    b.CreateCall(mark, {call->getArgOperand(0), kernel, b.getInt32(1)});
  };
  for (llvm::CallInst *launch : findCalls(code, "graupel_rt_launch"))
    surround(launch, launch->getArgOperand(1));

  // The tasks were defined in the order of their maps.
  SmallVector<llvm::CallInst *> maps = findCalls(code, "graupel_rt_parallel");
  int32_t number = 0;
  for (llvm::Function &task : code)
    for (llvm::CallInst *map : maps)
      if (map->getArgOperand(1) == &task)
        surround(map, b.getInt32(number++));
}

} // namespace graupel::profile
