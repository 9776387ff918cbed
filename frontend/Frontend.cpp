// The steps from Fortran files to a normalised program.
#include "frontend/Frontend.h"

#include "frontend/state/Arguments.h"
#include "ir/analysis/Bounds.h"
#include "ir/normal/DissolveLists.h"
#include "ir/normal/Normalize.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static std::string qualify(func::FuncOp procedure) {
  SourceName source = getProcedureName(procedure);
  return source.module.empty() ? source.name : source.module + "::" + source.name;
}

/// Without a name, the one subroutine that takes arguments and that nothing calls.
static FailureOr<func::FuncOp> findProcedure(const Sources &sources, StringRef option,
                                             StringRef name, ArrayRef<func::FuncOp> except,
                                             MLIRContext &context) {
  auto isChoosable = [&](func::FuncOp procedure) {
    return !procedure.isDeclaration() && demangle(procedure.getName()).procedure.empty() &&
           !llvm::is_contained(except, procedure) && !procedure.getName().starts_with("_QQ") &&
           procedure.getName() != "main";
  };
  auto isCandidate = [](func::FuncOp procedure) {
    return procedure.getNumResults() == 0 && procedure.getNumArguments() > 0;
  };
  std::string word = getUnqualifiedName(name);
  llvm::StringSet<> called;
  for (fir::CallOp call : sources.collect<fir::CallOp>(word))
    if (call.getCallee() && !call->getParentOfType<func::FuncOp>().getName().starts_with("_QQ"))
      called.insert(call.getCallee()->getRootReference());
  SmallVector<func::FuncOp> matches;
  for (func::FuncOp procedure : sources.collect<func::FuncOp>(word))
    if (isChoosable(procedure) &&
        (name.empty() ? isCandidate(procedure) && !called.contains(procedure.getName())
                      : name.equals_insensitive(demangle(procedure.getName()).name) ||
                            name.lower() == getProcedureName(procedure).name ||
                            name.lower() == qualify(procedure)))
      matches.push_back(procedure);
  if (matches.size() == 1)
    return matches.front();

  SmallVector<std::string> subroutines;
  for (func::FuncOp procedure : sources.collect<func::FuncOp>())
    if (isChoosable(procedure) && isCandidate(procedure))
      subroutines.push_back(demangle(procedure.getName()).name);
  InFlightDiagnostic error = emitError(UnknownLoc::get(&context));
  if (name.empty())
    error << "choose the entry with --entry";
  else if (matches.empty())
    error << option << " names '" << name << "', which the sources do not define";
  else
    return error << option << " names '" << name << "', which is defined more than once: "
                 << llvm::join(llvm::map_range(matches, qualify), ", ");
  return error << "; the subroutines with arguments are: "
               << (subroutines.empty() ? "none" : llvm::join(subroutines, ", "));
}

/// Inlining and unrolling meet a statement more than once.
static void report(ArrayRef<Refusal> refusals, InFlightDiagnostic (*emit)(Location)) {
  std::map<std::tuple<StringRef, unsigned, std::string>, Location> distinct;
  for (const Refusal &refusal : refusals) {
    auto place = refusal.loc->findInstanceOf<FileLineColLoc>();
    distinct.try_emplace(
        {place ? place.getFilename().strref() : "", place ? place.getLine() : 0, refusal.message},
        refusal.loc);
  }
  for (const auto &[key, loc] : distinct)
    emit(loc) << std::get<std::string>(key);
}

namespace {
/// The entry or an initialiser, and its name in the generated module.
struct Root {
  func::FuncOp procedure;
  std::string name;
};

/// One lift of the program.
struct Lifted {
  OwningOpRef<ModuleOp> module;
  SmallVector<Refusal> refusals, warnings;
  ErrorPlan plan;       ///< What it has found, if it was a survey.
  bool returns = false; ///< Some call may succeed.
};
} // namespace

/// A procedure with BIND(C) goes by its binding label, unless the user gives its Fortran name.
static Root nameRoot(func::FuncOp procedure, StringRef given) {
  std::string own = getProcedureName(procedure).name;
  return {procedure, getUnqualifiedName(given) == own ? own : demangle(procedure.getName()).name};
}

/// The program runs the initialisers, and then the entry. So the module variables that the library
/// owns are its transients, and it needs no memory between calls. `roots` starts with the entry.
static Lifted liftProgram(Compilation compilation, ArrayRef<Root> roots, const ErrorPlan *plan) {
  func::FuncOp entry = roots.front().procedure;
  Lifted lifted;
  lifted.module = compilation.module = ModuleOp::create(shorten(entry.getLoc()));
  OpBuilder builder = OpBuilder::atBlockEnd(compilation.module.getBody());
  auto program = sdf::ProgramOp::create(builder, shorten(entry.getLoc()), roots.front().name);
  if (std::string module = demangle(entry.getName()).module; !module.empty())
    program.setFortranModule(module);

  Lifter lifter(compilation, program.getBody(), entry.getLoc(), plan);
  ErrorExits &errorExits = lifter.errorExits;
  Arguments arguments(lifter, program);
  ModuleVariables &variables = compilation.variables;
  // NOLINTNEXTLINE(bugprone-exception-escape): no Symbol is ever without a value.
  struct Call {
    size_t number;
    SmallVector<Symbol, 0> actuals;
    SmallVector<std::pair<fir::GlobalOp, Variable>, 0> hostOwned;
  };
  std::vector<Call> calls;
  for (auto [number, root] : llvm::enumerate(roots)) {
    if (number != Arguments::kEntry && !variables.isNeeded(root.procedure)) {
      arguments.skip(root.procedure, root.name);
      continue;
    }
    Call &call = calls.emplace_back(Call{number, arguments.bind(root.procedure, root.name), {}});
    for (fir::GlobalOp global : variables.findHostOwned(root.procedure))
      call.hostOwned.emplace_back(global, arguments.bindVariable(global));
  }

  auto run = [&](const Call &call) {
    errorExits.begin(arguments.getOutputs(call.number));
    if (!lifter.path.isDead())
      lifter.runProcedure(roots[call.number].procedure, call.actuals);
    errorExits.end();
    arguments.recordResults(call.number);
  };
  if (calls.size() > 1)
    lifter.globals.createModuleVariables();
  for (Call &call : llvm::drop_begin(calls)) {
    // An initialiser works on copies of the host's variables, as they were when it was called.
    for (auto &[global, variable] : call.hostOwned) {
      variable = lifter.assignments.duplicate(variable, fir::unwrapSequenceType(global.getType()));
      lifter.globals.bind(global, variable);
    }
    run(call);
    for (auto &[global, copy] : call.hostOwned)
      forEachLeaf(*copy.object, [](Object &leaf) {
        leaf.kind = Object::Kind::Refused;
        leaf.objection =
            "the host's variable '" + leaf.name +
            "' is reached through a pointer that an initialiser sets; use it by its name";
      });
  }
  if (calls.size() > 1)
    lifter.globals.sealModuleVariables();
  for (auto &[global, variable] : calls.front().hostOwned)
    lifter.globals.bind(global, variable);
  run(calls.front());

  lifted.returns = !lifter.path.isDead();
  lifted.plan = errorExits.finish(program);
  lifter.finish();
  if (lifter.refusals.empty())
    arguments.finish();
  lifted.refusals.assign(lifter.refusals.get());
  lifted.warnings = compilation.warnings;
  return lifted;
}

/// Returns the module as it is lifted, before it is normalised.
static OwningOpRef<ModuleOp> liftSources(const LiftOptions &options, MLIRContext &context) {
  FailureOr<Sources> sources = Sources::compile(options, context);
  if (failed(sources))
    return nullptr;
  SmallVector<func::FuncOp> procedures;
  SmallVector<Root> roots;
  for (const std::string &name : options.inits) {
    FailureOr<func::FuncOp> init =
        name.empty() ? func::FuncOp() : findProcedure(*sources, "--init", name, {}, context);
    if (failed(init))
      return nullptr;
    if (*init && !llvm::is_contained(procedures, *init)) {
      procedures.push_back(*init);
      roots.push_back(nameRoot(*init, name));
    }
  }
  FailureOr<func::FuncOp> entry =
      findProcedure(*sources, "--entry", options.entry, procedures, context);
  if (failed(entry))
    return nullptr;
  roots.insert(roots.begin(), nameRoot(*entry, options.entry));
  llvm::StringSet<> names;
  for (Root &root : roots)
    if (!names.insert(root.name).second) {
      emitError(root.procedure.getLoc())
          << "the generated module cannot hold two procedures named '" << root.name
          << "'; give --init a procedure of another name that calls this one";
      return nullptr;
    }

  ModuleVariables variables(*sources, options.moduleState, *entry, procedures);
  procedures.insert(procedures.begin(), *entry);
  Guards guards;
  if (failed(guards.resolve(options.guards, findReachable(*sources, procedures))))
    return nullptr;
  PhraseBook phrases;
  auto lift = [&](const ErrorPlan *plan) {
    return liftProgram(
        {options, *sources, {}, guards, variables, phrases, DominanceInfo(), {}, {}, {}}, roots,
        plan);
  };
  Lifted lifted = lift(nullptr);
  if (!lifted.plan.codes.empty())
    // An integer that no call leaves at 0 is no error code after all.
    if (Lifted planned = lift(&lifted.plan); planned.returns)
      lifted = std::move(planned);

  report(lifted.refusals, emitError);
  if (!lifted.refusals.empty() || sources->isIncomplete() || failed(verify(*lifted.module)) ||
      failed(guards.checkAllPlaced(*lifted.module)))
    return nullptr;
  report(lifted.warnings, emitWarning);
  return std::move(lifted.module);
}

static void numberLoops(ModuleOp module) {
  llvm::StringMap<unsigned> counts;
  for (sdf::Loop loop : sdf::getLoops(module)) {
    std::string stem = loop.label().split('.').first.str();
    llvm::replace(stem, '%', '_');
    loop->setAttr("label",
                  StringAttr::get(module.getContext(), stem + "." + Twine(++counts[stem])));
  }
}

OwningOpRef<ModuleOp> graupel::liftFortran(const LiftOptions &options, MLIRContext &context) {
  context.loadDialect<sdf::SdfDialect>();
  OwningOpRef<ModuleOp> module = liftSources(options, context);
  if (!module)
    return nullptr;
  numberLoops(*module);
  sdf::normalize(*module);
  while (sdf::dissolveIndexList(*module)) {
    numberLoops(*module);
    sdf::normalize(*module);
  }
  sdf::declareBounds(*module->getOps<sdf::ProgramOp>().begin());
  if (failed(verify(*module)))
    return nullptr;
  return module;
}
