// Transients and tables, and the operations that change a container.
#include "codegen/cpu/Arithmetic.h"
#include "codegen/cpu/Prepare.h"
#include "codegen/cpu/Scratch.h"
#include "codegen/cpu/VectorEmitter.h"
#include "ir/analysis/Conditions.h"
#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"
#include "ir/dialect/Fallback.h"
#include "ir/dialect/Loop.h"

#include "llvm/IR/Module.h"

using namespace mlir;

namespace graupel::cpu {

/// The most that the transients of one function take. An OpenMP thread's stack may be small.
static constexpr uint64_t kStackBytes = uint64_t{32} * 1024;
static constexpr uint64_t kAlignment = 64;

static unsigned countCopies(sdf::TransientOp op) {
  sdf::MapOp map = getVectorMap(op);
  return map ? map.getVector().value_or(0) : getBlockWidth(op);
}

/// The largest number there is, if the count overflows or is not known until run time.
static uint64_t countElements(sdf::TransientOp op) {
  if (!op.getExtents().empty())
    return UINT64_MAX;
  uint64_t count = 1;
  for (int64_t extent : op.getType().getShape())
    count = llvm::SaturatingMultiply<uint64_t>(count, extent);
  return count;
}

/// Without mask registers, a few flags are best kept as the lanes of a mask are: as wide as the
/// data.
static unsigned getStoredBytes(const Kernel &kernel, sdf::TransientOp op) {
  constexpr uint64_t kFewFlags = 4096;
  Type element = op.getType().getElementType();
  if (element.isInteger(1) && kernel.widest != 0 && !kernel.target.has("avx512f") &&
      countElements(op) <= kFewFlags)
    return kernel.usesDouble ? 8 : 4;
  return element.isIndex() ? 8 : llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}

/// The room on each side that lets a whole vector be accessed when any of its lanes is in bounds.
static uint64_t getMargin(const Kernel &kernel, sdf::TransientOp op) {
  if (countCopies(op) != 0 || op.getType().getRank() == 0)
    return 0;
  uint64_t bytes = getStoredBytes(kernel, op);
  return llvm::alignTo(bytes * kernel.widest, kAlignment);
}

void assignSlots(Kernel &kernel) {
  llvm::DenseMap<Operation *, uint64_t> stackUsed;
  kernel.program.walk([&](sdf::TransientOp op) {
    uint64_t bytes = getStoredBytes(kernel, op);
    bytes *= std::max(countCopies(op), 1U);
    bytes = llvm::SaturatingMultiplyAdd(bytes, countElements(op), 2 * getMargin(kernel, op));
    Operation *fallback = sdf::getEnclosingFallback(op);
    uint64_t &used = stackUsed[fallback ? fallback : getThreadedMap(op)];
    if (!kernel.launcher && bytes <= kStackBytes - used)
      used += bytes;
    else
      kernel.slots.insert({op, static_cast<int32_t>(kernel.slots.size())});
  });
}

/// a * b, or a number too large to allocate. Neither is negative.
static llvm::Value *multiplySizes(Builder &b, llvm::Value *x, llvm::Value *y) {
  llvm::Type *wide = b.getInt128Ty();
  llvm::Value *wideX = b.CreateZExt(x, wide);
  llvm::Value *product = b.CreateMul(wideX, b.CreateZExt(y, wide));
  llvm::Value *limit = llvm::ConstantInt::get(wide, uint64_t{1} << 62);
  return b.CreateTrunc(b.smin(product, limit), b.getInt64Ty());
}

/// Fills in all but the address, and returns the size in bytes, margins included.
llvm::Value *VectorEmitter::layOut(sdf::TransientOp op, Container &container) {
  Type element = op.getType().getElementType();
  unsigned bytes = getStoredBytes(kernel, op);
  container.element = b.convert(element);
  container.stored = element.isInteger(1) ? b.getIntNTy(8 * bytes) : container.element;
  container.copies = countCopies(op);
  container.isTransient = true;
  container.isShared = false;

  SmallVector<int64_t> shape(op.getType().getShape());
  Values extents = get(op.getExtents());
  if (unsigned width = getBlockWidth(op)) {
    llvm::Value *padded = b.CreateAdd(extents.front(), b.getInt64(width - 1));
    extents.front() = b.CreateSDiv(padded, b.getInt64(width));
    std::ranges::rotate(extents, extents.begin() + 1);
    std::ranges::rotate(shape, shape.begin() + 1);
  }
  auto *dynamic = extents.begin();
  auto getExtent = [&] {
    llvm::Value *extent = *dynamic++;
    return b.smax(extent, llvm::Constant::getNullValue(extent->getType()));
  };
  llvm::Value *size = container.pack(
      shape, [&](int64_t value) { return b.getInt64(value); }, getExtent,
      [&](llvm::Value *sofar, llvm::Value *extent) {
        return multiplySizes(b, sofar, b.largest(extent, mask));
      });
  size = multiplySizes(b, size, b.getInt64(uint64_t{bytes} * std::max(container.copies, 1U)));
  return b.CreateAdd(size, b.getInt64(2 * getMargin(kernel, op)));
}

void VectorEmitter::emitTransient(sdf::TransientOp op) {
  Container container;
  llvm::Value *bytes = layOut(op, container);
  llvm::Value *memory = nullptr;
  if (auto *slot = kernel.slots.find(op); slot != kernel.slots.end()) {
    llvm::CallInst *call = b.callExternal("graupel_rt_scratch", b.getPtrTy(),
                                          {worker, b.getInt32(slot->second), bytes});
    call->addRetAttr(llvm::Attribute::NoAlias);
    call->addRetAttr(llvm::Attribute::getWithAlignment(b.getContext(), llvm::Align(kAlignment)));
    returnIf(b.CreateIsNull(call));
    memory = call;
  } else {
    uint64_t size = cast<llvm::ConstantInt>(bytes)->getZExtValue();
    memory = b.allocate(llvm::ArrayType::get(b.getInt8Ty(), size), op.getName(),
                        llvm::Align(std::clamp<uint64_t>(llvm::bit_floor(size), 8, kAlignment)));
  }
  container.base = b.CreatePtrAdd(memory, b.getInt64(getMargin(kernel, op)));
  containers[op] = container;
}

void VectorEmitter::emitReserve(sdf::TransientOp op, int32_t slot) {
  for (Value extent : op.getExtents())
    emitOnDemand(extent);
  Container container;
  llvm::Value *bytes = layOut(op, container);
  auto reserveOnlyIf = [&](sdf::Literal literal) {
    emitOnDemand(literal.value);
    bytes = b.CreateSelect(b.CreateICmpEQ(get(literal.value), b.getInt1(literal.holds)), bytes,
                           b.getInt64(0));
  };
  // A fallback gets memory only in a call that takes it.
  if (Operation *fallback = sdf::getEnclosingFallback(op))
    for (sdf::Literal literal : sdf::getPathLiterals(fallback->getBlock())) {
      if (!sdf::isKnownAtEntry(literal.value))
        return;
      reserveOnlyIf(literal);
    }
  // Nor does an alternative that the call does not run.
  for (sdf::Literal literal : sdf::getPathLiterals(op->getBlock()))
    if (literal.value.getDefiningOp<sdf::ChooseOp>() && sdf::isKnownAtEntry(literal.value))
      reserveOnlyIf(literal);
  b.callExternal("graupel_rt_reserve", b.getVoidTy(),
                 {worker, b.getInt32(slot), bytes, b.getInt32(getThreadedMap(op) ? 1 : 0)});
}

void VectorEmitter::emitTable(sdf::TableOp op) {
  Container container;
  container.element = b.convert(op.getType().getElementType());
  container.stored = container.element->isIntegerTy(1) ? b.getInt8Ty() : container.element;
  container.pack(
      op.getType().getShape(), [&](int64_t value) { return b.getInt64(value); }, nullptr,
      [&](llvm::Value *sofar, llvm::Value *extent) { return b.CreateMul(sofar, extent); });
  SmallVector<llvm::Constant *> values;
  for (Attribute value : op.getValues().getValues<Attribute>())
    values.push_back(cast<llvm::Constant>(
        b.CreateSExtOrBitCast(convertConstant(b, cast<TypedAttr>(value)), container.stored)));
  auto *type = llvm::ArrayType::get(container.stored, values.size());
  auto *global = new llvm::GlobalVariable(kernel.module, type, /*isConstant=*/true,
                                          llvm::GlobalValue::PrivateLinkage,
                                          llvm::ConstantArray::get(type, values), "table");
  global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  container.base = global;
  containers[op] = container;
}

Access VectorEmitter::access(Value container, ValueRange subscripts) {
  auto known = llvm::map_to_vector(subscripts, [&](Value value) { return scalars.at(value); });
  if (getBlockWidth(container) != 0) {
    known.erase(known.begin());
    known.push_back({vectorNumber});
  }
  return {b, containers.at(container), known, mask};
}

void VectorEmitter::emitPrefetches(Operation *op) {
  for (auto [source, next] : kernel.prefetches.lookup(op)) {
    sdf::Access accessed = sdf::getAccesses(source).front();
    access(accessed.container, *accessed.indices).prefetch(next);
  }
}

static llvm::Value *combine(Builder &b, sdf::Reduction reduction, llvm::Value *old,
                            llvm::Value *value, bool fastMath) {
  bool isFloat = old->getType()->isFPOrFPVectorTy();
  if (reduction == sdf::Reduction::Add)
    return isFloat ? b.CreateFAdd(old, value) : b.CreateAdd(old, value);
  bool larger = reduction == sdf::Reduction::Max;
  if (isFloat)
    return emitExtremum(b, larger, old, value, fastMath);
  return larger ? b.smax(old, value) : b.smin(old, value);
}

/// Whether the container has a copy for each lane, and every lane that has one in use takes part.
/// The others are past the end of the map, have failed, or have never entered its scope.
static bool isWrittenByAllOwners(sdf::WriteOp op, const Divergence &divergence) {
  auto transient = op.getContainer().getDefiningOp<sdf::TransientOp>();
  if (!transient || countCopies(transient) == 0)
    return false;
  Operation *scope = transient->getParentOp();
  if (getBlockWidth(transient) != 0) {
    sdf::Loop lanes(getVectorMap(op), 0);
    if (sdf::Linear::of(lanes.upper()) - sdf::Linear::of(lanes.lower()) + 1 !=
        sdf::Linear::of(transient.getExtents().front()))
      return false;
    scope = *lanes;
  }
  for (Operation *parent = op->getParentOp(); parent != scope; parent = parent->getParentOp())
    if (divergence.splitsLanes(parent))
      return false;
  return true;
}

void VectorEmitter::emitWrite(sdf::WriteOp op) {
  Access place = access(op.getContainer(), op.getIndices());
  llvm::Value *value = get(op.getValue());
  std::optional<sdf::Reduction> reduction = op.getReduction();
  if (!reduction)
    return isWrittenByAllOwners(op, kernel.divergence) ? place.storeInAllLanes(value)
                                                       : place.store(value);
  if (containers.at(op.getContainer()).isContended)
    return place.reduceAtomically(*reduction, value);
  auto reduce = [&](Access target, llvm::Value *operand) {
    target.store(combine(b, *reduction, target.load(), operand, kernel.fastMath));
  };
  if (lanes == 0 || place.isDistinct())
    return reduce(place, b.spread(value, lanes));
  b.forEachLane(mask, [&](llvm::Value *lane) { reduce(place.ofLane(lane), b.lane(value, lane)); });
}

void VectorEmitter::emitAppend(sdf::AppendOp op) {
  const Container &list = containers.at(op.getList());
  Access count = access(op.getCount(), {});
  llvm::Value *value = get(op.getValue());
  value = b.CreateTrunc(value, shapedLike(list.element, value));
  auto advance = [&](Access counter) {
    llvm::Value *old = counter.load();
    llvm::Value *next = b.CreateAdd(old, llvm::ConstantInt::get(old->getType(), 1));
    counter.store(next);
    return Access(b, list, Lanes{next}, mask);
  };
  if (lanes == 0 || count.isDistinct())
    return advance(count).store(value);
  value = b.spread(value, lanes);
  // LLVM 22 can miscompile the packing of more than one register.
  bool canPack = kernel.target.has("avx512f") && lanes <= 16;
  if (list.copies != 0 || (!canPack && (list.isShared || !list.isTransient)))
    return b.forEachLane(
        mask, [&](llvm::Value *lane) { advance(count).ofLane(lane).store(b.lane(value, lane)); });
  if (!canPack) {
    // Every lane stores, which needs no branch. An idle one is overwritten, or lands past the end.
    llvm::Value *end = count.load();
    llvm::Value *bits = b.CreateZExt(b.maskBits(mask), b.getInt64Ty());
    for (unsigned lane : llvm::seq(lanes)) {
      b.CreateStore(b.lane(value, b.getInt64(lane)), b.CreateGEP(list.stored, list.base, end));
      end = b.CreateAdd(end, b.CreateAnd(b.CreateLShr(bits, lane), 1));
    }
    return count.store(end);
  }

  // Packing in a register and then storing is far faster on AMD than a compressing store.
  llvm::Value *packed =
      b.CreateIntrinsic(llvm::Intrinsic::experimental_vector_compress, {value->getType()},
                        {value, mask, llvm::Constant::getNullValue(value->getType())});
  llvm::Value *added = b.countActive(mask);
  llvm::Value *old = count.load();
  llvm::Value *filled = b.CreateICmpULT(b.laneNumbers(lanes), b.spread(added, lanes));
  b.CreateMaskedStore(packed, b.CreateGEP(list.stored, list.base, old), llvm::Align(4), filled);
  count.store(b.CreateAdd(old, added));
}

} // namespace graupel::cpu
