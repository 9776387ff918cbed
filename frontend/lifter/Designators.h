// Flang's operations that create, declare and designate variables.
#ifndef GRAUPEL_FRONTEND_LIFTER_DESIGNATORS_H
#define GRAUPEL_FRONTEND_LIFTER_DESIGNATORS_H

#include "frontend/lifter/Operands.h"

namespace graupel::frontend {

class Designators {
public:
  Designators(Lifter &lifter, Operands &operands)
      : compilation(lifter.compilation), emit(lifter.emit), refusals(lifter.refusals),
        control(lifter.control), memory(lifter.memory), failures(lifter.failures),
        texts(lifter.texts), operands(operands) {}

  /// `dynamic` holds the extents that `type` leaves open.
  Symbol allocateStorage(mlir::Operation *op, mlir::Type type, mlir::ValueRange dynamic);
  Symbol declare(hlfir::DeclareOp op);
  Symbol designate(hlfir::DesignateOp op);
  Symbol getCoordinate(fir::CoordinateOp op);
  Symbol applyShape(const Symbol &base, mlir::Value shape);
  void describe(fir::BoxDimsOp op);

private:
  Symbol designatePart(hlfir::DesignateOp op);
  std::pair<int64_t, int64_t> getSubstringRange(hlfir::DesignateOp op, int64_t start);
  Variable getSection(const Variable &array, mlir::ValueRange subscripts,
                      llvm::ArrayRef<bool> triplets);

  Compilation &compilation;
  FoldingBuilder &emit;
  Refusals &refusals;
  ControlFlow &control;
  Memory &memory;
  Failures &failures;
  Texts &texts;
  Operands &operands;
};

} // namespace graupel::frontend

#endif
