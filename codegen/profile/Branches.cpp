// Counts how often each guard and each condition of the source holds.
#include "codegen/lowering/Inline.h"
#include "codegen/profile/Instrument.h"

using namespace mlir;

namespace graupel::profile {

static constexpr StringLiteral kNumberAttr = "sdf.branch";

/// What the operation decides by, or null. The normal form turns short IFs into selections.
static Value getCondition(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return branch.getCondition();
  if (auto guard = dyn_cast<sdf::GuardOp>(op))
    return guard.getCondition();
  auto choice = dyn_cast<arith::SelectOp>(op);
  return choice && isa<FloatType>(choice.getType()) ? choice.getCondition() : nullptr;
}

/// Good data never takes an error path, so that is no gap.
static bool leadsToFailure(Operation *op) {
  return llvm::any_of(op->getRegions(),
                      [](Region &side) { return !side.getOps<sdf::FailOp>().empty(); });
}

FailureOr<llvm::json::Array> countBranches(sdf::ProgramOp program) {
  // Before inlining, so that all calls of a function add to the same counts.
  Builder builder(program);
  llvm::DenseSet<std::pair<Value, Block *>> seen;
  std::vector<llvm::json::Object> candidates;
  program->getParentOp()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    Value condition = getCondition(op);
    auto guard = dyn_cast<sdf::GuardOp>(op);
    if (!condition || leadsToFailure(op) || condition.getDefiningOp<sdf::GuardOp>() ||
        (!guard &&
         (sdf::isKnownAtEntry(condition) || !seen.insert({condition, op->getBlock()}).second)))
      return;
    op->setAttr(kNumberAttr, builder.getIndexAttr(candidates.size()));
    candidates.push_back(llvm::json::Object{{"guard", guard ? asText(guard.getName()) : ""},
                                            {"place", getPlace(op)}});
  });
  if (failed(lowering::inlineAndCheck(program)))
    return failure();

  // A function that is never called has no counts.
  std::map<int64_t, SmallVector<Operation *>> copies;
  program.walk([&](Operation *op) {
    if (Attribute number = op->removeAttr(kNumberAttr))
      copies[cast<IntegerAttr>(number).getInt()].push_back(op);
  });
  Value counts = addArray(program, "graupel_branches", {2, std::max<int64_t>(copies.size(), 1)},
                          builder.getI64Type());
  llvm::json::Array notes;
  for (auto &[candidate, ops] : copies) {
    notes.push_back(std::move(candidates[candidate]));
    for (Operation *op : ops) {
      ImplicitLocOpBuilder b(op->getLoc(), op);
      auto index = [&](size_t value) -> Value { return arith::ConstantIndexOp::create(b, value); };
      Value side = arith::SelectOp::create(b, getCondition(op), index(2), index(1));
      sdf::WriteOp::create(b, arith::ConstantIntOp::create(b, 1, 64), counts,
                           ValueRange{side, index(notes.size())})
          .setReduction(sdf::Reduction::Add);
    }
  }
  return notes;
}

} // namespace graupel::profile
