// sdf-unroll.
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Options.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_UNROLLPASS
#include "transforms/Passes.h.inc"

static constexpr int64_t kMostCopies = 4096;
/// Without a label, a loop is left alone if unrolling gives more operations than this.
static constexpr int64_t kMostOperations = 4000;

static void unroll(Loop loop, int64_t count, int64_t step) {
  OpBuilder builder(*loop);
  SmallVector<Value> carried(loop.initial());
  for (int64_t iteration : llvm::seq(count)) {
    IRMapping copies;
    copies.map(loop.index(),
               (Linear::of(loop.lower()) + iteration * step).build(builder, loop->getLoc()));
    copies.map(loop.carried(), carried);
    for (Operation &op : loop.body()->without_terminator())
      builder.clone(op, copies);
    carried = llvm::map_to_vector(loop.yielded(),
                                  [&](Value value) { return copies.lookupOrDefault(value); });
  }
  loop->replaceAllUsesWith(carried);
  loop->erase();
}

namespace {
struct Unroll : impl::UnrollPassBase<Unroll> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkCount(getOperation(), getArgument(), most)))
      return signalPassFailure();
    auto unrollOne = [&](Loop loop) {
      std::optional<int64_t> count = loop.constantTripCount();
      std::optional<int64_t> step = loop.constantStep();
      if (!count || !step)
        return Attempt::unsuited("the number of its iterations is not constant; specialize first");
      if (*count > kMostCopies)
        return Attempt::unsuited("it has more than " + Twine(kMostCopies) + " iterations");
      // A loop that ignores its index would only grow.
      if (label.empty() && *count > 1 &&
          (*count > most || loop.index().use_empty() ||
           *count * countOperations(*loop) > kMostOperations))
        return Attempt::unsuited("");
      unroll(loop, *count, *step);
      return Attempt::done();
    };
    if (failed(applyToLoops(getOperation(), label, "unroll", unrollOne)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
