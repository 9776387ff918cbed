// The symbol that each of Flang's values stands for.
#ifndef GRAUPEL_FRONTEND_LIFTER_OPERANDS_H
#define GRAUPEL_FRONTEND_LIFTER_OPERANDS_H

#include "frontend/lifter/Lifter.h"

#include "llvm/Support/SaveAndRestore.h"

#include <unordered_map>

namespace graupel::frontend {

/// One call of a procedure.
struct Frame {
  std::unordered_map<const void *, Symbol> symbols; ///< Its references are stable.
  llvm::SmallPtrSet<mlir::Operation *, 8> skipped;
  bool isMasked = false; ///< A part of a WHERE is being run, which only its mask may evaluate.
};

class Operands {
public:
  explicit Operands(Lifter &lifter) : emit(lifter.emit), memory(lifter.memory) {}

  Frame &getFrame() { return *frame; }
  /// Values are looked up in `callee` while the result lives.
  [[nodiscard]] llvm::SaveAndRestore<Frame *> enter(Frame &callee) { return {frame, &callee}; }

  const Symbol &get(mlir::Value value) { return frame->symbols[value.getAsOpaquePointer()]; }
  void set(mlir::Value value, Symbol symbol) {
    frame->symbols[value.getAsOpaquePointer()] = std::move(symbol);
  }

  // These refuse a symbol of another kind.
  mlir::Value getScalar(mlir::Value value) {
    return memory.readScalar(get(value), getScalarType(fir::unwrapRefType(value.getType())));
  }
  mlir::Value getIndex(mlir::Value value) {
    return emit.convert(getScalar(value), emit.getIndexType());
  }
  std::optional<Variable> getVariable(mlir::Value value) { return memory.getVariable(get(value)); }
  std::optional<Expression> getExpression(mlir::Value value) {
    return memory.getExpression(get(value));
  }

private:
  FoldingBuilder &emit;
  Memory &memory;
  Frame *frame = nullptr;
};

} // namespace graupel::frontend

#endif
