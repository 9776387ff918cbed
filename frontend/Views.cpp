// Elements, sections, components and other shapes of a variable.
#include "frontend/Lifter.h"
#include "ir/dialect/Loop.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Variable Lifter::getElement(const Variable &array, const Values &places) {
  Variable element = array;
  element.lowers = element.extents = element.origins = {};
  element.locate = [subscripts = array.locate(places)](ArrayRef<Value>) { return subscripts; };
  element.present = nullptr;
  element.parent = std::make_shared<Variable>(array);
  element.placeInParent = places;
  return element;
}

/// `extents` are the component's own. Fortran allows them only where the record is a scalar.
Variable Lifter::getComponent(const Variable &record, unsigned field, const Values &extents) {
  Variable component = viewAll(record.object->fields[field], extents);
  component.extents.append(record.extents);
  component.lowers.append(record.getRank(), emit.index(1));
  component.origins.append(record.origins);
  component.locate = [outer = record.locate, rank = extents.size()](ArrayRef<Value> places) {
    Values subscripts(places.take_front(rank));
    subscripts.append(outer(places.drop_front(rank)));
    return subscripts;
  };
  return component;
}

Variable Lifter::getSection(const Variable &array, ValueRange subscripts, ArrayRef<bool> triplets) {
  Variable section = array;
  section.extents = section.origins = {};
  section.present = nullptr;
  Values firsts;
  Values steps; // Null in a dimension that the section drops.
  for (auto [dimension, isTriplet] : llvm::enumerate(triplets)) {
    Value first = getIndex(subscripts[0]);
    firsts.push_back(emit.place(first, array.lowers[dimension]));
    steps.push_back(isTriplet ? getIndex(subscripts[2]) : Value());
    if (isTriplet) {
      section.extents.push_back(emit.tripCount(first, getIndex(subscripts[1]), steps.back()));
      section.origins.push_back(getConstant(steps.back()) == 1
                                    ? emit.advance(array.origins[dimension], firsts.back())
                                    : emit.index(1));
    }
    subscripts = subscripts.drop_front(isTriplet ? 3 : 1);
  }
  if (section.extents.empty())
    return getElement(array, firsts);

  section.lowers.assign(section.getRank(), emit.index(1));
  section.locate = [this, firsts, steps, outer = array.locate](ArrayRef<Value> places) {
    Values inArray = firsts;
    for (auto [place, step] : llvm::zip(inArray, steps))
      if (step)
        place = emit.add(place,
                         emit.multiply(emit.subtract(places.consume_front(), emit.index(1)), step));
    return outer(inArray);
  };
  return section;
}

Symbol Lifter::designate(hlfir::DesignateOp op) {
  if (std::holds_alternative<Null>(get(op.getMemref())))
    return Null();
  std::optional<Variable> base = getVariable(get(op.getMemref()));
  if (!base)
    return Opaque();
  if (base->object->kind == Object::Kind::Refused)
    return Opaque{base->object->objection};
  if (!op.getSubstring().empty())
    return Opaque{"a substring of '" + base->name + "' is not supported; use the whole variable"};
  for (Value subscript : op.getIndices())
    if (const auto *opaque = std::get_if<Opaque>(&get(subscript)))
      return *opaque;

  Variable result = *base;
  if (std::optional<StringRef> component = op.getComponent()) {
    auto type = cast<fir::RecordType>(hlfir::getFortranElementType(op.getMemref().getType()));
    unsigned field = type.getFieldIndex(*component);
    // A CLASS dummy may stand for an extension of its type, whose first component is its parent.
    while (base->object->element != type && !base->object->fields.empty())
      base = getComponent(*base, 0, {});
    if (base->object->element != type)
      return Opaque{"'" + base->name + "' differs in type from its actual argument"};
    result = getComponent(*base, field, getStaticExtents(type.getType(field)));
    Value shape = op.getComponentShape();
    if (const auto *bounds = shape ? std::get_if<Shape>(&get(shape)) : nullptr)
      llvm::copy(bounds->lowers, result.lowers.begin());
  }
  if (op.getIndices().empty())
    return result;
  if (op.getIsTriplet().size() == result.getRank())
    return getSection(result, op.getIndices(), op.getIsTriplet());
  if (!op.getComponent())
    return Opaque{"'" + base->name + "' differs in rank from its actual argument"};

  // `records(:)%component(i)`: the subscripts belong to the component's dimensions.
  Values places;
  for (auto [subscript, lower] : llvm::zip(op.getIndices(), result.lowers))
    places.push_back(emit.place(getIndex(subscript), lower));
  Variable across = *base;
  across.object = result.object;
  across.lowers.assign(across.getRank(), emit.index(1));
  across.locate = [places, inner = result.locate](ArrayRef<Value> rest) {
    Values all = places;
    all.append(rest.begin(), rest.end());
    return inner(all);
  };
  return across;
}

Symbol Lifter::getCoordinate(fir::CoordinateOp op) {
  std::optional<Variable> base = getVariable(get(op.getRef()));
  if (!base)
    return Opaque();
  if (base->getRank() > 0 && op.getCoor().size() == base->getRank() && !op.getFieldIndices())
    return getElement(*base, llvm::map_to_vector<4>(op.getCoor(), [&](Value offset) {
      return emit.add(getIndex(offset), emit.index(1));
    }));
  if (base->object->kind == Object::Kind::Record && base->getRank() == 0 &&
      llvm::hasSingleElement(op.getIndices())) {
    auto step = *op.getIndices().begin();
    auto attribute = dyn_cast<IntegerAttr>(step);
    std::optional<int64_t> field =
        attribute ? attribute.getInt() : getConstant(getScalar(cast<Value>(step)));
    if (field)
      return getComponent(*base, *field, getStaticExtents(fir::unwrapRefType(op.getType())));
  }
  return Opaque{"this way of addressing '" + base->name + "' is not supported; write a DO loop"};
}

/// Counts from 0, in array element order.
Value Lifter::linearize(ArrayRef<Value> places, ArrayRef<Value> extents) {
  Value offset = emit.index(0);
  for (auto [place, extent] : llvm::reverse(llvm::zip(places, extents)))
    offset = emit.advance(emit.multiply(offset, extent), place);
  return offset;
}

Values Lifter::delinearize(Value offset, ArrayRef<Value> extents) {
  Values places;
  for (Value extent : extents.drop_back()) {
    places.push_back(emit.add(emit.pure<arith::RemSIOp>(offset, extent), emit.index(1)));
    offset = emit.pure<arith::DivSIOp>(offset, extent);
  }
  places.push_back(emit.add(offset, emit.index(1)));
  return places;
}

/// Whether `value <= limit` at the emitter's position, given the ranges of the loops around it.
static bool isAtMost(Emitter &emit, Value value, Value limit) {
  auto holds = [&](Value bound) { return getDifference(unclamped(limit), bound) >= 0; };
  if (holds(value))
    return true;
  for (Operation *op = emit.getInsertionBlock()->getParentOp(); op; op = op->getParentOp()) {
    sdf::Loop loop(op);
    if (!loop || !loop.constantStep())
      continue;
    Value highest = loop.constantStep() > 0 ? loop.upper() : loop.lower();
    if (holds(emit.add(emit.subtract(value, loop.index()), highest)))
      return true;
  }
  return false;
}

/// Whether `extent` elements, from the place `first`, lie within a dimension of `room` elements.
static bool fits(Emitter &emit, Value first, Value extent, Value room) {
  return getDifference(unclamped(room), emit.advance(first, unclamped(extent))) >= 0;
}

/// For each leading dimension of `array`, how many of the dummy's next dimensions make it up: 0
/// for an extent of 1 that the dummy lacks. The last extent of either may be assumed, so it is
/// left out.
static SmallVector<unsigned> pairDimensions(Emitter &emit, ArrayRef<Value> array,
                                            ArrayRef<Value> dummy) {
  SmallVector<unsigned> counts;
  dummy = dummy.drop_back();
  for (Value extent : array.drop_back()) {
    unsigned count = 0;
    Value product = emit.index(1);
    for (unsigned taken = 1; taken <= dummy.size() && count == 0; ++taken) {
      product = emit.multiply(product, unclamped(dummy[taken - 1]));
      if (areEqual(product, unclamped(extent)))
        count = taken;
    }
    if (count == 0 && getConstant(extent) != 1)
      break;
    counts.push_back(count);
    dummy = dummy.drop_front(count);
  }
  return counts;
}

/// Whether the dummy has the array's own leading dimensions, supposing that those of an assumed
/// shape are as the dummy declares them.
static bool mayAlign(Emitter &emit, const Variable &array, ArrayRef<Value> start,
                     ArrayRef<Value> extents) {
  size_t last = extents.size() - 1;
  if (extents.size() > array.getRank())
    return false;
  for (auto [had, first, extent] : llvm::zip(array.extents, start, extents.drop_back()))
    if (getConstant(first) != 1 || !(areEqual(had, extent) || had.getDefiningOp<sdf::ExtentOp>()))
      return false;
  return extents.size() == array.getRank() ||
         fits(emit, start[last], extents[last], array.extents[last]);
}

namespace {
/// Locates the elements of a dummy that has another shape than its actual.
struct Association {
  Values operator()(ArrayRef<Value> places) const { return locate(places); }
  Variable actual;
  PlaceMap<Values> locate;
};
} // namespace

/// Sequence association: the dummy takes the actual's elements in order, from its first.
///
/// Leading dimensions of equal extents keep their subscripts. The dummy's other dimensions run
/// along the array's next one. Only if they may spill over its end does a subscript need a
/// division, which no analysis sees through.
Variable Lifter::reshape(const Variable &actual, const Values &extents) {
  // A dummy that is only handed on starts where its actual does, whatever shape it declares.
  if (const auto *earlier = actual.locate.target<Association>()) {
    Variable original = earlier->actual;
    original.name = actual.name;
    original.present = actual.present;
    original.readGuard = actual.readGuard;
    original.writeGuard = actual.writeGuard;
    const Values &own = original.getRank() == 0 ? original.parent->extents : original.extents;
    if (llvm::none_of(own, [](Value extent) { return extent.getDefiningOp<sdf::ExtentOp>(); }))
      return reshape(original, extents);
  }
  bool fromElement = actual.getRank() == 0;
  Variable array = fromElement ? *actual.parent : actual;
  Values start = fromElement ? actual.placeInParent : Values(array.getRank(), emit.index(1));

  if (mayAlign(emit, array, start, extents)) {
    Value mismatch = emit.boolean(false);
    for (auto [had, extent] : llvm::zip(array.extents, llvm::drop_end(extents)))
      if (!areEqual(had, extent))
        mismatch = emit.pure<arith::OrIOp>(
            mismatch, emit.compare(arith::CmpIPredicate::ne, std::exchange(had, extent), extent));
    when(emit.select(isPresent(actual), mismatch, emit.boolean(false)), [&] {
      fail("'" + actual.name + "' is passed to an explicit-shape argument with other extents");
    });
  }

  SmallVector<unsigned> counts = pairDimensions(emit, array.extents, extents);
  Variable dummy = array;
  dummy.present = actual.present;
  dummy.extents = extents;
  dummy.origins.clear();
  for (auto [origin, first, count] : llvm::zip(array.origins, start, counts))
    dummy.origins.append(count, count == 1 ? emit.advance(origin, first) : emit.index(1));
  dummy.origins.push_back(emit.advance(array.origins[counts.size()], start[counts.size()]));
  dummy.origins.resize(extents.size(), emit.index(1));

  dummy.locate = [this, array, start, extents, counts](ArrayRef<Value> given) {
    Values all(given);
    for (auto [place, extent] : llvm::zip(all, extents))
      if (getConstant(extent) == 1 && extents.size() > array.getRank() &&
          isAtMost(emit, place, extent))
        place = extent;
    ArrayRef<Value> places = all;
    ArrayRef<Value> sizes = extents;
    Values inArray = start;
    size_t at = 0;
    for (unsigned count : counts) {
      Value place =
          emit.add(start[at], linearize(places.take_front(count), sizes.take_front(count)));
      if (count > 0 && getConstant(start[at]) != 1 && !isAtMost(emit, place, array.extents[at]))
        break;
      inArray[at++] = place;
      places = places.drop_front(count);
      sizes = sizes.drop_front(count);
    }

    Value offset = linearize(places, sizes);
    Value size = emit.index(1);
    for (Value extent : sizes)
      size = emit.multiply(size, unclamped(extent));
    ArrayRef<Value> rest = ArrayRef(array.extents).drop_front(at);
    if (rest.size() == 1 || fits(emit, start[at], size, rest.front()) ||
        isAtMost(emit, emit.add(start[at], offset), rest.front()))
      inArray[at] = emit.add(start[at], offset);
    else
      llvm::copy(
          delinearize(emit.add(linearize(ArrayRef(start).drop_front(at), rest), offset), rest),
          inArray.begin() + at);
    return array.locate(inArray);
  };
  dummy.locate = Association{actual, dummy.locate};
  return dummy;
}

/// Without lower bounds in `shape`, they become 1.
Symbol Lifter::applyShape(const Symbol &base, Value shape) {
  const auto *variable = std::get_if<Variable>(&base);
  if (!variable)
    return base;
  Shape bounds;
  if (shape) {
    if (!std::holds_alternative<Shape>(get(shape)))
      return get(shape);
    bounds = std::get<Shape>(get(shape));
  }

  Variable result = *variable;
  if (!bounds.extents.empty() && result.getRank() == 0 && !result.parent)
    return Opaque{"the scalar '" + result.name + "' is passed where an array is expected"};
  if (!bounds.extents.empty() && bounds.extents != result.extents)
    result = reshape(result, bounds.extents);
  result.lowers = bounds.lowers.empty() ? Values(result.getRank(), emit.index(1)) : bounds.lowers;
  return result;
}

void Lifter::describe(fir::BoxDimsOp op) {
  const Symbol &box = get(op.getVal());
  Symbol lower = std::holds_alternative<Null>(box) ? Symbol(emit.index(1)) : box;
  Symbol extent = std::holds_alternative<Null>(box) ? Symbol(emit.index(0)) : box;
  if (const auto *array = std::get_if<Variable>(&box)) {
    std::optional<int64_t> dimension = getConstant(getScalar(op.getDim()));
    if (dimension && *dimension >= 0 && *dimension < array->getRank()) {
      lower = array->lowers[*dimension];
      extent = array->extents[*dimension];
    } else {
      lower = extent = Opaque{"the DIM in an inquiry about '" + array->name + "' must be constant"};
    }
  }
  set(op.getResult(0), lower);
  set(op.getResult(1), extent);
  set(op.getResult(2), Opaque{"the stride of an array is not available"});
}
