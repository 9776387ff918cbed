#include "codegen/cpu/Builder.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace llvm;

namespace graupel::cpu {

unsigned countLanes(Value *value) {
  auto *vector = dyn_cast<FixedVectorType>(value->getType());
  return vector ? vector->getNumElements() : 0;
}

Type *shapedLike(Type *element, Value *model) { return model->getType()->getWithNewType(element); }

bool isFull(Value *mask) {
  auto *constant = dyn_cast<Constant>(mask);
  return constant != nullptr && constant->isAllOnesValue();
}

Type *Builder::convert(mlir::Type type) {
  if (type.isF64())
    return getDoubleTy();
  if (type.isF32())
    return getFloatTy();
  return getIntNTy(type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
}

Value *Builder::spread(Value *value, unsigned lanes) {
  return lanes == 0 || countLanes(value) != 0 ? value : CreateVectorSplat(lanes, value);
}

Value *Builder::laneNumbers(unsigned lanes) {
  return CreateStepVector(FixedVectorType::get(getInt64Ty(), lanes));
}

Value *Builder::lane(Value *value, Value *number) {
  return countLanes(value) != 0 ? CreateExtractElement(value, number) : value;
}

Value *Builder::maskBits(Value *mask) { return CreateBitCast(mask, getIntNTy(countLanes(mask))); }

Value *Builder::any(Value *mask) {
  return countLanes(mask) != 0 ? CreateIsNotNull(maskBits(mask)) : mask;
}

Value *Builder::all(Value *mask) { return CreateIsNull(CreateNot(maskBits(mask))); }

Value *Builder::both(Value *mask, Value *other) {
  return isFull(mask) ? other : CreateAnd(mask, other);
}

Value *Builder::countActive(Value *mask) {
  return CreateUnaryIntrinsic(Intrinsic::ctpop, CreateZExt(maskBits(mask), getInt64Ty()));
}

Value *Builder::lowestBit(Value *bits) {
  return CreateBinaryIntrinsic(Intrinsic::cttz, CreateZExt(bits, getInt64Ty()), getFalse());
}

Value *Builder::largest(Value *value, Value *mask) {
  if (countLanes(value) == 0)
    return value;
  return CreateIntMaxReduce(CreateSelect(mask, value, Constant::getNullValue(value->getType())),
                            /*IsSigned=*/true);
}

Value *Builder::divide(Instruction::BinaryOps opcode, Value *a, Value *b) {
  Value *one = ConstantInt::get(b->getType(), 1);
  b = CreateSelect(CreateIsNull(b), one, b);
  if (opcode == Instruction::UDiv || opcode == Instruction::URem)
    return CreateBinOp(opcode, a, b);
  // The lowest integer divided by -1 traps too.
  Value *negates = CreateICmpEQ(b, Constant::getAllOnesValue(b->getType()));
  Value *result = CreateBinOp(opcode, a, CreateSelect(negates, one, b));
  return opcode == Instruction::SDiv ? CreateSelect(negates, CreateNeg(a), result) : result;
}

void Builder::forEachLane(Value *mask, function_ref<void(Value *)> body) {
  repeat({CreateZExt(maskBits(mask), getInt64Ty())}, [&](Values &state) {
    Value *&left = state.front();
    body(lowestBit(left));
    left = CreateAnd(left, CreateSub(left, getInt64(1)));
    return CreateIsNotNull(left);
  });
}

} // namespace graupel::cpu
