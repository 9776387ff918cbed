// Runs Flang on the user's files, and holds the HLFIR that it writes.
#ifndef GRAUPEL_FRONTEND_SOURCES_H
#define GRAUPEL_FRONTEND_SOURCES_H

#include "frontend/Frontend.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringSet.h"

namespace graupel::frontend {

/// The parts of one of Flang's mangled names.
struct SourceName {
  std::string module;    ///< Empty outside a module.
  std::string procedure; ///< The innermost enclosing procedure, if any.
  std::string name;
};
SourceName demangle(llvm::StringRef symbol);

class Sources {
public:
  /// Reports Flang's errors on failure.
  static mlir::FailureOr<Sources> compile(const LiftOptions &options, mlir::MLIRContext &context);

  /// The definition of a procedure or global as seen from `user`, or null if no file has one.
  mlir::Operation *findDefinition(llvm::StringRef symbol, mlir::Operation *user) const;

  /// Whether code outside its module could assign to this module variable.
  bool isExposed(const SourceName &variable) const;

  bool isPrivate(const SourceName &type, llvm::StringRef component) const;

  template <typename Op>
  llvm::SmallVector<Op> collect() const {
    llvm::SmallVector<Op> found;
    for (const auto &file : files)
      file.get().walk([&](Op op) { found.push_back(op); });
    return found;
  }

private:
  void add(mlir::OwningOpRef<mlir::ModuleOp> file);
  void readModuleFiles(llvm::StringRef folder);

  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> files;
  llvm::StringMap<llvm::SmallVector<mlir::Operation *, 1>> definitions;
  /// "module variable" or "module type%component", for each that is PRIVATE or PROTECTED.
  llvm::StringSet<> shielded;
};

} // namespace graupel::frontend

#endif
