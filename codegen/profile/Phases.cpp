// Cuts a program into the loop nests of its source, so that each can be run by itself.
#include "codegen/profile/Instrument.h"
#include "runtime/graupel_abi.h"

using namespace mlir;

namespace graupel::profile {

/// Whether every phase may have it: it follows from the scalar arguments.
static bool isShared(Operation *op) {
  // No argument can hold indices.
  if (auto local = dyn_cast<sdf::TransientOp>(op);
      local && local.getType().getElementType().isIndex())
    return false;
  return llvm::all_of(op->getOperands(), sdf::isKnownAtEntry) &&
         (isa<sdf::TransientOp, sdf::ExpectOp, sdf::ShapeOp>(op) ||
          (op->getNumRegions() == 0 && isMemoryEffectFree(op)));
}

/// A nest that only fills or copies belongs with the one that it prepares for.
static bool isComputingNest(Operation *root) {
  auto computes = [](Operation *op) {
    bool takesReals = llvm::any_of(op->getOperandTypes(), llvm::IsaPred<FloatType>);
    bool isArithmetic = isa<arith::ArithDialect, math::MathDialect>(op->getDialect());
    return WalkResult(failure(isa<func::CallOp>(op) || (isArithmetic && takesReals)));
  };
  return !sdf::getLoops(root).empty() && root->walk(computes).wasInterrupted();
}

namespace {
struct Phase {
  SmallVector<Operation *> ops;
  Operation *nest = nullptr; ///< That it is named after.
};
} // namespace

/// A phase ends after a nest that computes, unless later code needs a scalar from it.
static SmallVector<Phase> findPhases(Block &body) {
  SmallVector<Phase> phases(1);
  Operation *lastUse = nullptr;
  for (Operation &op : body) {
    if (isShared(&op))
      continue;
    Phase &phase = phases.back();
    phase.ops.push_back(&op);
    if (!phase.nest && isComputingNest(&op))
      phase.nest = &op;
    for (Operation *user : op.getUsers())
      if (user = body.findAncestorOpInBlock(*user); !lastUse || lastUse->isBeforeInBlock(user))
        lastUse = user;
    if (phase.nest && (!lastUse || !op.isBeforeInBlock(lastUse)))
      phases.emplace_back();
  }
  if (phases.size() > 1 && !phases.back().nest) {
    Phase rest = phases.pop_back_val();
    phases.back().ops.append(rest.ops);
  }
  return phases;
}

/// An argument holds a logical in 32 bits.
static void widenLogicals(Value array) {
  for (Operation *user : llvm::to_vector(array.getUsers())) {
    ImplicitLocOpBuilder b(user->getLoc(), user);
    if (auto write = dyn_cast<sdf::WriteOp>(user)) {
      write.getValueMutable().assign(arith::ExtUIOp::create(b, b.getI32Type(), write.getValue()));
    } else if (auto read = dyn_cast<sdf::ReadOp>(user)) {
      Value word = sdf::ReadOp::create(b, b.getI32Type(), array, read.getIndices());
      Value zero = arith::ConstantIntOp::create(b, 0, 32);
      read.replaceAllUsesWith(
          Value(arith::CmpIOp::create(b, arith::CmpIPredicate::ne, word, zero)));
      read.erase();
    }
  }
}

static void writeExtents(ImplicitLocOpBuilder &b, sdf::TransientOp local, Value table,
                         size_t column) {
  auto number = [&](int64_t value) -> Value { return arith::ConstantIndexOp::create(b, value); };
  auto dynamic = local.getExtents().begin();
  for (auto [row, declared] : llvm::enumerate(local.getType().getShape())) {
    Value extent = ShapedType::isStatic(declared) ? number(declared) : *dynamic++;
    sdf::WriteOp::create(b, arith::IndexCastOp::create(b, b.getI64Type(), extent), table,
                         ValueRange{number(row + 1), number(column + 1)});
  }
}

Phases splitPhases(sdf::ProgramOp program) {
  Block &body = *program.getBody();
  auto b = ImplicitLocOpBuilder::atBlockEnd(program.getLoc(), &body);
  SmallVector<Phase> phases = findPhases(body);
  Value chosen = program.addArgument("graupel_phase", b.getI32Type(), sdf::Intent::In, b.getLoc());
  auto addBranch = [&](size_t number) {
    Value isChosen = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, chosen,
                                           arith::ConstantIntOp::create(b, number, 32));
    return scf::IfOp::create(b, isChosen, /*withElseRegion=*/false).thenYield();
  };

  Phases notes;
  for (auto [index, phase] : llvm::enumerate(phases)) {
    Operation *end = addBranch(index + 1);
    for (Operation *op : phase.ops)
      op->moveBefore(end);
    StringRef name = phase.nest ? sdf::getLoops(phase.nest).front().label() : program.getSymName();
    notes.phases.push_back(llvm::json::Object{
        {"name", asText(name)}, {"place", getPlace(phase.nest ? phase.nest : program)}});
  }

  SmallVector<sdf::TransientOp> locals;
  for (auto transient : body.getOps<sdf::TransientOp>())
    if (!llvm::all_equal(llvm::map_range(transient->getUsers(), [&](Operation *user) {
          return body.findAncestorOpInBlock(*user);
        })))
      locals.push_back(transient);
  Value table = addArray(program, "graupel_extents",
                         {GRAUPEL_MAX_RANK, std::max<int64_t>(locals.size(), 1)}, b.getI64Type());
  b.setInsertionPoint(addBranch(0));
  for (auto [index, local] : llvm::enumerate(locals)) {
    writeExtents(b, local, table, index);
    notes.locals.push_back(asText(local.getName()));
    Type element = local.getType().getElementType();
    Value argument = addArray(program, "graupel_local_" + Twine(index + 1),
                              SmallVector<int64_t>(local.getType().getRank(), ShapedType::kDynamic),
                              element.isInteger(1) ? b.getI32Type() : element);
    local.replaceAllUsesWith(argument);
    local.erase();
    if (element.isInteger(1))
      widenLogicals(argument);
  }
  return notes;
}

} // namespace graupel::profile
