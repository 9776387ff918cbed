#include "codegen/library/FortranShapes.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace graupel;
using llvm::formatv;

/// The arguments of an intrinsic must agree in kind, which adding a zero brings about.
std::string FortranShapes::intrinsic(StringRef name, ValueRange operands) {
  bool mixed =
      llvm::any_of(signature.dummies, [](const Dummy &d) { return d.type == GRAUPEL_I64; });
  auto parts = llvm::map_to_vector(operands, [&](Value operand) {
    return expression(operand) +
           (mixed && !operand.getType().isInteger(1) ? " + 0_@c_int64_t@" : "");
  });
  return formatv("@!{0}@({1})", name, llvm::join(parts, ", "));
}

std::string FortranShapes::operation(Operation *op) {
  auto infix = [&](StringRef sign) -> std::string {
    return formatv("({0} {1} {2})", expression(op->getOperand(0)), sign,
                   expression(op->getOperand(1)));
  };
  return llvm::TypeSwitch<Operation *, std::string>(op)
      .Case([&](arith::AddIOp) { return infix("+"); })
      .Case([&](arith::SubIOp) { return infix("-"); })
      .Case([&](arith::MulIOp) { return infix("*"); })
      .Case([&](arith::DivSIOp) { return infix("/"); })
      .Case([&](arith::RemSIOp) { return intrinsic("mod", op->getOperands()); })
      .Case([&](arith::MaxSIOp) { return intrinsic("max", op->getOperands()); })
      .Case([&](arith::MinSIOp) { return intrinsic("min", op->getOperands()); })
      .Case([&](math::AbsIOp) { return intrinsic("abs", op->getOperands()); })
      .Case([&](arith::SelectOp select) {
        return intrinsic("merge",
                         {select.getTrueValue(), select.getFalseValue(), select.getCondition()});
      })
      .Case([&](arith::CmpIOp compare) {
        static constexpr std::array kSigns = {"==", "/=", "<", "<=", ">", ">="};
        auto predicate = static_cast<size_t>(compare.getPredicate());
        inexpressible |= predicate >= kSigns.size();
        return infix(kSigns[predicate % kSigns.size()]);
      })
      .Case([&](sdf::ExtentOp extent) -> std::string {
        unsigned index = cast<BlockArgument>(extent.getContainer()).getArgNumber();
        return links.specify(index, formatv("@!size@({0}, {1})", arguments.spell(index, *scope),
                                            extent.getDimension() + 1));
      })
      .Default([&](Operation *) {
        inexpressible = true;
        return "";
      });
}

std::string FortranShapes::expression(OpFoldResult extent) {
  if (std::optional<int64_t> constant = getConstantIntValue(extent))
    return formatv(*constant < 0 ? "({0}{1})" : "{0}{1}", *constant,
                   llvm::isInt<32>(*constant) ? "" : "_@c_int64_t@");
  Value value = stripCasts(cast<Value>(extent));
  if (auto argument = dyn_cast<BlockArgument>(value))
    return links.specify(argument.getArgNumber(), arguments.spell(argument.getArgNumber(), *scope));
  return value == cast<Value>(extent) ? operation(value.getDefiningOp()) : expression(value);
}

std::string FortranShapes::write(size_t index, const sdf::SourceProcedure &procedure) {
  scope = &procedure;
  const Dummy &dummy = signature.dummies[index];
  auto extents = llvm::map_to_vector(dummy.extents, [&](OpFoldResult extent) {
    auto value = dyn_cast<Value>(extent);
    // An array that is absent is passed with no elements.
    auto select = value ? value.getDefiningOp<arith::SelectOp>() : nullptr;
    auto test = select ? dyn_cast<BlockArgument>(select.getCondition()) : nullptr;
    if (test && (signature.dummies[test.getArgNumber()].flags & GRAUPEL_INQUIRY))
      value = select.getTrueValue();
    return expression(value ? stripClamp(value) : extent);
  });
  if (inexpressible && culprit.empty())
    culprit = dummy.name;
  return extents.empty() ? FortranText::assumedShape(dummy.rank)
                         : "(" + llvm::join(extents, ", ") + ")";
}
