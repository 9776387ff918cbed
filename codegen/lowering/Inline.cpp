#include "codegen/lowering/Inline.h"

#include "ir/normal/Inline.h"

using namespace mlir;

namespace graupel::lowering {

static LogicalResult checkTypes(sdf::ProgramOp program) {
  auto isScalar = [](Type type) {
    return type.isF32() || type.isF64() || type.isIndex() ||
           (type.isSignlessInteger() && type.getIntOrFloatBitWidth() > 0 &&
            type.getIntOrFloatBitWidth() <= 128);
  };
  WalkResult result = program.walk([&](Operation *op) -> WalkResult {
    if (isa<sdf::ProgramOp, sdf::TransientOp, sdf::TableOp>(op))
      return success();
    SmallVector<Type> types(op->getResultTypes());
    for (Region &region : op->getRegions())
      llvm::append_range(types, region.getArgumentTypes());
    for (Type type : types)
      if (!isScalar(type))
        return emitError(op->getLoc())
               << "cannot compile '" << op->getName() << "' with a value of type " << type
               << ": only f32, f64, integers and index can be computed";
    return success();
  });
  return failure(result.wasInterrupted());
}

LogicalResult inlineAndCheck(sdf::ProgramOp program) {
  return failure(failed(sdf::inlineCalls(program, /*withFallbacks=*/true)) ||
                 failed(checkTypes(program)));
}

} // namespace graupel::lowering
