// sdf-shrink.
#include "ir/analysis/Constraints.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Dimensions.h"
#include "transforms/support/Options.h"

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

/// Replaces a read at an irregular subscript, such as `min(k + 1, n)`, with a choice among the
/// window's scalars. `front` is the subscript of the newest, which grows by `motion`.
static void readFromWindow(const Subscript &read, ArrayRef<TransientOp> window, const Linear &front,
                           int64_t motion) {
  OpBuilder builder(read.op);
  Location loc = read.op->getLoc();
  Value wanted = read.value.build(builder, loc);
  Value chosen = ReadOp::create(builder, loc, window.front()->getResult(0), ValueRange());
  for (int64_t age = 1; age < std::ssize(window); ++age) {
    Value isIt = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, wanted,
                                       (front - age * motion).build(builder, loc));
    Value older = ReadOp::create(builder, loc, window[age]->getResult(0), ValueRange());
    chosen = arith::SelectOp::create(builder, loc, isIt, older, chosen);
  }
  read.op->getResult(0).replaceAllUsesWith(chosen);
  read.op->erase();
}

/// Replaces a vector that one scan moves through with scalars, which shift by one after each
/// iteration.
static bool rollWindow(TransientOp transient, ArrayRef<Subscript> subscripts, int64_t mostWidth) {
  const Subscript *write =
      llvm::find_if(subscripts, [](const Subscript &s) { return isa<WriteOp>(s.op); });
  if (write == subscripts.end() || transient.getType().getRank() != 1)
    return false;
  Loop scan = transient->getBlock()->findAncestorOpInBlock(*write->op);
  if (!scan || scan.isMap() || !scan.hasUnitStep())
    return false;
  // By how much the subscripts grow in one iteration.
  int64_t motion = write->value.coefficient(scan.index()) * (scan.constantStep() == 1 ? 1 : -1);
  if (std::abs(motion) != 1 || !isFixed(write->value.without(scan.index()), transient))
    return false;
  int64_t newest = 0;
  int64_t oldest = 0;
  for (const Subscript &subscript : subscripts) {
    int64_t lead = (subscript.value - write->value).asConstant().value_or(0) * motion;
    newest = std::max(newest, lead);
    oldest = std::min(oldest, lead);
  }
  int64_t width = newest - oldest + 1;
  Linear front = write->value + newest * motion;
  auto getAge = [&](const Subscript &subscript) { return (front - subscript.value) * motion; };
  auto isInWindow = [&](const Subscript &subscript) {
    Linear age = getAge(subscript);
    return age.asConstant() || (isa<ReadOp>(subscript.op) && scan->isAncestor(subscript.op) &&

                                provesNonNegative(age, subscript.op) &&
                                provesNonNegative(Linear(width - 1) - age, subscript.op));
  };
  if (width > mostWidth || !llvm::all_of(subscripts, isInWindow))
    return false;

  // The element at the front has never been touched, so it need not be carried.
  OpBuilder inside = OpBuilder::atBlockBegin(scan.body());
  SmallVector<TransientOp> window = {createSlice(inside, transient, 0, transient.getName())};
  OpBuilder outside(transient);
  for (int64_t age = 1; age < width; ++age)
    window.push_back(
        createSlice(outside, transient, 0, transient.getName() + "_back" + Twine(age)));
  for (const Subscript &subscript : subscripts)
    if (std::optional<int64_t> age = getAge(subscript).asConstant())
      redirect(subscript.op, window[*age], 0);
    else
      readFromWindow(subscript, window, front, motion);
  inside.setInsertionPoint(scan.body()->getTerminator());
  Location loc = transient.getLoc();
  for (int64_t age = width - 1; age > 0; --age)
    WriteOp::create(inside, loc, ReadOp::create(inside, loc, window[age - 1], ValueRange()),
                    window[age], {});
  transient.erase();
  return true;
}

/// Replaces a dimension that one scan moves through with a ring of the few slices that are live.
static bool foldIntoRing(TransientOp transient, unsigned dimension, ArrayRef<Subscript> subscripts,
                         int64_t mostWidth) {
  const Linear &first = subscripts.front().value;
  Loop scan = transient->getBlock()->findAncestorOpInBlock(*subscripts.front().op);
  if (!scan || scan.isMap() || !scan.hasUnitStep() || transient.getType().getRank() == 1 ||
      dimension == 0 || std::abs(first.coefficient(scan.index())) != 1 ||
      !isFixed(first.without(scan.index()), transient))
    return false;
  int64_t lowest = 0;
  int64_t highest = 0;
  for (const Subscript &subscript : subscripts) {
    std::optional<int64_t> offset = (subscript.value - first).asConstant();
    if (!offset || !scan->isAncestor(subscript.op))
      return false;
    lowest = std::min(lowest, *offset);
    highest = std::max(highest, *offset);
  }
  SmallVector<int64_t> shape(transient.getType().getShape());
  auto width = static_cast<int64_t>(llvm::PowerOf2Ceil(highest - lowest + 1));
  bool isDynamic = ShapedType::isDynamic(shape[dimension]);
  if (highest - lowest >= mostWidth || (!isDynamic && shape[dimension] <= width))
    return false;

  OpBuilder builder(transient);
  Location loc = transient.getLoc();
  SmallVector<Value> extents(transient.getExtents());
  if (isDynamic)
    extents.erase(extents.begin() +
                  llvm::count(ArrayRef(shape).take_front(dimension), ShapedType::kDynamic));
  shape[dimension] = width;
  auto type = ArrayType::get(builder.getContext(), shape, transient.getType().getElementType());
  transient.replaceAllUsesWith(
      Value(TransientOp::create(builder, loc, type, transient.getName(), extents)));
  builder.setInsertionPointToStart(scan.body());
  for (const Subscript &subscript : subscripts) {
    Value position = subscript.value.build(builder, loc);
    Value slot =
        arith::AndIOp::create(builder, loc, position, Linear(width - 1).build(builder, loc));
    Operation *access = subscript.op;
    access->setOperand(access->getNumOperands() - shape.size() + dimension,
                       (Linear::of(slot) + 1).build(builder, loc));
  }
  transient.erase();
  return true;
}

namespace {
struct Shrink : impl::ShrinkPassBase<Shrink> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkCount(getOperation(), getArgument(), mostWindow)))
      return signalPassFailure();
    ModuleOp module = getOperation();
    bool changed = privatizeTransients(module);
    changed |= reduceDimensions(module, [&](TransientOp transient, unsigned dimension) {
      SmallVector<Subscript> subscripts = getSubscripts(transient, dimension);
      return !subscripts.empty() && (dropDimension(transient, dimension, subscripts) ||
                                     rollWindow(transient, subscripts, mostWindow));
    });
    // Last, because the analysis cannot see through a ring's subscripts.
    changed |= reduceDimensions(module, [&](TransientOp transient, unsigned dimension) {
      SmallVector<Subscript> subscripts = getSubscripts(transient, dimension);
      return !subscripts.empty() && foldIntoRing(transient, dimension, subscripts, mostWindow);
    });
    finishPass(module, changed, getArgument(),
               "every transient is live across its whole range; fuse the loops that use it first");
  }
};
} // namespace

} // namespace graupel::sdf
