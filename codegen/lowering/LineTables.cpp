#include "codegen/lowering/LineTables.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace graupel;

mlir::FileLineColLoc lowering::findLine(mlir::Location location, mlir::DictionaryAttr paths) {
  auto line = location->findInstanceOf<mlir::FileLineColLoc>();
  auto path = line ? paths.getAs<mlir::StringAttr>(line.getFilename()) : nullptr;
  return path ? mlir::FileLineColLoc::get(path, line.getLine(), line.getColumn()) : line;
}

static DIFile *getFile(mlir::FileLineColLoc line, LLVMContext &context) {
  return DIFile::get(context, line ? line.getFilename().strref() : "unknown", "");
}

static void describe(Function &function, mlir::FileLineColLoc start) {
  Module &module = *function.getParent();
  auto units = module.debug_compile_units();
  DICompileUnit *unit = units.empty() ? nullptr : *units.begin();
  DIBuilder builder(module, /*AllowUnresolved=*/false, unit);
  DIFile *file = getFile(start, module.getContext());
  if (!unit) {
    builder.createCompileUnit(dwarf::DW_LANG_Fortran95, file, "graupel " GRAUPEL_VERSION,
                              /*isOptimized=*/true, "", 0, "", DICompileUnit::LineTablesOnly);
    module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  }
  unsigned line = start ? start.getLine() : 0;
  function.setSubprogram(builder.createFunction(
      file, function.getName(), "", file, line,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), line, DINode::FlagZero,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized));
  builder.finalize();
}

DebugLoc lowering::locate(mlir::Operation *op, mlir::Operation *program, Function &function) {
  auto paths = program->getParentOp()->getAttrOfType<mlir::DictionaryAttr>(kLineTablesAttr);
  if (!paths)
    return {};
  if (!function.getSubprogram())
    describe(function, findLine(program->getLoc(), paths));
  LLVMContext &context = function.getContext();
  mlir::FileLineColLoc line = findLine(op->getLoc(), paths);
  if (!line)
    return DILocation::get(context, 0, 0, function.getSubprogram());
  return DILocation::get(
      context, line.getLine(), line.getColumn(),
      DILexicalBlockFile::get(context, function.getSubprogram(), getFile(line, context), 0));
}
