// Runs Flang on the user's files, and holds the HLFIR that it writes.
#ifndef GRAUPEL_FRONTEND_SOURCES_SOURCES_H
#define GRAUPEL_FRONTEND_SOURCES_SOURCES_H

#include "frontend/Frontend.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringSet.h"

namespace graupel::frontend {

class Flang;
struct Slice;

/// The parts of one of Flang's mangled names.
struct SourceName {
  std::string module;    ///< Empty outside a module.
  std::string procedure; ///< The innermost enclosing procedure, if any.
  std::string name;
  bool inSubmodule = false;
};
SourceName demangle(llvm::StringRef symbol);

/// `name`, in lower case, for NAME or MODULE::NAME.
std::string getUnqualifiedName(llvm::StringRef name);

/// Flang checks every file at once, but lowers one only when something in it is asked for.
/// Lowering a module of derived types takes seconds, and few are needed beyond their module files.
class Sources {
public:
  /// Reports Flang's errors on failure.
  static mlir::FailureOr<Sources> compile(const LiftOptions &options, mlir::MLIRContext &context);
  Sources(Sources &&) noexcept;
  ~Sources();

  /// The definition of a procedure or global as seen from `user`, or null if no file has one.
  mlir::Operation *findDefinition(llvm::StringRef symbol, mlir::Operation *user) const;

  /// A statement that needs a missing module has become a call of a procedure without a
  /// definition, whose arguments are the variables that the statement may use. Returns the error
  /// for reaching such a call, or nothing for any other symbol.
  std::optional<std::string> explainMissing(llvm::StringRef symbol) const;

  /// Whether code outside its module could assign to this module variable.
  bool isExposed(const SourceName &variable) const;

  bool isProtected(const SourceName &variable) const;
  bool isVolatile(const SourceName &variable) const;

  /// The names of the module's procedures that submodules define.
  llvm::ArrayRef<std::string> getSeparateProcedures(llvm::StringRef module) const;

  /// The Fortran name of a global, also of one that has a binding label.
  SourceName getVariableName(llvm::StringRef symbol) const;

  bool isPrivateProcedure(const SourceName &procedure) const;
  bool isPrivate(const SourceName &type, llvm::StringRef component) const;

  /// Every `Op` in the files that mention `word`, which is in lower case.
  template <typename Op>
  llvm::SmallVector<Op> collect(llvm::StringRef word = "") const {
    llvm::SmallVector<Op> found;
    for (File &file : files)
      if (llvm::StringRef(file.statements).contains(word) && mlir::succeeded(lower(file)))
        file.hlfir->walk([&](Op op) { found.push_back(op); });
    return found;
  }

  /// Whether a file that was asked for could not be lowered. That has been reported.
  bool isIncomplete() const { return incomplete; }

private:
  struct File {
    size_t excerpt;                          ///< Its position in the slice.
    std::string statements;                  ///< Preprocessed, and in lower case.
    mlir::OwningOpRef<mlir::ModuleOp> hlfir; ///< Null until it is lowered.
  };

  Sources();
  mlir::LogicalResult lower(File &file) const;
  void readModuleFiles(llvm::StringRef folder);

  mlir::MLIRContext *context = nullptr;
  std::unique_ptr<Slice> slice;
  std::unique_ptr<Flang> flang;
  mutable std::vector<File> files; ///< Each after those whose modules it uses.
  mutable llvm::StringMap<llvm::SmallVector<mlir::Operation *, 1>> definitions;
  mutable bool incomplete = false;
  /// Such as "private module variable" or "private module type%component".
  llvm::StringSet<> attributes;
  llvm::StringMap<std::vector<std::string>> separateProcedures;
  llvm::StringMap<SourceName> labels;
};

} // namespace graupel::frontend

#endif
