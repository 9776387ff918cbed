// Assignments of whole variables, and the copies that keep their operands intact.
#ifndef GRAUPEL_FRONTEND_MEMORY_ASSIGNMENTS_H
#define GRAUPEL_FRONTEND_MEMORY_ASSIGNMENTS_H

#include "frontend/control/ControlFlow.h"
#include "frontend/memory/Descriptors.h"
#include "frontend/memory/Memory.h"

namespace graupel::frontend {

class Failures;

class Assignments {
public:
  Assignments(FoldingBuilder &emit, Refusals &refusals, Path &path, ControlFlow &control,
              Memory &memory, Descriptors &descriptors, Texts &texts, Failures &failures)
      : emit(emit), refusals(refusals), path(path), control(control), memory(memory),
        descriptors(descriptors), texts(texts), failures(failures) {}

  /// What `address` holds: a scalar value, the target of a descriptor, or else itself.
  Symbol load(const Symbol &address);
  void store(const Symbol &value, const Symbol &address);

  void assign(const Symbol &value, const Variable &target, const Expression *mask = nullptr);
  /// Assigns to an allocatable, which takes the value's shape, and its bounds if `keepsBounds`.
  void reallocate(const Symbol &value, const Variable &target, bool keepsBounds);

  /// Gives a numeric value storage of its own. Any other symbol stays as it is.
  Symbol materialize(const Symbol &value, llvm::StringRef name = "tmp");
  /// A new variable with the value of `original`, down to its allocatable components.
  Variable duplicate(const Variable &original, mlir::Type type);
  /// Returns a new container with all that the object's holds.
  mlir::Value takeSnapshot(Object &object);

private:
  void assignText(const Symbol &value, const Variable &target, const Expression *mask);
  void assignRecord(const Variable &value, const Variable &target);
  void copyInto(const Variable &copy, const Variable &original, mlir::Type type);
  Variable pinSubscripts(const Variable &target, const Expression *mask);

  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
  ControlFlow &control;
  Memory &memory;
  Descriptors &descriptors;
  Texts &texts;
  Failures &failures;
};

} // namespace graupel::frontend

#endif
