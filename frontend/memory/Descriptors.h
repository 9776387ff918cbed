// The targets of pointers and allocatables.
#ifndef GRAUPEL_FRONTEND_MEMORY_DESCRIPTORS_H
#define GRAUPEL_FRONTEND_MEMORY_DESCRIPTORS_H

#include "frontend/memory/Memory.h"

namespace graupel::frontend {

/// A descriptor has no storage in the program. Its target is a fact of the path.
class Descriptors {
public:
  Descriptors(FoldingBuilder &emit, Refusals &refusals, Path &path, Memory &memory)
      : emit(emit), refusals(refusals), path(path), memory(memory) {}

  /// A variable, or Null. For one of several targets, its object stands for whichever is current.
  Symbol getTarget(const Variable &descriptor);
  void setTarget(const Variable &descriptor, const Symbol &target);
  void nullify(const Variable &descriptors);
  /// MOVE_ALLOC.
  void moveTarget(const Variable &from, const Variable &to);
  /// ASSOCIATED with a TARGET argument.
  Symbol isAssociated(const Symbol &pointer, const Symbol &target);
  /// Has the uses of all pointers into `array` refused, since it may have been reallocated.
  void invalidatePointers(const Variable &array, llvm::StringRef name);

private:
  std::optional<Slot> getSlot(const Variable &variable);
  Object *createAlias(const std::string &name, const Targets &targets);
  Variable choose(const std::string &name, const Targets &targets);
  Symbol expand(const Symbol &target);
  Variable adopt(const Slot &slot, Variable storage);

  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
  Memory &memory;
};

} // namespace graupel::frontend

#endif
