#include "frontend/state/Uses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static func::FuncOp findCallee(fir::CallOp call, const Sources &sources) {
  return call.getCallee() ? dyn_cast_if_present<func::FuncOp>(
                                sources.findDefinition(call.getCallee()->getRootReference(), call))
                          : nullptr;
}

SmallVector<func::FuncOp> frontend::findReachable(const Sources &sources,
                                                  ArrayRef<func::FuncOp> roots,
                                                  ArrayRef<std::string> skipped) {
  SetVector<func::FuncOp, SmallVector<func::FuncOp>> reached;
  reached.insert_range(roots);
  for (size_t next = 0; next < reached.size(); ++next)
    func::FuncOp(reached[next]).walk([&](fir::CallOp call) {
      if (!call.getCallee())
        return;
      std::string name = demangle(call.getCallee()->getRootReference()).name;
      if (llvm::none_of(skipped, [&](StringRef given) { return given.equals_insensitive(name); }))
        if (func::FuncOp callee = findCallee(call, sources))
          reached.insert(callee);
    });
  return reached.takeVector();
}

std::vector<std::string> frontend::getSkippedCalls(const LiftOptions &options) {
  std::vector<std::string> names = options.ignoredCalls;
  llvm::append_range(names, options.failingCalls);
  return names;
}

static bool isUnused(Operation *op) {
  return llvm::all_of(op->getUsers(), [](Operation *user) {
    return isa<hlfir::DeclareOp, fir::VolatileCastOp>(user) && isUnused(user);
  });
}

bool frontend::isOnlyDeclared(fir::AddrOfOp address) { return isUnused(address); }

/// Whether a value of this type is a copy of data, through which nothing can be reached.
static bool isData(Type type) {
  return fir::isa_trivial(type) || isa<hlfir::ExprType, fir::ShapeType>(type);
}

namespace {
constexpr Effects kNothing, kReads{true, false, false}, kWrites{false, true, false},
    kRebinds{false, false, true}, kAnything{true, true, true};

class Tracer {
public:
  explicit Tracer(const Sources &sources) : sources(sources) {}

  Effects trace(Value address) {
    Effects effects;
    if (seen.insert(address).second)
      for (OpOperand &use : address.getUses())
        effects |= trace(use);
    return effects;
  }

private:
  Effects trace(OpOperand &use);
  Effects traceViews(Operation *op);
  Effects traceCall(fir::CallOp call, unsigned position);
  Effects traceYield(hlfir::YieldOp yield);

  const Sources &sources;
  DenseSet<Value> seen; ///< Ends recursive calls.
};
} // namespace

Effects Tracer::traceViews(Operation *op) {
  Effects effects;
  for (Value view : op->getResults())
    if (!isData(view.getType()))
      effects |= trace(view);
  return effects;
}

Effects Tracer::traceCall(fir::CallOp call, unsigned position) {
  if (func::FuncOp callee = findCallee(call, sources);
      callee && position < callee.getNumArguments())
    return trace(callee.getArgument(position));
  StringRef name = call.getCallee() ? call.getCallee()->getRootReference().strref() : "";
  if (name.starts_with("_FortranAioOutput") && !name.contains("Namelist"))
    return kReads;
  if (name.starts_with("_FortranAioInput"))
    return kWrites;
  if (name.contains("Deallocate") || name.ends_with("SetBounds") || name.ends_with("Allocate"))
    return name.starts_with("_FortranA") ? kRebinds : kAnything;
  return kAnything;
}

Effects Tracer::traceYield(hlfir::YieldOp yield) {
  auto assignment = dyn_cast<hlfir::RegionAssignOp>(yield->getParentOp());
  if (!assignment)
    return isa<hlfir::WhereOp, hlfir::ElseWhereOp>(yield->getParentOp()) ? kReads : kAnything;
  bool isSource = yield->getParentRegion() == &assignment.getRhsRegion();
  if (assignment.isPointerAssignment())
    return kAnything;
  if (assignment.getUserDefinedAssignment().empty())
    return isSource ? kReads : kWrites;
  return isSource ? trace(assignment.getUserAssignmentRhs()) : kAnything;
}

Effects Tracer::trace(OpOperand &use) {
  Operation *user = use.getOwner();
  bool isFirst = use.getOperandNumber() == 0;
  return llvm::TypeSwitch<Operation *, Effects>(user)
      .Case<hlfir::DeclareOp, hlfir::DesignateOp, hlfir::ParentComponentOp, hlfir::CopyInOp,
            fir::EmboxOp, fir::ReboxOp, fir::BoxAddrOp, fir::EmboxCharOp, fir::UnboxCharOp,
            fir::VolatileCastOp>([&](auto) { return traceViews(user); })
      // An address that becomes an integer, as in C_LOC, may go anywhere. ALLOCATED only tests it.
      .Case([&](fir::ConvertOp op) {
        if (!isData(op.getType()))
          return traceViews(user);
        return llvm::all_of(op->getUsers(), llvm::IsaPred<arith::CmpIOp>) ? kNothing : kAnything;
      })
      .Case([&](fir::LoadOp op) {
        if (isa<fir::BaseBoxType>(op.getType()))
          return traceViews(user);
        return isData(op.getType()) || isa<fir::CharacterType>(op.getType()) ? kReads : kAnything;
      })
      .Case([&](fir::StoreOp op) {
        if (isFirst)
          return kAnything;
        return isa<fir::BaseBoxType>(op.getValue().getType()) ? kRebinds : kWrites;
      })
      .Case([](fir::FreeMemOp) { return kRebinds; })
      .Case([&](fir::CallOp call) { return traceCall(call, use.getOperandNumber()); })
      .Case([&](hlfir::AssignOp op) { return isFirst ? kReads : kWrites; })
      // Whether the copy that goes back has changed is seen at the CopyInOp.
      .Case([](hlfir::CopyOutOp) { return kNothing; })
      .Case([&](hlfir::YieldOp yield) { return traceYield(yield); })
      .Case<fir::BoxDimsOp, fir::BoxEleSizeOp, fir::IsPresentOp, fir::IsContiguousBoxOp>(
          [](auto) { return kNothing; })
      .Case([](fir::SelectCaseOp) { return kReads; })
      // HLFIR's intrinsics, which make values of their operands.
      .Default([&](Operation *) {
        bool makesValue = isa<hlfir::hlfirDialect>(user->getDialect()) &&
                          user->getNumResults() == 1 && user->getNumRegions() == 0 &&
                          isData(user->getResult(0).getType());
        return makesValue ? kReads : kAnything;
      });
}

Effects frontend::findEffects(Value address, const Sources &sources) {
  return Tracer(sources).trace(address);
}
