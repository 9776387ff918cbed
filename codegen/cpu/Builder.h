// Builds operations on lanes and masks.
#ifndef GRAUPEL_CODEGEN_CPU_BUILDER_H
#define GRAUPEL_CODEGEN_CPU_BUILDER_H

#include "codegen/Target.h"
#include "codegen/lowering/HostBuilder.h"

#include "mlir/IR/Types.h"

namespace graupel::cpu {

using lowering::Join;
using lowering::Values;

/// 0 for a scalar.
unsigned countLanes(llvm::Value *value);
/// `element` as a vector of as many lanes as `model`, or itself if `model` is a scalar.
llvm::Type *shapedLike(llvm::Type *element, llvm::Value *model);
/// Whether a mask is known to hold every lane.
bool isFull(llvm::Value *mask);

class Builder : public lowering::HostBuilder {
public:
  Builder(llvm::Function *function, const Target &target) : HostBuilder(function), target(target) {}

  llvm::Type *convert(mlir::Type type);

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
  /// How many lanes are active, as an i64.
  llvm::Value *countActive(llvm::Value *mask);
  /// The number of the lowest bit that is set, as an i64.
  llvm::Value *lowestBit(llvm::Value *bits);
  /// The largest of the active lanes of a non-negative value.
  llvm::Value *largest(llvm::Value *value, llvm::Value *mask);
  /// Integer division or remainder that never traps. A divisor of 0 acts as 1.
  llvm::Value *divide(llvm::Instruction::BinaryOps opcode, llvm::Value *a, llvm::Value *b);

  /// Runs `body` for the number of each active lane, lowest first. The mask must not be empty.
  void forEachLane(llvm::Value *mask, llvm::function_ref<void(llvm::Value *number)> body);

  const Target &target;
};

} // namespace graupel::cpu

#endif
