#include "frontend/intrinsics/ArrayIntrinsics.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol ArrayIntrinsics::rearrange(Operation *op) {
  std::optional<Expression> source = operands.getExpression(op->getOperand(0));
  if (!source)
    return Opaque();
  Expression result = *source;
  if (isa<hlfir::TransposeOp>(op)) {
    std::swap(result.extents[0], result.extents[1]);
    result.at = [at = source->at](ArrayRef<Value> places) { return at({places[1], places[0]}); };
  } else {
    auto reshape = cast<hlfir::ReshapeOp>(op);
    std::optional<Expression> shape = operands.getExpression(reshape.getShape());
    if (!shape || reshape.getPad() || reshape.getOrder())
      return refusals.add("RESHAPE with PAD or ORDER is not supported; write DO loops");
    result.extents.clear();
    for (int64_t rank = 1; rank <= cast<hlfir::ExprType>(reshape.getType()).getRank(); ++rank)
      result.extents.push_back(emit.convert(shape->at(emit.index(rank)), emit.getIndexType()));
    result.at = [this, from = *source, extents = result.extents](ArrayRef<Value> places) {
      return from.at(delinearize(emit, linearize(emit, places, extents), from.extents));
    };
  }
  result.origins.assign(result.extents.size(), emit.index(1));
  return result;
}

std::optional<Symbol> ArrayIntrinsics::transform(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Symbol>>(op)
      .Case<hlfir::SumOp, hlfir::ProductOp, hlfir::MaxvalOp, hlfir::MinvalOp>([&](auto call) {
        return reductions.reduce(op, call.getArray(), call.getDim(), call.getMask());
      })
      .Case<hlfir::MaxlocOp, hlfir::MinlocOp>([&](auto call) -> Symbol {
        if (call.getBack() && getConstant(operands.getScalar(call.getBack())) != 0)
          return refusals.add("the BACK argument is not supported; write a DO loop");
        return reductions.reduce(op, call.getArray(), call.getDim(), call.getMask());
      })
      .Case<hlfir::AnyOp, hlfir::AllOp, hlfir::CountOp>(
          [&](auto call) { return reductions.reduce(op, call.getMask(), call.getDim(), Value()); })
      .Case<hlfir::DotProductOp, hlfir::MatmulOp>(
          [&](auto) { return reductions.multiplyArrays(op); })
      .Case<hlfir::TransposeOp, hlfir::ReshapeOp>([&](auto) { return rearrange(op); })
      .Case<hlfir::CShiftOp, hlfir::EOShiftOp>([&](auto) {
        return refusals.add(op->getName().stripDialect().upper() +
                            " is not supported; assign array sections");
      })
      .Default(std::nullopt);
}

Symbol ArrayIntrinsics::spread(fir::CallOp op) {
  std::optional<Expression> source = operands.getExpression(op.getArgs()[1]);
  int64_t along = getConstant(operands.getIndex(op.getArgs()[2])).value_or(0) - 1;
  if (!source)
    return Opaque();
  if (along < 0 || std::cmp_greater(along, source->extents.size()))
    return refusals.add("the DIM of SPREAD must be a constant");
  Expression result = *source;
  result.extents.insert(result.extents.begin() + along,
                        emit.clamp(operands.getIndex(op.getArgs()[3])));
  result.origins.insert(result.origins.begin() + along, emit.index(1));
  result.at = [at = source->at, along](ArrayRef<Value> places) {
    Values rest(places);
    rest.erase(rest.begin() + along);
    return at(rest);
  };
  assignments.store(assignments.materialize(result), operands.get(op.getArgs()[0]));
  return Null();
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
  if (name == "Spread")
    return spread(op);
  if (llvm::is_contained({"Size", "SizeDim", "Shape", "Lbound", "LboundDim", "Ubound"}, name))
    return inquire(name, op);
  if (name.contains("ArrayConstructor"))
    return construct(name, op);
  return std::nullopt;
}
