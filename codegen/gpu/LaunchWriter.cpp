#include "codegen/gpu/LaunchWriter.h"

#include "runtime/guest/gpu/kernel.h"

using llvm::ArrayRef;
using llvm::SmallVector;

namespace graupel::gpu {

/// Keeps a grid's threads below 2^32, which is AMD's limit.
static constexpr int64_t kMostBlocks = (int64_t{1} << 22) - 1;

/// Whether every offset fits 32 bits, and the arguments of each group have the same strides.
static llvm::Value *emitIsNarrow(lowering::HostBuilder &b, const Site &site,
                                 ArrayRef<lowering::LaunchOperand> inputs) {
  llvm::Value *isNarrow = b.getTrue();
  llvm::DenseMap<unsigned, const lowering::LaunchOperand *> firstOfGroup;
  auto widen = [&](llvm::Value *value) { return b.CreateZExt(value, b.getInt128Ty()); };
  for (auto [input, group] : llvm::zip_equal(inputs, site.strideGroups)) {
    const lowering::LaunchOperand *model =
        group != 0 ? firstOfGroup.try_emplace(group, &input).first->second : &input;
    llvm::Value *span = widen(b.getInt64(0));
    for (auto [extent, stride, same] : llvm::zip(input.extents, input.strides, model->strides)) {
      llvm::Value *distance = b.CreateBinaryIntrinsic(llvm::Intrinsic::abs, stride, b.getFalse());
      span = b.CreateAdd(span, b.CreateMul(widen(distance), widen(extent)));
      isNarrow = b.CreateAnd(isNarrow, b.CreateICmpEQ(stride, same));
    }
    isNarrow = b.CreateAnd(isNarrow, b.CreateICmpULE(span, widen(b.getInt64(INT32_MAX))));
  }
  return isNarrow;
}

/// Sends values to the device. Returns their address there, which is null after a failure.
llvm::Value *LaunchWriter::emitTable(lowering::HostBuilder &b, llvm::Value *worker,
                                     ArrayRef<llvm::Value *> values) {
  uint64_t batches = llvm::divideCeil(values.size(), uint64_t{GRAUPEL_BATCH_WORDS});
  llvm::Value *words = b.allocate(
      llvm::ArrayType::get(b.getInt64Ty(), batches * GRAUPEL_BATCH_WORDS), "table", llvm::Align(8));
  b.CreateMemSet(words, b.getInt8(0), 8 * batches * GRAUPEL_BATCH_WORDS, llvm::Align(8));
  for (auto [position, value] : llvm::enumerate(values))
    b.CreateStore(value, b.CreateConstGEP1_64(b.getInt64Ty(), words, position));
  return b.callExternal("graupel_rt_send_parameters", b.getPtrTy(),
                        {worker, b.getInt32(code.kernels.size() - 1), words, b.getInt64(batches)});
}

llvm::Value *LaunchWriter::emitLaunch(lowering::HostBuilder &b, llvm::Value *worker,
                                      const Site &site,
                                      ArrayRef<lowering::LaunchOperand> operands) {
  llvm::Value *blocks = b.smin(operands.back().base, b.getInt64(kMostBlocks));
  llvm::Value *kernel = b.getInt32(site.wide);
  if (site.hasNarrow) {
    llvm::Value *isNarrow = b.CreateAnd(emitIsNarrow(b, site, operands.drop_back()),
                                        b.CreateICmpEQ(blocks, operands.back().base));
    kernel = b.CreateSelect(isNarrow, b.getInt32(site.wide + 1), kernel);
  }

  lowering::Values parameters;
  llvm::Value *canLaunch = b.getTrue();
  if (code.reports()) {
    if (!launchCounter) {
      launchCounter = b.allocate(b.getInt64Ty(), "launches", llvm::Align(8));
      llvm::IRBuilder<>(&*std::next(llvm::cast<llvm::Instruction>(launchCounter)->getIterator()))
          .CreateStore(b.getInt64(0), launchCounter);
    }
    constexpr int64_t kLastNumber = (int64_t{1} << (64 - GRAUPEL_FAILURE_LAUNCH_SHIFT)) - 2;
    llvm::Value *number = b.CreateLoad(b.getInt64Ty(), launchCounter);
    b.CreateStore(b.smin(b.CreateAdd(number, b.getInt64(1)), b.getInt64(kLastNumber)),
                  launchCounter);
    parameters = {b.callExternal("graupel_rt_failure_word", b.getPtrTy(), {worker}), number};
    canLaunch = b.CreateIsNotNull(parameters.front());
  }
  for (auto [position, input] : llvm::enumerate(operands.drop_back())) {
    llvm::Value *value = position == site.blocksInput ? blocks : input.base;
    bool isSmall = value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() < 32;
    parameters.push_back(isSmall ? b.CreateZExt(value, b.getInt32Ty()) : value);
    if (value->getType()->isPointerTy())
      parameters.push_back(value);
    parameters.append(input.extents);
    if (!input.strides.empty())
      llvm::append_range(parameters, llvm::drop_begin(input.strides));
  }
  auto pick = [&](ArrayRef<unsigned> positions) {
    return llvm::map_to_vector(positions, [&](unsigned position) { return parameters[position]; });
  };
  SmallVector<llvm::Value *> direct = pick(site.layout.direct);
  if (!site.layout.inTable.empty()) {
    direct.push_back(emitTable(b, worker, pick(site.layout.inTable)));
    canLaunch = b.CreateAnd(canLaunch, b.CreateIsNotNull(direct.back()));
  }
  llvm::Value *addresses =
      b.allocate(llvm::ArrayType::get(b.getPtrTy(), direct.size()), "parameters", llvm::Align(8));
  for (auto [position, value] : llvm::enumerate(direct)) {
    llvm::Value *place = b.allocate(value->getType(), "parameter", llvm::Align(8));
    b.CreateStore(value, place);
    b.CreateStore(place, b.CreateConstGEP1_64(b.getPtrTy(), addresses, position));
  }
  auto launch = [&]() -> lowering::Values {
    return {b.CreateIsNotNull(
        b.callExternal("graupel_rt_launch", b.getInt32Ty(),
                       {worker, kernel, blocks, b.getInt64(1), b.getInt64(1), addresses}))};
  };
  return b.choose(canLaunch, launch, [&] { return lowering::Values{b.getTrue()}; }).front();
}

} // namespace graupel::gpu
