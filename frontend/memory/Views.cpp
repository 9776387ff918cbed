#include "frontend/memory/Views.h"

#include "frontend/memory/Association.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Values frontend::getStaticExtents(FoldingBuilder &emit, Type type) {
  Values extents;
  if (auto array = dyn_cast<fir::SequenceType>(type))
    for (int64_t extent : array.getShape())
      extents.push_back(emit.index(extent));
  return extents;
}

Type frontend::getPartType(Type type) {
  auto complex = dyn_cast_if_present<ComplexType>(type);
  return complex ? getScalarType(complex.getElementType()) : Type();
}

View frontend::getIdentityView(FoldingBuilder &emit, unsigned rank) {
  View view;
  view.offsets.assign(rank, emit.index(1));
  for (unsigned dimension = 0; dimension < rank; ++dimension)
    view.axes.push_back({dimension, emit.index(1)});
  return view;
}

bool frontend::isIdentity(const View &view) {
  for (auto [dimension, axis] : llvm::enumerate(view.axes))
    if (axis.subscript != dimension || !axis.stride || getConstant(axis.stride) != 1 ||
        getConstant(view.offsets[dimension]) != 1)
      return false;
  return view.axes.size() == view.offsets.size();
}

/// The linear part of `locate`.
static Values applyStrides(FoldingBuilder &emit, const View &view, ArrayRef<Value> places) {
  Values subscripts = view.offsets;
  for (auto [axis, place] : llvm::zip(view.axes, places)) {
    if (!axis.stride)
      continue;
    Value &subscript = subscripts[axis.subscript];
    if (getConstant(subscript) == 1 && getConstant(axis.stride) == 1)
      subscript = place;
    else
      subscript =
          emit.add(subscript, emit.multiply(emit.subtract(place, emit.index(1)), axis.stride));
  }
  return subscripts;
}

Values frontend::locate(FoldingBuilder &emit, const View &view, ArrayRef<Value> places) {
  Values subscripts = applyStrides(emit, view, places);
  if (view.isLinear())
    return subscripts;
  ArrayRef<Value> inner = ArrayRef(subscripts).drop_front(view.direct);
  Values mapped =
      view.association ? locate(emit, *view.association, inner) : view.vectorSubscripts(inner);
  subscripts.truncate(view.direct);
  subscripts.append(mapped);
  return subscripts;
}

Variable frontend::viewAll(FoldingBuilder &emit, Object *object, const Values &extents) {
  Variable variable;
  variable.object = object;
  variable.name = object->name;
  variable.extents = extents;
  variable.lowers.assign(extents.size(), emit.index(1));
  variable.origins = variable.lowers;
  variable.view = getIdentityView(emit, extents.size());
  return variable;
}

Variable frontend::getElement(FoldingBuilder &emit, const Variable &array, const Values &places) {
  Variable element = array;
  element.lowers = element.extents = element.origins = {};
  element.view = View();
  element.view.offsets = locate(emit, array.view, places);
  element.present = nullptr;
  element.parent = std::make_shared<Variable>(array);
  element.placeInParent = places;
  return element;
}

Variable frontend::getComponent(FoldingBuilder &emit, const Variable &record, unsigned field,
                                const Values &extents) {
  Variable component = viewAll(emit, record.object->fields[field], extents);
  component.extents.append(record.extents);
  component.lowers.append(record.getRank(), emit.index(1));
  component.origins.append(record.origins);
  View view = record.view;
  for (View::Axis &axis : view.axes)
    axis.subscript += extents.size();
  view.axes.insert(view.axes.begin(), component.view.axes.begin(), component.view.axes.end());
  view.offsets.insert(view.offsets.begin(), extents.size(), emit.index(1));
  view.direct += extents.size();
  component.view = std::move(view);
  return component;
}

View frontend::slice(FoldingBuilder &emit, const View &view, ArrayRef<Value> firsts,
                     ArrayRef<Value> steps) {
  View section = view;
  section.offsets = applyStrides(emit, view, firsts);
  section.axes.clear();
  for (auto [axis, step] : llvm::zip_equal(view.axes, steps))
    if (step)
      section.axes.push_back(
          {axis.subscript, axis.stride ? emit.multiply(axis.stride, step) : Value()});
  return section;
}

View frontend::compose(FoldingBuilder &emit, const View &target, const View &outer) {
  assert(outer.isLinear());
  View view = slice(emit, target, outer.offsets, Values(outer.offsets.size()));
  for (const View::Axis &axis : outer.axes) {
    const View::Axis &inner = target.axes[axis.subscript];
    view.axes.push_back({inner.subscript, inner.stride && axis.stride
                                              ? emit.multiply(inner.stride, axis.stride)
                                              : Value()});
  }
  return view;
}

Variable frontend::broadcast(Variable variable, const Variable &model) {
  assert(variable.getRank() <= model.getRank());
  variable.view.axes.resize(model.getRank());
  variable.extents = model.extents;
  variable.origins = model.origins;
  return variable;
}

Value frontend::linearize(FoldingBuilder &emit, ArrayRef<Value> places, ArrayRef<Value> extents) {
  Value offset = emit.index(0);
  for (auto [place, extent] : llvm::reverse(llvm::zip(places, extents)))
    offset = emit.advance(emit.multiply(offset, extent), place);
  return offset;
}

Values frontend::delinearize(FoldingBuilder &emit, Value offset, ArrayRef<Value> extents) {
  Values places;
  for (Value extent : extents.drop_back()) {
    places.push_back(emit.add(emit.pure<arith::RemSIOp>(offset, extent), emit.index(1)));
    offset = emit.pure<arith::DivSIOp>(offset, extent);
  }
  places.push_back(emit.add(offset, emit.index(1)));
  return places;
}

Value frontend::isPresent(FoldingBuilder &emit, const Symbol &symbol) {
  const auto *variable = std::get_if<Variable>(&symbol);
  return variable && variable->present ? variable->present
                                       : emit.boolean(!std::holds_alternative<Null>(symbol));
}

bool frontend::mayShare(Object &left, Object &right) {
  bool shared = false;
  forEachLeaf(left, [&](Object &one) {
    forEachLeaf(right, [&](Object &other) { shared |= &one == &other; });
  });
  return shared;
}
