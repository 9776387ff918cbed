#include "frontend/memory/Constants.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Copies one leaf component, named by `path`, out of an initial value.
static void gatherValues(Value value, ArrayRef<unsigned> path, MutableArrayRef<Attribute> out) {
  SmallVector<Operation *> insertions;
  while (isa_and_nonnull<fir::InsertValueOp, fir::InsertOnRangeOp>(value.getDefiningOp())) {
    insertions.push_back(value.getDefiningOp());
    value = insertions.back()->getOperand(0);
  }
  if (auto conversion = value.getDefiningOp<fir::ConvertOp>())
    value = conversion.getValue();
  if (auto literal = value.getDefiningOp<fir::StringLitOp>())
    out.front() = literal.getValue();
  if (Attribute constant; insertions.empty() && matchPattern(value, m_Constant(&constant)))
    out.front() = constant;

  for (Operation *insertion : llvm::reverse(insertions)) {
    Value part = insertion->getOperand(1);
    auto single = dyn_cast<fir::InsertValueOp>(insertion);
    if (isa<ComplexType>(value.getType())) {
      if (cast<IntegerAttr>(single.getCoor()[0]).getInt() == path.front())
        gatherValues(part, {}, out);
      continue;
    }
    if (auto record = dyn_cast<fir::RecordType>(value.getType())) {
      if (record.getFieldIndex(cast<StringAttr>(single.getCoor()[0])) == path.front())
        gatherValues(part, path.drop_front(), out);
      continue;
    }
    SmallVector<int64_t> ends; // The first and the last subscript in each dimension.
    if (single)
      for (auto subscript : single.getCoor().getAsRange<IntegerAttr>())
        ends.append(2, subscript.getInt());
    else
      llvm::append_range(ends,
                         cast<fir::InsertOnRangeOp>(insertion).getCoor().getValues<int64_t>());
    int64_t first = 0;
    int64_t last = 0;
    int64_t count = 1;
    for (auto [at, extent] : llvm::enumerate(cast<fir::SequenceType>(value.getType()).getShape())) {
      first += ends[2 * at] * count;
      last += ends[(2 * at) + 1] * count;
      count *= extent;
    }
    size_t size = out.size() / count;
    for (int64_t element = first; element <= last; ++element)
      gatherValues(part, path, out.slice(element * size, size));
  }
}

static DenseElementsAttr getInitialValues(fir::GlobalOp global, ArrayRef<unsigned> path,
                                          Type element, int64_t count) {
  Builder builder(global.getContext());
  SmallVector<Attribute> values(count, builder.getZeroAttr(element));
  auto dense = dyn_cast_if_present<DenseElementsAttr>(global.getInitValAttr());
  if (dense && isa<ComplexType>(dense.getElementType()))
    values = llvm::map_to_vector(dense.getValues<ArrayAttr>(),
                                 [&](ArrayAttr parts) { return parts[path.back()]; });
  else if (dense)
    values.assign(dense.value_begin<Attribute>(), dense.value_end<Attribute>());
  else if (!global.getRegion().empty())
    gatherValues(global.getBlock().getTerminator()->getOperand(0), path, values);
  if (element.isInteger(1))
    for (Attribute &value : values)
      value = builder.getBoolAttr(!cast<IntegerAttr>(value).getValue().isZero());
  return DenseElementsAttr::get(RankedTensorType::get({count}, element), values);
}

Object *Constants::createObject(fir::GlobalOp global, const std::string &name, Type type,
                                SmallVector<unsigned> path, SmallVector<int64_t> shape) {
  if (auto array = dyn_cast<fir::SequenceType>(type))
    shape.insert(shape.begin(), array.getShape().begin(), array.getShape().end());
  type = fir::unwrapSequenceType(type);

  auto record = dyn_cast<fir::RecordType>(type);
  if (Type part = getPartType(type); record || part) {
    Object *object = memory.newObject(Object::Kind::Record, name);
    object->element = type;
    path.push_back(0);
    std::vector<fir::RecordType::TypePair> fields = {{"re", part}, {"im", part}};
    if (record)
      fields = record.getTypeList();
    for (const auto &[field, fieldType] : fields) {
      object->fields.push_back(
          createObject(global, (name + "%").append(field), fieldType, path, shape));
      ++path.back();
    }
    return object;
  }
  // A pointer or allocatable among these starts without a target.
  if (isa<fir::BoxType>(type))
    return memory.newObject(Object::Kind::Descriptor, name);
  Type element = getScalarType(type);
  int64_t count = ShapedType::getNumElements(shape);
  if (auto text = dyn_cast<fir::CharacterType>(type);
      text && text.getFKind() == 1 && count > 0 && !global.getRegion().empty()) {
    SmallVector<Attribute> values(count, emit.getStringAttr(""));
    gatherValues(global.getBlock().getTerminator()->getOperand(0), path, values);
    Object *object = memory.newObject(Object::Kind::Character, name);
    texts.declareConstant(
        *object, text.getLen(),
        llvm::map_to_vector(values,
                            [](Attribute value) { return cast<StringAttr>(value).getValue(); }),
        shape);
    object->objection = "the constant '" + name + "' is assigned to; pass a variable";
    return object;
  }
  if (!element)
    return memory.newObject(Object::Kind::Refused, name);
  Object *object = memory.newObject(Object::Kind::Numeric, name);
  object->element = element;
  object->container =
      emit.table(name,
                 count == 0 ? DenseElementsAttr::get(RankedTensorType::get({1}, element),
                                                     emit.getZeroAttr(element))
                            : getInitialValues(global, path, element, count),
                 count == 0 ? SmallVector<int64_t>(shape.size(), 1) : shape);
  object->objection = "the constant '" + name + "' is assigned to; pass a variable";
  return object;
}

Symbol Constants::lift(fir::GlobalOp global) {
  if (isa<fir::CharacterType>(global.getType()) && !global.getRegion().empty())
    for (auto literal : global.getBlock().getOps<fir::StringLitOp>())
      if (auto text = dyn_cast<StringAttr>(literal.getValue()))
        return texts.literal(text);
  std::string name = demangle(global.getSymName()).name;
  if (global.getSymName().starts_with("_QQ"))
    name = "constants";
  return viewAll(emit, createObject(global, name, global.getType(), {}, {}),
                 getStaticExtents(emit, global.getType()));
}

void Constants::initializeRecord(const Variable &record, fir::RecordType type, Operation *user) {
  auto [scope, typeName] = type.getName().rsplit('T');
  for (auto [position, field] : llvm::enumerate(type.getTypeList())) {
    Variable component = getComponent(emit, record, position, getStaticExtents(emit, field.second));
    std::string symbol = (scope + "E.di." + typeName + "." + field.first).str();
    auto global =
        dyn_cast_if_present<fir::GlobalOp>(compilation.sources.findDefinition(symbol, user));
    auto inner = dyn_cast<fir::RecordType>(fir::unwrapSequenceType(field.second));
    if (component.object->kind == Object::Kind::Descriptor) {
      descriptors.nullify(component);
    } else if (global && component.object->kind != Object::Kind::Refused) {
      Symbol initial = lift(global);
      // Every record gets the same value.
      if (const auto *values = std::get_if<Variable>(&initial))
        assignments.assign(broadcast(*values, component), component);
      else if (std::holds_alternative<Text>(initial))
        assignments.assign(initial, component);
    } else if (inner) {
      initializeRecord(component, inner, user);
    }
  }
}
