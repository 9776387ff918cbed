// The shapes of the library's arguments, as Fortran declares them.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANSHAPES_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANSHAPES_H

#include "codegen/library/FortranLinks.h"

namespace graupel {

class FortranShapes {
public:
  FortranShapes(const Signature &signature, const FortranArguments &arguments, FortranLinks &links)
      : signature(signature), arguments(arguments), links(links) {}

  /// Such as `(n, (m + 1))`, in terms of the dummies of `procedure`.
  std::string write(size_t index, const sdf::SourceProcedure &procedure);

  std::string culprit; ///< The first argument whose shape Fortran cannot express, if any.

private:
  std::string expression(mlir::OpFoldResult extent);
  std::string operation(mlir::Operation *op);
  std::string intrinsic(llvm::StringRef name, mlir::ValueRange operands);

  const Signature &signature;
  const FortranArguments &arguments;
  FortranLinks &links;
  const sdf::SourceProcedure *scope = nullptr;
  bool inexpressible = false;
};

} // namespace graupel

#endif
