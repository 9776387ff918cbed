// The statements that cannot be lifted.
#ifndef GRAUPEL_FRONTEND_VALUES_REFUSALS_H
#define GRAUPEL_FRONTEND_VALUES_REFUSALS_H

#include "frontend/values/Symbols.h"

namespace graupel::frontend {

struct Refusal {
  mlir::Location loc;
  std::string message;
};

/// Lifting goes on after a refusal, so that one run reports them all.
class Refusals {
public:
  explicit Refusals(FoldingBuilder &emit) : emit(emit) {}

  /// Refuses the current statement.
  Opaque add(const llvm::Twine &message);
  /// Refuses the current statement, because it needs another kind of symbol than this.
  void addUse(const Symbol &symbol);

  /// Stands in for a symbol that is no scalar. An opaque or absent one is refused only if the value
  /// survives until `addSurvivors`.
  mlir::Value defer(const Symbol &symbol, mlir::Type type);
  /// Refuses the deferred values in `root`, from which dead code has been removed.
  void addSurvivors(mlir::Operation *root);

  llvm::ArrayRef<Refusal> get() const { return list; }
  bool empty() const { return list.empty(); }
  size_t size() const { return list.size(); }
  /// Takes back all but the first `count`.
  void truncate(size_t count) { list.truncate(count); }

private:
  FoldingBuilder &emit;
  llvm::SmallVector<Refusal> list;
};

} // namespace graupel::frontend

#endif
