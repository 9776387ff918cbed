#include "frontend/intrinsics/Arithmetic.h"

#include "ir/dialect/Parentheses.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static Opaque objectToKind() {
  return {"only REAL and INTEGER values of 4 or 8 bytes, and LOGICAL values, are supported"};
}

Symbol Arithmetic::convert(fir::ConvertOp op) {
  if (std::optional<Symbol> result = complex.evaluate(op))
    return *result;
  const Symbol &operand = operands.get(op.getValue());
  if (const auto *value = std::get_if<Value>(&operand)) {
    Type type = getScalarType(op.getType());
    return type ? Symbol(emit.convert(*value, type)) : objectToKind();
  }
  if (!op.getType().isIntOrIndex())
    return operand;
  // ALLOCATED and ASSOCIATED compare an address with zero.
  if (!llvm::all_of(op->getUsers(), [](Operation *user) {
        return isa<arith::CmpIOp>(user) && matchPattern(user->getOperand(1), m_Zero());
      }))
    return Opaque{"the address of a variable is not available; use the variable itself"};
  return emit.convert(isPresent(emit, operand), op.getType());
}

Symbol Arithmetic::select(arith::SelectOp op) {
  if (std::optional<Symbol> result = complex.evaluate(op))
    return *result;
  Value condition = operands.getScalar(op.getCondition());
  const Symbol &ifTrue = operands.get(op.getTrueValue());
  const Symbol &ifFalse = operands.get(op.getFalseValue());
  if (std::optional<int64_t> known = getConstant(condition))
    return *known ? ifTrue : ifFalse;
  if (const auto *variable = std::get_if<Variable>(&ifTrue);
      variable && std::holds_alternative<Null>(ifFalse)) {
    Variable optional = *variable;
    optional.present = condition;
    return optional;
  }
  if (!getScalarType(op.getType()))
    return Opaque{"a choice between whole variables at run time is not supported; use an IF"};

  // Only in MAX and MIN are the very values that were compared also selected.
  Value left = operands.getScalar(op.getTrueValue());
  Value right = operands.getScalar(op.getFalseValue());
  Operation *test = op.getCondition().getDefiningOp();
  if (isa_and_nonnull<arith::CmpFOp, arith::CmpIOp>(test) &&
      llvm::equal(test->getOperands(), op->getOperands().drop_front())) {
    StringRef relation = isa<arith::CmpFOp>(test)
                             ? stringifyEnum(cast<arith::CmpFOp>(test).getPredicate())
                             : stringifyEnum(cast<arith::CmpIOp>(test).getPredicate());
    if (relation == "ogt" || relation == "sgt")
      return emit.maximum(left, right);
    if (relation == "olt" || relation == "slt")
      return emit.minimum(left, right);
  }
  return emit.select(condition, left, right);
}

/// Whether Flang's value, or the array expression that it is an element of, stands in parentheses.
static bool hasParentheses(Value value) {
  if (auto element = value.getDefiningOp<hlfir::ApplyOp>())
    if (auto array = element.getExpr().getDefiningOp<hlfir::ElementalOp>())
      value = array.getBody()->getTerminator()->getOperand(0);
  return isa_and_present<fir::NoReassocOp, hlfir::NoReassocOp>(value.getDefiningOp());
}

Symbol Arithmetic::compute(Operation *op) {
  if (std::optional<Symbol> result = complex.evaluate(op))
    return *result;
  StringRef name = op->getName().getStringRef();
  if (name == "llvm.intr.round")
    return emit.pure<math::RoundOp>(operands.getScalar(op->getOperand(0)));
  if (name.starts_with("llvm.intr.stack"))
    return Null();
  if (auto classes = op->getAttrOfType<IntegerAttr>("bit");
      classes && name == "llvm.intr.is.fpclass") {
    Value value = operands.getScalar(op->getOperand(0));
    if (classes.getInt() == llvm::fcNan)
      return emit.pure<arith::CmpFOp>(arith::CmpFPredicate::UNO, value, value);
    Value infinity = emit.constant(emit.getFloatAttr(value.getType(), HUGE_VAL));
    if (classes.getInt() == llvm::fcFinite)
      return emit.pure<arith::CmpFOp>(arith::CmpFPredicate::OLT, emit.pure<math::AbsFOp>(value),
                                      infinity);
  }
  if (name == "fir.undefined")
    return Opaque{"this value is undefined"};
  if (name == "fir.dispatch" || name == "fir.emboxproc")
    return refusals.add(
        "a procedure that is chosen at run time is not supported; call it by its name");
  if (!isa<arith::ArithDialect, math::MathDialect>(op->getDialect())) {
    Opaque unknown{("this statement is not supported (Flang makes it '" + name +
                    "'); write it with DO loops and numeric assignments")
                       .str()};
    return isMemoryEffectFree(op) ? unknown : refusals.add(unknown.objection);
  }
  Type type = op->getResult(0).getType();
  if (!getScalarType(type))
    return objectToKind();
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return emit.constant(constant.getValue());

  Values inputs;
  for (Value operand : op->getOperands())
    inputs.push_back(operands.getScalar(operand));
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return emit.compare(comparison.getPredicate(), inputs[0], inputs[1]);
  if (type.isIndex() && isa<arith::AddIOp>(op))
    return emit.add(inputs[0], inputs[1]);
  if (type.isIndex() && isa<arith::SubIOp>(op))
    return emit.subtract(inputs[0], inputs[1]);

  // A fresh operation has none of Flang's fast-math and overflow flags.
  OperationState state(emit.loc, op->getName(), inputs, type);
  if (auto comparison = dyn_cast<arith::CmpFOp>(op))
    state.addAttribute(comparison.getPredicateAttrName(), comparison.getPredicateAttr());
  Operation *fresh = emit.create(state);
  for (auto [source, use] : llvm::zip(op->getOperands(), fresh->getOpOperands()))
    if (hasParentheses(source))
      sdf::parenthesise(use);
  return emit.simplify(fresh);
}

std::optional<Symbol> Arithmetic::callMathLibrary(StringRef name, fir::CallOp op) {
  if (std::optional<Symbol> result = complex.call(name, op))
    return result;
  Type type = op.getNumResults() == 1 ? getScalarType(op.getType(0)) : Type();
  if (!type)
    return std::nullopt;
  auto argument = [&](unsigned position) { return operands.getScalar(op.getArgs()[position]); };
  if (name.starts_with("llvm.lround.") || name.starts_with("llvm.llround."))
    return emit.convert(emit.pure<math::RoundOp>(argument(0)), type);
  if (name == "tgamma" || name == "tgammaf")
    return functions.gamma(argument(0));
  if (name == "lgamma" || name == "lgammaf")
    return functions.logGamma(argument(0));
  if (name == "hypot" || name == "hypotf") {
    Value x = argument(0);
    return functions.hypot(x, argument(1));
  }
  if (name.starts_with("llvm.trunc."))
    return emit.pure<math::TruncOp>(argument(0));
  if (name.starts_with("_FortranAModReal"))
    return emit.pure<arith::RemFOp>(argument(0), argument(1));
  if (name.starts_with("_FortranAModuloReal")) {
    Value divisor = argument(1);
    Value rest = emit.pure<arith::RemFOp>(argument(0), divisor);
    auto test = [&](arith::CmpFPredicate predicate, Value value) {
      return emit.pure<arith::CmpFOp>(predicate, value, emit.number(type, 0));
    };
    Value restNegative = test(arith::CmpFPredicate::OLT, rest);
    Value opposite =
        emit.pure<arith::XOrIOp>(restNegative, test(arith::CmpFPredicate::OLT, divisor));
    Value moved = emit.select(opposite, emit.add(rest, divisor), rest);
    Value zero = emit.pure<math::CopySignOp>(rest, divisor);
    return emit.select(test(arith::CmpFPredicate::OEQ, rest), zero, moved);
  }
  return std::nullopt;
}
