// The copies that keep an operand's value from changing while a statement runs.
#include "frontend/Lifter.h"
#include "frontend/Overlap.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// `type` is that of one element.
void Lifter::copyInto(const Variable &copy, const Variable &original, Type type) {
  Object &from = *original.object;
  Object &to = *copy.object;
  if (from.kind == Object::Kind::Refused || to.kind != from.kind) {
    to.kind = Object::Kind::Refused;
    to.objection = from.objection;
  } else if (auto record = dyn_cast<fir::RecordType>(type)) {
    for (auto [field, component] : llvm::enumerate(record.getTypeList())) {
      Values own = getStaticExtents(component.second);
      copyInto(getComponent(copy, field, own), getComponent(original, field, own),
               fir::unwrapSequenceType(component.second));
    }
  } else if (from.kind != Object::Kind::Descriptor) {
    assign(original, copy);
  } else if (original.getRank() == 0 && llvm::all_of(original.locate({}), [](Value at) {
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

Variable Lifter::duplicate(const Variable &original, Type type) {
  // A polymorphic variable has the type of its actual argument.
  if (original.object->kind == Object::Kind::Record)
    type = original.object->element;
  Variable copy = allocate(original.name, type, original.extents);
  copyInto(copy, original, type);
  return copy;
}

/// A variable as a value: in parentheses, or passed by VALUE. A numeric array is copied only once
/// it needs storage.
Symbol Lifter::takeValue(hlfir::AsExprOp op) {
  const Symbol &symbol = get(op.getVar());
  const auto *variable = std::get_if<Variable>(&symbol);
  if (variable && variable->object->kind == Object::Kind::Character)
    return texts.get(symbol);
  if (variable && variable->object->kind == Object::Kind::Record && !op.isMove())
    return duplicate(*variable, variable->object->element);
  return symbol;
}

/// Stores the subscripts of a target whose vector subscript reads the target itself.
Variable Lifter::pinSubscripts(const Variable &target, const Expression *mask) {
  Variable pinned = target;
  pinned.isScattered = false;
  Operation *mark = emit.mark();
  Facts before = facts;
  size_t rank = target.locate(Values(target.getRank(), emit.poison(emit.getIndexType()))).size();
  bool readsItself = false;
  walkAfter(emit.getInsertionBlock(), mark, [&](Operation *, Operation *op) {
    if (auto read = dyn_cast<sdf::ReadOp>(op))
      forEachLeaf(*target.object,
                  [&](Object &leaf) { readsItself |= leaf.container == read.getContainer(); });
  });
  emit.rollBack(mark);
  facts = std::move(before);
  dead = false;
  if (!readsItself)
    return pinned;

  SmallVector<Variable, 0> lists;
  for (size_t dimension = 0; dimension < rank; ++dimension)
    lists.push_back(allocate("tmp", emit.getI64Type(), target.extents));
  forEach(target.name, target.extents, target.origins, [&](ArrayRef<Value> places) {
    when(mask ? mask->at(places) : emit.boolean(true), [&] {
      for (auto [subscript, list] : llvm::zip(target.locate(places), lists))
        write(subscript, list, places);
    });
  });
  pinned.locate = [this, lists](ArrayRef<Value> places) {
    return llvm::map_to_vector<4>(lists, [&](const Variable &list) {
      return emit.convert(read(list, places), emit.getIndexType());
    });
  };
  return pinned;
}

/// Returns a new container with all that the object's holds.
Value Lifter::takeSnapshot(Object &object) {
  sdf::ArrayType type = sdf::getArrayType(object.container);
  Values extents;
  for (auto [dimension, extent] : llvm::enumerate(type.getShape()))
    extents.push_back(ShapedType::isStatic(extent)
                          ? emit.index(extent)
                          : sdf::ExtentOp::create(emit, emit.loc, emit.getIndexType(),
                                                  object.container, dimension));
  Variable snapshot = allocate("tmp", type.getElementType(), extents);
  assign(viewAll(&object, extents), snapshot);
  return snapshot.object->container;
}
