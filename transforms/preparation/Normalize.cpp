// sdf-normalize.
#include "transforms/support/Apply.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_NORMALIZEPASS
#include "transforms/Passes.h.inc"

namespace {
struct Normalize : impl::NormalizePassBase<Normalize> {
  using Base::Base;

  void runOnOperation() override { normalize(getOperation()); }
};
} // namespace

} // namespace graupel::sdf
