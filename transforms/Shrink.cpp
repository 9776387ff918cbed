// sdf-shrink.
#include "transforms/Apply.h"
#include "transforms/Dimensions.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SHRINKPASS
#include "transforms/Passes.h.inc"

/// Whether the expression has one value for as long as the transient lives.
static bool isFixed(const Linear &expression, TransientOp transient) {
  return llvm::all_of(llvm::make_first_range(expression.terms), [&](Value value) {
    return value.getParentRegion()->isAncestor(transient->getParentRegion());
  });
}

static bool dropDimension(TransientOp transient, unsigned dimension,
                          ArrayRef<Subscript> subscripts) {
  const Linear &first = subscripts.front().value;
  if (!isFixed(first, transient) ||
      llvm::any_of(subscripts, [&](const Subscript &other) { return other.value != first; }))
    return false;
  OpBuilder builder(transient);
  TransientOp slice = createSlice(builder, transient, dimension, transient.getName());
  for (const Subscript &subscript : subscripts)
    redirect(subscript.op, slice, dimension);
  transient.erase();
  return true;
}

/// Replaces a vector that one scan moves through with scalars, which shift by one after each
/// iteration.
static bool rollWindow(TransientOp transient, ArrayRef<Subscript> subscripts, int64_t mostWidth) {
  Loop scan = transient->getBlock()->findAncestorOpInBlock(*subscripts.front().op);
  if (!scan || scan.isMap() || !scan.hasUnitStep() || transient.getType().getRank() != 1)
    return false;
  const Linear &first = subscripts.front().value;
  // By how much the subscripts grow in one iteration.
  int64_t motion = first.coefficient(scan.index()) * (scan.constantStep() == 1 ? 1 : -1);
  if (std::abs(motion) != 1 || !isFixed(first.without(scan.index()), transient))
    return false;
  SmallVector<int64_t> leads;
  for (const Subscript &subscript : subscripts) {
    std::optional<int64_t> offset = (subscript.value - first).asConstant();
    if (!offset)
      return false;
    leads.push_back(*offset * motion);
  }
  int64_t front = *llvm::max_element(leads);
  int64_t width = front - *llvm::min_element(leads) + 1;
  if (width > mostWidth)
    return false;

  // The element at the front has never been touched, so it need not be carried.
  OpBuilder inside = OpBuilder::atBlockBegin(scan.body());
  SmallVector<TransientOp> window = {createSlice(inside, transient, 0, transient.getName())};
  OpBuilder outside(transient);
  for (int64_t age = 1; age < width; ++age)
    window.push_back(
        createSlice(outside, transient, 0, transient.getName() + "_back" + Twine(age)));
  for (auto [subscript, lead] : llvm::zip(subscripts, leads))
    redirect(subscript.op, window[front - lead], 0);
  inside.setInsertionPoint(scan.body()->getTerminator());
  Location loc = transient.getLoc();
  for (int64_t age = width - 1; age > 0; --age)
    WriteOp::create(inside, loc, ReadOp::create(inside, loc, window[age - 1], ValueRange()),
                    window[age], {});
  transient.erase();
  return true;
}

namespace {
struct Shrink : impl::ShrinkPassBase<Shrink> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    bool changed = privatizeTransients(module);
    changed |= reduceDimensions(module, [&](TransientOp transient, unsigned dimension) {
      SmallVector<Subscript> subscripts = getSubscripts(transient, dimension);
      return !subscripts.empty() && (dropDimension(transient, dimension, subscripts) ||
                                     rollWindow(transient, subscripts, mostWindow));
    });
    finishPass(module, changed, getArgument(),
               "every transient is live across its whole range; fuse the loops that use it first");
  }
};
} // namespace

} // namespace graupel::sdf
