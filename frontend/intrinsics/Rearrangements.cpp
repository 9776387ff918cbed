// The intrinsics that put the elements of an array in another order or shape.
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
  return assignments.materialize(result);
}

/// CSHIFT and EOSHIFT. `dimension` and `boundary` may be null.
Symbol ArrayIntrinsics::shift(Value array, Value amount, Value dimension, bool isCircular,
                              Value boundary) {
  std::optional<Expression> source = operands.getExpression(array);
  std::optional<Expression> steps = operands.getExpression(amount);
  if (!source || !steps)
    return Opaque();
  int64_t along = dimension ? getConstant(operands.getIndex(dimension)).value_or(0) - 1 : 0;
  if (along < 0 || std::cmp_greater_equal(along, source->extents.size()))
    return refusals.add("the DIM of a shift must be a constant");
  Symbol given = boundary ? operands.get(boundary) : Null();
  if (!std::holds_alternative<Null>(given) && getConstant(isPresent(emit, given)) != 1)
    return refusals.add("a BOUNDARY that may be absent is not supported; test it with PRESENT");
  std::optional<Expression> fill = memory.getExpression(
      std::holds_alternative<Null>(given) ? Symbol(emit.number(source->element, 0)) : given);
  if (!fill)
    return Opaque();

  Expression result = *source;
  result.at = [this, along, isCircular, from = *source, steps = *steps,
               fill = *fill](ArrayRef<Value> places) {
    Values others(places);
    others.erase(others.begin() + along);
    Value extent = from.extents[along];
    Value step = emit.convert(steps.at(others), emit.getIndexType());
    if (isCircular)
      step = emit.pure<arith::RemSIOp>(step, emit.maximum(extent, emit.index(1)));
    Value place = emit.add(places[along], step);
    // The place itself is in range, so only the end towards which it moves can be passed.
    std::optional<int64_t> known =
        getConstant(emit.convert(steps.extents.empty() ? steps.at({}) : step, emit.getIndexType()));
    Value isBefore = known >= 0 ? emit.boolean(false)
                                : emit.compare(arith::CmpIPredicate::slt, place, emit.index(1));
    Value isAfter = known && *known <= 0 ? emit.boolean(false)
                                         : emit.compare(arith::CmpIPredicate::sgt, place, extent);
    Values moved(places);
    moved[along] =
        emit.select(isBefore, isCircular ? emit.add(place, extent) : emit.index(1), place);
    moved[along] =
        emit.select(isAfter, isCircular ? emit.subtract(place, extent) : extent, moved[along]);
    Value element = from.at(moved);
    if (isCircular)
      return element;
    Value isOutside = emit.pure<arith::OrIOp>(isBefore, isAfter);
    return emit.select(isOutside, fill.at(others), element);
  };
  return result;
}

/// The result's storage has room for all elements, so that its size does not depend on the mask.
Symbol ArrayIntrinsics::pack(fir::CallOp op) {
  std::optional<Expression> source = operands.getExpression(op.getArgs()[1]);
  std::optional<Expression> mask = operands.getExpression(op.getArgs()[2]);
  const Symbol &vector = operands.get(op.getArgs()[3]);
  if (!source || !mask)
    return Opaque();
  bool isPadded = !std::holds_alternative<Null>(vector);
  if (isPadded && getConstant(isPresent(emit, vector)) != 1)
    return refusals.add("a VECTOR that may be absent is not supported; test it with PRESENT");
  Value room = emit.index(1);
  for (Value extent : source->extents)
    room = emit.multiply(room, extent);
  Symbol storage =
      isPadded ? assignments.materialize(vector) : memory.allocate("pack", source->element, {room});
  std::optional<Variable> result = memory.getVariable(storage);
  if (!result)
    return Opaque();

  Variable count = memory.allocate("count", emit.getI64Type(), {});
  memory.write(emit.index(0), count);
  auto readCount = [&] { return emit.convert(memory.read(count), emit.getIndexType()); };
  control.forEach("pack", source->extents, source->origins, [&](ArrayRef<Value> places) {
    control.when(mask->at(places), [&] {
      Value place = emit.add(readCount(), emit.index(1));
      memory.write(source->at(places), *result, place);
      memory.write(place, count);
    });
  });
  if (!isPadded)
    result->extents = {readCount()};
  return *result;
}

Symbol ArrayIntrinsics::unpack(fir::CallOp op) {
  std::optional<Expression> vector = operands.getExpression(op.getArgs()[1]);
  std::optional<Expression> mask = operands.getExpression(op.getArgs()[2]);
  if (!vector || !mask)
    return Opaque();
  Variable result = memory.allocate("unpack", vector->element, mask->extents);
  assignments.assign(operands.get(op.getArgs()[3]), result);
  Variable count = memory.allocate("count", emit.getI64Type(), {});
  memory.write(emit.index(0), count);
  control.forEach("unpack", mask->extents, mask->origins, [&](ArrayRef<Value> places) {
    control.when(mask->at(places), [&] {
      Value place = emit.add(emit.convert(memory.read(count), emit.getIndexType()), emit.index(1));
      memory.write(vector->at(place), result, places);
      memory.write(place, count);
    });
  });
  return result;
}
