// The targets of pointers and allocatables.
#ifndef GRAUPEL_FRONTEND_MEMORY_DESCRIPTORS_H
#define GRAUPEL_FRONTEND_MEMORY_DESCRIPTORS_H

#include "frontend/control/Path.h"
#include "frontend/memory/Views.h"
#include "frontend/values/Refusals.h"

namespace graupel::frontend {

/// A descriptor has no storage in the program. Its target is a fact of the path.
class Descriptors {
public:
  Descriptors(FoldingBuilder &emit, Refusals &refusals, Path &path)
      : emit(emit), refusals(refusals), path(path) {}

  /// A variable, or Null.
  Symbol getTarget(const Variable &descriptor);
  void setTarget(const Variable &descriptor, const Symbol &target);
  void nullify(const Variable &descriptors);
  /// Has the uses of all pointers into `array` refused, since it may have been reallocated.
  void invalidatePointers(const Variable &array, llvm::StringRef name);

private:
  std::optional<Slot> getSlot(const Variable &variable);

  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
};

} // namespace graupel::frontend

#endif
