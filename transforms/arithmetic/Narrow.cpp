// sdf-narrow. Each stretch of chosen operations that only reads and computes becomes
//
//   results, fits = the stretch in f32
//   if (not fits) results = the stretch as it was
#include "ir/analysis/Sensitivity.h"
#include "ir/dialect/Fallback.h"
#include "ir/normal/Inline.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"
#include "transforms/support/SinglePrecision.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_NARROWPASS
#include "transforms/Passes.h.inc"

static constexpr StringLiteral kChosenAttr = "sdf.narrow";

static void choose(Operation *op) { op->setAttr(kChosenAttr, UnitAttr::get(op->getContext())); }

/// The lifter tells procedures of one name apart by a suffix.
static bool chooseProcedure(ModuleOp module, StringRef name) {
  bool found = false;
  module.walk([&](func::CallOp call) {
    if (!call.getCallee().split('.').first.equals_insensitive(name))
      return;
    choose(call);
    found = true;
  });
  return found;
}

static bool chooseLines(ModuleOp module, StringRef file, unsigned first, unsigned last) {
  bool found = false;
  module.walk([&](Operation *op) {
    auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
    if (!place || place.getLine() < first || place.getLine() > last ||
        llvm::sys::path::filename(place.getFilename()) != llvm::sys::path::filename(file))
      return;
    choose(op);
    found = true;
  });
  return found;
}

/// Gives each chosen call a copy of its function, in which everything is chosen.
static void chooseCallees(ModuleOp module) {
  SymbolTable symbols(module);
  DenseMap<Operation *, func::FuncOp> copies;
  SmallVector<func::CallOp> calls;
  auto collect = [&](Operation *root) {
    root->walk([&](func::CallOp call) {
      if (call->hasAttr(kChosenAttr))
        calls.push_back(call);
    });
  };
  collect(module);
  while (!calls.empty()) {
    func::CallOp call = calls.pop_back_val();
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    func::FuncOp &copy = copies[callee];
    if (!copy) {
      copy = callee.clone();
      symbols.insert(copy);
      copy->walk(choose);
      collect(copy);
    }
    call.setCallee(copy.getName());
  }
}

/// Whether the operation is chosen with all that it holds, and can be repeated.
static bool fitsStretch(Operation *op) {
  auto check = [](Operation *inner) {
    return WalkResult(success(inner->hasAttr(kChosenAttr) ||
                              inner->hasTrait<OpTrait::ConstantLike>() ||
                              inner->hasTrait<OpTrait::IsTerminator>()));
  };
  return !isa<TransientOp, TableOp, GuardOp>(op) && wouldOpBeTriviallyDead(op) &&
         !op->walk(check).wasInterrupted();
}

/// A stretch that costs less gains nothing that would pay for its conversions and checks.
static bool isWorthNarrowing(ArrayRef<Operation *> stretch) {
  constexpr int64_t kLeastCost = 16;
  int64_t cost = 0;
  for (Operation *root : stretch)
    root->walk([&](Operation *op) {
      if (op->getNumRegions() == 0 && op->getNumResults() == 1 &&
          op->getResult(0).getType().isF64() && !isa<ReadOp>(op) && !isSensitive(op))
        cost += estimateCost(op);
    });
  return cost >= kLeastCost;
}

static void narrow(ArrayRef<Operation *> stretch) {
  SmallPtrSet<Operation *, 16> members(stretch.begin(), stretch.end());
  Block *block = stretch.front()->getBlock();
  SmallVector<OpOperand *> uses;
  llvm::SetVector<Value> results;
  for (Operation *op : stretch)
    for (OpOperand &use : op->getUses())
      if (!members.contains(block->findAncestorOpInBlock(*use.getOwner()))) {
        uses.push_back(&use);
        results.insert(use.get());
      }

  ImplicitLocOpBuilder b(stretch.front()->getLoc(), stretch.front());
  Value fits = TransientOp::create(b, ArrayType::get(b.getContext(), {}, b.getI1Type()), "fits_f32",
                                   ValueRange());
  WriteOp::create(b, arith::ConstantOp::create(b, b.getBoolAttr(true)), fits, ValueRange());
  IRMapping copies;
  SmallVector<Operation *> single;
  for (Operation *op : stretch)
    single.push_back(b.clone(*op, copies));
  auto choice = scf::IfOp::create(b, ValueRange(results.getArrayRef()).getTypes(),
                                  ReadOp::create(b, fits, ValueRange()), /*withElseRegion=*/true);
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b,
                       llvm::map_to_vector(results, [&](Value old) { return copies.lookup(old); }));
  b.setInsertionPointToStart(choice.elseBlock());
  auto end = scf::YieldOp::create(b, results.getArrayRef());
  for (OpOperand *use : uses)
    use->set(choice.getResult(llvm::find(results, use->get()) - results.begin()));
  for (Operation *op : stretch)
    op->moveBefore(end);
  convertToSingle(single, fits);
}

static bool narrowIn(Block &block) {
  SmallVector<SmallVector<Operation *>, 0> stretches(1);
  bool changed = false;
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    if (op.use_empty() && wouldOpBeTriviallyDead(&op))
      continue;
    if (op.hasTrait<OpTrait::ConstantLike>()) {
      op.moveBefore(&block.front());
    } else if (fitsStretch(&op)) {
      stretches.back().push_back(&op);
    } else {
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          changed |= narrowIn(inner);
      // What has no effect and does not need the stretch may go before it.
      auto isInStretch = [&](Value input) {
        return llvm::is_contained(stretches.back(), input.getDefiningOp());
      };
      if (!stretches.back().empty() && op.getNumRegions() == 0 && wouldOpBeTriviallyDead(&op) &&
          llvm::none_of(op.getOperands(), isInStretch))
        op.moveBefore(stretches.back().front());
      else
        stretches.emplace_back();
    }
  }
  for (ArrayRef<Operation *> stretch : stretches)
    if (isWorthNarrowing(stretch)) {
      narrow(stretch);
      changed = true;
    }
  return changed;
}

namespace {
struct Narrow : impl::NarrowPassBase<Narrow> {
  using Base::Base;

  InFlightDiagnostic refuse(StringRef what) {
    return emitError(UnknownLoc::get(&getContext())) << "cannot compute '" << what << "' in f32: ";
  }

  LogicalResult chooseOne(StringRef what) {
    ModuleOp module = getOperation();
    auto [file, lines] = what.rsplit(':');
    if (lines.empty()) {
      if (chooseProcedure(module, what))
        return success();
      auto names = llvm::map_range(module.getOps<func::FuncOp>(),
                                   [](func::FuncOp function) { return function.getName(); });
      return refuse(what)
             << "it is not among the procedures on scalars that are yet to be inlined ("
             << (names.empty() ? "there are none" : llvm::join(names, ", "))
             << "); for any other code, give its lines as FILE:FIRST-LAST";
    }
    auto [from, to] = lines.split('-');
    unsigned first = 0, last = 0;
    if (from.getAsInteger(10, first) || (lines.contains('-') ? to : from).getAsInteger(10, last))
      return refuse(what) << "write the lines as FILE:FIRST-LAST";
    return chooseLines(module, file, first, last)
               ? success()
               : refuse(what) << "no code of the program comes from those lines";
  }

  LogicalResult apply(ModuleOp module, ProgramOp program) {
    if (!isFastMath(module))
      return refuse(where) << "it changes results, and math is strict";
    for (StringRef what : llvm::split(where, '+'))
      if (failed(chooseOne(what)))
        return failure();
    chooseCallees(module);
    if (failed(inlineCalls(program, /*withFallbacks=*/false)))
      return failure();
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (!isFallback(function))
        function.erase();
    markSensitive(module);
    bool changed = narrowIn(*program.getBody());
    unmarkSensitive(module);
    module.walk([](Operation *op) { op->removeDiscardableAttr(kChosenAttr); });
    finishPass(module, changed, getArgument(), "that code has too little arithmetic in f64");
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
