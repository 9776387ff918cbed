// sdf-carry, and the carrying of elements that sdf-flip uses.
#include "ir/normal/Confine.h"
#include "transforms/support/LoopRewrites.h"
#include "transforms/support/Motion.h"
#include "transforms/support/Speculation.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_CARRYPASS
#include "transforms/Passes.h.inc"

/// Whether the accesses name fixed elements, any two of which are the same or surely apart.
static bool areFixedElements(ArrayRef<Access> accesses, Loop scan) {
  return llvm::all_of(accesses,
                      [&](const Access &access) {
                        return access.indices && access.reads != access.writes &&
                               llvm::all_of(
                                   *access.indices,
                                   [&](Value index) { return canMakeAvailable(index, *scan); }) &&
                               llvm::none_of(getEnclosingLoops(access.op, *scan),
                                             [](Loop inner) { return inner.isMap(); });
                      }) &&
         llvm::all_of(accesses, [&](const Access &a) {
           return llvm::none_of(accesses, [&](const Access &b) {
             return compareSubscripts(*a.indices, *b.indices) == Subscripts::Unknown;
           });
         });
}

/// The element is written back even if it has not changed, so no other iteration of a map around
/// the scan may touch it, whatever conditions kept them apart before.
static bool isOwned(Access access, Loop scan) {
  access.op = *scan;
  access.reads = false;
  access.writes = true;
  return llvm::none_of(getEnclosingLoops(*scan), [&](Loop map) {
    if (!map.isMap() || map.defines(access.container))
      return false;
    Accesses others = getAccesses(*map);
    others.push_back(access);
    return findHazard(access, others, map->getBlock(), Order{map, map, Order::Different})
        .has_value();
  });
}

/// Reads the element before the scan and writes it back after, provided that the scan runs and
/// that the element exists.
static void carryElement(ArrayRef<Access> accesses, Loop scan, bool surelyExists) {
  Value container = accesses.front().container;
  SmallVector<Value> indices(*accesses.front().indices);
  for (Value index : indices)
    makeAvailable(index, *scan);
  OpBuilder builder(*scan);
  Location loc = scan->getLoc();
  auto type = ArrayType::get(builder.getContext(), {}, getArrayType(container).getElementType());
  std::string name = getName(container).str();
  for (Value index : indices)
    if (std::optional<int64_t> position = Linear::of(index).asConstant())
      name += "_" + std::to_string(*position);
  Value scalar = TransientOp::create(builder, loc, type, name, ValueRange());
  Value runs = buildIsNonEmpty(builder, loc, scan.lower(), scan.upper(), scan.step());
  if (!surelyExists)
    runs = builder.createOrFold<arith::AndIOp>(
        loc, buildIsInBounds(builder, loc, container, indices), runs);
  auto copy = [&](Value from, ValueRange fromIndices, Value to, ValueRange toIndices) {
    OpBuilder inside =
        scf::IfOp::create(builder, loc, runs, /*withElseRegion=*/false).getThenBodyBuilder();
    WriteOp::create(inside, loc, ReadOp::create(inside, loc, from, fromIndices), to, toIndices);
  };
  copy(container, indices, scalar, {});
  builder.setInsertionPointAfter(*scan);
  copy(scalar, {}, container, indices);
  for (const Access &access : accesses) {
    access.op->eraseOperands(access.op->getNumOperands() - indices.size(), indices.size());
    access.op->replaceUsesOfWith(container, scalar);
  }
}

Attempt carryElements(Loop scan) {
  if (scan.isMap())
    return Attempt::unsuited("it is a map");
  llvm::MapVector<Value, Accesses> byContainer;
  for (const Access &access : getAccesses(*scan))
    byContainer[access.container].push_back(access);
  bool fails = mayFail(*scan);
  bool changed = false;
  for (auto &[container, accesses] : byContainer) {
    bool isScalarTransient = container.getDefiningOp() && getArrayType(container).getRank() == 0;
    if (isScalarTransient || !areFixedElements(accesses, scan))
      continue;
    while (!accesses.empty()) {
      auto *others = std::partition(
          accesses.begin(), accesses.end(), [&, first = accesses.front()](const Access &access) {
            return compareSubscripts(*access.indices, *first.indices) == Subscripts::Same;
          });
      ArrayRef<Access> element(accesses.begin(), others);
      auto isUnconditional = [&](const Access &access) {
        return access.op->getBlock() == scan.body();
      };
      auto mayRunEarly = [&](const Access &access) { return canSpeculate(access, scan); };
      bool surelyExists = !fails && llvm::any_of(element, isUnconditional);
      if (llvm::any_of(element, [](const Access &access) { return access.writes; }) &&
          (surelyExists || llvm::any_of(element, mayRunEarly)) && isOwned(element.front(), scan)) {
        carryElement(element, scan, surelyExists || isCheckedAtEntry(element.front(), scan));
        changed = true;
      }
      accesses.erase(accesses.begin(), others);
    }
  }
  return changed ? Attempt::done() : Attempt::unsuited("it updates no element at fixed subscripts");
}

namespace {
struct Carry : impl::CarryPassBase<Carry> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(applyToLoops(getOperation(), label, "carry elements through", carryElements)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
