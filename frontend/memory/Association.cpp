#include "frontend/memory/Association.h"

#include "frontend/memory/Views.h"
#include "ir/dialect/Loop.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Whether `value <= limit` at the emitter's position, given the ranges of the loops around it.
static bool isAtMost(FoldingBuilder &emit, Value value, Value limit) {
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
static bool fits(FoldingBuilder &emit, Value first, Value extent, Value room) {
  return getDifference(unclamped(room), emit.advance(first, unclamped(extent))) >= 0;
}

/// For each leading dimension of `array`, how many of the dummy's next dimensions make it up: 0
/// for an extent of 1 that the dummy lacks. The last extent of either may be assumed, so it is
/// left out.
static SmallVector<unsigned> pairDimensions(FoldingBuilder &emit, ArrayRef<Value> array,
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
static bool mayAlign(FoldingBuilder &emit, const Variable &array, ArrayRef<Value> start,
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

Variable frontend::associate(FoldingBuilder &emit, const Variable &actual, const Values &extents,
                             bool ignoresOnes, function_ref<void(Value)> failIf) {
  // A dummy that is only handed on starts where its actual does, whatever shape it declares.
  if (const Association *earlier = actual.view.association.get();
      earlier && isIdentity(actual.view) && actual.object == earlier->actual.object &&
      actual.extents == earlier->extents) {
    Variable original = earlier->actual;
    original.name = actual.name;
    original.present = actual.present;
    original.readGuard = actual.readGuard;
    original.writeGuard = actual.writeGuard;
    const Values &own = original.getRank() == 0 ? original.parent->extents : original.extents;
    if (llvm::none_of(own, [](Value extent) { return extent.getDefiningOp<sdf::ExtentOp>(); }))
      return associate(emit, original, extents, ignoresOnes, failIf);
  }
  bool fromElement = actual.getRank() == 0;
  Variable array = fromElement ? *actual.parent : actual;
  Values start = fromElement ? actual.placeInParent : Values(array.getRank(), emit.index(1));

  ArrayRef<Value> significant = extents;
  while (ignoresOnes && significant.size() > array.getRank() &&
         getConstant(significant.back()) == 1)
    significant = significant.drop_back();
  if (mayAlign(emit, array, start, significant)) {
    Value mismatch = emit.boolean(false);
    for (auto [had, extent] : llvm::zip(array.extents, significant.drop_back()))
      if (!areEqual(had, extent))
        mismatch = emit.pure<arith::OrIOp>(
            mismatch, emit.compare(arith::CmpIPredicate::ne, std::exchange(had, extent), extent));
    failIf(emit.select(isPresent(emit, actual), mismatch, emit.boolean(false)));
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

  dummy.view = getIdentityView(emit, extents.size());
  dummy.view.association = std::make_shared<Association>(
      Association{actual, array.view, array.extents, start, extents, counts});
  return dummy;
}

Values frontend::locate(FoldingBuilder &emit, const Association &association,
                        ArrayRef<Value> given) {
  const auto &[actual, array, arrayExtents, start, extents, counts] = association;
  Values all(given);
  for (auto [place, extent] : llvm::zip(all, extents))
    if (getConstant(extent) == 1 && extents.size() > arrayExtents.size() &&
        isAtMost(emit, place, extent))
      place = extent;
  ArrayRef<Value> places = all;
  ArrayRef<Value> sizes = extents;
  Values inArray = start;
  size_t at = 0;
  for (unsigned count : counts) {
    Value place =
        emit.add(start[at], linearize(emit, places.take_front(count), sizes.take_front(count)));
    if (count > 0 && getConstant(start[at]) != 1 && !isAtMost(emit, place, arrayExtents[at]))
      break;
    inArray[at++] = place;
    places = places.drop_front(count);
    sizes = sizes.drop_front(count);
  }

  Value offset = linearize(emit, places, sizes);
  Value size = emit.index(1);
  for (Value extent : sizes)
    size = emit.multiply(size, unclamped(extent));
  ArrayRef<Value> rest = ArrayRef(arrayExtents).drop_front(at);
  if (rest.size() == 1 || fits(emit, start[at], size, rest.front()) ||
      isAtMost(emit, emit.add(start[at], offset), rest.front()))
    inArray[at] = emit.add(start[at], offset);
  else
    llvm::copy(delinearize(emit,
                           emit.add(linearize(emit, ArrayRef(start).drop_front(at), rest), offset),
                           rest),
               inArray.begin() + at);
  return locate(emit, array, inArray);
}
