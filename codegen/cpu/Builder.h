// LLVM's IRBuilder, with structured control flow and operations on masks.
#ifndef GRAUPEL_CODEGEN_CPU_BUILDER_H
#define GRAUPEL_CODEGEN_CPU_BUILDER_H

#include "codegen/Target.h"

#include "mlir/IR/Types.h"
#include "llvm/IR/IRBuilder.h"

namespace graupel::cpu {

using Values = llvm::SmallVector<llvm::Value *, 4>;

/// 0 for a scalar.
unsigned countLanes(llvm::Value *value);
/// `element` as a vector of as many lanes as `model`, or itself if `model` is a scalar.
llvm::Type *shapedLike(llvm::Type *element, llvm::Value *model);
/// Whether a mask is known to hold every lane.
bool isFull(llvm::Value *mask);

class Builder : public llvm::IRBuilder<> {
public:
  Builder(llvm::Function *function, const Target &target);

  llvm::Function *function() const { return GetInsertBlock()->getParent(); }
  llvm::Module &module() const { return *function()->getParent(); }
  llvm::Type *convert(mlir::Type type);
  llvm::BasicBlock *addBlock(const llvm::Twine &name);
  llvm::Value *allocate(llvm::Type *type, const llvm::Twine &name, llvm::Align alignment);
  /// Calls a function that is defined elsewhere, declaring it by the types given.
  llvm::CallInst *callExternal(llvm::StringRef name, llvm::Type *result,
                               llvm::ArrayRef<llvm::Value *> arguments);

  /// Repeats a scalar in each lane. A vector, or a count of 0, leaves the value as it is.
  llvm::Value *spread(llvm::Value *value, unsigned lanes);
  /// The vector 0, 1, 2, ... of i64.
  llvm::Value *laneNumbers(unsigned lanes);
  /// One lane of a vector; a scalar stands for all of its lanes.
  llvm::Value *lane(llvm::Value *value, llvm::Value *number);
  llvm::Value *any(llvm::Value *mask);
  llvm::Value *all(llvm::Value *mask);
  llvm::Value *both(llvm::Value *mask, llvm::Value *other);
  /// An integer with one bit for each lane.
  llvm::Value *maskBits(llvm::Value *mask);
  /// The number of the lowest bit that is set, as an i64.
  llvm::Value *lowestBit(llvm::Value *bits);
  /// The largest of the active lanes of a non-negative value.
  llvm::Value *largest(llvm::Value *value, llvm::Value *mask);
  llvm::Value *smin(llvm::Value *a, llvm::Value *b);
  llvm::Value *smax(llvm::Value *a, llvm::Value *b);
  /// Integer division or remainder that never traps. A divisor of 0 acts as 1.
  llvm::Value *divide(llvm::Instruction::BinaryOps opcode, llvm::Value *a, llvm::Value *b);

  using Arm = llvm::function_ref<Values()>;
  /// Runs one of two arms, and returns what that arm gives.
  Values choose(llvm::Value *condition, Arm onTrue, Arm onFalse, llvm::MDNode *weights = nullptr);
  /// Runs `body` at least once. It updates the state in place, and returns whether to go on.
  Values repeat(Values state, llvm::function_ref<llvm::Value *(Values &state)> body);
  /// Runs `body` for begin, begin + step, ... below `end`. It updates the state in place.
  Values count(llvm::Value *begin, llvm::Value *end, int64_t step, const Values &state,
               llvm::function_ref<void(llvm::Value *counter, Values &state)> body);
  /// Runs `body` for the number of each active lane, lowest first. The mask must not be empty.
  void forEachLane(llvm::Value *mask, llvm::function_ref<void(llvm::Value *number)> body);

  const Target &target;
};

/// A place where several paths meet, each bringing a list of values.
class Join {
public:
  explicit Join(Builder &builder) : builder(builder) {}
  /// Ends the current block with a jump to this place.
  void arrive(const Values &values) { paths.emplace_back(builder.GetInsertBlock(), values); }
  /// Goes on from this place, and returns the values of the path that was taken.
  Values finish();

private:
  Builder &builder;
  llvm::SmallVector<std::pair<llvm::BasicBlock *, Values>, 2> paths;
};

} // namespace graupel::cpu

#endif
