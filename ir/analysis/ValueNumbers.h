// Which values are equal, and in which loops they can change.
#ifndef GRAUPEL_IR_ANALYSIS_VALUENUMBERS_H
#define GRAUPEL_IR_ANALYSIS_VALUENUMBERS_H

#include "ir/analysis/Linear.h"

#include <map>

namespace graupel::sdf {

/// Whether `op` is a map, a scan or an `scf.while`.
bool isRepetition(mlir::Operation *op);

/// Whether `op` computes one value from its operands alone, and cannot trap.
bool isComputation(mlir::Operation *op);

/// Value numbering across branches and loops, where common subexpressions cannot be merged. It is
/// valid until the IR changes.
class ValueNumbers {
public:
  /// Another iteration of `loop` and of the loops in it.
  struct Elsewhere {
    mlir::Operation *loop = nullptr;
    /// What some of their representatives are there, in terms of those here.
    llvm::SmallDenseMap<mlir::Value, Linear, 4> values;
  };

  /// One value for all that apply the same operation to equal operands, and for all reads of an
  /// element with no write to its container between them. It need not dominate `value`.
  mlir::Value represent(mlir::Value value) { return get(value, 0).representative; }
  /// An integer, in terms of representatives. Any other value is a single term.
  Linear linearize(mlir::Value value) { return linearize(value, 0); }
  /// What an expression is elsewhere, if values that have been numbered here can express it.
  std::optional<Linear> translate(const Linear &expression, const Elsewhere &elsewhere,
                                  unsigned depth = 0);
  /// Numbers the representatives in the order in which they were met.
  unsigned getNumber(mlir::Value value) { return get(value, 0).number; }
  /// Whether the value may change during one execution of `loop`.
  bool variesIn(mlir::Value value, mlir::Operation *loop);
  /// The state of the container that a read sees: a block, and the last operation in it before the
  /// read that may write the container, if any.
  std::pair<mlir::Block *, mlir::Operation *> findState(ReadOp read);

private:
  struct Class {
    mlir::Value representative;
    unsigned number;
    /// The innermost loop in which it may change, or null.
    mlir::Operation *scope;
  };
  /// The operations that write a container or hold a write, and those of them in each block.
  struct Writers {
    llvm::DenseSet<mlir::Operation *> all;
    llvm::DenseMap<mlir::Block *, llvm::SmallVector<mlir::Operation *, 2>> byBlock;
  };

  using Key = llvm::SmallVector<intptr_t, 12>;

  Linear linearize(mlir::Value value, unsigned depth);
  Key makeKey(mlir::Operation *op, llvm::ArrayRef<Linear> operands);
  std::optional<Linear> translate(mlir::Value value, const Elsewhere &elsewhere, unsigned depth);
  Class get(mlir::Value value, unsigned depth);
  Class classify(mlir::Value value, unsigned depth);

  unsigned count = 0;
  llvm::DenseMap<mlir::Value, Class> classes;
  std::map<Key, Class> expressions;
  llvm::DenseMap<mlir::Value, Writers> writers;
};

} // namespace graupel::sdf

#endif
