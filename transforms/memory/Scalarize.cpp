// sdf-scalarize.
#include "transforms/support/Apply.h"
#include "transforms/support/Dimensions.h"

#include <map>

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SCALARIZEPASS
#include "transforms/Passes.h.inc"

static bool splitDimension(TransientOp transient, unsigned dimension) {
  SmallVector<Subscript> subscripts = getSubscripts(transient, dimension);
  std::map<int64_t, SmallVector<Operation *>> byPosition;
  for (const Subscript &subscript : subscripts) {
    if (!subscript.value.asConstant())
      return false;
    byPosition[subscript.value.constant].push_back(subscript.op);
  }
  if (byPosition.empty())
    return false;
  OpBuilder builder(transient);
  for (auto &[position, accesses] : byPosition) {
    TransientOp slice =
        createSlice(builder, transient, dimension, transient.getName() + "_" + Twine(position));
    for (Operation *access : accesses)
      redirect(access, slice, dimension);
  }
  transient.erase();
  return true;
}

namespace {
struct Scalarize : impl::ScalarizePassBase<Scalarize> {
  using Base::Base;

  void runOnOperation() override {
    finishPass(getOperation(), reduceDimensions(getOperation(), splitDimension), getArgument(),
               "no dimension of a transient has only constant subscripts; unroll first");
  }
};
} // namespace

} // namespace graupel::sdf
