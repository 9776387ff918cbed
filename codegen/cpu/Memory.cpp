#include "codegen/cpu/Memory.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace graupel::cpu {

/// Whether masked loads and stores of this element type are as fast as plain ones.
static bool hasFastMasks(const Target &target, Type *element) {
  return target.has(element->getScalarSizeInBits() >= 32 ? "avx512f" : "avx512bw");
}

Access::Access(Builder &builder, const Container &container, ArrayRef<Lanes> subscripts,
               Value *mask)
    : b(builder), container(container), subscripts(subscripts), mask(mask) {
  auto varies = [](const Lanes &subscript) { return countLanes(subscript.value) != 0; };
  if (none_of(subscripts, varies))
    form = container.copies != 0 ? Form::Contiguous : Form::Uniform;
  else if (container.copies == 0 && subscripts[0].first && subscripts[0].stride == 1 &&
           none_of(subscripts.drop_front(), varies))
    form = Form::Contiguous;
  else
    form = Form::Scattered;

  // The slowest dimension comes first, so that the inner loops share the start of the sum.
  address = container.base;
  for (size_t dimension : reverse(seq(subscripts.size()))) {
    const Lanes &subscript = subscripts[dimension];
    Value *index =
        form == Form::Contiguous && varies(subscript) ? subscript.first : subscript.value;
    position = b.CreateSub(index, ConstantInt::get(index->getType(), 1));
    Value *stride =
        b.CreateMul(container.strides[dimension], b.getInt64(std::max(container.copies, 1U)));
    address = b.CreateGEP(container.stored, address,
                          b.CreateMul(position, b.spread(stride, countLanes(index))));
  }
  if (form == Form::Scattered && container.copies != 0)
    address = b.CreateGEP(container.stored, address, b.laneNumbers(container.copies));
}

Access Access::ofLane(Value *number) const {
  Access one = *this;
  one.form = Form::Uniform;
  one.address = form == Form::Contiguous ? b.CreateGEP(container.stored, address, number)
                                         : b.lane(address, number);
  return one;
}

Constant *getIdentity(sdf::Reduction reduction, Type *type) {
  unsigned bits = type->getScalarSizeInBits();
  return ConstantInt::get(type, reduction == sdf::Reduction::Add ? APInt::getZero(bits)
                                : reduction == sdf::Reduction::Min
                                    ? APInt::getSignedMaxValue(bits)
                                    : APInt::getSignedMinValue(bits));
}

void Access::reduceAtomically(sdf::Reduction reduction, Value *value) {
  bool isSum = reduction == sdf::Reduction::Add, isMax = reduction == sdf::Reduction::Max;
  auto update = [&](Value *element, Value *operand) {
    b.CreateAtomicRMW(isSum   ? AtomicRMWInst::Add
                      : isMax ? AtomicRMWInst::Max
                              : AtomicRMWInst::Min,
                      element, operand, alignment(), AtomicOrdering::Monotonic);
  };
  if (!mask)
    return update(address, value);
  value = b.spread(value, countLanes(mask));
  if (!isUniform())
    return b.forEachLane(mask,
                         [&](Value *lane) { update(ofLane(lane).address, b.lane(value, lane)); });
  value = b.CreateSelect(mask, value, getIdentity(reduction, value->getType()));
  update(address, isSum   ? b.CreateAddReduce(value)
                  : isMax ? b.CreateIntMaxReduce(value, /*IsSigned=*/true)
                          : b.CreateIntMinReduce(value, /*IsSigned=*/true));
}

void Access::prefetch(const Prefetch &next) {
  constexpr uint64_t kLineBytes = 64;
  constexpr unsigned kKeepInL2 = 2;
  if (isInRows())
    return Access(b, container, getRowOf(getFirstLane()), mask).prefetch(next);
  if (form != Form::Contiguous)
    return;
  Value *distance = b.CreateMul(container.strides[next.dimension], b.getInt64(next.step));
  Value *ahead = b.CreateGEP(container.stored, address, distance);
  // A vector that is not aligned reaches into one more line, where the next vector starts.
  uint64_t bytes = (countLanes(mask) * alignment().value()) + (next.isAlone ? kLineBytes : 0);
  for (uint64_t offset = 0; offset < bytes; offset += kLineBytes)
    b.CreateIntrinsic(Intrinsic::prefetch, {b.getPtrTy()},
                      {b.CreatePtrAdd(ahead, b.getInt64(offset)), /*write=*/b.getInt32(0),
                       b.getInt32(kKeepInL2), /*data=*/b.getInt32(1)});
}

Align Access::alignment() const { return Align(container.stored->getScalarSizeInBits() / 8); }

Value *Access::loadContiguous(Type *type) {
  auto whole = [&] { return Values{b.CreateAlignedLoad(type, address, alignment())}; };
  // LLVM 22 merges a masked load into a select on the same mask, even past a store to its address.
  // The freeze keeps the two apart.
  auto masked = [&] {
    return Values{b.CreateFreeze(
        b.CreateMaskedLoad(type, address, alignment(), mask, Constant::getNullValue(type)))};
  };
  if (isFull(mask) || container.isTransient)
    return whole().front();
  if (hasFastMasks(b.target, type) || (b.target.has("avx") && type->getScalarSizeInBits() >= 32))
    return masked().front();
  // Elsewhere a masked load is a branch for each lane, and is kept for the container's edges.
  Value *end = b.CreateAdd(position, b.getInt64(countLanes(mask)));
  Value *fits = b.CreateICmpSLE(end, container.extents.front());
  return b.choose(b.CreateAnd(fits, b.CreateIsNotNeg(position)), whole, masked,
                  MDBuilder(b.getContext()).createLikelyBranchWeights())[0];
}

Value *Access::loadStored() {
  if (form == Form::Uniform)
    return b.CreateAlignedLoad(container.stored, address, alignment());
  Type *type = shapedLike(container.stored, mask);
  if (form == Form::Contiguous)
    return loadContiguous(type);
  if (isLaneByLane())
    return loadLaneByLane();
  return b.CreateMaskedGather(type, address, alignment(), mask, Constant::getNullValue(type));
}

/// A subscript with a stride differs between all lanes.
bool Access::isInRows() const {
  return form == Form::Scattered && container.copies == 0 && subscripts[0].first &&
         subscripts[0].stride == 1 &&
         none_of(drop_begin(subscripts), [](const Lanes &row) { return row.stride != 0; });
}

/// Subscripts mostly come from 32-bit integers, which take half the work to compare and extract.
static Value *narrow(Value *subscript) {
  auto *widened = dyn_cast<SExtInst>(subscript);
  return widened ? widened->getOperand(0) : subscript;
}

SmallVector<Lanes, 3> Access::getRowOf(Value *lane) const {
  SmallVector<Lanes, 3> place = subscripts;
  for (Lanes &row : drop_begin(place))
    row = {b.CreateSExt(b.lane(narrow(row.value), lane), b.getInt64Ty())};
  return place;
}

Value *Access::getFirstLane() const {
  return isFull(mask) ? b.getInt64(0) : b.lowestBit(b.maskBits(mask));
}

Value *Access::getLastLane() const {
  Value *bits = b.CreateZExt(b.maskBits(mask), b.getInt64Ty());
  return b.CreateXor(b.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, b.getTrue()), 63);
}

bool Access::isLaneByLane() const {
  return container.copies == 0 && !b.target.has("avx512f") &&
         none_of(drop_begin(subscripts),
                 [](const Lanes &row) { return countLanes(row.value) != 0; });
}

/// What the lanes have in common moves into the row's address, so that accesses to many containers
/// share the rest.
Values Access::getLaneAddresses(Value *leader) {
  SmallVector<Lanes, 3> row = subscripts;
  Value *own = std::exchange(row.front(), {b.getInt64(0)}).value;
  while (auto *sum = dyn_cast<BinaryOperator>(own)) {
    bool adds = sum->getOpcode() == Instruction::Add;
    unsigned side = adds && getSplatValue(sum->getOperand(0)) ? 0 : 1;
    Value *common = getSplatValue(sum->getOperand(side));
    if (!common || (!adds && sum->getOpcode() != Instruction::Sub))
      break;
    row.front().value = b.CreateBinOp(sum->getOpcode(), row.front().value, common);
    own = sum->getOperand(1 - side);
  }
  Value *start = Access(b, container, row, mask).address;
  own = narrow(own);
  if (!isFull(mask))
    own = b.CreateSelect(mask, own, b.spread(b.lane(own, leader), countLanes(mask)));
  return map_to_vector<4>(seq(countLanes(mask)), [&](unsigned lane) {
    return b.CreateGEP(container.stored, start, b.lane(own, b.getInt64(lane)));
  });
}

Value *Access::loadLaneByLane() {
  Value *value = PoisonValue::get(shapedLike(container.stored, mask));
  for (auto [lane, element] : enumerate(getLaneAddresses(getLastLane())))
    value = b.CreateInsertElement(
        value, b.CreateAlignedLoad(container.stored, element, alignment()), lane);
  return value;
}

/// Idle lanes write to the element of the last active one, which then writes it again.
void Access::storeLaneByLane(Value *value) {
  Value *last = getLastLane();
  Values elements = getLaneAddresses(last);
  for (auto [lane, element] : enumerate(elements))
    b.CreateAlignedStore(b.CreateExtractElement(value, lane), element, alignment());
  if (!isFull(mask)) {
    SmallVector<Lanes, 3> place = subscripts;
    place.front() = {b.lane(place.front().value, last)};
    b.CreateAlignedStore(b.lane(value, last), Access(b, container, place, mask).address,
                         alignment());
  }
}

/// Where the data vary smoothly, the lanes mostly choose the same row, and one load serves.
Value *Access::loadFromRows() {
  unsigned lanes = countLanes(mask);
  Value *leader = getFirstLane();
  Value *differs = b.spread(b.getFalse(), lanes);
  for (const Lanes &row : drop_begin(subscripts))
    if (Value *rows = narrow(row.value); countLanes(rows) != 0)
      differs = b.CreateOr(b.CreateICmpNE(rows, b.spread(b.lane(rows, leader), lanes)), differs);
  auto together = [&] { return Values{Access(b, container, getRowOf(leader), mask).loadStored()}; };
  auto apart = [&] {
    if (!isFull(mask) || b.target.has("avx512f"))
      return Values{Access(b, container, subscripts, mask).loadStored()};
    // Elsewhere vectors have no 64-bit product for the addresses, and gathers are slow or absent.
    Value *value = PoisonValue::get(shapedLike(container.stored, mask));
    for (unsigned lane : seq(lanes)) {
      Value *number = b.getInt64(lane);
      Access one = Access(b, container, getRowOf(number), mask).ofLane(number);
      value = b.CreateInsertElement(value, one.loadStored(), number);
    }
    return Values{value};
  };
  return b.choose(b.any(b.both(mask, differs)), apart, together,
                  MDBuilder(b.getContext()).createBranchWeights(1, 8))[0];
}

Value *Access::load() {
  Value *value = isInRows() ? loadFromRows() : loadStored();
  if (container.isTransient)
    value = b.CreateFreeze(value);
  return container.stored == container.element ? value : b.CreateIsNeg(value);
}

void Access::storeContiguous(Value *value) {
  auto whole = [&] {
    b.CreateAlignedStore(value, address, alignment());
    return Values();
  };
  auto masked = [&] {
    b.CreateMaskedStore(value, address, alignment(), mask);
    return Values();
  };
  bool isFast = hasFastMasks(b.target, value->getType());
  if (isFull(mask)) {
    whole();
  } else if (!container.isShared || container.copies != 0) {
    // Nobody can see the inactive lanes being rewritten. A plain store is forwarded to later loads,
    // and lets a small container live in registers.
    Value *old = b.CreateFreeze(b.CreateAlignedLoad(value->getType(), address, alignment()));
    value = b.CreateSelect(mask, value, old);
    whole();
  } else if (isFast) {
    masked();
  } else {
    b.choose(b.all(mask), whole, masked);
  }
}

void Access::storeInAllLanes(Value *value) {
  Value *all = form == Form::Contiguous ? b.spread(b.getTrue(), countLanes(mask)) : mask;
  SaveAndRestore restore(mask, all);
  store(value);
}

void Access::store(Value *value) {
  if (container.stored != container.element)
    value = b.CreateSExt(value, shapedLike(container.stored, value));
  if (form == Form::Uniform) {
    // Only one iteration of a map can write to a place that all share.
    b.CreateAlignedStore(countLanes(value) == 0 ? value : b.lane(value, getLastLane()), address,
                         alignment());
    return;
  }
  unsigned lanes = countLanes(mask);
  value = b.spread(value, lanes);
  if (form == Form::Contiguous)
    storeContiguous(value);
  else if (isLaneByLane())
    storeLaneByLane(value);
  else
    b.CreateMaskedScatter(value, b.spread(address, lanes), alignment(), mask);
}

} // namespace graupel::cpu
