// What the lifter knows about each of Flang's values.
#ifndef GRAUPEL_FRONTEND_VALUES_SYMBOLS_H
#define GRAUPEL_FRONTEND_VALUES_SYMBOLS_H

#include "frontend/values/FoldingBuilder.h"

#include <variant>

namespace graupel::frontend {

struct Guard;
struct Targets;

/// A piece of Fortran storage. An array of records is a record of arrays, whose subscripts are
/// the component's own followed by the parent's.
struct Object {
  enum class Kind : uint8_t {
    Numeric,    ///< Lives in `container`.
    Record,     ///< Has `fields`.
    Descriptor, ///< A pointer or allocatable. Its target is known only to the lifter.
    Character,  ///< `Texts` keeps its contents.
    Refused,    ///< Any use is refused with `objection`.
  };
  Kind kind = Kind::Refused;
  std::string name;
  mlir::Type element; ///< A scalar type, with `i1` for a LOGICAL, or the type of a record.
  mlir::Value container;
  llvm::SmallVector<Object *, 0> fields;
  llvm::SmallVector<int64_t, 0> ownShape; ///< Of a component that is an array.
  std::string objection;                  ///< Why it may not be written, if so.
  bool isScalar = false;                  ///< Its container has rank 0.
  bool written = false;
  bool argument = false;   ///< Of the entry or the initialiser.
  bool takesShape = false; ///< An explicit-shape argument whose declaration has yet to run.
  bool read = false;
  bool replied = false;       ///< A failure hands its value to the caller.
  Object *mirror = nullptr;   ///< Of an error code: what this call has given it, and else 0.
  Object *selector = nullptr; ///< Of a number in a text: tells which phrase it belongs to.
  bool isDiscarded = false;   ///< Refused, but only where it is read: assignments are left out.
  unsigned allocated = 0;     ///< When an ALLOCATE made it or its record; 0 for other storage.
  bool isAllocatable = false; ///< Of a descriptor: no other one ever owns its targets.
  Object *owner = nullptr;    ///< The descriptor that it was allocated for.
  /// Set if it has no storage, but stands for the current one of a pointer's targets. Its
  /// subscripts are places in that target.
  std::shared_ptr<const Targets> targets;
};

/// Maps places, which count from 1 in each dimension, to something else.
template <typename Result>
using PlaceMap = std::function<Result(llvm::ArrayRef<mlir::Value>)>;

struct Association;

/// Maps the places of a variable to the subscripts of its object.
struct View {
  /// What one step along a dimension of the variable does.
  struct Axis {
    unsigned subscript = 0;
    mlir::Value stride; ///< Null if every place holds the same element.
  };
  Values offsets; ///< The subscripts of the first element.
  llvm::SmallVector<Axis, 4> axes;

  // Two kinds of view are not linear. In them, all subscripts but the first `direct` are places,
  // which one of these maps further.
  unsigned direct = 0;
  std::shared_ptr<const Association> association;
  /// Vector subscripts are array expressions, and so are computed where they are used.
  PlaceMap<Values> vectorSubscripts;

  bool isLinear() const { return !association && !vectorSubscripts; }
};

/// A scalar or array that has storage: a whole object, a section, an element or a component.
struct Variable {
  Object *object = nullptr;
  Values lowers;
  Values extents;
  Values origins; ///< Where a loop over each dimension starts, to match the object's subscripts.
  View view;
  std::string name;
  mlir::Value present;      ///< Null unless it may be absent or unallocated.
  int64_t length = 0;       ///< Of a CHARACTER, where its declaration gives a constant.
  bool isScattered = false; ///< It has a vector subscript, which may read the variable itself.
  /// The first and last character of a substring. Both are 0 if either is not a constant.
  std::optional<std::pair<int64_t, int64_t>> substring;
  Guard *readGuard = nullptr;
  Guard *writeGuard = nullptr;
  /// The array that this is an element of, and its place there.
  std::shared_ptr<const Variable> parent;
  Values placeInParent;

  unsigned getRank() const { return extents.size(); }
};

/// What a pointer or allocatable may refer to. Each variable's `present` is the condition that it
/// is the current target, and at most one of these holds.
struct Targets {
  std::vector<Variable> variables;
};

/// Visits the objects with storage of their own that `object` consists of or may stand for.
inline void forEachLeaf(Object &object, llvm::function_ref<void(Object &)> visit) {
  if (object.targets) {
    for (const Variable &target : object.targets->variables)
      forEachLeaf(*target.object, visit);
    return;
  }
  if (object.kind != Object::Kind::Record)
    visit(object);
  for (Object *field : object.fields)
    forEachLeaf(*field, visit);
}

/// An array value, computed element by element where it is used.
struct Expression {
  Values extents;
  Values origins;
  mlir::Type element;
  PlaceMap<mlir::Value> at;
};

/// A COMPLEX scalar. In storage it is a record with the fields `re` and `im`.
struct Complex {
  mlir::Value re, im;
};

/// Either list may be empty.
struct Shape {
  Values lowers;
  Values extents;
};

/// An absent argument, or a pointer or allocatable without a target.
struct Null {};

/// A CHARACTER value: one of a few phrases, and the numbers that they mention.
struct Text {
  llvm::SmallVector<unsigned, 1> phrases; ///< By their numbers in the phrase book.
  mlir::Value selector;                   ///< The number of the one that it is, as an i32.
  Values integers, reals;                 ///< As i64 and f64.
  /// Of an element of an array of texts that the host passes: the array's name, and the subscripts.
  std::optional<std::pair<std::string, Values>> element = std::nullopt;
};

/// Cannot be lifted. It is refused only where it would affect a result.
struct Opaque {
  std::string objection; ///< Empty once the cause has been reported.
};

using Symbol =
    std::variant<Opaque, mlir::Value, Variable, Expression, Shape, Null, Text, Targets, Complex>;

} // namespace graupel::frontend

#endif
