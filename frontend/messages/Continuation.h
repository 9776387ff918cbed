// What the rest of a program does to its scalars, once control has reached a given point.
#ifndef GRAUPEL_FRONTEND_MESSAGES_CONTINUATION_H
#define GRAUPEL_FRONTEND_MESSAGES_CONTINUATION_H

#include "frontend/values/FoldingBuilder.h"
#include "ir/analysis/Predicates.h"

#include "llvm/ADT/MapVector.h"

namespace graupel::frontend {

/// Propagates constants and copies forward from `start`, through freshly lifted IR. Every result is
/// a value that is available at `start`, or null if it is unknown. It leaves unused operations
/// there.
class Continuation {
public:
  /// Maps containers of rank 0 to their contents.
  using Memory = llvm::DenseMap<mlir::Value, mlir::Value>;

  /// What a loop may do, in any number of iterations.
  struct LoopEffects {
    bool mayFail = false, works = false;
    /// The scalars from outside that it writes, each with its one constant, or else null.
    llvm::MapVector<mlir::Value, mlir::Value> scalars;
  };
  /// Continuations of one program may share this.
  using KnownLoops = llvm::DenseMap<mlir::Operation *, LoopEffects>;

  /// `known` holds at `start`.
  Continuation(mlir::Operation *start, Memory known)
      : start(start), builder(start), initial(std::move(known)), conditions(start) {}

  /// Runs on to `end`, which is in the program's body. Fails if the call may fail on the way.
  mlir::LogicalResult runTo(mlir::Operation *end, KnownLoops &loops);

  mlir::Value getInitial(mlir::Value container);
  mlir::Value getFinal(mlir::Value container) { return load(memory, container); }
  bool isNonZero(mlir::Value value);
  /// Whether an argument other than an integer scalar may be written on the way.
  bool doesWork() const { return works; }

private:
  mlir::Value load(const Memory &state, mlir::Value container);
  mlir::Value lookUp(mlir::Value value) const;
  mlir::Value compute(mlir::Operation *op);
  std::optional<bool> decide(mlir::Value condition);
  std::optional<bool> prove(mlir::Value condition);
  bool merge(Memory &into, const Memory &other);
  void run(mlir::Block::iterator begin, mlir::Block::iterator end);
  void runIf(mlir::scf::IfOp op);
  void skipLoop(mlir::Operation *loop);
  void finishScan(sdf::ScanOp scan);
  void finishWhile(mlir::scf::WhileOp loop, bool fromTest);

  mlir::Operation *start;
  mlir::OpBuilder builder;
  Memory initial;
  Memory memory; ///< What has changed since the start.
  llvm::DenseMap<mlir::Value, mlir::Value> values;
  llvm::SetVector<mlir::Operation *> own; ///< Made here, and no part of the program.
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Operation *>> ownByFirstOperand;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
  llvm::DenseMap<mlir::Value, std::optional<bool>> decided;
  KnownLoops *knownLoops = nullptr;
  sdf::Predicates conditions;
  bool works = false;
  bool mayFail = false;
};

} // namespace graupel::frontend

#endif
