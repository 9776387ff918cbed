#include "driver/Provenance.h"

#include "codegen/lowering/LineTables.h"
#include "driver/Input.h"
#include "ir/dialect/Ops.h"
#include "ir/dialect/Provenance.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

#include <set>

using namespace mlir;
using namespace graupel;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static FailureOr<std::string> readFile(StringRef name, MLIRContext *context) {
  auto file = llvm::MemoryBuffer::getFile(name);
  if (!file)
    return emitError(UnknownLoc::get(context))
           << "cannot read " << name << ": " << file.getError().message();
  return (*file)->getBuffer().str();
}

static std::string beside(StringRef file, const Twine &name) {
  SmallString<128> result = path::parent_path(file);
  path::append(result, name);
  std::ignore = fs::make_absolute(result);
  return result.str().str();
}

/// The one that the user names, or else ENTRY.manifest.json beside the entry's source file.
static std::string findManifest(ModuleOp module, const Request &request) {
  if (!request.manifest.empty())
    return request.manifest;
  sdf::ProgramOp program = *module.getOps<sdf::ProgramOp>().begin();
  auto place = program.getLoc()->findInstanceOf<FileLineColLoc>();
  for (StringRef file : *request.input.filesRead)
    if (std::string name = beside(file, program.getSymName() + ".manifest.json");
        place && path::filename(file) == place.getFilename().strref() && fs::exists(name))
      return name;
  return "";
}

static LogicalResult recordSources(ModuleOp module, const Request &request) {
  // By name and not by path, so that a library's bytes do not depend on where it was built.
  std::set<std::pair<StringRef, std::string>> hashes;
  for (StringRef file : *request.input.filesRead) {
    if (fs::equivalent(file, request.input.compileCommands))
      continue;
    FailureOr<std::string> text = readFile(file, module.getContext());
    if (failed(text))
      return failure();
    hashes.emplace(path::filename(file),
                   llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(*text)),
                               /*LowerCase=*/true));
  }
  Builder builder(module);
  SmallVector<Attribute> lines;
  for (const auto &[name, hash] : hashes)
    lines.push_back(builder.getStringAttr(hash + "  " + name));
  if (!lines.empty())
    module->setAttr(sdf::kSourcesAttr, builder.getArrayAttr(lines));
  return success();
}

LogicalResult graupel::recordProvenance(ModuleOp module, const Request &request) {
  if (failed(recordSources(module, request)))
    return failure();
  std::string manifest = findManifest(module, request);
  if (manifest.empty())
    return success();
  FailureOr<std::string> contents = readFile(manifest, module.getContext());
  if (failed(contents))
    return failure();
  StringRef text = *contents;
  text.consume_front("\xEF\xBB\xBF");
  if (llvm::Error error = llvm::json::parse(text).takeError())
    return emitError(UnknownLoc::get(module.getContext()))
           << "the manifest " << manifest << " is not JSON: " << llvm::toString(std::move(error));
  module->setAttr(sdf::kManifestAttr, StringAttr::get(module.getContext(), text));
  request.input.filesRead->push_back(manifest);
  return success();
}

void graupel::requestLineTables(ModuleOp module, const Request &request) {
  Builder builder(module);
  NamedAttrList paths;
  for (StringRef file : *request.input.filesRead)
    paths.set(path::filename(file), builder.getStringAttr(beside(file, path::filename(file))));
  // Lifted IR is usually kept beside its Fortran.
  if (llvm::any_of(request.input.sources, isIrSource))
    module.walk([&](Operation *op) {
      if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
          place && !place.getFilename().empty() && !paths.get(place.getFilename()))
        if (std::string file = beside(request.input.sources.front(), place.getFilename().strref());
            fs::exists(file))
          paths.set(place.getFilename(), builder.getStringAttr(file));
    });
  module->setAttr(lowering::kLineTablesAttr, paths.getDictionary(module.getContext()));
}

std::vector<std::string> graupel::listInputs(const Request &request) {
  std::vector<std::string> named = request.input.sources;
  if (request.input.filesRead)
    llvm::append_range(named, *request.input.filesRead);
  llvm::append_values(named, request.manifest, request.schedule);
  std::set<std::string> files;
  for (StringRef file : named)
    if (fs::is_regular_file(file))
      files.insert(beside(file, path::filename(file)));
  return {files.begin(), files.end()};
}

static std::string escapeForMake(StringRef file) {
  std::string escaped;
  for (char c : file) {
    if (StringRef(" \t#:").contains(c))
      escaped += '\\';
    escaped.append(c == '$' ? 2 : 1, c);
  }
  return escaped;
}

void graupel::printDependencies(const Request &request, raw_ostream &out) {
  auto inputs = llvm::map_to_vector(listInputs(request), escapeForMake);
  out << escapeForMake(request.output) << ':';
  for (StringRef input : inputs)
    out << " \\\n  " << input;
  out << '\n';
  if (request.phonyTargets)
    for (StringRef input : inputs)
      out << input << ":\n";
}
