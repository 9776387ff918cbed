#include "transforms/support/Partials.h"

#include "ir/dialect/Iterations.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
namespace graupel::sdf {

static constexpr StringLiteral kSuffix = "_parts";

bool combinesPartials(Loop loop) { return loop.label().split('.').first.ends_with(kSuffix); }

Partials::Partials(const Accumulator &accumulator, ArrayRef<Loop> loops, Loop root)
    : name(((accumulator.name.empty() ? "value" : accumulator.name) + kSuffix).str()),
      type(accumulator.type), combiner(accumulator.combiner), loc(root->getLoc()), loops(loops) {
  OpBuilder builder(*root);
  for (Loop loop : loops) {
    if (!isRangeAvailable(loop, *root)) {
      extents.push_back(Linear(getMostIterations(loop).value_or(0)).build(builder, loc));
      continue;
    }
    makeRangeAvailable(loop, *root);
    extents.push_back(buildIterationNumber(builder, loop, loop.upper()));
  }
  declare(builder);
  Value identity = combiner.buildIdentity(builder, loc, type);
  forEach(builder, [&](OpBuilder &inside, ValueRange subscripts) {
    WriteOp::create(inside, loc, identity, array, subscripts);
  });
}

void Partials::declare(OpBuilder &builder) {
  SmallVector<int64_t> shape;
  SmallVector<Value> dynamic;
  for (Value extent : extents) {
    std::optional<int64_t> size = getConstantIntValue(extent);
    shape.push_back(size ? std::max<int64_t>(*size, 0) : ShapedType::kDynamic);
    if (!size)
      dynamic.push_back(extent);
  }
  array = TransientOp::create(builder, loc, ArrayType::get(builder.getContext(), shape, type), name,
                              dynamic);
}

SmallVector<Value> Partials::buildSubscripts(OpBuilder &builder) const {
  return llvm::map_to_vector(
      loops, [&](Loop loop) { return buildIterationNumber(builder, loop, loop.index()); });
}

void Partials::forEach(OpBuilder &builder, Body body) const {
  OpBuilder inside = builder;
  Value one = Linear(1).build(inside, loc);
  SmallVector<Value> subscripts(loops.size());
  for (size_t dimension : llvm::reverse(llvm::seq(loops.size()))) {
    auto map = MapOp::create(inside, loc, name, one, extents[dimension], one);
    map.getIndices().front().setLoc(loops[dimension].index().getLoc());
    subscripts[dimension] = map.getIndices().front();
    inside.setInsertionPointToStart(map.getBody());
  }
  body(inside, subscripts);
}

void Partials::fold(OpBuilder &builder, Loop loop, int64_t size) {
  ptrdiff_t dimension = llvm::find(loops, loop) - loops.begin();
  Value source = array;
  Value length = extents[dimension];
  if (size == 0) {
    loops.erase(loops.begin() + dimension);
    extents.erase(extents.begin() + dimension);
  } else {
    extents[dimension] = builder.createOrFold<arith::DivSIOp>(
        loc, (Linear::of(length) + (size - 1)).build(builder, loc),
        Linear(size).build(builder, loc));
  }
  declare(builder);
  forEach(builder, [&](OpBuilder &inside, ValueRange target) {
    Value one = Linear(1).build(inside, loc);
    Value first = one;
    Value last = length;
    SmallVector<Value> subscripts(target);
    if (size == 0) {
      subscripts.insert(subscripts.begin() + dimension, Value());
    } else {
      Linear end = Linear::of(target[dimension]) * size;
      first = (end - (size - 1)).build(inside, loc);
      last = arith::MinSIOp::create(inside, loc, end.build(inside, loc), length);
    }
    auto scan = ScanOp::create(inside, loc, name, first, last, one,
                               combiner.buildIdentity(inside, loc, type));
    scan.getIndex().setLoc(loop.index().getLoc());
    scan.getCarried().front().setLoc(NameLoc::get(inside.getStringAttr(name), loc));
    WriteOp::create(inside, loc, scan.getResult(0), array, target);
    inside.setInsertionPointToStart(scan.getBody());
    subscripts[dimension] = scan.getIndex();
    Value part = ReadOp::create(inside, loc, source, subscripts);
    YieldOp::create(inside, loc, combiner.build(inside, loc, scan.getCarried().front(), part));
  });
}

} // namespace graupel::sdf
