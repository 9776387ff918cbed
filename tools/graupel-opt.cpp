// graupel-opt: the compiler's command line.
#include "driver/Driver.h"
#include "transforms/Passes.h"
#include "transforms/schedules/Instrumentation.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace graupel;
namespace cl = llvm::cl;

static constexpr int kRefused = 1;
static constexpr int kBadUsage = 2;

namespace {
struct Options {
  // --help sorts these by name, and the passes come after them.
  cl::OptionCategory common{"Common options"};
  cl::OptionCategory speed{"Compiling for speed"};
  cl::OptionCategory fortran{"Finding and reading the Fortran"};
  cl::OptionCategory builds{"For build systems and debugging"};

  cl::list<std::string> sources{cl::Positional, cl::desc("<a .mlir file, or Fortran files>"),
                                cl::cat(common)};
  cl::list<std::string> defines{"D", cl::Prefix, cl::value_desc("name[=value]"),
                                cl::desc("Define a macro"), cl::cat(fortran)};
  cl::list<std::string> includes{"I", cl::Prefix, cl::value_desc("folder"),
                                 cl::desc("Search a folder for includes"), cl::cat(fortran)};
  cl::list<std::string> sourceDirs{
      "source-dir", cl::value_desc("folder"),
      cl::desc("Find the entry and what it needs under a folder; may be repeated"),
      cl::cat(fortran)};
  cl::opt<std::string> compileCommands{
      "compile-commands", cl::value_desc("file"),
      cl::desc("Take the files and their flags from a compile_commands.json"), cl::cat(fortran)};
  cl::list<std::string> hostFlags{
      "fflags", cl::value_desc("flags"),
      cl::desc("The host's Fortran flags as they are, such as \"$(FFLAGS)\""), cl::cat(fortran)};
  cl::opt<std::string> hostCompiler{
      "host-compiler", cl::value_desc("gfortran|flang|ifx|ifort|nvfortran|command"),
      cl::desc("Whose predefined macros and kinds apply. Default with --fflags: gfortran"),
      cl::cat(fortran)};
  cl::opt<std::string> entry{"entry", cl::value_desc("name"), cl::desc("The procedure to lift"),
                             cl::cat(common)};
  cl::list<std::string> inits{"init", cl::value_desc("name"),
                              cl::desc("A procedure that sets module variables; may be repeated"),
                              cl::cat(fortran)};
  cl::opt<ModuleState> moduleState{
      "module-state", cl::desc("Who owns the module variables"), cl::init(ModuleState::Unstated),
      cl::values(clEnumValN(ModuleState::Host, "host", "Each call gets the host's current values"),
                 clEnumValN(ModuleState::Library, "library",
                            "The library has copies of its own, which --init sets")),
      cl::cat(fortran)};
  cl::list<std::string> guards{
      "guard", cl::value_desc("name=[!]where"),
      cl::desc("Name a condition that a schedule may drop; --emit=guards lists them"),
      cl::cat(speed)};
  cl::list<std::string> ignoredCalls{
      "ignore-call", cl::CommaSeparated, cl::value_desc("name"),
      cl::desc("Leave out the calls of a procedure, such as a timer; 'print' covers output"),
      cl::cat(fortran)};
  cl::list<std::string> failingCalls{
      "fail-call", cl::CommaSeparated, cl::value_desc("name"),
      cl::desc("Take the calls of a procedure as errors that end the run"), cl::cat(fortran)};
  cl::list<std::string> assumedParallel{
      "assume-parallel", cl::CommaSeparated, cl::value_desc("name"),
      cl::desc("Promise that the loops over this variable, or with this label, are parallel"),
      cl::cat(speed)};
  cl::opt<std::string> precision{"precision", cl::value_desc("f64|f32"),
                                 cl::desc("Default: as the source has it"), cl::cat(common)};
  cl::list<std::string> inSingle{
      "f32", cl::CommaSeparated, cl::value_desc("procedure|file:first-last"),
      cl::desc("Compute these parts in f32, while the arrays stay in f64; changes results"),
      cl::cat(speed)};
  cl::opt<std::string> variant{"variant", cl::value_desc("A..H"),
                               cl::desc("A setting of the toggles MASK, SIG and FLIP"),
                               cl::cat(speed)};
  cl::opt<std::string> schedule{
      "schedule", cl::value_desc("auto|fused|split|grid|reference|none|file"),
      cl::desc("Default for machine code: auto, or reference after a variant or passes"),
      cl::cat(speed)};
  cl::opt<std::string> math{"math", cl::value_desc("fast|strict"), cl::desc("Default: fast"),
                            cl::cat(common)};
  cl::opt<std::string> target{
      "target", cl::value_desc("cpu[:processor,...]|cuda:chip[:processor]|hip:chip[:processor]"),
      cl::desc("Default: this processor"), cl::cat(common)};
  cl::opt<Emit> emit{
      "emit", cl::desc("What to write"), cl::init(Emit::Mlir),
      cl::values(clEnumValN(Emit::Mlir, "mlir", "The IR (default)"),
                 clEnumValN(Emit::Loops, "loops", "The loop nest, as pseudo-code"),
                 clEnumValN(Emit::Dot, "dot", "The dataflow graph, for Graphviz"),
                 clEnumValN(Emit::Guards, "guards", "The conditions that --guard can name"),
                 clEnumValN(Emit::Schedule, "schedule", "The passes, as a schedule file"),
                 clEnumValN(Emit::Llvm, "llvm", "LLVM IR"),
                 clEnumValN(Emit::Asm, "asm", "Assembly"),
                 clEnumValN(Emit::Shared, "shared", "A library, a C header and a Fortran module"),
                 clEnumValN(Emit::Static, "static", "The same, as a static library"),
                 clEnumValN(Emit::Baseline, "baseline", "The same, built by the compiler of --fc")),
      cl::cat(common)};
  cl::opt<std::string> fortranCompiler{"fc", cl::value_desc("command"),
                                       cl::desc("The Fortran compiler and flags for a baseline"),
                                       cl::cat(common)};
  cl::opt<std::string> output{"o", cl::value_desc("file"), cl::desc("Default: the standard output"),
                              cl::cat(common)};
  cl::opt<bool> locations{"locations", cl::init(true),
                          cl::desc("Print source lines in the IR (default)"), cl::cat(builds)};
  cl::opt<bool> remarks{
      "remarks",
      cl::desc("Say what the built-in schedules could not do, and why scans are sequential"),
      cl::cat(speed)};
  cl::opt<bool> werror{"werror", cl::desc("Treat a warning as an error"), cl::cat(builds)};
  cl::opt<bool> profile{
      "profile", cl::desc("Let graupel-run time, count and check the library phase by phase"),
      cl::cat(builds)};
  cl::opt<bool> capture{
      "capture", cl::desc("Let the library record a model's calls, if GRAUPEL_CAPTURE is set"),
      cl::cat(common)};
  cl::opt<std::string> manifest{
      "manifest", cl::value_desc("file"),
      cl::desc(
          "Names, units and budgets for graupel-run. Default: ENTRY.manifest.json, if it exists"),
      cl::cat(fortran)};
  cl::opt<bool> lineTables{"g", cl::desc("Add line tables for debuggers and profilers"),
                           cl::cat(builds)};
  cl::opt<bool> dependencies{"MD", cl::desc("Also write a rule for make, with the suffix .d"),
                             cl::cat(builds)};
  cl::opt<std::string> dependencyFile{"MF", cl::value_desc("file"),
                                      cl::desc("Write that rule to this file"), cl::cat(builds)};
  cl::opt<bool> phonyTargets{
      "MP", cl::desc("Add empty rules, so that make allows for deleted files"), cl::cat(builds)};
  mlir::PassPipelineCLParser passes{"", "Passes, applied in order"};
};
} // namespace

static int usageError(const llvm::Twine &message) {
  llvm::errs() << "graupel-opt: error: " << message << '\n';
  return kBadUsage;
}

static bool checkChoice(const cl::opt<std::string> &option,
                        std::initializer_list<llvm::StringRef> choices) {
  if (option.getNumOccurrences() == 0 || llvm::is_contained(choices, option.getValue()))
    return true;
  usageError("--" + option.ArgStr + " must be one of " + llvm::join(choices, ", ") + ", not '" +
             option.getValue() + "'");
  return false;
}

/// Prints `file:line:column: severity: message`, with the innermost source line.
static void printDiagnostic(const mlir::Diagnostic &diagnostic) {
  static constexpr std::array<llvm::StringLiteral, 4> kSeverities = {"note", "warning", "error",
                                                                     "remark"};
  if (auto line = diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>())
    llvm::errs() << line.getFilename().getValue() << ':' << line.getLine() << ':'
                 << line.getColumn();
  else
    llvm::errs() << "graupel-opt";
  llvm::errs() << ": " << kSeverities[static_cast<size_t>(diagnostic.getSeverity())] << ": "
               << diagnostic << '\n';
  for (const mlir::Diagnostic &note : diagnostic.getNotes())
    printDiagnostic(note);
}

/// The passes on the command line, as a pipeline.
static mlir::FailureOr<std::string> getPasses(const Options &options) {
  mlir::OpPassManager manager(mlir::ModuleOp::getOperationName());
  auto onError = [](const llvm::Twine &message) {
    usageError(message);
    return mlir::failure();
  };
  if (failed(options.passes.addToPipeline(manager, onError)))
    return mlir::failure();
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::interleave(manager, out, [&](mlir::Pass &pass) { pass.printAsTextualPipeline(out); }, ",");
  return text;
}

static std::string getDependencyFile(const Options &options) {
  if (!options.dependencyFile.empty() || !options.dependencies)
    return options.dependencyFile;
  llvm::SmallString<128> path(options.output);
  llvm::sys::path::replace_extension(path, ".d");
  return path.str().str();
}

/// Returns the exit status for options that do not suit the output, or else 0.
static int checkOutputs(const Options &options) {
  bool isLibrary = isGeneratedLibrary(options.emit) || options.emit == Emit::Baseline;
  if (isLibrary && options.output.empty())
    return usageError(llvm::Twine("a library needs a place: add -o DIR/libNAME") +
                      (options.emit == Emit::Static ? ".a" : ".so"));
  if (options.profile && options.emit != Emit::Shared)
    return usageError("--profile needs --emit=shared");
  if (options.capture && !isLibrary)
    return usageError("--capture needs --emit=shared, static or baseline");
  if (options.lineTables && options.emit == Emit::Baseline)
    return usageError("for a baseline, put -g in the command of --fc");
  if (options.lineTables && !isLibrary && options.emit != Emit::Llvm && options.emit != Emit::Asm)
    return usageError("-g needs machine code: --emit=shared, static, llvm or asm");
  if (std::string rule = getDependencyFile(options); !rule.empty()) {
    if (options.output.empty())
      return usageError("a rule for make needs a target: add -o FILE");
    if (rule == options.output)
      return usageError("the rule for make would replace the output; name another file with -MF");
  } else if (options.phonyTargets) {
    return usageError("-MP needs -MD or -MF");
  }
  return 0;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg("graupel-opt crashed, which is a fault in graupel. Please report it.\n");
  sdf::registerSdfPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  // LLVM's own options would bury ours in --help.
  for (auto &option : cl::getRegisteredOptions())
    if (option.first != "help" && option.first != "help-hidden" && option.first != "version")
      option.second->setHiddenFlag(cl::ReallyHidden);
  sdf::registerInstrumentationOptions();
  Options options;
  cl::SetVersionPrinter([](llvm::raw_ostream &out) { out << "graupel-opt " GRAUPEL_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(argc, argv, "Compiles Fortran kernels to fast libraries\n",
                                   &llvm::errs()))
    return kBadUsage;
  if (options.sources.empty() && options.sourceDirs.empty() && options.compileCommands.empty())
    return usageError("no source is given; see --help");
  if (options.sources.empty() && options.entry.empty())
    return usageError("without a source, name the procedure to look for with --entry");
  mlir::FailureOr<std::string> passes = getPasses(options);
  if (failed(passes) || !checkChoice(options.precision, {"f64", "f32"}) ||
      !checkChoice(options.math, {"fast", "strict"}) ||
      !checkChoice(options.variant, {"A", "B", "C", "D", "E", "F", "G", "H"}))
    return kBadUsage;
  if (int status = checkOutputs(options))
    return status;
  for (llvm::StringRef name : options.assumedParallel)
    if (name.empty() ||
        !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; }))
      return usageError("--assume-parallel takes a loop's variable or label, not '" + name + "'");
  for (llvm::StringRef part : options.inSingle)
    if (part.empty() || !llvm::all_of(part, [](char c) {
          return llvm::isAlnum(c) || llvm::StringRef("_.:-/").contains(c);
        }))
      return usageError("--f32 takes a procedure, or lines as in rates.f90:10-80, not '" + part +
                        "'");

  Request request;
  request.input.sources = options.sources;
  request.input.defines = options.defines;
  request.input.includeDirs = options.includes;
  request.input.sourceDirs = options.sourceDirs;
  request.input.compileCommands = options.compileCommands;
  if (!options.hostFlags.empty())
    request.input.hostFlags = llvm::join(options.hostFlags, " ");
  request.input.hostCompiler = options.hostCompiler;
  request.input.widensReals = options.precision == "f64";
  request.input.entry = options.entry;
  request.input.inits = options.inits;
  request.input.moduleState = options.moduleState;
  request.input.guards = options.guards;
  request.input.ignoredCalls = options.ignoredCalls;
  request.input.failingCalls = options.failingCalls;
  request.assumedParallel = options.assumedParallel;
  request.precision = options.precision;
  request.inSingle = options.inSingle;
  request.variant = options.variant;
  request.passes = *passes;
  request.schedule = options.schedule;
  request.math = options.math;
  request.target = options.target;
  request.emit = options.emit;
  request.fortranCompiler = options.fortranCompiler;
  request.output = options.output;
  request.manifest = options.manifest;
  request.dependencyFile = getDependencyFile(options);
  request.phonyTargets = options.phonyTargets;
  request.lineTables = options.lineTables;
  request.capture = options.capture;
  request.locations = options.locations;
  request.remarks = options.remarks;
  request.werror = options.werror;
  request.profile = options.profile;

  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  mlir::ScopedDiagnosticHandler handler(&context, [](mlir::Diagnostic &diagnostic) {
    printDiagnostic(diagnostic);
    return mlir::success();
  });
  return failed(compile(request, context)) ? kRefused : 0;
}
