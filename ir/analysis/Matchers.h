// Forms of values that analyses and passes look for.
#ifndef GRAUPEL_IR_ANALYSIS_MATCHERS_H
#define GRAUPEL_IR_ANALYSIS_MATCHERS_H

#include "ir/dialect/Ops.h"

#include "mlir/IR/Matchers.h"

namespace graupel::sdf {

inline std::optional<double> matchReal(mlir::Value value) {
  mlir::FloatAttr number;
  if (!matchPattern(value, m_Constant(&number)))
    return std::nullopt;
  return number.getValueAsDouble();
}

/// A value that is one of two others: a selection, or the result of a branch.
struct Choice {
  mlir::Value condition, ifTrue, ifFalse;
};

inline std::optional<Choice> matchChoice(mlir::Value value) {
  if (auto select = value.getDefiningOp<mlir::arith::SelectOp>())
    return Choice{select.getCondition(), select.getTrueValue(), select.getFalseValue()};
  auto branch = value.getDefiningOp<mlir::scf::IfOp>();
  if (!branch)
    return std::nullopt;
  unsigned position = mlir::cast<mlir::OpResult>(value).getResultNumber();
  return Choice{branch.getCondition(), branch.thenYield().getOperand(position),
                branch.elseYield().getOperand(position)};
}

} // namespace graupel::sdf

#endif
