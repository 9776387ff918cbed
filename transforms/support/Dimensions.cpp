#include "transforms/support/Dimensions.h"

#include "ir/normal/Normalize.h"

using namespace mlir;
namespace graupel::sdf {

static unsigned getContainerPosition(Operation *access) { return isa<WriteOp>(access) ? 1 : 0; }

SmallVector<Subscript> getSubscripts(TransientOp transient, unsigned dimension) {
  SmallVector<Subscript> subscripts;
  for (Operation *user : transient->getUsers()) {
    if (!isa<ReadOp, WriteOp>(user))
      return {};
    subscripts.push_back(
        {user, Linear::of(user->getOperand(getContainerPosition(user) + 1 + dimension))});
  }
  return subscripts;
}

void copyElements(OpBuilder builder, Location loc, Value from, Value to) {
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  SmallVector<Value> indices(getArrayType(from).getRank());
  for (unsigned dimension : llvm::reverse(llvm::seq<unsigned>(indices.size()))) {
    Value extent = ExtentOp::create(builder, loc, from, dimension);
    auto map = MapOp::create(builder, loc, (getName(from) + ".copy").str(), one, extent, one);
    indices[dimension] = map.getIndices().front();
    builder.setInsertionPointToStart(map.getBody());
  }
  WriteOp::create(builder, loc, ReadOp::create(builder, loc, from, indices), to, indices);
}

Value buildCopy(OpBuilder &builder, Location loc, Value container) {
  ArrayType type = getArrayType(container);
  SmallVector<Value> dynamic;
  for (auto [dimension, size] : llvm::enumerate(type.getShape()))
    if (ShapedType::isDynamic(size))
      dynamic.push_back(ExtentOp::create(builder, loc, container, dimension));
  Value copy = TransientOp::create(builder, loc, type, getName(container), dynamic);
  copyElements(builder, loc, container, copy);
  return copy;
}

TransientOp createSlice(OpBuilder &builder, TransientOp transient, unsigned dimension,
                        const Twine &name) {
  SmallVector<int64_t> shape(transient.getType().getShape());
  SmallVector<Value> extents(transient.getExtents());
  if (ShapedType::isDynamic(shape[dimension]))
    extents.erase(extents.begin() +
                  llvm::count(ArrayRef(shape).take_front(dimension), ShapedType::kDynamic));
  shape.erase(shape.begin() + dimension);
  auto type = ArrayType::get(builder.getContext(), shape, transient.getType().getElementType());
  return TransientOp::create(builder, transient.getLoc(), type, name.str(), extents);
}

void redirect(Operation *access, TransientOp slice, unsigned dimension) {
  unsigned position = getContainerPosition(access);
  access->setOperand(position, slice);
  access->eraseOperand(position + 1 + dimension);
}

bool reduceDimensions(ModuleOp module, function_ref<bool(TransientOp, unsigned)> reduce) {
  bool everChanged = false;
  while (true) {
    SmallVector<TransientOp> transients;
    module.walk([&](TransientOp transient) { transients.push_back(transient); });
    bool changed = false;
    for (TransientOp transient : transients)
      changed |= llvm::any_of(llvm::seq(transient.getType().getRank()),
                              [&](unsigned dimension) { return reduce(transient, dimension); });
    if (!changed)
      return everChanged;
    everChanged = true;
    privatizeTransients(module);
  }
}

} // namespace graupel::sdf
