// The source's parentheses, which fast math must not rewrite across.
//
// The mark stands on the operation that uses the parenthesised operand, so that the operand itself
// can still be shared with the same expression outside parentheses. It does not say which operand
// is meant, because folding swaps them.
#ifndef GRAUPEL_IR_DIALECT_PARENTHESES_H
#define GRAUPEL_IR_DIALECT_PARENTHESES_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// The unit attribute that keeps an operand apart from its user, or "" if no rewrite merges them.
inline llvm::StringRef getParenthesesAttrName(mlir::OpOperand &use) {
  using namespace mlir::arith;
  mlir::Operation *inner = use.get().getDefiningOp();
  if (llvm::isa_and_present<MulFOp, DivFOp>(inner) &&
      llvm::isa<AddFOp, SubFOp, MulFOp, DivFOp>(use.getOwner()))
    return "paren_product";
  if (llvm::isa_and_present<AddFOp, SubFOp>(inner) && llvm::isa<AddFOp, SubFOp>(use.getOwner()))
    return "paren_sum";
  return "";
}

inline void parenthesise(mlir::OpOperand &use) {
  if (llvm::StringRef name = getParenthesesAttrName(use); !name.empty())
    use.getOwner()->setAttr(name, mlir::UnitAttr::get(use.getOwner()->getContext()));
}

inline bool isParenthesised(mlir::OpOperand &use) {
  llvm::StringRef name = getParenthesesAttrName(use);
  return !name.empty() && use.getOwner()->hasAttr(name);
}

} // namespace graupel::sdf

#endif
