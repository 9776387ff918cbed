// The set-up: the part of a program that a library runs once, and whose results it keeps.
#ifndef GRAUPEL_IR_DIALECT_SETUP_H
#define GRAUPEL_IR_DIALECT_SETUP_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// The name of the nested module that holds the set-up's program. That program's arguments have the
/// names of the entry's: some of those that callers pass, and then all the kept ones.
inline constexpr llvm::StringLiteral kSetUpModule = "set_up";

/// Marks the last arguments of the entry, which the set-up computes and callers do not pass.
inline constexpr llvm::StringLiteral kKeptAttr = "sdf.kept";

/// The set-up's program, or null.
ProgramOp getSetUp(mlir::ModuleOp module);

/// All but the kept arguments.
mlir::Block::BlockArgListType getPassedArguments(ProgramOp program);

/// The passed arguments that change only when an initialiser runs.
llvm::SmallVector<mlir::Value> getSteadyArguments(ProgramOp program);

/// Whether the source has an initialiser that the program runs, and there is no set-up yet.
bool mayNeedSetUp(mlir::ModuleOp module);

/// Checks that an entry's kept arguments and its set-up's arguments agree.
mlir::LogicalResult verifySetUp(ProgramOp entry);

/// Takes the set-up out of the module for as long as it lives, so that a schedule sees the entry
/// alone.
class HiddenSetUp {
public:
  explicit HiddenSetUp(mlir::ModuleOp module);
  ~HiddenSetUp();
  HiddenSetUp(const HiddenSetUp &) = delete;
  HiddenSetUp &operator=(const HiddenSetUp &) = delete;

private:
  mlir::ModuleOp module;
  mlir::Operation *hidden = nullptr;
};

} // namespace graupel::sdf

#endif
