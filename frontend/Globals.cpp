// PARAMETERs, module variables and SAVE variables.
#include "frontend/Lifter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Whether anything may be stored through this address. `seen` ends recursive calls.
static bool mayBeWritten(Value address, const Sources &sources, DenseSet<Value> &seen) {
  if (!seen.insert(address).second)
    return false;
  return llvm::any_of(address.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<hlfir::DeclareOp, hlfir::DesignateOp, hlfir::CopyInOp, fir::ConvertOp, fir::EmboxOp,
            fir::ReboxOp, fir::BoxAddrOp, fir::EmboxCharOp, fir::UnboxCharOp>(user))
      return llvm::any_of(user->getResults(), [&](Value view) {
        return !view.getType().isIntOrIndex() && mayBeWritten(view, sources, seen);
      });
    if (auto call = dyn_cast<fir::CallOp>(user); call && call.getCallee()) {
      StringRef name = call.getCallee()->getRootReference();
      auto callee = dyn_cast_if_present<func::FuncOp>(sources.findDefinition(name, user));
      if (!callee || use.getOperandNumber() >= callee.getNumArguments())
        return !name.starts_with("_FortranAioOutput");
      return mayBeWritten(callee.getArgument(use.getOperandNumber()), sources, seen);
    }
    if (isa<hlfir::AssignOp>(user))
      return use.getOperandNumber() == 1;
    if (isa<hlfir::YieldOp>(user)) {
      auto assignment = dyn_cast<hlfir::RegionAssignOp>(user->getParentOp());
      return assignment && user->getParentRegion() == &assignment.getLhsRegion();
    }
    if (isa<fir::LoadOp>(user))
      return isa<fir::BaseBoxType>(user->getResult(0).getType());
    // What remains of HLFIR computes values.
    return !isa<fir::BoxDimsOp, fir::IsPresentOp>(user) &&
           !isa<hlfir::hlfirDialect>(user->getDialect());
  });
}

static bool mayBeWritten(fir::GlobalOp global, const Sources &sources) {
  DenseSet<Value> seen;
  return llvm::any_of(sources.collect<fir::AddrOfOp>(), [&](fir::AddrOfOp address) {
    return address.getSymbol().getRootReference() == global.getSymName() &&
           mayBeWritten(address, sources, seen);
  });
}

/// Copies one leaf component, named by `path`, out of an initial value.
static void gatherValues(Value value, ArrayRef<unsigned> path, MutableArrayRef<Attribute> out) {
  SmallVector<Operation *> insertions;
  while (isa_and_nonnull<fir::InsertValueOp, fir::InsertOnRangeOp>(value.getDefiningOp())) {
    insertions.push_back(value.getDefiningOp());
    value = insertions.back()->getOperand(0);
  }
  if (auto conversion = value.getDefiningOp<fir::ConvertOp>())
    value = conversion.getValue();
  if (Attribute constant; insertions.empty() && matchPattern(value, m_Constant(&constant)))
    out.front() = constant;

  for (Operation *insertion : llvm::reverse(insertions)) {
    Value part = insertion->getOperand(1);
    auto single = dyn_cast<fir::InsertValueOp>(insertion);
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
  if (auto dense = dyn_cast_if_present<DenseElementsAttr>(global.getInitValAttr()))
    values.assign(dense.value_begin<Attribute>(), dense.value_end<Attribute>());
  else if (!global.getRegion().empty())
    gatherValues(global.getBlock().getTerminator()->getOperand(0), path, values);
  if (element.isInteger(1))
    for (Attribute &value : values)
      value = builder.getBoolAttr(!cast<IntegerAttr>(value).getValue().isZero());
  return DenseElementsAttr::get(RankedTensorType::get({count}, element), values);
}

Object *Lifter::createConstant(fir::GlobalOp global, const std::string &name, Type type,
                               SmallVector<unsigned> path, SmallVector<int64_t> shape) {
  if (auto array = dyn_cast<fir::SequenceType>(type))
    shape.insert(shape.begin(), array.getShape().begin(), array.getShape().end());
  type = fir::unwrapSequenceType(type);

  if (auto record = dyn_cast<fir::RecordType>(type)) {
    Object *object = newObject(Object::Kind::Record, name);
    object->element = record;
    path.push_back(0);
    for (const auto &[field, fieldType] : record.getTypeList()) {
      object->fields.push_back(
          createConstant(global, (name + "%").append(field), fieldType, path, shape));
      ++path.back();
    }
    return object;
  }
  // A pointer or allocatable among these starts without a target.
  if (isa<fir::BoxType>(type))
    return newObject(Object::Kind::Descriptor, name);
  Type element = getScalarType(type);
  int64_t count = ShapedType::getNumElements(shape);
  if (!element)
    return newObject(Object::Kind::Refused, name);
  Object *object = newObject(Object::Kind::Numeric, name);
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

Symbol Lifter::liftConstant(fir::GlobalOp global) {
  if (isa<fir::CharacterType>(global.getType()) && !global.getRegion().empty())
    for (auto literal : global.getBlock().getOps<fir::StringLitOp>())
      if (auto text = dyn_cast<StringAttr>(literal.getValue()))
        return Text{text.str()};
  std::string name = demangle(global.getSymName()).name;
  if (global.getSymName().starts_with("_QQ"))
    name = "constants";
  return viewAll(createConstant(global, name, global.getType(), {}, {}),
                 getStaticExtents(global.getType()));
}

Symbol Lifter::addressOf(fir::AddrOfOp op) {
  StringRef symbol = op.getSymbol().getRootReference();
  auto global = dyn_cast_if_present<fir::GlobalOp>(compilation.sources.findDefinition(symbol, op));
  SourceName source = demangle(symbol);
  if (!global)
    return Opaque{"'" + source.name + "' is not data that the sources define; add its file"};
  if (auto known = globals.find(global); known != globals.end())
    return known->second;

  Symbol result;
  bool isConstant = global.getConstant() || (!compilation.sources.isExposed(source) &&
                                             !mayBeWritten(global, compilation.sources));
  if (isConstant)
    result = liftConstant(global);
  else if (source.procedure.empty())
    result = Opaque{"the module variable '" + source.name +
                    "' can change outside the entry; name the procedure that sets it with --init, "
                    "pass it as an argument, or make it a PARAMETER"};
  else
    result = Opaque{"'" + source.name +
                    "' keeps its value between calls (it has SAVE or an initial value); set it by "
                    "an assignment, or pass it as an argument"};
  return globals[global] = result;
}

void Lifter::createModuleVariables() {
  for (fir::GlobalOp global : compilation.sources.collect<fir::GlobalOp>()) {
    SourceName source = demangle(global.getSymName());
    if (global.getConstant() || !global.isInitialized() || source.module.empty() ||
        !source.procedure.empty() || global.getSymName().contains('.'))
      continue;
    moveTo(global.getLoc());
    Type type = global.getType();
    Symbol initial = liftConstant(global);
    if (!mayBeWritten(global, compilation.sources)) {
      // Without an initial value, it is the host that sets it.
      if (global.getRegion().empty() || !isa<fir::ZeroOp>(global.getBlock().front()))
        globals[global] = initial;
      continue;
    }
    Variable variable =
        allocate(source.name, fir::unwrapSequenceType(type), getStaticExtents(type));
    size_t before = refusals.size();
    if (isa<fir::BoxType>(type))
      remember({variable.object, {}}, Null());
    else
      assign(initial, variable);
    // A component that cannot be lifted matters only where it is used.
    refusals.truncate(before);
    forEachLeaf(*variable.object, [](Object &leaf) { leaf.written = false; });
    globals[global] = variable;
  }
}

void Lifter::sealModuleVariables() {
  for (auto &[global, symbol] : globals) {
    auto *variable = std::get_if<Variable>(&symbol);
    if (!variable || !mayBeWritten(cast<fir::GlobalOp>(global), compilation.sources))
      continue;
    moveTo(global->getLoc());
    forEachLeaf(*variable->object, [&](Object &leaf) {
      if (leaf.written)
        return;
      leaf.kind = Object::Kind::Refused;
      leaf.objection = "the module variable '" + leaf.name +
                       "' is not set by the procedure that --init names; name one that also calls "
                       "what sets it, or pass it as an argument";
      if (leaf.read)
        refuse(leaf.objection);
    });
  }
  // That covers what module variables point to; the initialiser's locals are out of reach.
  for (Object &object : objects)
    if (object.objection.empty() && !object.argument)
      object.objection = "the module variable '" + object.name +
                         "' is assigned after start-up, and would carry a value from one call to "
                         "the next; make it a local variable or an argument";
}

void Lifter::initializeRecord(const Variable &record, fir::RecordType type, Operation *user) {
  auto [scope, typeName] = type.getName().rsplit('T');
  for (auto [position, field] : llvm::enumerate(type.getTypeList())) {
    Variable component = getComponent(record, position, getStaticExtents(field.second));
    std::string symbol = (scope + "E.di." + typeName + "." + field.first).str();
    auto global =
        dyn_cast_if_present<fir::GlobalOp>(compilation.sources.findDefinition(symbol, user));
    auto inner = dyn_cast<fir::RecordType>(fir::unwrapSequenceType(field.second));
    if (component.object->kind == Object::Kind::Descriptor) {
      nullify(component);
    } else if (global && component.object->kind != Object::Kind::Refused) {
      Symbol initial = liftConstant(global);
      if (auto *values = std::get_if<Variable>(&initial)) {
        // Every record gets the same value.
        values->locate = [rank = values->getRank()](ArrayRef<Value> places) {
          return Values(places.take_front(rank));
        };
        values->extents = component.extents;
        values->origins = component.origins;
        assign(initial, component);
      }
    } else if (inner) {
      initializeRecord(component, inner, user);
    }
  }
}
