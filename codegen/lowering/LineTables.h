// Line tables, through which debuggers and profilers show the Fortran. They change no code.
#ifndef GRAUPEL_CODEGEN_LOWERING_LINETABLES_H
#define GRAUPEL_CODEGEN_LOWERING_LINETABLES_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/DebugLoc.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace graupel::lowering {

/// On a module that is to get line tables: the path of each file that its locations name.
constexpr llvm::StringLiteral kLineTablesAttr = "graupel.line_tables";

/// The innermost source line of a location, with its file's whole path. Null if it has none.
mlir::FileLineColLoc findLine(mlir::Location location, mlir::DictionaryAttr paths);

/// The line that an instruction of `function` gets for an operation of `program`. It is null if no
/// line tables are wanted.
llvm::DebugLoc locate(mlir::Operation *op, mlir::Operation *program, llvm::Function &function);

} // namespace graupel::lowering

#endif
