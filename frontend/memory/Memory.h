// Creates storage, and reads and writes its elements.
#ifndef GRAUPEL_FRONTEND_MEMORY_MEMORY_H
#define GRAUPEL_FRONTEND_MEMORY_MEMORY_H

#include "frontend/control/ControlFlow.h"
#include "frontend/memory/Views.h"
#include "frontend/values/Refusals.h"

#include <deque>

namespace graupel::frontend {

class ErrorExits;
class Texts;

class Memory {
public:
  Memory(FoldingBuilder &emit, Refusals &refusals, Path &path, ControlFlow &control, Texts &texts,
         ErrorExits &errorExits)
      : emit(emit), refusals(refusals), path(path), control(control), texts(texts),
        errorExits(errorExits) {}

  Object *newObject(Object::Kind kind, llvm::StringRef name);
  /// New storage for values of a Fortran or sdf type.
  Variable allocate(llvm::StringRef name, mlir::Type element, const Values &extents);
  /// The same for an ALLOCATE.
  Variable allocateOnHeap(llvm::StringRef name, mlir::Type element, const Values &extents);
  std::deque<Object> &getObjects() { return objects; }

  mlir::Value read(const Variable &variable, llvm::ArrayRef<mlir::Value> places = {});
  void write(mlir::Value value, const Variable &variable, llvm::ArrayRef<mlir::Value> places = {});

  // These refuse a symbol of another kind.
  mlir::Value readScalar(const Symbol &symbol, mlir::Type type);
  std::optional<Variable> getVariable(const Symbol &symbol);
  /// A scalar gives an expression without extents.
  std::optional<Expression> getExpression(const Symbol &symbol);

private:
  void onCurrentTarget(llvm::ArrayRef<Variable> targets,
                       llvm::function_ref<void(const Variable &)> access);
  bool bringIntoScope(Object &object);
  Object *createObject(const std::string &name, mlir::Type type, const Values &extents);

  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
  ControlFlow &control;
  Texts &texts;
  ErrorExits &errorExits;
  std::deque<Object> objects;
};

} // namespace graupel::frontend

#endif
