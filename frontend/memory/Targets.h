// Merges what a pointer or allocatable refers to where paths meet.
//
// Targets in the same object, along the same dimensions, become one whose offsets, strides and
// bounds are chosen at run time. Others stay apart, each with the condition that it is the current
// one.
#ifndef GRAUPEL_FRONTEND_MEMORY_TARGETS_H
#define GRAUPEL_FRONTEND_MEMORY_TARGETS_H

#include "frontend/control/Path.h"

namespace graupel::frontend {

/// The targets of a variable, of Null or of Targets. Returns nothing for any other symbol.
std::optional<Targets> getTargets(FoldingBuilder &emit, const Symbol &contents);

/// The contents of a descriptor just after `op`, given those at the end of each of its regions. A
/// region that does not lead here has null. `op` is an `scf.if`, or a loop with one region.
Symbol mergeTargets(FoldingBuilder &emit, mlir::Operation *op, const Object &descriptor,
                    llvm::ArrayRef<const Symbol *> sides);

/// The contents of a descriptor that a loop changes, at the start of an iteration and after the
/// last. What differs between iterations is carried in scalars.
class CarriedTargets {
public:
  CarriedTargets(FoldingBuilder &emit, const Object &descriptor)
      : emit(emit), descriptor(descriptor) {}

  /// Makes room for `contents`, and returns whether there was none. Fails if they cannot be
  /// carried. What `loop` computes of them moves before `before`, if it is the same in all
  /// iterations.
  mlir::FailureOr<bool> widen(const Symbol &contents, mlir::Operation *loop,
                              mlir::Operation *before);
  /// The storage that the allocatable keeps from one iteration to the next.
  llvm::SmallVector<Object *> getOwnedObjects() const;

  // These emit at the builder's position.
  void declare(const Symbol &initial);
  void write(const Symbol &contents);
  Symbol read();

private:
  FoldingBuilder &emit;
  const Object &descriptor;
  std::vector<Variable> forms; ///< A value that is carried is null here.
  Values scalars;
  bool isEmpty = true;
};

} // namespace graupel::frontend

#endif
