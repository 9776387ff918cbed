#include "frontend/intrinsics/Reductions.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static bool seeksMaximum(Operation *op) { return isa<hlfir::MaxvalOp, hlfir::MaxlocOp>(op); }

static StringRef getIntrinsicName(Operation *op) { return op->getName().stripDialect(); }

/// The value that nothing undercuts in a search for the maximum, or exceeds in one for the minimum.
static TypedAttr getExtreme(Type type, bool lowest, bool finite) {
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, finite ? APFloat::getLargest(real.getFloatSemantics(), lowest)
                                       : APFloat::getInf(real.getFloatSemantics(), lowest));
  unsigned width = type.getIntOrFloatBitWidth();
  return IntegerAttr::get(type, lowest ? APInt::getSignedMinValue(width)
                                       : APInt::getSignedMaxValue(width));
}

Value Reductions::reduceAll(Operation *op, const Expression &values, const Expression *mask) {
  Type type = getScalarType(hlfir::getFortranElementType(op->getResult(0).getType()));
  bool extremum = isa<hlfir::MaxvalOp, hlfir::MinvalOp>(op);
  Variable total = memory.allocate(getIntrinsicName(op), type, {});
  memory.write(extremum ? emit.constant(getExtreme(type, seeksMaximum(op), /*finite=*/true))
                        : emit.number(type, isa<hlfir::ProductOp, hlfir::AllOp>(op) ? 1 : 0),
               total);
  // With no element the extremum is HUGE, but an infinite element must give infinity.
  Value infinity = extremum ? emit.constant(getExtreme(type, seeksMaximum(op), false)) : Value();
  std::optional<Variable> empty;
  if (extremum && isa<FloatType>(type) && mask) {
    empty = memory.allocate("empty", emit.getI1Type(), {});
    memory.write(emit.boolean(true), *empty);
  } else if (extremum && isa<FloatType>(type)) {
    Value any = emit.boolean(true);
    for (Value extent : values.extents)
      any = emit.pure<arith::AndIOp>(
          any, emit.compare(arith::CmpIPredicate::sgt, extent, emit.index(0)));
    memory.write(emit.select(any, infinity, memory.read(total)), total);
  }

  control.forEach(
      getIntrinsicName(op), values.extents, values.origins, [&](ArrayRef<Value> places) {
        control.when(mask ? mask->at(places) : emit.boolean(true), [&] {
          Value element = emit.convert(values.at(places), type);
          Value sofar = memory.read(total);
          if (empty) {
            sofar = emit.select(memory.read(*empty), infinity, sofar);
            memory.write(emit.boolean(false), *empty);
          }
          memory.write(
              llvm::TypeSwitch<Operation *, Value>(op)
                  .Case([&](hlfir::ProductOp) { return emit.multiply(sofar, element); })
                  .Case([&](hlfir::MaxvalOp) { return emit.maximum(sofar, element); })
                  .Case([&](hlfir::MinvalOp) { return emit.minimum(sofar, element); })
                  .Case([&](hlfir::AnyOp) { return emit.pure<arith::OrIOp>(sofar, element); })
                  .Case([&](hlfir::AllOp) { return emit.pure<arith::AndIOp>(sofar, element); })
                  .Default([&](Operation *) { return emit.add(sofar, element); }),
              total);
        });
      });
  return memory.read(total);
}

/// The place of the first extremum, or with BACK the last, or zeros where there is no element.
Values Reductions::locateExtremum(Operation *op, const Expression &values, const Expression *mask) {
  Type type = hlfir::getFortranElementType(op->getResult(0).getType());
  Value back =
      seeksMaximum(op) ? cast<hlfir::MaxlocOp>(op).getBack() : cast<hlfir::MinlocOp>(op).getBack();
  bool takesLast = back && getConstant(operands.getScalar(back)) != 0;
  Variable best = memory.allocate("best", values.element, {});
  memory.write(emit.number(values.element, 0), best);
  SmallVector<Variable, 2> found;
  for (size_t dimension = 0; dimension < values.extents.size(); ++dimension) {
    found.push_back(memory.allocate(getIntrinsicName(op), type, {}));
    memory.write(emit.number(type, 0), found.back());
  }
  control.forEach(
      getIntrinsicName(op), values.extents, values.origins, [&](ArrayRef<Value> places) {
        control.when(mask ? mask->at(places) : emit.boolean(true), [&] {
          Value element = values.at(places);
          Value sofar = memory.read(best);
          Value high = seeksMaximum(op) ? element : sofar;
          Value low = seeksMaximum(op) ? sofar : element;
          Value better;
          if (isa<FloatType>(values.element)) {
            // Any number is better than a NaN.
            Value ahead = emit.pure<arith::CmpFOp>(
                takesLast ? arith::CmpFPredicate::UGE : arith::CmpFPredicate::UGT, high, low);
            better = emit.pure<arith::AndIOp>(
                ahead, emit.pure<arith::CmpFOp>(arith::CmpFPredicate::ORD, element, element));
          } else {
            better = emit.compare(takesLast ? arith::CmpIPredicate::sge : arith::CmpIPredicate::sgt,
                                  high, low);
          }
          Value first =
              emit.compare(arith::CmpIPredicate::eq, memory.read(found[0]), emit.number(type, 0));
          control.when(emit.pure<arith::OrIOp>(first, better), [&] {
            memory.write(element, best);
            for (auto [place, variable] : llvm::zip(places, found))
              memory.write(place, variable);
          });
        });
      });
  return llvm::map_to_vector<4>(found,
                                [&](const Variable &variable) { return memory.read(variable); });
}

/// The line of `array` along one dimension, through the given places in the others.
static Expression getLine(const Expression &array, size_t dimension, const Values &others) {
  if (array.extents.empty())
    return array;
  return {{array.extents[dimension]},
          {array.origins[dimension]},
          array.element,
          [at = array.at, dimension, others](ArrayRef<Value> along) {
            Values places = others;
            places.insert(places.begin() + dimension, along.front());
            return at(places);
          }};
}

/// A mask that may be absent is true where it is.
std::optional<Expression> Reductions::getMask(Value operand) {
  if (!operand || std::holds_alternative<Null>(operands.get(operand)))
    return std::nullopt;
  Value present = isPresent(emit, operands.get(operand));
  if (getConstant(present) == 1)
    return operands.getExpression(operand);
  Variable given = std::get<Variable>(operands.get(operand));
  return Expression{given.extents, given.origins, emit.getI1Type(),
                    [this, given, present](ArrayRef<Value> places) {
                      Variable result = memory.allocate("tmp", emit.getI1Type(), {});
                      memory.write(emit.boolean(true), result);
                      control.when(present,
                                   [&] { memory.write(memory.read(given, places), result); });
                      return memory.read(result);
                    }};
}

Variable Reductions::makeArray(const Values &elements, Type type) {
  Variable result =
      memory.allocate("tmp", type, {emit.index(static_cast<int64_t>(elements.size()))});
  for (auto [position, element] : llvm::enumerate(elements))
    memory.write(element, result, emit.index(static_cast<int64_t>(position) + 1));
  return result;
}

Symbol Reductions::reduceAlong(Value dimension, const Expression &values,
                               const std::optional<Expression> &mask, Type type,
                               const Reducer &reducer) {
  if (!dimension)
    return reducer(values, mask ? &*mask : nullptr);
  int64_t along = getConstant(operands.getIndex(dimension)).value_or(0) - 1;
  if (along < 0 || std::cmp_greater_equal(along, values.extents.size()))
    return refusals.add("the DIM of a reduction must be a constant");
  Expression result{values.extents, values.origins, type, {}};
  result.extents.erase(result.extents.begin() + along);
  result.origins.erase(result.origins.begin() + along);
  result.at = [along, values, mask, reducer](ArrayRef<Value> places) {
    Expression lineMask = mask ? getLine(*mask, along, Values(places)) : Expression();
    return reducer(getLine(values, along, Values(places)), mask ? &lineMask : nullptr);
  };
  return result.extents.empty() ? Symbol(result.at({})) : result;
}

/// The squares are scaled by the largest element so far, as gfortran does, so none overflows.
Symbol Reductions::getNorm(Value array, Value dimension) {
  std::optional<Expression> values = operands.getExpression(array);
  if (!values)
    return Opaque();
  return reduceAlong(
      dimension, *values, std::nullopt, values->element,
      [this](const Expression &line, const Expression *) {
        Value one = emit.number(line.element, 1);
        Variable total = memory.allocate("norm2", line.element, {});
        Variable scale = memory.allocate("scale", line.element, {});
        memory.write(emit.number(line.element, 0), total);
        memory.write(one, scale);
        control.forEach("norm2", line.extents, line.origins, [&](ArrayRef<Value> places) {
          Value size = emit.pure<math::AbsFOp>(line.at(places));
          Value old = memory.read(scale);
          Value grows = emit.pure<arith::CmpFOp>(arith::CmpFPredicate::OLT, old, size);
          Value larger = emit.select(grows, size, old);
          Value ratio = emit.pure<arith::DivFOp>(emit.select(grows, old, size), larger);
          Value sum = memory.read(total);
          Value term = emit.multiply(ratio, ratio);
          term = emit.multiply(term, emit.select(grows, sum, one));
          memory.write(emit.add(emit.select(grows, one, sum), term), total);
          memory.write(larger, scale);
        });
        Value root = emit.pure<math::SqrtOp>(memory.read(total));
        return emit.multiply(memory.read(scale), root);
      });
}

Symbol Reductions::findLocation(Value array, Value value, Value dimension, Value maskOperand,
                                Value back, Type type) {
  std::optional<Expression> values = operands.getExpression(array);
  std::optional<Expression> wanted = operands.getExpression(value);
  if (!values || !wanted)
    return Opaque();
  // The two are compared in the wider type.
  auto getRank = [](Type type) {
    return std::pair(isa<FloatType>(type), type.getIntOrFloatBitWidth());
  };
  Type common =
      getRank(values->element) < getRank(wanted->element) ? wanted->element : values->element;
  auto find = [this, target = emit.convert(wanted->at({}), common),
               takesLast = operands.getScalar(back)](const Expression &line,
                                                     const Expression *mask) {
    SmallVector<Variable, 2> found;
    for (size_t rank = 0; rank < line.extents.size(); ++rank)
      memory.write(emit.index(0),
                   found.emplace_back(memory.allocate("findloc", emit.getI64Type(), {})));
    control.forEach("findloc", line.extents, line.origins, [&](ArrayRef<Value> places) {
      Value element = emit.convert(line.at(places), target.getType());
      Value matches = isa<FloatType>(target.getType())
                          ? emit.pure<arith::CmpFOp>(arith::CmpFPredicate::OEQ, element, target)
                          : emit.pure<arith::CmpIOp>(arith::CmpIPredicate::eq, element, target);
      if (mask)
        matches = emit.pure<arith::AndIOp>(matches, mask->at(places));
      Value isFirst = emit.negate(emit.convert(memory.read(found[0]), emit.getI1Type()));
      control.when(emit.pure<arith::AndIOp>(matches, emit.pure<arith::OrIOp>(isFirst, takesLast)),
                   [&] {
                     for (auto [place, variable] : llvm::zip(places, found))
                       memory.write(place, variable);
                   });
    });
    return llvm::map_to_vector<4>(found, [&](const Variable &place) { return memory.read(place); });
  };
  std::optional<Expression> mask = getMask(maskOperand);
  if (!dimension)
    return makeArray(find(*values, mask ? &*mask : nullptr), type);
  return reduceAlong(dimension, *values, mask, type,
                     [this, find, type](const Expression &line, const Expression *lineMask) {
                       return emit.convert(find(line, lineMask).front(), type);
                     });
}

Symbol Reductions::reduce(Operation *op, Value array, Value dimension, Value maskOperand) {
  std::optional<Expression> values = operands.getExpression(array);
  std::optional<Expression> mask = getMask(maskOperand);
  Type type = getScalarType(hlfir::getFortranElementType(op->getResult(0).getType()));
  if (!values || !type)
    return values ? refusals.add("the result's kind is not supported; use 4 or 8 bytes") : Opaque();
  bool locates = isa<hlfir::MaxlocOp, hlfir::MinlocOp>(op);

  if (!dimension && locates)
    return makeArray(locateExtremum(op, *values, mask ? &*mask : nullptr), type);
  return reduceAlong(dimension, *values, mask, type,
                     [this, op, locates](const Expression &line, const Expression *lineMask) {
                       return locates ? locateExtremum(op, line, lineMask).front()
                                      : reduceAll(op, line, lineMask);
                     });
}

/// DOT_PRODUCT and MATMUL, which sum over the last dimension of one and the first of the other.
Symbol Reductions::multiplyArrays(Operation *op) {
  std::optional<Expression> left = operands.getExpression(op->getOperand(0));
  std::optional<Expression> right = operands.getExpression(op->getOperand(1));
  if (!left || !right)
    return Opaque();
  Type type = getScalarType(hlfir::getFortranElementType(op->getResult(0).getType()));
  if (type.isInteger(1))
    return refusals.add("a product of LOGICAL arrays is not supported; use ANY");
  Expression result{Values(ArrayRef(left->extents).drop_back()), {}, type, {}};
  result.extents.append(right->extents.begin() + 1, right->extents.end());
  result.origins.assign(result.extents.size(), emit.index(1));
  result.at = [this, op, type, left = *left, right = *right](ArrayRef<Value> places) {
    size_t outer = left.extents.size() - 1;
    Expression terms = getLine(left, outer, Values(places.take_front(outer)));
    terms.at = [&, row = terms.at, column = getLine(right, 0, Values(places.drop_front(outer))).at](
                   ArrayRef<Value> at) {
      Value factor = emit.convert(row(at), type);
      return emit.multiply(factor, emit.convert(column(at), type));
    };
    return reduceAll(op, terms, nullptr);
  };
  return result.extents.empty() ? Symbol(result.at({})) : result;
}
