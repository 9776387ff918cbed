// How a program's arguments stand for the dummy arguments of its Fortran source.
//
// A program takes only numbers and arrays. Where the source has more (derived types, OPTIONAL,
// CHARACTER, an initialiser), the attribute `sdf.interface` says how to get from one to the other.
#ifndef GRAUPEL_IR_DIALECT_INTERFACE_H
#define GRAUPEL_IR_DIALECT_INTERFACE_H

#include "ir/dialect/Ops.h"

#include <map>

namespace graupel::sdf {

/// A record around a part that is an array, a pointer or allocatable.
struct Parent {
  std::string path;
  std::string holder;
  int64_t rank = 0;
};

/// One argument of the program, which carries a dummy argument or a part of one.
struct Part {
  std::string argument;
  std::string path;   ///< Such as `%grid%dz`; empty for the dummy itself.
  std::string holder; ///< "allocatable", "pointer" or empty.
  /// "present" (or allocated), "lbound", "equals" (of a CHARACTER), or empty for the value.
  std::string inquiry;
  int64_t dimension = 0; ///< Of an "lbound", from 1.
  std::string text = {}; ///< What "equals" compares with.
  int64_t kind = 0;      ///< Of a LOGICAL that does not have the library's four bytes.
  /// Outermost first. The argument's dimensions are its own, and then theirs from the innermost.
  std::vector<Parent> parents = {};

  /// Whether it has an element for each of the variable's, and is no fact about the whole.
  bool isElemental() const { return inquiry.empty() || inquiry == "equals"; }
};

/// A variable or component that the generated code must declare as the source does.
struct Declaration {
  std::string name;
  std::string type;    ///< Such as `real(8)` or `character(len=*)`; or `type` or `class`.
  std::string derived; ///< The name of a derived type, and the module that makes it public.
  std::string module;
  std::vector<Declaration> components; ///< Of a derived type that is known by its layout alone.
  std::vector<std::string> attributes; ///< Such as `allocatable` or `intent(in)`.
  std::string shape;                   ///< Such as `(3,4)`, `(:)` or `(*)`.
};

struct SourceDummy {
  std::string name;
  std::string intent; ///< "in", "out", "inout", or empty.
  std::string type;   ///< "character", "integer", a derived type, or empty for that of its part.
  std::string module; ///< That defines the derived type.
  int64_t length = 0; ///< Of a character; 0 if assumed.
  bool optional = false;
  bool byValue = false;
  bool polymorphic = false; ///< CLASS, and not TYPE.
  /// Of an array of records or of characters. No single part has its shape.
  int64_t rank = 0;
  bool isExplicitShape = false;
  std::string holder; ///< Of a record that is "allocatable" or a "pointer".
  /// Of a module variable that the host owns: its module. It is passed like a dummy argument.
  std::string owner;
  bool isProtected = false;
  bool isPrivate = false; ///< It, or one of its components. No USE statement can reach that.
  /// It is an array that the entry only reads, and that only initialisers assign.
  bool isSteady = false;
  /// Of a PRIVATE or PROTECTED one: its layout, and its binding label if it has one.
  std::optional<Declaration> storage;
  std::string label;
  std::vector<Part> parts;
  /// What every successful call leaves in a character, or in an integer of an initialiser.
  std::optional<std::string> text;
  std::optional<int64_t> number;
};

struct SourceProcedure {
  std::string name;
  std::string module;
  std::vector<SourceDummy> dummies; ///< Those that have an owner come last.
  bool pure = false;
  bool elemental = false;
  std::string label;     ///< From BIND(C).
  std::string privateAt; ///< If it is PRIVATE in its module: the file and line of its definition.
  /// Of an initialiser: it is not lifted, and has no `dummies`. The host runs the original.
  bool onlyOnHost = false;
  /// Of such a one: its dummy arguments, if another module can declare them.
  std::optional<std::vector<Declaration>> prototype;

  /// The real dummy arguments.
  llvm::ArrayRef<SourceDummy> arguments() const {
    return llvm::ArrayRef(dummies).take_while([](auto &dummy) { return dummy.owner.empty(); });
  }
};

/// A text, as an expression that the generated module can evaluate.
struct Phrase {
  /// | kind | its value |
  /// | empty | `text` |
  /// | argument | the CHARACTER dummy named `text`, as it came in |
  /// | integer, logical, real | value `number` of its sort; `text` is the kind, 4 or 8 |
  /// | join, trim, adjustl, adjustr | what Fortran makes of the `parts` |
  /// | fit | the part, cut or padded to `number` characters, or to the length of dummy `text` |
  /// | write | what WRITE makes of the `parts` with the format `text`, or with `*` if empty |
  /// | unknown | not known exactly: its part if it has one, and else `...` |
  std::string kind;
  std::string text;
  int64_t number = 0;
  std::vector<Phrase> parts;

  bool operator==(const Phrase &) const = default;
};

struct NumberedPhrase {
  int64_t number = 0;
  Phrase phrase;
};

/// An output that `sdf.fail` and `sdf.reply` can give. Their operands are a list of fields. That of
/// an integer is its tag and its value. That of a text is its tag, the number of a phrase, how many
/// integers and how many reals follow, and those values.
struct SourceResult {
  int64_t tag = 0;
  std::string dummy;    ///< Of a text.
  std::string argument; ///< Of an integer: the program's argument.
  bool isCode = false;  ///< An integer that means failure if it is not 0 and comes with a message.
  std::vector<NumberedPhrase> phrases;
};

/// A failure that the source reports through its arguments. Only older files have these, in place
/// of results.
struct SourceError {
  std::string message;
  std::string dummy;                    ///< Takes the message.
  std::map<std::string, int64_t> codes; ///< For other dummies.
};

struct Interface {
  /// The inputs of those that are lifted are further arguments of the program, which starts by
  /// running them in order.
  std::vector<SourceProcedure> inits;
  SourceProcedure entry;
  std::vector<SourceResult> results;
  std::vector<SourceError> errors;

  /// Without the attribute, each argument is one dummy. Fails if the attribute is malformed.
  static std::optional<Interface> read(ProgramOp program);
  /// Leaves the attribute out where it would say nothing.
  void attach(ProgramOp program) const;
};

} // namespace graupel::sdf

#endif
