// What Flang's parse tree says about names: which statement declares them, and which mention them.
#ifndef GRAUPEL_FRONTEND_SOURCES_OUTLINE_H
#define GRAUPEL_FRONTEND_SOURCES_OUTLINE_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace Fortran::parser {
struct Program;
}

namespace graupel::frontend {

/// Offsets in a file's preprocessed text.
struct Span {
  size_t begin = 0, end = 0;
  bool contains(size_t offset) const { return begin <= offset && offset < end; }
};

struct Mention {
  enum class Role : uint8_t {
    Value,
    Applied, ///< Before a list in parentheses: a function, an array or a constructor.
    Called,
    Type,     ///< In TYPE(...) or CLASS(...).
    Component ///< Or a type-bound procedure.
  };
  std::string name;
  size_t offset = 0;
  Role role = Role::Value;
  bool mayBeSet = false;   ///< It stands where a variable can be defined.
  bool isFreed = false;    ///< A DEALLOCATE statement names it, as a whole.
  bool isArgument = false; ///< It is a whole actual argument.
  bool isSelected = false; ///< A `%` follows.
  std::string appliedTo;   ///< In `f(x)`, which may be an array's element, `f` for `x`.
};

/// The generic names that statements use without mentioning them: operators and defined I/O.
constexpr unsigned kImplicitGenerics = 32;
inline std::string getImplicitGeneric(unsigned number) { return "(" + std::to_string(number); }
constexpr unsigned kAssignmentGeneric = 0;

/// A program unit, a construct, a statement, or an element of a statement's list.
struct Piece {
  enum class Kind : uint8_t {
    Module,
    Submodule,
    Procedure,
    Interface, ///< An interface body.
    Program,   ///< Or BLOCK DATA.
    Frame,     ///< A statement that its unit or construct cannot do without, such as END.
    Use,
    Access,      ///< PUBLIC or PRIVATE.
    Declaration, ///< A statement, or a whole derived type, enumeration or generic interface.
    Components,
    Binding, ///< Of procedures to a type.
    Part,    ///< One name of a list, with what belongs to it.
    Construct,
    Action, ///< Also a whole WHERE or FORALL construct.
    Assignment,
    Call,
    Output,
    LabelDo,
    StatementFunction ///< Or an assignment to an element: the syntax does not tell.
  };
  enum Trait : uint32_t {
    Array = 1 << 0,
    Text = 1 << 1,
    Derived = 1 << 2, ///< Of a derived type.
    Constant = 1 << 3,
    Callable = 1 << 4,
    Intrinsic = 1 << 5,
    Generic = 1 << 6,
    TypeName = 1 << 7,
    Namelist = 1 << 8,
    Public = 1 << 9,
    Private = 1 << 10,
    Pure = 1 << 11,
    Separate = 1 << 12, ///< A separate module procedure, or its interface.
    Only = 1 << 13,
    Scoping = 1 << 14 ///< A construct with names of its own.
  };

  bool isUnit() const { return kind <= Kind::Program; }
  bool isExecutable() const { return kind >= Kind::Construct; }
  bool has(uint32_t trait) const { return traits & trait; }

  Kind kind = Kind::Frame;
  uint32_t traits = 0;
  Span span;
  /// Of a unit, a used module, a callee, or an imported entity in its own module.
  std::string name;
  std::string ancestor, parent; ///< Of a submodule.
  std::string bindingLabel;
  std::optional<uint64_t> label, lastLabel; ///< The statement's, and that at the end of its loop.
  /// In the enclosing scope; a construct's are in its own.
  std::vector<std::string> declares;
  std::vector<Mention> mentions; ///< Without those of the children.
  std::vector<Span> operands;    ///< A call's arguments, or the unit of a WRITE.
  std::vector<Piece> children;
};

/// A reference to SELECTED_REAL_KIND.
struct KindInquiry {
  Span whole;
  std::optional<Span> precision, range;
};

struct Outline {
  std::vector<Piece> units;
  std::vector<KindInquiry> kindInquiries;
  std::vector<Span> roundedLiterals; ///< Default reals that single precision does not hold exactly.
};

/// `text` is the preprocessed text into which the tree points.
Outline makeOutline(const Fortran::parser::Program &program, llvm::StringRef text);

} // namespace graupel::frontend

#endif
