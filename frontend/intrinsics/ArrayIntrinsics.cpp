#include "frontend/intrinsics/ArrayIntrinsics.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

std::optional<Symbol> ArrayIntrinsics::transform(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Symbol>>(op)
      .Case<hlfir::SumOp, hlfir::ProductOp, hlfir::MaxvalOp, hlfir::MinvalOp>([&](auto call) {
        return reductions.reduce(op, call.getArray(), call.getDim(), call.getMask());
      })
      .Case<hlfir::MaxlocOp, hlfir::MinlocOp>([&](auto call) -> Symbol {
        if (call.getBack() && !getConstant(operands.getScalar(call.getBack())))
          return refusals.add("the BACK argument must be a constant");
        return reductions.reduce(op, call.getArray(), call.getDim(), call.getMask());
      })
      .Case<hlfir::AnyOp, hlfir::AllOp, hlfir::CountOp>(
          [&](auto call) { return reductions.reduce(op, call.getMask(), call.getDim(), Value()); })
      .Case<hlfir::DotProductOp, hlfir::MatmulOp>(
          [&](auto) { return reductions.multiplyArrays(op); })
      .Case<hlfir::TransposeOp, hlfir::ReshapeOp>([&](auto) { return rearrange(op); })
      .Case([&](hlfir::CShiftOp call) {
        return shift(call.getArray(), call.getShift(), call.getDim(), /*isCircular=*/true, Value());
      })
      .Case([&](hlfir::EOShiftOp call) {
        return shift(call.getArray(), call.getShift(), call.getDim(), /*isCircular=*/false,
                     call.getBoundary());
      })
      .Default(std::nullopt);
}

/// SIZE, SHAPE, LBOUND and UBOUND, where Flang leaves them to its library.
Symbol ArrayIntrinsics::inquire(StringRef name, fir::CallOp op) {
  bool fillsArray = op.getNumResults() == 0;
  std::optional<Variable> array = operands.getVariable(op.getArgs()[fillsArray ? 1 : 0]);
  std::optional<Variable> answers =
      fillsArray ? operands.getVariable(op.getArgs()[0]) : std::nullopt;
  if (!array || (fillsArray && !answers))
    return Opaque();
  Value result = emit.index(1);
  for (auto [dimension, lower, extent] : llvm::enumerate(array->lowers, array->extents)) {
    Value place = emit.index(static_cast<int64_t>(dimension) + 1);
    Value answer = extent;
    if (name.contains("bound")) {
      Value empty = emit.compare(arith::CmpIPredicate::eq, extent, emit.index(0));
      answer = emit.select(empty, emit.index(1), lower);
      answer = name == "Ubound" ? emit.advance(answer, extent) : answer;
    }
    if (answers)
      memory.write(answer, *answers, place);
    else if (name == "Size")
      result = emit.multiply(result, extent);
    else
      result = emit.select(
          emit.compare(arith::CmpIPredicate::eq, operands.getIndex(op.getArgs()[1]), place), answer,
          result);
  }
  return emit.convert(result, emit.getI64Type());
}

/// An array constructor with arrays among its items.
Symbol ArrayIntrinsics::construct(StringRef name, fir::CallOp op) {
  std::optional<Variable> handle = operands.getVariable(op.getArgs()[0]);
  if (!handle)
    return Opaque();
  if (name.starts_with("Init")) {
    Symbol storage = assignments.load(operands.get(op.getArgs()[1]));
    if (!std::holds_alternative<Variable>(storage)) {
      assignments.store(Opaque(), operands.get(op.getArgs()[1]));
      return refusals.add(
          "the size of this array constructor is not known in advance; write DO loops");
    }
    Variable count = memory.allocate("tmp", emit.getIndexType(), {});
    memory.write(emit.index(0), count);
    constructors[handle->object] = {std::get<Variable>(storage), count};
    return Null();
  }
  auto found = constructors.find(handle->object);
  std::optional<Expression> items = operands.getExpression(op.getArgs()[1]);
  if (found == constructors.end() || !items)
    return Opaque();
  const Variable &result = found->second.first;
  const Variable &count = found->second.second;
  if (result.object->kind != Object::Kind::Numeric)
    return refusals.add("an array constructor must be numeric or logical; assign its elements");
  Value first = emit.add(memory.read(count), emit.index(1));
  control.forEach("tmp", items->extents, items->origins, [&](ArrayRef<Value> places) {
    memory.write(items->at(places), result,
                 emit.add(first, linearize(emit, places, items->extents)));
  });
  Value size = emit.index(1);
  for (Value extent : items->extents)
    size = emit.multiply(size, extent);
  memory.write(emit.advance(first, size), count);
  return Null();
}

std::optional<Symbol> ArrayIntrinsics::call(StringRef name, fir::CallOp op) {
  ValueRange arguments = op.getArgs();
  // These return their result through a descriptor.
  auto deliver = [&](const Symbol &result) {
    assignments.store(result, operands.get(arguments[0]));
    return Null();
  };
  if (name == "Spread")
    return deliver(spread(op));
  if (name == "Pack")
    return deliver(pack(op));
  if (name == "Unpack")
    return deliver(unpack(op));
  if (name == "Norm2_4" || name == "Norm2_8")
    return reductions.getNorm(arguments[0], Value());
  if (name == "Norm2Dim")
    return deliver(assignments.materialize(reductions.getNorm(arguments[1], arguments[2])));
  if (name == "Findloc" || name == "FindlocDim") {
    Type type =
        getScalarType(hlfir::getFortranElementType(skipConversions(arguments[0]).getType()));
    if (!type)
      return refusals.add("the result's kind is not supported; use 4 or 8 bytes");
    return deliver(assignments.materialize(reductions.findLocation(
        arguments[1], arguments[2], name == "Findloc" ? Value() : arguments[4],
        arguments.drop_back().back(), arguments.back(), type)));
  }
  if (llvm::is_contained({"Size", "SizeDim", "Shape", "Lbound", "LboundDim", "Ubound"}, name))
    return inquire(name, op);
  if (name.contains("ArrayConstructor"))
    return construct(name, op);
  return std::nullopt;
}
