// Guesses which arguments have the same strides. A narrow kernel shares their offsets, and the host
// launches it only if the guess holds, so a wrong guess costs time and never a result.
#include "codegen/gpu/Launches.h"
#include "ir/analysis/Dependence.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/SetUp.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace graupel::gpu {

/// Whether a first subscript follows from a thread's number through integers alone. A table's row
/// follows from a real, or is the same for all threads.
static bool isSpreadOverThreads(Value argument) {
  llvm::SetVector<Value> sources;
  for (const sdf::Access &access : sdf::getAccessesTo(argument))
    if (access.indices)
      sources.insert(access.indices->front());
  for (unsigned next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    if (sdf::Loop loop = sdf::Loop::ofIndex(value)) {
      if (loop->hasAttr(sdf::kBlockSizeAttr) || loop->hasAttr(sdf::kInBlockAttr))
        return true;
      sources.insert(loop.lower());
    } else if (Operation *op = value.getDefiningOp(); op && value.getType().isIntOrIndex()) {
      sources.insert_range(op->getOperands());
    }
  }
  return false;
}

/// The extents that decide a contiguous array's strides; null where the source declares none.
static SmallVector<OpFoldResult> getLeadingExtents(Value argument) {
  SmallVector<OpFoldResult> extents;
  for (int64_t extent : sdf::getArrayType(argument).getShape())
    extents.push_back(ShapedType::isStatic(extent)
                          ? OpFoldResult(Builder(argument.getContext()).getIndexAttr(extent))
                          : OpFoldResult());
  for (Operation *user : argument.getUsers())
    if (auto shape = dyn_cast<sdf::ShapeOp>(user))
      extents = getAsOpFoldResult(shape.getExtents());
  extents.pop_back();
  return extents;
}

llvm::DenseMap<Value, unsigned> groupByStrides(sdf::ProgramOp program) {
  SmallVector<Value> steady = sdf::getSteadyArguments(program);
  SmallVector<SmallVector<OpFoldResult>> shapes;
  llvm::DenseMap<Value, unsigned> groups;
  for (BlockArgument argument : sdf::getPassedArguments(program)) {
    auto array = dyn_cast<sdf::ArrayType>(argument.getType());
    if (!array || array.getRank() < 2 || llvm::is_contained(steady, argument))
      continue;
    SmallVector<OpFoldResult> shape = getLeadingExtents(argument);
    if (llvm::any_of(shape, [](OpFoldResult extent) { return extent.isNull(); }) &&
        program.getIntent(argument.getArgNumber()) == sdf::Intent::In &&
        !isSpreadOverThreads(argument))
      continue;
    if (!llvm::is_contained(shapes, shape))
      shapes.push_back(shape);
    groups[argument] = llvm::find(shapes, shape) - shapes.begin() + 1;
  }
  return groups;
}

} // namespace graupel::gpu
