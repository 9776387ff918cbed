#include "frontend/state/Shapes.h"

#include "frontend/memory/Views.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

void frontend::declareExtents(FoldingBuilder &emit, Refusals &refusals, Variable &argument,
                              Values extents) {
  // The argument's own last extent stands in until `inferAssumedSizes` has run.
  if (extents.back().getDefiningOp<ub::PoisonOp>()) {
    extents.back() = argument.extents.back();
    if (argument.object->kind != Object::Kind::Numeric)
      refusals.add("the size of the argument '" + argument.name +
                   "' is not known; declare it with extents that are arguments, or with (:)");
  }
  argument.extents = extents;
  for (Value &extent : extents)
    extent = emit.select(isPresent(emit, argument), extent, emit.index(0));
  forEachLeaf(*argument.object, [&](Object &leaf) {
    if (leaf.container && sdf::getArrayType(leaf.container).getRank() == extents.size())
      sdf::ShapeOp::create(emit, emit.loc, leaf.container, extents);
  });
}
