// The steps from Fortran files to a normalised program.
#include "frontend/Frontend.h"

#include "frontend/lifter/Conditions.h"
#include "frontend/state/Arguments.h"
#include "frontend/state/AssumedSizes.h"
#include "frontend/state/Compatibility.h"
#include "frontend/state/Locks.h"
#include "ir/analysis/Bounds.h"
#include "ir/dialect/Provenance.h"
#include "ir/normal/DissolveLists.h"
#include "ir/normal/Normalize.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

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
  std::vector<PassedVariable> passed;
};
} // namespace

/// A procedure with BIND(C) goes by its binding label, unless the user gives its Fortran name.
static Root nameRoot(func::FuncOp procedure, StringRef given) {
  std::string own = getProcedureName(procedure).name;
  return {procedure, getUnqualifiedName(given) == own ? own : demangle(procedure.getName()).name};
}

/// `roots` starts with the entry. If the library owns the module variables, the program runs the
/// initialisers first, and the variables are its transients. Otherwise they are its arguments.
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
  std::vector<SmallVector<Symbol, 0>> actuals;
  for (const Root &root : roots)
    if (actuals.empty() || variables.liftsInitializers())
      actuals.push_back(arguments.bind(root.procedure, root.name));
    else
      arguments.skip(root.procedure, root.name);

  auto run = [&](size_t number) {
    errorExits.begin(arguments.getOutputs(number));
    if (!lifter.path.isDead())
      lifter.runProcedure(roots[number].procedure, actuals[number]);
    errorExits.end();
    arguments.recordResults(number);
  };
  if (actuals.size() > 1) {
    lifter.globals.createModuleVariables();
    for (size_t number : llvm::seq<size_t>(1, actuals.size()))
      run(number);
    lifter.globals.sealModuleVariables();
  }
  for (fir::GlobalOp global : variables.getPassed())
    lifter.globals.bind(global, arguments.bindVariable(global));
  run(Arguments::kEntry);

  lifted.returns = !lifter.path.isDead();
  lifted.plan = errorExits.finish(program);
  lifter.finish();
  if (lifter.refusals.empty())
    arguments.finish();
  lifted.refusals.assign(lifter.refusals.get());
  lifted.warnings = compilation.warnings;
  lifted.passed = arguments.listVariables();
  return lifted;
}

/// Lifts the program up to three times, since a lift shows which variables are scratch, and which
/// integers are error codes.
static Lifted liftWithOwner(ModuleState owner, const LiftOptions &options, const Sources &sources,
                            Guards &guards, ArrayRef<Root> roots) {
  auto inits =
      llvm::map_to_vector(roots.drop_front(), [](const Root &root) { return root.procedure; });
  ModuleVariables variables(sources, options, owner, roots.front().procedure, inits);
  PhraseBook phrases;
  auto lift = [&](const ErrorPlan *plan) {
    return liftProgram(
        {options, sources, {}, guards, variables, phrases, DominanceInfo(), {}, {}, {}}, roots,
        plan);
  };
  Lifted lifted = lift(nullptr);
  SmallVector<Refusal> warnings;
  if (lifted.refusals.empty() &&
      findScratch(*lifted.module, lifted.passed, variables, options, warnings))
    lifted = lift(nullptr);
  if (!lifted.plan.codes.empty())
    // An integer that no call leaves at 0 is no error code after all.
    if (Lifted planned = lift(&lifted.plan); planned.returns)
      lifted = std::move(planned);
  if (lifted.refusals.empty())
    refuseUnkept(lifted.passed, variables, lifted.refusals);
  lifted.warnings.append(warnings);
  return lifted;
}

static void recordProcedures(ModuleOp module, ArrayRef<func::FuncOp> procedures) {
  Builder builder(module);
  NamedAttrList files;
  std::map<StringRef, std::map<std::string, unsigned>> starts;
  for (func::FuncOp procedure : procedures)
    if (auto start = dyn_cast<FileLineColLoc>(shorten(procedure.getLoc())))
      starts[start.getFilename()][getProcedureName(procedure).name] = start.getLine();
  for (const auto &[file, lines] : starts) {
    NamedAttrList names;
    for (const auto &[name, line] : lines)
      names.append(name, builder.getI64IntegerAttr(line));
    files.append(file, builder.getDictionaryAttr(names));
  }
  module->setAttr(sdf::kProceduresAttr, builder.getDictionaryAttr(files));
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

  ModuleState owner = options.moduleState;
  if (owner == ModuleState::Unstated && !mayBeReleasedUsage(options, *sources, *entry, procedures))
    owner = ModuleState::Host;
  procedures.insert(procedures.begin(), *entry);
  Guards guards;
  auto reachable = findReachable(*sources, procedures);
  if (failed(guards.resolve(options.guards, reachable)))
    return nullptr;
  Lifted lifted = liftWithOwner(owner, options, *sources, guards, roots);
  if (owner == ModuleState::Unstated && !lifted.refusals.empty())
    lifted = liftWithOwner(ModuleState::Host, options, *sources, guards, roots);

  report(lifted.refusals, emitError);
  if (!lifted.refusals.empty() || sources->isIncomplete() || failed(verify(*lifted.module)) ||
      failed(guards.checkAllPlaced(*lifted.module)))
    return nullptr;
  warnOfLostLocks(*lifted.module, lifted.passed, reachable, lifted.warnings);
  report(lifted.warnings, emitWarning);
  recordProcedures(*lifted.module, reachable);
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
  sdf::ProgramOp program = *module->getOps<sdf::ProgramOp>().begin();
  if (failed(inferAssumedSizes(program)))
    return nullptr;
  sdf::declareBounds(program);
  if (failed(verify(*module)))
    return nullptr;
  return module;
}

FailureOr<std::string> graupel::listGuards(const LiftOptions &options, MLIRContext &context) {
  FailureOr<Sources> sources = Sources::compile(options, context);
  if (failed(sources))
    return failure();
  SmallVector<func::FuncOp> inits;
  for (const std::string &name : options.inits) {
    FailureOr<func::FuncOp> init = findProcedure(*sources, "--init", name, {}, context);
    if (failed(init))
      return failure();
    inits.push_back(*init);
  }
  FailureOr<func::FuncOp> entry = findProcedure(*sources, "--entry", options.entry, inits, context);
  if (failed(entry))
    return failure();

  std::vector<Condition> conditions = findConditions(findReachable(*sources, {*entry}));
  size_t widest = 0;
  for (const Condition &condition : conditions)
    widest = std::max(widest, condition.name.size());
  std::string list;
  llvm::raw_string_ostream out(list);
  for (const Condition &condition : conditions)
    out << llvm::left_justify(condition.name, widest) << "  "
        << llvm::sys::path::filename(condition.line.getFilename()) << ':'
        << condition.line.getLine() << "  " << condition.text << '\n';
  return list;
}
