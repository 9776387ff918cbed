// Reductions and the other intrinsics that take whole arrays.
#include "frontend/Lifter.h"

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

Value Lifter::reduceAll(Operation *op, const Expression &values, const Expression *mask) {
  Type type = getScalarType(hlfir::getFortranElementType(op->getResult(0).getType()));
  bool extremum = isa<hlfir::MaxvalOp, hlfir::MinvalOp>(op);
  Variable total = allocate(getIntrinsicName(op), type, {});
  write(extremum ? emit.constant(getExtreme(type, seeksMaximum(op), /*finite=*/true))
                 : emit.number(type, isa<hlfir::ProductOp, hlfir::AllOp>(op) ? 1 : 0),
        total);
  // With no element the extremum is HUGE, but an infinite element must give infinity.
  Value infinity = extremum ? emit.constant(getExtreme(type, seeksMaximum(op), false)) : Value();
  std::optional<Variable> empty;
  if (extremum && isa<FloatType>(type) && mask) {
    empty = allocate("empty", emit.getI1Type(), {});
    write(emit.boolean(true), *empty);
  } else if (extremum && isa<FloatType>(type)) {
    Value any = emit.boolean(true);
    for (Value extent : values.extents)
      any = emit.pure<arith::AndIOp>(
          any, emit.compare(arith::CmpIPredicate::sgt, extent, emit.index(0)));
    write(emit.select(any, infinity, read(total)), total);
  }

  forEach(getIntrinsicName(op), values.extents, values.origins, [&](ArrayRef<Value> places) {
    when(mask ? mask->at(places) : emit.boolean(true), [&] {
      Value element = emit.convert(values.at(places), type);
      Value sofar = read(total);
      if (empty) {
        sofar = emit.select(read(*empty), infinity, sofar);
        write(emit.boolean(false), *empty);
      }
      write(llvm::TypeSwitch<Operation *, Value>(op)
                .Case([&](hlfir::ProductOp) { return emit.multiply(sofar, element); })
                .Case([&](hlfir::MaxvalOp) { return emit.maximum(sofar, element); })
                .Case([&](hlfir::MinvalOp) { return emit.minimum(sofar, element); })
                .Case([&](hlfir::AnyOp) { return emit.pure<arith::OrIOp>(sofar, element); })
                .Case([&](hlfir::AllOp) { return emit.pure<arith::AndIOp>(sofar, element); })
                .Default([&](Operation *) { return emit.add(sofar, element); }),
            total);
    });
  });
  return read(total);
}

/// The place of the first extremum, or zeros where there is no element.
Values Lifter::locateExtremum(Operation *op, const Expression &values, const Expression *mask) {
  Type type = hlfir::getFortranElementType(op->getResult(0).getType());
  Variable best = allocate("best", values.element, {});
  write(emit.number(values.element, 0), best);
  SmallVector<Variable, 2> found;
  for (size_t dimension = 0; dimension < values.extents.size(); ++dimension) {
    found.push_back(allocate(getIntrinsicName(op), type, {}));
    write(emit.number(type, 0), found.back());
  }
  forEach(getIntrinsicName(op), values.extents, values.origins, [&](ArrayRef<Value> places) {
    when(mask ? mask->at(places) : emit.boolean(true), [&] {
      Value element = values.at(places);
      Value sofar = read(best);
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
      Value first = emit.compare(arith::CmpIPredicate::eq, read(found[0]), emit.number(type, 0));
      when(emit.pure<arith::OrIOp>(first, better), [&] {
        write(element, best);
        for (auto [place, variable] : llvm::zip(places, found))
          write(place, variable);
      });
    });
  });
  return llvm::map_to_vector<4>(found, [&](const Variable &variable) { return read(variable); });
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

Symbol Lifter::reduce(Operation *op, Value array, Value dimension, Value maskOperand) {
  std::optional<Expression> values = getExpression(get(array));
  std::optional<Expression> mask;
  if (maskOperand && !std::holds_alternative<Null>(get(maskOperand))) {
    if (getConstant(isPresent(get(maskOperand))) != 1)
      return refuse("a MASK that may be absent is not supported; test it with PRESENT");
    mask = getExpression(get(maskOperand));
  }
  Type type = getScalarType(hlfir::getFortranElementType(op->getResult(0).getType()));
  if (!values || !type)
    return values ? refuse("the result's kind is not supported; use 4 or 8 bytes") : Opaque();
  bool locates = isa<hlfir::MaxlocOp, hlfir::MinlocOp>(op);

  if (!dimension && locates) {
    Values places = locateExtremum(op, *values, mask ? &*mask : nullptr);
    Variable result = allocate("tmp", type, {emit.index(static_cast<int64_t>(places.size()))});
    for (auto [position, place] : llvm::enumerate(places))
      write(place, result, emit.index(static_cast<int64_t>(position) + 1));
    return result;
  }
  if (!dimension)
    return reduceAll(op, *values, mask ? &*mask : nullptr);

  int64_t along = getConstant(getIndex(dimension)).value_or(0) - 1;
  if (along < 0 || std::cmp_greater_equal(along, values->extents.size()))
    return refuse("the DIM of " + getIntrinsicName(op).upper() + " must be a constant");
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
Symbol Lifter::multiplyArrays(Operation *op) {
  std::optional<Expression> left = getExpression(get(op->getOperand(0)));
  std::optional<Expression> right = getExpression(get(op->getOperand(1)));
  if (!left || !right)
    return Opaque();
  Type type = getScalarType(hlfir::getFortranElementType(op->getResult(0).getType()));
  if (type.isInteger(1))
    return refuse("a product of LOGICAL arrays is not supported; use ANY");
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

Symbol Lifter::rearrange(Operation *op) {
  std::optional<Expression> source = getExpression(get(op->getOperand(0)));
  if (!source)
    return Opaque();
  Expression result = *source;
  if (isa<hlfir::TransposeOp>(op)) {
    std::swap(result.extents[0], result.extents[1]);
    result.at = [at = source->at](ArrayRef<Value> places) { return at({places[1], places[0]}); };
  } else {
    auto reshape = cast<hlfir::ReshapeOp>(op);
    std::optional<Expression> shape = getExpression(get(reshape.getShape()));
    if (!shape || reshape.getPad() || reshape.getOrder())
      return refuse("RESHAPE with PAD or ORDER is not supported; write DO loops");
    result.extents.clear();
    for (int64_t rank = 1; rank <= cast<hlfir::ExprType>(reshape.getType()).getRank(); ++rank)
      result.extents.push_back(emit.convert(shape->at(emit.index(rank)), emit.getIndexType()));
    result.at = [this, from = *source, extents = result.extents](ArrayRef<Value> places) {
      return from.at(delinearize(linearize(places, extents), from.extents));
    };
  }
  result.origins.assign(result.extents.size(), emit.index(1));
  return result;
}

std::optional<Symbol> Lifter::transform(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Symbol>>(op)
      .Case<hlfir::SumOp, hlfir::ProductOp, hlfir::MaxvalOp, hlfir::MinvalOp>(
          [&](auto call) { return reduce(op, call.getArray(), call.getDim(), call.getMask()); })
      .Case<hlfir::MaxlocOp, hlfir::MinlocOp>([&](auto call) -> Symbol {
        if (call.getBack() && getConstant(getScalar(call.getBack())) != 0)
          return refuse("the BACK argument is not supported; write a DO loop");
        return reduce(op, call.getArray(), call.getDim(), call.getMask());
      })
      .Case<hlfir::AnyOp, hlfir::AllOp, hlfir::CountOp>(
          [&](auto call) { return reduce(op, call.getMask(), call.getDim(), Value()); })
      .Case<hlfir::DotProductOp, hlfir::MatmulOp>([&](auto) { return multiplyArrays(op); })
      .Case<hlfir::TransposeOp, hlfir::ReshapeOp>([&](auto) { return rearrange(op); })
      .Case<hlfir::CShiftOp, hlfir::EOShiftOp>([&](auto) {
        return refuse(getIntrinsicName(op).upper() + " is not supported; assign array sections");
      })
      .Default(std::nullopt);
}

Symbol Lifter::spread(fir::CallOp op) {
  std::optional<Expression> source = getExpression(get(op.getArgs()[1]));
  int64_t along = getConstant(getIndex(op.getArgs()[2])).value_or(0) - 1;
  if (!source)
    return Opaque();
  if (along < 0 || std::cmp_greater(along, source->extents.size()))
    return refuse("the DIM of SPREAD must be a constant");
  Expression result = *source;
  result.extents.insert(result.extents.begin() + along, emit.clamp(getIndex(op.getArgs()[3])));
  result.origins.insert(result.origins.begin() + along, emit.index(1));
  result.at = [at = source->at, along](ArrayRef<Value> places) {
    Values rest(places);
    rest.erase(rest.begin() + along);
    return at(rest);
  };
  store(materialize(result), get(op.getArgs()[0]));
  return Null();
}

/// SIZE, SHAPE, LBOUND and UBOUND, where Flang leaves them to its library.
Symbol Lifter::inquire(StringRef name, fir::CallOp op) {
  bool fillsArray = op.getNumResults() == 0;
  std::optional<Variable> array = getVariable(get(op.getArgs()[fillsArray ? 1 : 0]));
  std::optional<Variable> answers = fillsArray ? getVariable(get(op.getArgs()[0])) : std::nullopt;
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
      write(answer, *answers, place);
    else if (name == "Size")
      result = emit.multiply(result, extent);
    else
      result = emit.select(emit.compare(arith::CmpIPredicate::eq, getIndex(op.getArgs()[1]), place),
                           answer, result);
  }
  return emit.convert(result, emit.getI64Type());
}

/// An array constructor with arrays among its items.
Symbol Lifter::construct(StringRef name, fir::CallOp op) {
  std::optional<Variable> handle = getVariable(get(op.getArgs()[0]));
  if (!handle)
    return Opaque();
  if (name.starts_with("Init")) {
    Symbol storage = load(get(op.getArgs()[1]));
    if (!std::holds_alternative<Variable>(storage)) {
      store(Opaque(), get(op.getArgs()[1]));
      return refuse("the size of this array constructor is not known in advance; write DO loops");
    }
    Variable count = allocate("tmp", emit.getIndexType(), {});
    write(emit.index(0), count);
    frame->constructors[handle->object] = {std::get<Variable>(storage), count};
    return Null();
  }
  auto found = frame->constructors.find(handle->object);
  std::optional<Expression> items = getExpression(get(op.getArgs()[1]));
  if (found == frame->constructors.end() || !items)
    return Opaque();
  const Variable &result = found->second.first;
  const Variable &count = found->second.second;
  if (result.object->kind != Object::Kind::Numeric)
    return refuse("an array constructor must be numeric or logical; assign its elements");
  Value first = emit.add(read(count), emit.index(1));
  forEach("tmp", items->extents, items->origins, [&](ArrayRef<Value> places) {
    write(items->at(places), result, emit.add(first, linearize(places, items->extents)));
  });
  Value size = emit.index(1);
  for (Value extent : items->extents)
    size = emit.multiply(size, extent);
  write(emit.advance(first, size), count);
  return Null();
}

std::optional<Symbol> Lifter::callArrayIntrinsic(StringRef name, fir::CallOp op) {
  if (name == "Spread")
    return spread(op);
  if (llvm::is_contained({"Size", "SizeDim", "Shape", "Lbound", "LboundDim", "Ubound"}, name))
    return inquire(name, op);
  if (name.contains("ArrayConstructor"))
    return construct(name, op);
  return std::nullopt;
}
