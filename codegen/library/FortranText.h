// Writing free-form Fortran around an entry's arguments.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANTEXT_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANTEXT_H

#include "codegen/library/Signature.h"

#include "llvm/ADT/StringSet.h"

namespace graupel {

/// Fortran has no reserved words and no private scope for helpers, so any name of ours may be one
/// of the user's. Text is written with ours as `@name@`, and each is changed until it is free.
/// `@name|key@` is another name for each key. `@!name@` is an intrinsic procedure, which gets
/// another name if one of the user's hides it; `kIntrinsics` marks the place of that USE statement.
class FortranText {
public:
  static constexpr llvm::StringLiteral kIntrinsics = "  !intrinsics\n";

  /// `taken` are further names to keep clear of.
  FortranText(const Signature &signature, llvm::ArrayRef<llvm::StringRef> taken);

  /// The name of an argument, which is its own unless that is also the entry's.
  const std::string &dummy(size_t index) const { return dummies[index]; }

  /// Such as `real(@c_double@)`.
  static std::string type(graupel_type type);
  /// Such as `intent(in)`.
  static llvm::StringRef intent(graupel_intent intent);
  /// Such as `(:,:)`, or nothing for a scalar.
  static std::string assumedShape(unsigned rank);
  /// A type declaration statement. `derived` is what its derived type, if any, is called here.
  static std::string declare(const sdf::Declaration &variable, llvm::StringRef derived);
  /// A USE statement for these names of ISO_C_BINDING, as `@name@`.
  static std::string useC(llvm::ArrayRef<llvm::StringRef> names);
  /// The definition of the type `@graupel_value@`, which needs c_ptr and c_int64_t.
  static std::string valueType();

  /// Resolves the names, and continues the lines that are too long.
  std::string finish(llvm::StringRef text);

private:
  std::string claim(llvm::StringRef wanted);

  std::string library;
  llvm::StringSet<> used;   ///< In lower case.
  llvm::StringSet<> theirs; ///< Those of them that are the user's.
  llvm::StringMap<std::string> ours;
  std::vector<std::string> dummies;
};

} // namespace graupel

#endif
