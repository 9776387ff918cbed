#include "frontend/lifter/Designators.h"

#include "frontend/memory/Association.h"
#include "frontend/state/Shapes.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol Designators::allocateStorage(Operation *op, Type type, ValueRange dynamic) {
  Values extents;
  if (auto array = dyn_cast<fir::SequenceType>(type))
    for (int64_t extent : array.getShape()) {
      bool known = extent != fir::SequenceType::getUnknownExtent();
      extents.push_back(known ? emit.index(extent) : operands.getIndex(dynamic.front()));
      dynamic = dynamic.drop_front(known ? 0 : 1);
    }
  std::string name;
  if (auto unique = op->getAttrOfType<StringAttr>("uniq_name"))
    name = StringRef(demangle(unique).name).split('.').first;
  if (name.empty())
    name = "tmp";
  Type element = fir::unwrapSequenceType(type);
  return isa<fir::AllocMemOp>(op) ? memory.allocateOnHeap(name, element, extents)
                                  : memory.allocate(name, element, extents);
}

Symbol Designators::declare(hlfir::DeclareOp op) {
  std::string name = demangle(op.getUniqName()).name;
  if (op.getStorage())
    return Opaque{"'" + name +
                  "' shares storage through EQUIVALENCE or COMMON; give it storage of its own, or "
                  "pass it as an argument"};
  Symbol symbol = operands.get(op.getMemref());
  auto *argument = std::get_if<Variable>(&symbol);
  if (argument && std::exchange(argument->object->takesShape, false)) {
    const auto *shape = std::get_if<Shape>(&operands.get(op.getShape()));
    if (!shape) {
      refusals.addUse(operands.get(op.getShape()));
      return Opaque();
    }
    declareExtents(emit, refusals, *argument, shape->extents);
  }
  symbol = applyShape(symbol, op.getShape());
  int64_t length = op.getTypeparams().empty()
                       ? 0
                       : std::max<int64_t>(getConstant(op.getTypeparams()[0]).value_or(0), 0);
  if (const auto *text = std::get_if<Text>(&symbol); text && length > 0)
    return op.getShape() ? Symbol(Opaque{"a scalar text is passed to the array '" + name +
                                         "'; pass an array"})
                         : texts.fit(*text, length);
  auto *variable = std::get_if<Variable>(&symbol);
  if (!variable)
    return symbol;

  Object &object = *variable->object;
  Type declared = fir::unwrapRefType(op.getMemref().getType());
  bool indirect = fir::isBoxAddress(op.getMemref().getType());
  if (object.kind == Object::Kind::Numeric && !indirect &&
      object.element != getScalarType(hlfir::getFortranElementType(declared)))
    return refusals.add("'" + name + "' differs in type from its actual argument '" +
                        variable->name + "'; declare both alike");
  if (object.kind == Object::Kind::Character && length > 0)
    variable->length = length;
  if (!name.empty() && !StringRef(name).contains('.'))
    variable->name = name;
  // A local is guarded where it is computed; what comes from outside, where it is used.
  if (Guard *guard = compilation.guards.find(op)) {
    if (indirect)
      return refusals.add("guard " + guard->name + " names the pointer or allocatable '" + name +
                          "'; give the FILE:LINE of the IF that tests it");
    (op.getMemref().getDefiningOp<fir::AllocaOp>() && !op.getDummyScope() ? variable->writeGuard
                                                                          : variable->readGuard) =
        guard;
  }
  return symbol;
}

Variable Designators::getSection(const Variable &array, ValueRange subscripts,
                                 ArrayRef<bool> triplets) {
  Variable section = array;
  section.extents = section.origins = {};
  section.present = nullptr;
  Values firsts;
  Values steps; // Null in a dimension that the section drops.
  for (auto [dimension, isTriplet] : llvm::enumerate(triplets)) {
    Value first = operands.getIndex(subscripts[0]);
    firsts.push_back(emit.place(first, array.lowers[dimension]));
    steps.push_back(isTriplet ? operands.getIndex(subscripts[2]) : Value());
    if (isTriplet) {
      section.extents.push_back(
          emit.tripCount(first, operands.getIndex(subscripts[1]), steps.back()));
      section.origins.push_back(getConstant(steps.back()) == 1
                                    ? emit.advance(array.origins[dimension], firsts.back())
                                    : emit.index(1));
    }
    subscripts = subscripts.drop_front(isTriplet ? 3 : 1);
  }
  if (section.extents.empty())
    return getElement(emit, array, firsts);

  section.lowers.assign(section.getRank(), emit.index(1));
  section.view = slice(emit, array.view, firsts, steps);
  return section;
}

/// The range of a substring in a text whose own first character is number `start`.
std::pair<int64_t, int64_t> Designators::getSubstringRange(hlfir::DesignateOp op, int64_t start) {
  auto bound = [&](unsigned position) {
    const auto *value = std::get_if<Value>(&operands.get(op.getSubstring()[position]));
    return value ? getConstant(*value).value_or(0) : 0;
  };
  if (op.getSubstring().empty() || start < 1 || bound(0) < 1 || bound(1) < bound(0))
    return {0, 0};
  return {start + bound(0) - 1, start + bound(1) - 1};
}

Symbol Designators::designate(hlfir::DesignateOp op) {
  Symbol part = designatePart(op);
  auto *variable = std::get_if<Variable>(&part);
  if (variable && op.getComplexPart() && variable->object->kind == Object::Kind::Record)
    return getComponent(emit, *variable, *op.getComplexPart() ? 1 : 0, {});
  if (variable && !op.getSubstring().empty()) {
    variable->substring =
        getSubstringRange(op, variable->substring ? variable->substring->first : 1);
    variable->length = 0;
  }
  return part;
}

/// All of a designator but its substring.
Symbol Designators::designatePart(hlfir::DesignateOp op) {
  if (std::holds_alternative<Null>(operands.get(op.getMemref())))
    return Null();
  if (const auto *text = std::get_if<Text>(&operands.get(op.getMemref()));
      text && op.getIndices().empty())
    return texts.getSubstring(*text, getSubstringRange(op, 1));
  std::optional<Variable> base = operands.getVariable(op.getMemref());
  if (!base)
    return Opaque();
  if (base->object->isDiscarded)
    return applyShape(viewAll(emit, base->object), op.getShape());
  if (base->object->kind == Object::Kind::Refused)
    return Opaque{base->object->objection};

  Variable result = *base;
  if (std::optional<StringRef> component = op.getComponent()) {
    auto type = cast<fir::RecordType>(hlfir::getFortranElementType(op.getMemref().getType()));
    unsigned field = type.getFieldIndex(*component);
    // A CLASS dummy may stand for an extension of its type, whose first component is its parent.
    while (base->object->element != type && !base->object->fields.empty())
      base = getComponent(emit, *base, 0, {});
    if (base->object->element != type)
      return Opaque{"'" + base->name + "' differs in type from its actual argument"};
    result = getComponent(emit, *base, field, getStaticExtents(emit, type.getType(field)));
    // The bounds of a whole component of a scalar come as those of the result.
    Value shape =
        op.getIndices().empty() && base->getRank() == 0 ? op.getShape() : op.getComponentShape();
    if (const auto *bounds = shape ? std::get_if<Shape>(&operands.get(shape)) : nullptr)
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
    places.push_back(emit.place(operands.getIndex(subscript), lower));
  Variable across = *base;
  across.object = result.object;
  across.lowers.assign(across.getRank(), emit.index(1));
  Values steps(places.size());
  places.resize(result.getRank(), emit.index(1));
  steps.resize(result.getRank(), emit.index(1));
  across.view = slice(emit, result.view, places, steps);
  return across;
}

Symbol Designators::getCoordinate(fir::CoordinateOp op) {
  std::optional<Variable> base = operands.getVariable(op.getRef());
  if (!base)
    return Opaque();
  if (base->getRank() > 0 && op.getCoor().size() == base->getRank() && !op.getFieldIndices())
    return getElement(emit, *base, llvm::map_to_vector<4>(op.getCoor(), [&](Value offset) {
                        return emit.add(operands.getIndex(offset), emit.index(1));
                      }));
  if (base->object->kind == Object::Kind::Record && base->getRank() == 0 &&
      llvm::hasSingleElement(op.getIndices())) {
    auto step = *op.getIndices().begin();
    auto attribute = dyn_cast<IntegerAttr>(step);
    std::optional<int64_t> field =
        attribute ? attribute.getInt() : getConstant(operands.getScalar(cast<Value>(step)));
    if (field)
      return getComponent(emit, *base, *field,
                          getStaticExtents(emit, fir::unwrapRefType(op.getType())));
  }
  return Opaque{"this way of addressing '" + base->name + "' is not supported; write a DO loop"};
}

/// Without lower bounds in `shape`, they become 1.
Symbol Designators::applyShape(const Symbol &base, Value shape) {
  const auto *variable = std::get_if<Variable>(&base);
  if (!variable)
    return base;
  Shape bounds;
  if (shape) {
    if (!std::holds_alternative<Shape>(operands.get(shape)))
      return operands.get(shape);
    bounds = std::get<Shape>(operands.get(shape));
  }

  Variable result = *variable;
  if (result.object->isDiscarded && !bounds.extents.empty())
    result = viewAll(emit, result.object, bounds.extents);
  if (!bounds.extents.empty() && result.getRank() == 0 && !result.parent)
    return Opaque{"the scalar '" + result.name + "' is passed where an array is expected"};
  // Release 0.1.0 had no options for the host, and took any extents for a dummy of higher rank.
  bool ignoresOnes = compilation.options.moduleState != ModuleState::Unstated;
  if (!bounds.extents.empty() && bounds.extents != result.extents)
    result = associate(emit, *variable, bounds.extents, ignoresOnes, [&](Value mismatch) {
      control.when(mismatch, [&] {
        failures.fail("'" + variable->name +
                      "' is passed to an explicit-shape argument with other extents");
      });
    });
  result.lowers = bounds.lowers.empty() ? Values(result.getRank(), emit.index(1)) : bounds.lowers;
  return result;
}

void Designators::describe(fir::BoxDimsOp op) {
  const Symbol &box = operands.get(op.getVal());
  Symbol lower = std::holds_alternative<Null>(box) ? Symbol(emit.index(1)) : box;
  Symbol extent = std::holds_alternative<Null>(box) ? Symbol(emit.index(0)) : box;
  if (const auto *array = std::get_if<Variable>(&box)) {
    std::optional<int64_t> dimension = getConstant(operands.getScalar(op.getDim()));
    if (dimension && *dimension >= 0 && *dimension < array->getRank()) {
      lower = array->lowers[*dimension];
      extent = array->extents[*dimension];
    } else {
      lower = extent = Opaque{"the DIM in an inquiry about '" + array->name + "' must be constant"};
    }
  }
  operands.set(op.getResult(0), lower);
  operands.set(op.getResult(1), extent);
  operands.set(op.getResult(2), Opaque{"the stride of an array is not available"});
}
