// An entry's arguments, as its callers see them.
#ifndef GRAUPEL_CODEGEN_LIBRARY_SIGNATURE_H
#define GRAUPEL_CODEGEN_LIBRARY_SIGNATURE_H

#include "ir/dialect/Interface.h"
#include "runtime/graupel_abi.h"

#include "llvm/Support/Error.h"

namespace graupel {

struct Dummy {
  std::string name;
  graupel_type type;
  graupel_intent intent;
  unsigned rank;
  /// One for each dimension of an explicit-shape array, and otherwise none.
  llvm::SmallVector<mlir::OpFoldResult> extents;
  bool onDevice = false;
  int32_t flags = 0; ///< Those that follow from the source.
};

struct Signature {
  /// Fails where a name or a rank has no form in C and Fortran.
  static llvm::Expected<Signature> get(sdf::ProgramOp program, llvm::StringRef libraryName);

  /// Covers all that a compiled caller depends on. It is positive as a Fortran integer.
  uint64_t hash() const;

  /// The position in `dummies` of a part of one of the source's.
  size_t indexOf(const sdf::Part &part) const;
  /// The initialisers, and then the entry.
  llvm::SmallVector<const sdf::SourceProcedure *, 2> procedures() const;

  std::string library; ///< NAME
  std::string entry;
  std::vector<Dummy> dummies;
  sdf::Interface source;
  std::optional<graupel_vendor> gpu = {};
};

/// NAME, for the path DIR/libNAME.so. Characters that no identifier may hold become underscores.
llvm::Expected<std::string> getLibraryName(llvm::StringRef path, llvm::StringRef suffix);

/// Absent for a type that no library takes.
std::optional<graupel_type> getAbiType(mlir::Type element, bool isLogical);

/// Looks through conversions between integer types.
mlir::Value stripCasts(mlir::Value value);

/// Also looks through a maximum with 0, since a negative extent counts as 0 anyway.
mlir::Value stripClamp(mlir::Value extent);

} // namespace graupel

#endif
