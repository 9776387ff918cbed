#include "frontend/sources/Sources.h"

#include "frontend/Hlfir.h"
#include "frontend/sources/Flang.h"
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
  parts.name.resize(StringRef(parts.name).split(kRenamed).first.size());
  return {parts.modules.empty() ? "" : parts.modules.front(),
          parts.procs.empty() ? "" : parts.procs.back(), parts.name, parts.modules.size() > 1};
}

std::string graupel::frontend::getUnqualifiedName(StringRef name) {
  return name.substr(name.rfind(':') + 1).lower();
}

Sources::Sources() = default;
Sources::Sources(Sources &&) noexcept = default;
Sources::~Sources() = default;

FailureOr<Sources> Sources::compile(const LiftOptions &options, MLIRContext &context) {
  context.loadDialect<fir::FIROpsDialect, hlfir::hlfirDialect, cf::ControlFlowDialect,
                      complex::ComplexDialect, DLTIDialect, func::FuncDialect, math::MathDialect>();
  Sources sources;
  sources.context = &context;
  FailureOr<Slice> slice = Slice::make(options, Slice::Purpose::Lifting, context);
  if (failed(slice))
    return failure();
  sources.slice = std::make_unique<Slice>(std::move(*slice));
  sources.flang = std::make_unique<Flang>(sources.slice->excerpts);

  std::string entry = getUnqualifiedName(options.entry);
  for (auto [position, excerpt] : llvm::enumerate(sources.slice->excerpts)) {
    File &file =
        sources.files.emplace_back(File{position, StringRef(excerpt.text).lower(), nullptr});
    if (StringRef(file.statements).contains(entry)) {
      if (failed(sources.lower(file)))
        return failure();
    } else if (llvm::Error error = sources.flang->check(position)) {
      return emitError(UnknownLoc::get(&context), llvm::toString(std::move(error)));
    }
  }
  sources.readModuleFiles(sources.flang->getFolder());
  return sources;
}

/// Flang folds named constants and still declares them, which would have their files lowered.
static void eraseUnusedParameters(ModuleOp file) {
  file.walk([](hlfir::DeclareOp declaration) {
    auto address = declaration.getMemref().getDefiningOp<fir::AddrOfOp>();
    if (!address || !address->hasOneUse() || !declaration->use_empty() ||
        !cast<fir::FortranVariableOpInterface>(*declaration).isParameter())
      return;
    declaration.erase();
    address.erase();
  });
}

LogicalResult Sources::lower(File &file) const {
  if (file.hlfir || incomplete)
    return success(static_cast<bool>(file.hlfir));
  const std::string &path = slice->excerpts[file.excerpt].path;
  llvm::Expected<std::string> text = flang->lower(file.excerpt);
  if (!text)
    emitError(UnknownLoc::get(context), llvm::toString(text.takeError()));
  else if (succeeded(sdf::checkNesting(*text, path, *context)))
    file.hlfir = parseSourceString<ModuleOp>(*text, ParserConfig(context), path);
  incomplete = !file.hlfir;
  if (incomplete)
    return failure();

  eraseUnusedParameters(*file.hlfir);
  for (Operation &op : file.hlfir->getOps()) {
    auto function = dyn_cast<func::FuncOp>(op);
    auto global = dyn_cast<fir::GlobalOp>(op);
    if ((function && !function.isDeclaration()) || (global && global.isInitialized()))
      definitions[SymbolTable::getSymbolName(&op)].push_back(&op);
  }
  return success();
}

/// HLFIR does not say what is PRIVATE. Flang's module files do, one declaration a line.
void Sources::readModuleFiles(StringRef folder) {
  llvm::Regex declaration("^([^:]*)::([a-z0-9_]+)");
  llvm::Regex label(",bind\\(c,name=\"([^\"]+)\"\\)");
  llvm::Regex separate("^([a-z_]+ )*module ([a-z_]+ )*(subroutine|function) ([a-z0-9_]+)");
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; entry != end && !error;
       entry.increment(error)) {
    auto buffer = llvm::MemoryBuffer::getFile(entry->path());
    if (llvm::sys::path::extension(entry->path()) != ".mod" || !buffer)
      continue;
    // A submodule's file is MODULE-SUBMODULE.mod.
    auto [name, submodule] = llvm::sys::path::stem(entry->path()).split('-');
    std::string module = name.str() + " ";
    std::string scope = module;
    bool inProcedure = false;
    for (StringRef line : llvm::split((*buffer)->getBuffer(), '\n')) {
      SmallVector<StringRef, 5> match;
      if (line.starts_with("type,") || line.starts_with("type::"))
        scope = module + line.split("::").second.str() + "%";
      else if (line == "end type")
        scope = module;
      else if (line == "interface" || line == "end interface" ||
               (line == "contains" && scope == module))
        inProcedure = line != "end interface";
      else if (separate.match(line, &match))
        separateProcedures[name].push_back(match[4].str());
      else if (!inProcedure && submodule.empty() && declaration.match(line, &match)) {
        std::string declared = match[2].str();
        for (StringRef attribute : llvm::split(match[1], ','))
          attributes.insert(attribute.str() + " " + scope + declared);
        if (label.match(line, &match))
          labels[match[1]] = {name.str(), "", declared, false};
      }
    }
  }
}

/// A word in the file that defines a symbol. One that is not mangled is a binding label.
static std::string getDefiningWord(StringRef symbol) {
  if (!symbol.starts_with("_Q"))
    return "bind";
  SourceName source = demangle(symbol);
  return source.module.empty() ? source.name : source.module;
}

Operation *Sources::findDefinition(StringRef symbol, Operation *user) const {
  if (symbol.starts_with("_Fortran") || symbol.contains(kMarkerModule))
    return nullptr;
  for (File &file : files)
    if (!file.hlfir && !definitions.contains(symbol) &&
        StringRef(file.statements).contains(getDefiningWord(symbol)))
      std::ignore = lower(file);
  auto found = definitions.find(symbol);
  if (found == definitions.end())
    return nullptr;
  // Each file numbers its literal arrays afresh.
  for (Operation *definition : found->second)
    if (definition->getParentOp()->isAncestor(user))
      return definition;
  return found->second.front();
}

std::optional<std::string> Sources::explainMissing(StringRef symbol) const {
  auto found = slice->explanations.find(demangle(symbol).name);
  return found == slice->explanations.end() ? std::nullopt : std::optional(found->second);
}

static std::string getKey(StringRef attribute, const SourceName &entity) {
  return attribute.str() + " " + entity.module + " " + entity.name;
}

bool Sources::isExposed(const SourceName &variable) const {
  return variable.procedure.empty() && !variable.inSubmodule && !isProtected(variable) &&
         !attributes.contains(getKey("private", variable));
}

bool Sources::isProtected(const SourceName &variable) const {
  return attributes.contains(getKey("protected", variable)) &&
         !attributes.contains(getKey("private", variable));
}

bool Sources::isVolatile(const SourceName &variable) const {
  return variable.procedure.empty() && attributes.contains(getKey("volatile", variable));
}

ArrayRef<std::string> Sources::getSeparateProcedures(StringRef module) const {
  auto found = separateProcedures.find(module);
  return found == separateProcedures.end() ? ArrayRef<std::string>() : ArrayRef(found->second);
}

SourceName Sources::getVariableName(StringRef symbol) const {
  auto found = labels.find(symbol);
  return found == labels.end() ? demangle(symbol) : found->second;
}

bool Sources::isPrivateProcedure(const SourceName &procedure) const {
  return procedure.inSubmodule || attributes.contains(getKey("private", procedure));
}

bool Sources::isPrivate(const SourceName &type, StringRef component) const {
  return attributes.contains(getKey("private", type) + "%" + component.str());
}
