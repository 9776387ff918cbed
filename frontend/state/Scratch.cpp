// The program is first lifted with every such variable as an argument. If it then never reads what
// the argument came in with, the variable can as well be a local one.
#include "frontend/state/Scratch.h"

#include "ir/analysis/Coverage.h"
#include "ir/analysis/Dependence.h"
#include "ir/normal/Normalize.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using Function = sdf::Predicates::Function;

namespace {
/// Answers for the arguments of a lifted program, by their names. It works on a copy.
class ScratchAnalysis {
public:
  explicit ScratchAnalysis(ModuleOp lifted);

  /// Whether every call writes each element before it reads it.
  bool isWrittenFirst(StringRef argument);
  /// Whether it is read, and every write stands in a loop that comes back to the same elements. It
  /// then serves each iteration as a work variable.
  bool isReusedByIterations(StringRef argument);
  /// Whether no call depends on it, or changes it.
  bool isUntouched(StringRef argument);

private:
  bool matters(Value value, Value transient, Function premise, unsigned depth);

  OwningOpRef<ModuleOp> copy;
  llvm::StringMap<Value> arguments;
  llvm::StringMap<Value> transients; ///< Have taken over the accesses of the written ones.
  llvm::StringSet<> readBySource;
  std::optional<sdf::Predicates> predicates;
};
} // namespace

/// Moves the accesses of an argument to a transient of the same extents, which it returns.
static Value makeTransient(BlockArgument argument) {
  auto builder = OpBuilder::atBlockBegin(argument.getOwner());
  sdf::ArrayType type = sdf::getArrayType(argument);
  SmallVector<Value> extents;
  for (auto [dimension, extent] : llvm::enumerate(type.getShape()))
    if (ShapedType::isDynamic(extent))
      extents.push_back(sdf::ExtentOp::create(builder, argument.getLoc(), builder.getIndexType(),
                                              argument, dimension));
  Value transient = sdf::TransientOp::create(builder, argument.getLoc(), type, extents);
  argument.replaceUsesWithIf(
      transient, [](OpOperand &use) { return !isa<sdf::ExtentOp, sdf::ShapeOp>(use.getOwner()); });
  return transient;
}

ScratchAnalysis::ScratchAnalysis(ModuleOp lifted) : copy(lifted.clone()) {
  sdf::ProgramOp program = *copy->getOps<sdf::ProgramOp>().begin();
  for (BlockArgument argument : program.getBody()->getArguments())
    if (llvm::any_of(argument.getUsers(), llvm::IsaPred<sdf::ReadOp>))
      readBySource.insert(program.getArgumentName(argument.getArgNumber()));
  // While they are arguments, no step can take their first values as undefined.
  sdf::promoteScalars(*copy);
  do
    sdf::simplify(*copy);
  while (sdf::promoteScalars(*copy));

  for (BlockArgument argument : program.getBody()->getArguments())
    arguments[program.getArgumentName(argument.getArgNumber())] = argument;
  for (BlockArgument argument : program.getBody()->getArguments())
    if (isa<sdf::ArrayType>(argument.getType()) &&
        program.getIntent(argument.getArgNumber()) != sdf::Intent::In)
      transients[program.getArgumentName(argument.getArgNumber())] = makeTransient(argument);
  predicates.emplace(*copy);
}

bool ScratchAnalysis::isWrittenFirst(StringRef argument) {
  Value container = transients.lookup(argument);
  if (!container)
    return false;
  sdf::Accesses accesses = sdf::getAccessesTo(container);
  SmallVector<sdf::WriteOp> writes;
  for (const sdf::Access &access : accesses)
    if (access.writes && !access.reads)
      writes.push_back(cast<sdf::WriteOp>(access.op));
  return llvm::all_of(accesses, [&](const sdf::Access &access) {
    auto read = dyn_cast<sdf::ReadOp>(access.op);
    return !access.reads || (read && sdf::isCovered(read, writes, container.getParentBlock(),
                                                    sdf::Predicates::kTrue, *predicates));
  });
}

static bool dependsOn(ValueRange values, Block *body) {
  llvm::SetVector<Value> sources(values.begin(), values.end());
  for (size_t next = 0; next < sources.size(); ++next) {
    if (auto argument = dyn_cast<BlockArgument>(sources[next]);
        argument && argument.getOwner() == body)
      return true;
    if (Operation *op = sources[next].getDefiningOp())
      sources.insert_range(op->getOperands());
  }
  return false;
}

bool ScratchAnalysis::isReusedByIterations(StringRef argument) {
  return readBySource.contains(argument) &&
         llvm::all_of(transients.lookup(argument).getUsers(), [](Operation *user) {
           auto write = dyn_cast<sdf::WriteOp>(user);
           return !write || llvm::any_of(sdf::getEnclosingLoops(write), [&](sdf::Loop loop) {
             return !dependsOn(write.getIndices(), loop.body());
           });
         });
}

/// Whether anything that runs while `premise` holds has `value` as an operand, directly or through
/// operations without effects. A choice passes on only the operand that it takes. The extents of
/// the argument's own `transient` do not count.
bool ScratchAnalysis::matters(Value value, Value transient, Function premise, unsigned depth) {
  constexpr unsigned kDeepest = 16;
  sdf::Predicates &p = *predicates;
  return llvm::any_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<sdf::TransientOp>(user) && user->getResult(0) == transient)
      return false;
    Function needed = p.both(premise, p.path(user->getBlock()));
    if (auto select = dyn_cast<arith::SelectOp>(user); select && use.getOperandNumber() > 0)
      needed = p.both(needed, p.of({select.getCondition(), use.getOperandNumber() == 1}));
    if (isa<arith::AndIOp, arith::OrIOp>(user) && value.getType().isInteger(1))
      needed = p.both(
          needed, p.of({user->getOperand(1 - use.getOperandNumber()), isa<arith::AndIOp>(user)}));
    if (needed == sdf::Predicates::kFalse)
      return false;
    ValueRange results = user->getResults();
    if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
      results = user->getParentOp()->getResults().slice(use.getOperandNumber(), 1);
    else if (user->getNumRegions() > 0 || results.empty() || !isMemoryEffectFree(user))
      return true;
    return depth == kDeepest || llvm::any_of(results, [&](Value result) {
             return matters(result, transient, needed, depth + 1);
           });
  });
}

bool ScratchAnalysis::isUntouched(StringRef argument) {
  Value transient = transients.lookup(argument);
  return llvm::none_of(std::array{arguments.lookup(argument), transient}, [&](Value value) {
    return value && matters(value, transient, sdf::Predicates::kTrue, 0);
  });
}

bool frontend::findScratch(ModuleOp lifted, ArrayRef<PassedVariable> passed,
                           ModuleVariables &variables, const LiftOptions &options,
                           SmallVectorImpl<Refusal> &warnings) {
  using Audience = ModuleVariables::Audience;
  std::optional<ScratchAnalysis> made;
  auto analysis = [&]() -> ScratchAnalysis & { return made ? *made : made.emplace(lifted); };
  bool found = false;
  for (const PassedVariable &variable : passed) {
    if (!variable.isRebound && (variable.written.empty() || variable.isPointer))
      continue;
    fir::GlobalOp global = variable.global;
    Audience audience = variables.findAudience(global);
    if (variable.isRebound) {
      // It starts without a target, so if every call ends without one, every call starts so.
      bool staysEmpty = variable.endsWithoutTarget && !variables.isReboundElsewhere(global);
      if (staysEmpty || (audience == Audience::Nobody &&
                         llvm::all_of(variable.arguments, [&](StringRef argument) {
                           return analysis().isUntouched(argument);
                         }))) {
        variables.setSetUpByEachCall(global, variable.path);
        found = true;
      }
      continue;
    }
    // Where the host may look, it gets the value, unless that would tie iterations together.
    bool isVisible = audience == Audience::Possibly;
    if (audience == Audience::Certainly ||
        (isVisible && options.moduleState == ModuleState::Host) ||
        (isVisible && !analysis().isReusedByIterations(variable.written)) ||
        !analysis().isWrittenFirst(variable.written))
      continue;
    variables.setScratch(global, variable.path);
    found = true;
    if (isVisible)
      warnings.push_back(
          {global.getLoc(), "the module variable '" + variable.name +
                                "' is taken as scratch, since each call writes it before it reads "
                                "it, so the host's copy is not assigned; if the host reads that, "
                                "pass --module-state=host"});
  }
  return found;
}

void frontend::refuseUnkept(ArrayRef<PassedVariable> passed, ModuleVariables &variables,
                            SmallVectorImpl<Refusal> &refusals) {
  for (const PassedVariable &variable : passed) {
    fir::GlobalOp global = variable.global;
    if (variable.isRebound)
      refusals.push_back(
          {global.getLoc(), "the entry allocates or points '" + variable.name +
                                "', which keeps that storage for later calls or other procedures; "
                                "do that in an initialiser, or make it a local without SAVE or an "
                                "initial value"});
    else if (!variables.isHostOwned(global))
      refusals.push_back({global.getLoc(), variables.explainRefusal(global)});
  }
}
