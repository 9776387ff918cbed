// The steps from Fortran files to a normalised program.
#include "frontend/Frontend.h"

#include "frontend/Arguments.h"
#include "ir/analysis/Bounds.h"
#include "ir/normal/DissolveLists.h"
#include "ir/normal/Normalize.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// The procedures that `roots` call, directly or not, and the roots themselves.
static SmallVector<func::FuncOp> findReachable(const Sources &sources,
                                               ArrayRef<func::FuncOp> roots) {
  SetVector<func::FuncOp, SmallVector<func::FuncOp>> reached;
  reached.insert_range(llvm::make_filter_range(roots, [](func::FuncOp root) { return root; }));
  for (size_t next = 0; next < reached.size(); ++next)
    func::FuncOp(reached[next]).walk([&](fir::CallOp call) {
      if (call.getCallee())
        if (auto callee = dyn_cast_if_present<func::FuncOp>(
                sources.findDefinition(call.getCallee()->getRootReference(), call)))
          reached.insert(callee);
    });
  return reached.takeVector();
}

static std::string qualify(func::FuncOp procedure) {
  SourceName source = demangle(procedure.getName());
  return source.module.empty() ? source.name : source.module + "::" + source.name;
}

/// Without a name, the one subroutine that takes arguments and that nothing calls.
static FailureOr<func::FuncOp> findProcedure(const Sources &sources, StringRef option,
                                             StringRef name, func::FuncOp except,
                                             MLIRContext &context) {
  auto isChoosable = [&](func::FuncOp procedure) {
    return !procedure.isDeclaration() && demangle(procedure.getName()).procedure.empty() &&
           procedure != except && !procedure.getName().starts_with("_QQ") &&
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
                      : name.lower() == demangle(procedure.getName()).name ||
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

/// Removes what the lifter emitted and then did not need: above all the stores of DO variables.
static void removeUnused(ModuleOp module) {
  for (bool changed = true; changed;) {
    changed = false;
    SmallVector<Operation *> unread;
    module.walk([&](sdf::TransientOp op) {
      if (llvm::all_of(op->getUsers(), llvm::IsaPred<sdf::WriteOp>))
        llvm::append_range(unread, op->getUsers());
    });
    for (Operation *write : unread)
      write->erase();
    module.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (op->use_empty() && (isa<func::CallOp>(op) || wouldOpBeTriviallyDead(op))) {
        op->erase();
        changed = true;
      }
    });
  }
  llvm::StringSet<> called;
  for (bool changed = true; changed; called.clear()) {
    changed = false;
    module.walk([&](func::CallOp call) { called.insert(call.getCallee()); });
    for (auto function : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (!called.contains(function.getName())) {
        function.erase();
        changed = true;
      }
  }
}

/// Inlining and unrolling meet a statement more than once.
static void report(ArrayRef<Refusal> refusals) {
  std::map<std::tuple<StringRef, unsigned, std::string>, Location> distinct;
  for (const Refusal &refusal : refusals) {
    auto place = refusal.loc->findInstanceOf<FileLineColLoc>();
    distinct.try_emplace(
        {place ? place.getFilename().strref() : "", place ? place.getLine() : 0, refusal.message},
        refusal.loc);
  }
  for (const auto &[key, loc] : distinct)
    emitError(loc) << std::get<std::string>(key);
}

/// The program runs the initialiser, if any, and then the entry. So module variables are its
/// transients, and it needs no memory between calls.
static FailureOr<sdf::ProgramOp> liftProgram(Compilation &compilation, func::FuncOp entry,
                                             func::FuncOp init) {
  SourceName source = demangle(entry.getName());
  OpBuilder builder = OpBuilder::atBlockEnd(compilation.module.getBody());
  auto program = sdf::ProgramOp::create(builder, shorten(entry.getLoc()), source.name);
  if (!source.module.empty())
    program.setFortranModule(source.module);

  Lifter lifter(compilation, program.getBody(), entry.getLoc());
  Arguments arguments(lifter, program);
  SmallVector<Symbol, 0> actuals = arguments.bind(entry, /*isInit=*/false);
  if (init) {
    SmallVector<Symbol, 0> settings = arguments.bind(init, /*isInit=*/true);
    lifter.createModuleVariables();
    lifter.runProcedure(init, settings);
    arguments.recordResults(/*isInit=*/true);
    lifter.sealModuleVariables();
  }
  lifter.runProcedure(entry, actuals);
  arguments.recordResults(/*isInit=*/false);
  lifter.emit.finish();
  if (lifter.getRefusals().empty()) {
    removeUnused(compilation.module);
    arguments.finish();
  }
  report(lifter.getRefusals());
  if (!lifter.getRefusals().empty())
    return failure();
  return program;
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
  FailureOr<Sources> sources = Sources::compile(options, context);
  if (failed(sources))
    return nullptr;
  FailureOr<func::FuncOp> init = func::FuncOp();
  if (!options.init.empty())
    init = findProcedure(*sources, "--init", options.init, nullptr, context);
  if (failed(init))
    return nullptr;
  FailureOr<func::FuncOp> entry = findProcedure(*sources, "--entry", options.entry, *init, context);
  if (failed(entry))
    return nullptr;

  OwningOpRef<ModuleOp> module = ModuleOp::create(shorten(entry->getLoc()));
  Compilation compilation{options, *sources, *module, {}, {}, {}, {}};
  if (failed(compilation.guards.resolve(options.guards, findReachable(*sources, {*entry, *init}))))
    return nullptr;
  FailureOr<sdf::ProgramOp> program = liftProgram(compilation, *entry, *init);
  if (failed(program) || sources->isIncomplete() || failed(verify(*module)) ||
      failed(compilation.guards.checkAllPlaced(*module)))
    return nullptr;
  numberLoops(*module);
  sdf::normalize(*module);
  while (sdf::dissolveIndexList(*module)) {
    numberLoops(*module);
    sdf::normalize(*module);
  }
  sdf::declareBounds(*program);
  if (failed(verify(*module)))
    return nullptr;
  return module;
}
