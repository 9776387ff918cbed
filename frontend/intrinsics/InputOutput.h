// Input and output statements. Only those that make messages are lifted.
#ifndef GRAUPEL_FRONTEND_INTRINSICS_INPUTOUTPUT_H
#define GRAUPEL_FRONTEND_INTRINSICS_INPUTOUTPUT_H

#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class InputOutput {
public:
  InputOutput(Lifter &lifter, Operands &operands)
      : compilation(lifter.compilation), emit(lifter.emit), refusals(lifter.refusals),
        texts(lifter.texts), failures(lifter.failures), assignments(lifter.assignments),
        operands(operands) {}

  /// `name` is that of the run-time library's function, without its prefix.
  Symbol call(llvm::StringRef name, fir::CallOp op);

private:
  /// An output statement in progress.
  struct Output {
    std::optional<Variable> unit;      ///< Where it goes, if not to a file.
    std::optional<std::string> format; ///< Empty if list-directed; none if it cannot be repeated.
    llvm::SmallVector<Text, 0> items;
    mlir::Block *home = nullptr; ///< Where in the IR it began.
    bool precedesStop = false;
  };

  void endOutput(const Output &output);

  Compilation &compilation;
  FoldingBuilder &emit;
  Refusals &refusals;
  Texts &texts;
  Failures &failures;
  Assignments &assignments;
  Operands &operands;
  /// By the handle that the calls of one statement share.
  llvm::DenseMap<mlir::Value, Output> statements;
};

} // namespace graupel::frontend

#endif
