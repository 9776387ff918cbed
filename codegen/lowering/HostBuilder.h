// LLVM's IRBuilder with structured control flow, for code that runs on a processor: a CPU's kernel,
// or the launches of a GPU's.
#ifndef GRAUPEL_CODEGEN_LOWERING_HOSTBUILDER_H
#define GRAUPEL_CODEGEN_LOWERING_HOSTBUILDER_H

#include "llvm/IR/IRBuilder.h"

namespace graupel::lowering {

using Values = llvm::SmallVector<llvm::Value *, 4>;

class HostBuilder : public llvm::IRBuilder<> {
public:
  /// Starts the entry block.
  explicit HostBuilder(llvm::Function *function);

  llvm::Function *function() const { return GetInsertBlock()->getParent(); }
  llvm::Module &module() const { return *function()->getParent(); }
  llvm::BasicBlock *addBlock(const llvm::Twine &name);
  llvm::Value *allocate(llvm::Type *type, const llvm::Twine &name, llvm::Align alignment);
  /// Calls a function that is defined elsewhere, declaring it by the types given.
  llvm::CallInst *callExternal(llvm::StringRef name, llvm::Type *result,
                               llvm::ArrayRef<llvm::Value *> arguments);
  llvm::Value *smin(llvm::Value *a, llvm::Value *b);
  llvm::Value *smax(llvm::Value *a, llvm::Value *b);

  using Arm = llvm::function_ref<Values()>;
  /// Runs one of two arms, and returns what that arm gives.
  Values choose(llvm::Value *condition, Arm onTrue, Arm onFalse, llvm::MDNode *weights = nullptr);
  /// Runs `body` at least once. It updates the state in place, and returns whether to go on.
  Values repeat(Values state, llvm::function_ref<llvm::Value *(Values &state)> body);
  /// Runs `body` for begin, begin + step, ... below `end`. It updates the state in place.
  /// If `goesOn` is given, it may end the loop after any iteration.
  Values count(llvm::Value *begin, llvm::Value *end, int64_t step, const Values &state,
               llvm::function_ref<void(llvm::Value *counter, Values &state)> body,
               llvm::function_ref<llvm::Value *(const Values &state)> goesOn = nullptr);
};

/// A place where several paths meet, each bringing a list of values.
class Join {
public:
  explicit Join(HostBuilder &builder) : builder(builder) {}
  /// Ends the current block with a jump to this place.
  void arrive(const Values &values) { paths.emplace_back(builder.GetInsertBlock(), values); }
  /// Goes on from this place, and returns the values of the path that was taken.
  Values finish();

private:
  HostBuilder &builder;
  llvm::SmallVector<std::pair<llvm::BasicBlock *, Values>, 2> paths;
};

} // namespace graupel::lowering

#endif
