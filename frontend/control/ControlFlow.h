// Emits branches and loops, and works out which facts hold after them.
//
// A body is a callback that emits code and returns its exits. Loops take `again`, the target by
// which their body asks for the next iteration.
#ifndef GRAUPEL_FRONTEND_CONTROL_CONTROLFLOW_H
#define GRAUPEL_FRONTEND_CONTROL_CONTROLFLOW_H

#include "frontend/control/Path.h"
#include "frontend/values/Refusals.h"

namespace graupel::frontend {

/// The values of a DO variable.
struct Range {
  std::string name;
  mlir::Value first, last, step;
};

class ControlFlow {
public:
  ControlFlow(FoldingBuilder &emit, Refusals &refusals, Path &path)
      : emit(emit), refusals(refusals), path(path) {}

  using Body = llvm::function_ref<Exits()>;
  using IndexedBody = llvm::function_ref<Exits(mlir::Value)>;

  Exits branch(mlir::Value condition, Body whenTrue, Body whenFalse);
  /// Runs `body` on the paths that have left for `target`. The other exits stay pending.
  Exits follow(Exits exits, mlir::Block *target, Body body);
  /// In the result, `again` stands for the end of the range.
  Exits runCounted(const Range &range, mlir::Block *again, IndexedBody body);
  Exits runWhile(mlir::Block *again, Body body);

  // These take bodies without jumps.
  void when(mlir::Value condition, llvm::function_ref<void()> body);
  void loop(const Range &range, llvm::function_ref<void(mlir::Value)> body);
  /// Visits the places of an array in element order. The loops start at `origins`.
  void forEach(llvm::StringRef name, const Values &extents, const Values &origins,
               llvm::function_ref<void(llvm::ArrayRef<mlir::Value>)> body);

  /// The value of the DO variable after the loop.
  mlir::Value getFinalValue(const Range &range);
  bool mayUnroll(const Range &range);

private:
  static void forgetInner(Exits &exits, mlir::Operation *op, unsigned start);
  std::optional<Exits>
  findFixpoint(mlir::Block *again, bool canUnroll,
               llvm::function_ref<Exits(llvm::function_ref<void()> enterBody)> attempt);
  void carryTargetsOut(Exits &exits, mlir::Block *again, mlir::Operation *loop, unsigned start);
  Exits unroll(const Range &range, mlir::Block *again, IndexedBody body);
  Exits stopAtExits(sdf::ScanOp scan, Exits exits, mlir::Block *again);

  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
};

} // namespace graupel::frontend

#endif
