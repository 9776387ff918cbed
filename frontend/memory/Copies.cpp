// The copies that keep an operand's value from changing while a statement runs.
#include "frontend/memory/Assignments.h"

#include "frontend/memory/Overlap.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol Assignments::materialize(const Symbol &value, StringRef name) {
  if (const auto *number = std::get_if<Complex>(&value)) {
    Variable copy = memory.allocate(name, ComplexType::get(number->re.getType()), {});
    assign(value, copy);
    return copy;
  }
  const auto *variable = std::get_if<Variable>(&value);
  if (variable
          ? variable->object->kind != Object::Kind::Numeric
          : !std::holds_alternative<Value>(value) && !std::holds_alternative<Expression>(value))
    return value;
  std::optional<Expression> source = memory.getExpression(value);
  if (!source)
    return Opaque();
  Variable copy = memory.allocate(name, source->element, source->extents);
  assign(*source, copy);
  return copy;
}

/// `type` is that of one element.
void Assignments::copyInto(const Variable &copy, const Variable &original, Type type) {
  Object &from = *original.object;
  Object &to = *copy.object;
  if (from.kind == Object::Kind::Refused || to.kind != from.kind) {
    to.kind = Object::Kind::Refused;
    to.objection = from.objection;
    to.isDiscarded = from.isDiscarded;
  } else if (auto record = dyn_cast<fir::RecordType>(type)) {
    for (auto [field, component] : llvm::enumerate(record.getTypeList())) {
      Values own = getStaticExtents(emit, component.second);
      copyInto(getComponent(emit, copy, field, own), getComponent(emit, original, field, own),
               fir::unwrapSequenceType(component.second));
    }
  } else if (from.kind != Object::Kind::Descriptor) {
    assign(original, copy);
  } else if (original.getRank() == 0 && llvm::all_of(locate(emit, original.view, {}), [](Value at) {
               return getConstant(at).has_value();
             })) {
    // The descriptors of an array stay unknown, so that their uses are refused.
    Symbol target = load(original);
    const auto *held = std::get_if<Variable>(&target);
    if (held && fir::isAllocatableType(type)) {
      Variable own = duplicate(*held, hlfir::getFortranElementType(type));
      own.present = held->present;
      own.lowers = held->lowers;
      target = own;
    }
    store(target, copy);
  }
}

Variable Assignments::duplicate(const Variable &original, Type type) {
  // A polymorphic variable has the type of its actual argument.
  if (original.object->kind == Object::Kind::Record)
    type = original.object->element;
  Variable copy = memory.allocate(original.name, type, original.extents);
  copyInto(copy, original, type);
  return copy;
}

/// Stores the subscripts of a target whose vector subscript reads the target itself.
Variable Assignments::pinSubscripts(const Variable &target, const Expression *mask) {
  Variable pinned = target;
  pinned.isScattered = false;
  Path::Checkpoint before = path.save();
  size_t rank =
      locate(emit, target.view, Values(target.getRank(), emit.poison(emit.getIndexType()))).size();
  bool readsItself = false;
  walkAfter(emit.getInsertionBlock(), before.mark, [&](Operation *, Operation *op) {
    if (auto read = dyn_cast<sdf::ReadOp>(op))
      forEachLeaf(*target.object,
                  [&](Object &leaf) { readsItself |= leaf.container == read.getContainer(); });
  });
  path.restore(std::move(before));
  if (!readsItself)
    return pinned;

  SmallVector<Variable, 0> lists;
  for (size_t dimension = 0; dimension < rank; ++dimension)
    lists.push_back(memory.allocate("tmp", emit.getI64Type(), target.extents));
  control.forEach(target.name, target.extents, target.origins, [&](ArrayRef<Value> places) {
    control.when(mask ? mask->at(places) : emit.boolean(true), [&] {
      for (auto [subscript, list] : llvm::zip(locate(emit, target.view, places), lists))
        memory.write(subscript, list, places);
    });
  });
  pinned.view = getIdentityView(emit, target.getRank());
  pinned.view.vectorSubscripts = [this, lists](ArrayRef<Value> places) {
    return llvm::map_to_vector<4>(lists, [&](const Variable &list) {
      return emit.convert(memory.read(list, places), emit.getIndexType());
    });
  };
  return pinned;
}

Value Assignments::takeSnapshot(Object &object) {
  sdf::ArrayType type = sdf::getArrayType(object.container);
  Values extents;
  for (auto [dimension, extent] : llvm::enumerate(type.getShape()))
    extents.push_back(ShapedType::isStatic(extent)
                          ? emit.index(extent)
                          : sdf::ExtentOp::create(emit, emit.loc, emit.getIndexType(),
                                                  object.container, dimension));
  Variable snapshot = memory.allocate("tmp", type.getElementType(), extents);
  assign(viewAll(emit, &object, extents), snapshot);
  return snapshot.object->container;
}
