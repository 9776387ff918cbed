#include "driver/Input.h"

#include "ir/dialect/Nesting.h"
#include "ir/dialect/Ops.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace graupel;

bool graupel::isIrSource(StringRef path) {
  return path == "-" || path.ends_with_insensitive(".mlir");
}

static bool describesHost(const LiftOptions &options) {
  return options.hostFlags || !options.hostCompiler.empty() || !options.sourceDirs.empty() ||
         !options.compileCommands.empty();
}

/// Erases all programs but the entry.
static LogicalResult selectEntry(ModuleOp module, StringRef entry, StringRef path) {
  auto programs = llvm::to_vector(module.getOps<sdf::ProgramOp>());
  auto names = llvm::map_to_vector(programs, [](sdf::ProgramOp p) { return p.getSymName(); });
  auto error = [&] { return emitError(UnknownLoc::get(module.getContext())) << path; };
  if (programs.empty())
    return error() << " holds no sdf.program";
  if (entry.empty() && programs.size() > 1)
    return error() << " holds several programs; choose one with --entry: "
                   << llvm::join(names, ", ");
  if (entry.empty())
    return success();
  if (!llvm::is_contained(names, entry))
    return error() << " has no entry '" << entry << "'; it holds: " << llvm::join(names, ", ");
  for (sdf::ProgramOp program : programs)
    if (program.getSymName() != entry)
      program.erase();
  return success();
}

static OwningOpRef<ModuleOp> parseIr(const LiftOptions &options, MLIRContext &context) {
  auto error = [&] { return emitError(UnknownLoc::get(&context)); };
  if (options.sources.size() != 1 || !options.guards.empty()) {
    error() << "a .mlir source stands alone: it takes no other source, and its guards are "
               "already named";
    return {};
  }
  if (describesHost(options)) {
    error() << "a .mlir source is already lifted; leave out the host's flags, compiler and tree";
    return {};
  }
  const std::string &path = options.sources.front();
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) {
    error() << "cannot read " << path << ": " << file.getError().message();
    return {};
  }
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  if (failed(sdf::checkNesting(text, path, context)))
    return {};
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, (*file)->getBufferIdentifier()),
                             {});
  auto module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module || failed(selectEntry(*module, options.entry, path)))
    return {};
  return module;
}

OwningOpRef<ModuleOp> graupel::loadInput(const LiftOptions &options, MLIRContext &context) {
  if (llvm::any_of(options.sources, isIrSource))
    return parseIr(options, context);
  // Only a command line that the first release accepted keeps that release's default.
  LiftOptions stated = options;
  if (stated.moduleState == ModuleState::Unstated && describesHost(options))
    stated.moduleState = ModuleState::Host;
  return liftFortran(stated, context);
}
