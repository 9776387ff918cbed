// sdf-scalarize.
#include "transforms/support/Apply.h"
#include "transforms/support/Cases.h"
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
    ModuleOp module = getOperation();
    constexpr int64_t kMostCases = 64;
    if (cases < 0 || cases > kMostCases) {
      emitError(UnknownLoc::get(&getContext())) << "'cases' must lie between 0 and " << kMostCases;
      return signalPassFailure();
    }
    bool changed = reduceDimensions(module, splitDimension);
    if (cases > 0) {
      // A subscript that is read from a small array may now turn out to be constant.
      if (changed)
        normalize(module);
      unsigned count = splitIntoCases(module, cases);
      changed |= reduceDimensions(module, splitDimension) || count != 0;
    }
    finishPass(module, changed, getArgument(),
               "no dimension of a transient has only constant subscripts; unroll first");
  }
};
} // namespace

} // namespace graupel::sdf
