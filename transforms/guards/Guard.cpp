// sdf-guard.
#include "transforms/support/LoopRewrites.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_GUARDPASS
#include "transforms/Passes.h.inc"

/// The branches on a guard: on its value, or on what is read from an array that stores it.
static llvm::SetVector<Operation *> findBranches(ArrayRef<GuardOp> guards) {
  llvm::SetVector<Value> carriers;
  for (GuardOp guard : guards)
    carriers.insert(guard);
  llvm::SetVector<Operation *> branches;
  for (unsigned next = 0; next < carriers.size(); ++next)
    for (Operation *user : Value(carriers[next]).getUsers()) {
      if (isa<scf::IfOp>(user))
        branches.insert(user);
      else if (auto write = dyn_cast<WriteOp>(user))
        carriers.insert(write.getContainer());
      else if (isa<ReadOp, arith::AndIOp, arith::XOrIOp>(user))
        carriers.insert(user->getResult(0));
    }
  return branches;
}

static void switchOff(ProgramOp program, ArrayRef<GuardOp> guards) {
  OpBuilder builder(program);
  SmallVector<Attribute> dropped;
  if (program.getDroppedGuards())
    llvm::append_range(dropped, program.getDroppedGuardsAttr());
  dropped.push_back(GuardOp(guards.front()).getNameAttr());
  program.setDroppedGuardsAttr(builder.getArrayAttr(dropped));
  for (GuardOp guard : guards) {
    builder.setInsertionPoint(guard);
    guard.replaceAllUsesWith(Value(arith::ConstantOp::create(
        builder, guard.getLoc(), builder.getBoolAttr(!guard.getNegated()))));
    guard.erase();
  }
}

namespace {
struct Guard : impl::GuardPassBase<Guard> {
  using Base::Base;

  InFlightDiagnostic refuse(Location loc) {
    return emitError(loc) << "cannot set guard '" << guardName << "' to " << mode << ": ";
  }

  /// Several places may compute one guard. Its fingerprint lists each different condition once.
  LogicalResult checkFingerprint(ArrayRef<GuardOp> guards) {
    llvm::SetVector<StringRef> prints;
    for (GuardOp guard : guards)
      prints.insert(guard.getFingerprint().value_or(""));
    std::string actual = llvm::join(prints, "-");
    if (!fingerprint.empty() && fingerprint != actual)
      return refuse(guards.front()->getLoc())
             << "its condition is not the one that the schedule was made for (fingerprint "
             << actual << ", not " << fingerprint
             << "); review the guard, and save the schedule again";
    fingerprint = actual;
    return success();
  }

  LogicalResult gather(ArrayRef<GuardOp> guards) {
    llvm::SetVector<Operation *> branches = findBranches(guards);
    if (branches.empty())
      return refuse(guards.front()->getLoc()) << "nothing branches on it; inline first";
    for (Operation *branch : branches)
      if (Attempt attempt = gatherBranch(cast<scf::IfOp>(branch)); !attempt)
        return refuse(branch->getLoc()) << attempt.reason;
    return success();
  }

  LogicalResult apply(ModuleOp module, ProgramOp program) {
    Location nowhere = UnknownLoc::get(&getContext());
    if (mode != "branch" && mode != "off" && mode != "gather")
      return refuse(nowhere) << "the modes are branch, off and gather";
    nestMaps(module);
    fingerprintGuards(module);
    SmallVector<GuardOp> guards;
    module.walk([&](GuardOp guard) {
      if (guard.getName().equals_insensitive(guardName))
        guards.push_back(guard);
    });
    if (guards.empty())
      return refuse(nowhere)
             << "the program has no such guard, or it is off already; name one with "
             << "--guard " << guardName << "=VARIABLE when lifting the Fortran";
    if (failed(checkFingerprint(guards)) || (mode == "gather" && failed(gather(guards))))
      return failure();
    if (mode == "off")
      switchOff(program, guards);
    finishPass(module, mode != "branch", getArgument(), "the guard is a branch already");
    return success();
  }

  void runOnOperation() override {
    FailureOr<ProgramOp> program = getProgram(getOperation());
    if (failed(program) || failed(apply(getOperation(), *program)))
      signalPassFailure();
  }
};
} // namespace

} // namespace graupel::sdf
