// Fortran that goes between the source's dummy arguments and the library's flat ones.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANARGUMENTS_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANARGUMENTS_H

#include "codegen/library/FortranText.h"

namespace graupel {

/// All statements are indented for the body of a module procedure.
class FortranArguments {
public:
  /// If `assignsVariables`, the code will assign to the module variables, PROTECTED or not.
  FortranArguments(const Signature &signature, const FortranText &text,
                   bool assignsVariables = false)
      : signature(signature), text(text), assignsVariables(assignsVariables) {}

  /// Whether it is a module variable that is reached by its link name, and not by USE.
  bool isLinked(const sdf::SourceDummy &dummy) const {
    return dummy.isPrivate || (dummy.isProtected && assignsVariables);
  }
  /// The pointer to such a variable's storage. The variable is its component `value`.
  static std::string link(const sdf::SourceDummy &dummy);

  /// The name of a dummy argument, and those of a procedure separated by commas.
  std::string name(const sdf::SourceDummy &dummy) const;
  std::string list(const sdf::SourceProcedure &procedure) const;
  /// The USE statements for the derived types of all dummies, and for the host's variables.
  std::string uses() const;
  /// An interface body that calls the source's procedure `local`.
  std::string interface(const sdf::SourceProcedure &procedure, llvm::StringRef local) const;
  /// Such as `character(len=*)`.
  std::string type(const sdf::SourceDummy &dummy) const;
  /// "allocatable", "pointer" or nothing.
  llvm::StringRef holder(const sdf::SourceDummy &dummy) const;
  /// The library's argument that holds the whole of a numeric dummy, or none.
  std::optional<size_t> findWhole(const sdf::SourceDummy &dummy) const;

  /// Where the initialiser keeps an argument for later calls.
  std::string saved(size_t index) const { return "@saved_" + text.dummy(index) + "@"; }
  /// How a procedure spells one of the library's arguments.
  std::string spell(size_t index, const sdf::SourceProcedure &scope) const;
  /// `statement` if the variable behind an argument exists, and else `otherwise`.
  std::string ifExists(const sdf::SourceDummy &dummy, const sdf::Part &part,
                       llvm::StringRef statement, llvm::StringRef otherwise) const;
  /// Assigns the answer to an inquiry, such as a lower bound, to `variable`.
  std::string inquire(const sdf::SourceDummy &dummy, const sdf::Part &part,
                      llvm::StringRef variable) const;
  /// Gives the dummies that have no part their constant results.
  std::string setResults(const sdf::SourceProcedure &procedure) const;

  /// A character constant of any length and content.
  static std::string quote(llvm::StringRef value);

private:
  std::string spell(const sdf::SourceDummy &dummy, const sdf::Part &part) const;

  const Signature &signature;
  const FortranText &text;
  bool assignsVariables;
};

} // namespace graupel

#endif
