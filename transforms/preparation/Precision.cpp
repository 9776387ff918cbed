// sdf-precision.
#include "transforms/support/Apply.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_PRECISIONPASS
#include "transforms/Passes.h.inc"

/// The same number in another precision, unless it is out of that range.
static std::optional<APFloat> convert(APFloat number, const llvm::fltSemantics &to) {
  if (number.isLargest())
    return APFloat::getLargest(to, number.isNegative());
  if (number.isSmallestNormalized())
    return APFloat::getSmallestNormalized(to, number.isNegative());
  auto epsilon = [](const llvm::fltSemantics &of) {
    return scalbn(APFloat::getOne(of), 1 - static_cast<int>(APFloat::semanticsPrecision(of)),
                  APFloat::rmNearestTiesToEven);
  };
  if (number.bitwiseIsEqual(epsilon(number.getSemantics())))
    return epsilon(to);
  bool wasNormal = number.isNormal();
  bool inexact = false;
  number.convert(to, APFloat::rmNearestTiesToEven, &inexact);
  return wasNormal && !number.isNormal() ? std::nullopt : std::optional(number);
}

/// Converts the constants of one operation.
static LogicalResult convertConstants(Operation *op, FloatType to) {
  LogicalResult result = success();
  auto convertOne = [&](const APFloat &number) {
    std::optional<APFloat> converted = convert(number, to.getFloatSemantics());
    if (!converted && succeeded(result))
      result = op->emitError() << "cannot change the precision: the constant "
                               << number.convertToDouble() << " is out of the range of " << to
                               << "; rescale it, or keep the precision";
    return converted.value_or(APFloat::getZero(to.getFloatSemantics()));
  };
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    if (auto number = dyn_cast<FloatAttr>(constant.getValue()))
      constant.setValueAttr(FloatAttr::get(to, convertOne(number.getValue())));
  if (auto table = dyn_cast<TableOp>(op))
    if (auto numbers = dyn_cast<DenseFPElementsAttr>(table.getValues()))
      table.setValuesAttr(numbers.mapValues(
          to, [&](const APFloat &number) { return convertOne(number).bitcastToAPInt(); }));
  return result;
}

namespace {
struct Precision : impl::PrecisionPassBase<Precision> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    Builder builder(module);
    if (type != "f32" && type != "f64") {
      emitError(builder.getUnknownLoc())
          << "the precision must be f32 or f64, not '" << type << "'";
      return signalPassFailure();
    }
    FloatType to = type == "f32" ? builder.getF32Type() : builder.getF64Type();
    WalkResult walked = module.walk([&](Operation *op) -> WalkResult {
      if (isa<arith::BitcastOp>(op))
        return op->emitError("cannot change the precision: the bits of a real are used here");
      if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
        return convertConstants(op, to);
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
      return WalkResult::advance();
    });
    if (walked.wasInterrupted())
      return signalPassFailure();

    bool changed = false;
    AttrTypeReplacer replacer;
    replacer.addReplacement([&](FloatType from) {
      changed |= from != to;
      return to;
    });
    replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                          /*replaceTypes=*/true);
    finishPass(module, changed, getArgument(), "all reals have that precision already");
  }
};
} // namespace

} // namespace graupel::sdf
