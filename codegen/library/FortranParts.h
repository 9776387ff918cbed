// Fortran statements that get at the elements of one part of a variable.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANPARTS_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANPARTS_H

#include "codegen/library/FortranText.h"

namespace graupel {

/// A part of an array of records, such as `r(:)%w(:)`, is no valid designator, and compilers copy
/// even `r(:)%x` when it is passed. So such a part is reached element by element.
///
/// The statements expect the part to exist. Their first line has no indent, and their last no end.
class FortranPart {
public:
  /// `variable` is what the dummy argument or module variable is called here.
  FortranPart(const Signature &signature, const sdf::Part &part, std::string variable);

  /// The local variables that the statements for any part of this signature need.
  static std::string declareIndices(const Signature &signature);

  /// Whether the library cannot take it as it lies in memory. The copy is a default LOGICAL.
  /// Compilers pass the parts of a COMPLEX through temporaries.
  bool needsCopy() const {
    bool mayBeComplex = argument.rank == 0 && part.holder.empty() && part.inquiry.empty() &&
                        (part.path.ends_with("%re") || part.path.ends_with("%im"));
    return part.kind != 0 || part.inquiry == "equals" || mayBeComplex;
  }

  /// Fills in the part's element of `@values@`, from a variable with the type of its argument.
  std::string describe(llvm::StringRef flat) const;
  std::string describeInPlace() const;

  /// Assigns the part to a variable with the rank of its argument.
  std::string copyTo(llvm::StringRef flat, bool allocates = true) const;
  /// The reverse. For "equals", gives the CHARACTER the text wherever `flat` is true.
  std::string copyFrom(llvm::StringRef flat) const;
  /// Gives the CHARACTER of an "equals" a value that equals no text of the source.
  std::string clearText(llvm::StringRef flat) const;

private:
  /// `offsets` count from 0, in each dimension of the argument. Also gives each one's extent.
  std::string element(llvm::ArrayRef<std::string> offsets,
                      llvm::MutableArrayRef<std::string> extents = {}) const;
  llvm::SmallVector<std::string> getExtents() const;
  /// Repeats a statement, which is made from an element of the part and one of `flat`.
  std::string forEach(llvm::StringRef flat,
                      llvm::function_ref<std::string(std::string, std::string)> statement) const;
  bool isInArrayOfRecords() const;

  const sdf::Part &part;
  size_t index;
  const Dummy &argument;
  std::string variable;
};

} // namespace graupel

#endif
