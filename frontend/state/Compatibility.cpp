#include "frontend/state/Compatibility.h"

#include "frontend/state/Uses.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static bool isLaterConstruct(Operation *op) {
  static constexpr std::array kFunctions = {"tgamma",
                                            "lgamma",
                                            "hypot",
                                            "_FortranANorm2",
                                            "_FortranAPack",
                                            "_FortranACpuTime",
                                            "_FortranASystemClock",
                                            "_FortranADateAndTime"};
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<hlfir::CmpCharOp, hlfir::CShiftOp>([](auto) { return true; })
      .Case([](fir::SelectCaseOp choice) {
        return !fir::isa_trivial(choice.getSelector().getType());
      })
      .Case([](fir::CallOp call) {
        return call.getCallee() && llvm::any_of(kFunctions, [&](StringRef name) {
                 return call.getCallee()->getRootReference().strref().starts_with(name);
               });
      })
      .Case([](hlfir::AssignOp assignment) {
        auto target = assignment.getLhs().getDefiningOp<hlfir::DesignateOp>();
        return (target && !target.getSubstring().empty()) ||
               isa<ComplexType>(hlfir::getFortranElementType(assignment.getLhs().getType()));
      })
      .Default([](Operation *) { return false; });
}

static bool hasLaterArgument(func::FuncOp procedure) {
  return llvm::any_of(llvm::seq(procedure.getNumArguments()), [&](unsigned position) {
    hlfir::DeclareOp dummy = findDeclaration(procedure, position);
    if (!dummy)
      return false;
    Type type = hlfir::getFortranElementOrSequenceType(dummy.getMemref().getType());
    Type element = fir::unwrapSequenceType(type);
    auto logical = dyn_cast<fir::LogicalType>(element);
    Operation *shape = dummy.getShape() ? dummy.getShape().getDefiningOp() : nullptr;
    return (logical && logical.getFKind() != 4) ||
           (type != element && isa<fir::RecordType, fir::CharacterType>(element)) ||
           (shape && shape->getOperands().back().getDefiningOp<fir::AssumedSizeExtentOp>());
  });
}

/// Whether the procedure returns without more work once this block has run.
static bool leadsToReturn(Block *block) {
  if (auto jump = dyn_cast<cf::BranchOp>(block->back())) {
    Block *next = jump.getDest();
    return isa<func::ReturnOp>(next->back())
               ? next->getOps<hlfir::AssignOp>().empty() && next->getOps<fir::DoLoopOp>().empty()
               : llvm::hasSingleElement(*next) && next != block && leadsToReturn(next);
  }
  auto branch = dyn_cast<fir::IfOp>(block->getParentOp());
  if (!branch)
    return isa<func::ReturnOp>(block->back());
  return branch->getNextNode() == &branch->getBlock()->back() && leadsToReturn(branch->getBlock());
}

/// An error code had to be cleared, and to be set only just before the return.
static bool hasLaterErrorCode(func::FuncOp init) {
  return llvm::any_of(llvm::seq(init.getNumArguments()), [&](unsigned position) {
    hlfir::DeclareOp dummy = findDeclaration(init, position);
    if (!dummy || !fir::unwrapRefType(dummy.getBase().getType()).isInteger())
      return false;
    bool isRaised = false, isCleared = false, goesOn = false;
    for (Operation *user : dummy.getBase().getUsers()) {
      auto assignment = dyn_cast<hlfir::AssignOp>(user);
      bool assigns = assignment && assignment.getLhs() == dummy.getBase();
      bool raises =
          assigns && user->getBlock() != &init.front() && !isZeroInteger(assignment.getRhs());
      isRaised |= raises;
      isCleared |= (assigns && !raises) || isa<fir::CallOp>(user);
      goesOn |= raises && !leadsToReturn(user->getBlock());
    }
    return goesOn || (isRaised && !isCleared);
  });
}

bool frontend::mayBeReleasedUsage(const LiftOptions &options, const Sources &sources,
                                  func::FuncOp entry, ArrayRef<func::FuncOp> inits) {
  if (inits.size() != 1 || hasLaterErrorCode(inits.front()) || hasLaterArgument(entry) ||
      hasLaterArgument(inits.front()))
    return false;
  return llvm::none_of(findReachable(sources, {entry, inits.front()}, getSkippedCalls(options)),
                       [](func::FuncOp procedure) {
                         return procedure
                             .walk([](Operation *op) {
                               return isLaterConstruct(op) ? WalkResult::interrupt()
                                                           : WalkResult::advance();
                             })
                             .wasInterrupted();
                       });
}
