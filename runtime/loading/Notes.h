// What a library says of itself beyond the C ABI. docs/libraries.md has the format.
#ifndef GRAUPEL_RUNTIME_LOADING_NOTES_H
#define GRAUPEL_RUNTIME_LOADING_NOTES_H

#include "runtime/guest/description.h"
#include "runtime/loading/Library.h"

namespace graupel::runtime {

struct Notes {
  struct Argument {
    std::string name; ///< In lower case.
    graupel_type type = GRAUPEL_F64;
    graupel_intent intent = GRAUPEL_IN;
    int rank = 0;
    /// Formulas, for an explicit-shape array. One that is not known is empty.
    std::vector<std::string> extents = {};
    graupel_role role = GRAUPEL_WHOLE;
    int columnDimension = 0;
    bool startsAtFirst = false; ///< Its first column is the call's first, as in `a(first:last)`.
    bool isUnused = false;

    bool operator==(const Argument &) const = default;
    bool hasColumns() const { return role == GRAUPEL_CUT || role == GRAUPEL_LEADING; }
  };

  /// A library without notes gets those that follow from its parameters.
  static Notes of(const Library &library);
  /// `owner` names the file in messages.
  static Notes parse(std::string_view text, const std::string &owner);

  std::string entry;
  std::vector<Argument> arguments;
  /// The argument whose value, or else whose extent, is the last column; -1 if there are no
  /// columns.
  int lastColumn = -1;
  bool independentColumns = false;
  bool plainColumns = false; ///< Every subscript of a column is a loop's index.
  bool captures = false;
  std::vector<std::string> sources; ///< As sha256sum prints them.
  std::string manifest;
};

} // namespace graupel::runtime

#endif
