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

/// The place of the first extremum, or zeros where there is no element.
Values Reductions::locateExtremum(Operation *op, const Expression &values, const Expression *mask) {
  Type type = hlfir::getFortranElementType(op->getResult(0).getType());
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
            Value ahead = emit.pure<arith::CmpFOp>(arith::CmpFPredicate::UGT, high, low);
            better = emit.pure<arith::AndIOp>(
                ahead, emit.pure<arith::CmpFOp>(arith::CmpFPredicate::ORD, element, element));
          } else {
            better = emit.compare(arith::CmpIPredicate::sgt, high, low);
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

Symbol Reductions::reduce(Operation *op, Value array, Value dimension, Value maskOperand) {
  std::optional<Expression> values = operands.getExpression(array);
  std::optional<Expression> mask;
  if (maskOperand && !std::holds_alternative<Null>(operands.get(maskOperand))) {
    if (getConstant(isPresent(emit, operands.get(maskOperand))) != 1)
      return refusals.add("a MASK that may be absent is not supported; test it with PRESENT");
    mask = operands.getExpression(maskOperand);
  }
  Type type = getScalarType(hlfir::getFortranElementType(op->getResult(0).getType()));
  if (!values || !type)
    return values ? refusals.add("the result's kind is not supported; use 4 or 8 bytes") : Opaque();
  bool locates = isa<hlfir::MaxlocOp, hlfir::MinlocOp>(op);

  if (!dimension && locates) {
    Values places = locateExtremum(op, *values, mask ? &*mask : nullptr);
    Variable result =
        memory.allocate("tmp", type, {emit.index(static_cast<int64_t>(places.size()))});
    for (auto [position, place] : llvm::enumerate(places))
      memory.write(place, result, emit.index(static_cast<int64_t>(position) + 1));
    return result;
  }
  if (!dimension)
    return reduceAll(op, *values, mask ? &*mask : nullptr);

  int64_t along = getConstant(operands.getIndex(dimension)).value_or(0) - 1;
  if (along < 0 || std::cmp_greater_equal(along, values->extents.size()))
    return refusals.add("the DIM of " + getIntrinsicName(op).upper() + " must be a constant");
  Expression result{values->extents, values->origins, type, {}};
  result.extents.erase(result.extents.begin() + along);
  result.origins.erase(result.origins.begin() + along);
  result.at = [this, op, along, locates, whole = *values, mask](ArrayRef<Value> places) {
    Expression line = getLine(whole, along, Values(places));
    Expression lineMask = mask ? getLine(*mask, along, Values(places)) : Expression();
    const Expression *chosen = mask ? &lineMask : nullptr;
    return locates ? locateExtremum(op, line, chosen).front() : reduceAll(op, line, chosen);
  };
  return result.extents.empty() ? Symbol(result.at({})) : result;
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
