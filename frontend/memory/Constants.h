// PARAMETERs, initial values and the default values of components.
#ifndef GRAUPEL_FRONTEND_MEMORY_CONSTANTS_H
#define GRAUPEL_FRONTEND_MEMORY_CONSTANTS_H

#include "frontend/lifter/Compilation.h"
#include "frontend/memory/Assignments.h"

namespace graupel::frontend {

class Constants {
public:
  Constants(Compilation &compilation, FoldingBuilder &emit, Memory &memory,
            Descriptors &descriptors, Texts &texts, Assignments &assignments)
      : compilation(compilation), emit(emit), memory(memory), descriptors(descriptors),
        texts(texts), assignments(assignments) {}

  /// The initial value of a global: a text, or a variable that may not be assigned.
  Symbol lift(fir::GlobalOp global);
  /// Gives a record its default values. `user` is the operation that needs them.
  void initializeRecord(const Variable &record, fir::RecordType type, mlir::Operation *user);

private:
  Object *createObject(fir::GlobalOp global, const std::string &name, mlir::Type type,
                       llvm::SmallVector<unsigned> path, llvm::SmallVector<int64_t> shape);

  Compilation &compilation;
  FoldingBuilder &emit;
  Memory &memory;
  Descriptors &descriptors;
  Texts &texts;
  Assignments &assignments;
};

} // namespace graupel::frontend

#endif
