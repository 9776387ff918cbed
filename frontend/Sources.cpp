#include "frontend/Sources.h"

#include "frontend/Flang.h"
#include "frontend/Hlfir.h"
#include "ir/dialect/Nesting.h"

#include "flang/Optimizer/Support/InternalNames.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace graupel::frontend;

SourceName graupel::frontend::demangle(StringRef symbol) {
  auto [kind, parts] = fir::NameUniquer::deconstruct(symbol);
  return {parts.modules.empty() ? "" : parts.modules.front(),
          parts.procs.empty() ? "" : parts.procs.back(), parts.name};
}

FailureOr<Sources> Sources::compile(const LiftOptions &options, MLIRContext &context) {
  context.loadDialect<fir::FIROpsDialect, hlfir::hlfirDialect, cf::ControlFlowDialect,
                      complex::ComplexDialect, DLTIDialect, func::FuncDialect, math::MathDialect>();
  Flang flang(options, context);
  FailureOr<std::vector<std::string>> ordered = flang.sortSources();
  if (failed(ordered))
    return failure();

  Sources sources;
  for (const std::string &path : *ordered) {
    FailureOr<std::string> text =
        flang.run(path, {"-emit-hlfir", "-ffp-contract=off", "-mmlir", "--mlir-print-debuginfo"});
    if (failed(text) || failed(sdf::checkNesting(*text, path, context)))
      return failure();
    OwningOpRef<ModuleOp> file = parseSourceString<ModuleOp>(*text, ParserConfig(&context), path);
    if (!file)
      return failure();
    sources.add(std::move(file));
  }
  sources.readModuleFiles(flang.getFolder());
  return sources;
}

void Sources::add(OwningOpRef<ModuleOp> file) {
  for (Operation &op : file->getOps()) {
    auto function = dyn_cast<func::FuncOp>(op);
    auto global = dyn_cast<fir::GlobalOp>(op);
    if ((function && !function.isDeclaration()) || (global && global.isInitialized()))
      definitions[SymbolTable::getSymbolName(&op)].push_back(&op);
  }
  files.push_back(std::move(file));
}

/// HLFIR does not say what is PRIVATE. Flang's module files do, one declaration a line.
void Sources::readModuleFiles(StringRef folder) {
  llvm::Regex declaration(",(private|protected)[a-z,]*::([a-z0-9_]+)");
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; entry != end && !error;
       entry.increment(error)) {
    auto buffer = llvm::MemoryBuffer::getFile(entry->path());
    if (llvm::sys::path::extension(entry->path()) != ".mod" || !buffer)
      continue;
    std::string module = llvm::sys::path::stem(entry->path()).str() + " ";
    std::string scope = module;
    for (StringRef line : llvm::split((*buffer)->getBuffer(), '\n')) {
      SmallVector<StringRef, 3> match;
      if (line.starts_with("type,") || line.starts_with("type::"))
        scope = module + line.split("::").second.str() + "%";
      else if (line == "end type")
        scope = module;
      else if (declaration.match(line, &match))
        shielded.insert(scope + match[2].str());
    }
  }
}

Operation *Sources::findDefinition(StringRef symbol, Operation *user) const {
  auto found = definitions.find(symbol);
  if (found == definitions.end())
    return nullptr;
  // Each file numbers its literal arrays afresh.
  for (Operation *definition : found->second)
    if (definition->getParentOp()->isAncestor(user))
      return definition;
  return found->second.front();
}

bool Sources::isExposed(const SourceName &variable) const {
  return variable.procedure.empty() && !shielded.contains(variable.module + " " + variable.name);
}

bool Sources::isPrivate(const SourceName &type, StringRef component) const {
  return shielded.contains(type.module + " " + type.name + "%" + component.str());
}
