// What the lifter knows about each of Flang's values.
#ifndef GRAUPEL_FRONTEND_SYMBOLS_H
#define GRAUPEL_FRONTEND_SYMBOLS_H

#include "frontend/Emitter.h"

#include <map>
#include <set>
#include <variant>

namespace graupel::frontend {

struct Guard;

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
};

inline void forEachLeaf(Object &object, llvm::function_ref<void(Object &)> visit) {
  if (object.kind != Object::Kind::Record)
    visit(object);
  for (Object *field : object.fields)
    forEachLeaf(*field, visit);
}

/// Maps places, which count from 1 in each dimension, to something else.
template <typename Result>
using PlaceMap = std::function<Result(llvm::ArrayRef<mlir::Value>)>;

/// A scalar or array that has storage: a whole object, a section, an element or a component.
struct Variable {
  Object *object = nullptr;
  Values lowers;
  Values extents;
  Values origins; ///< Where a loop over each dimension starts, to match the object's subscripts.
  PlaceMap<Values> locate; ///< Gives the object's subscripts.
  std::string name;
  mlir::Value present;      ///< Null unless it may be absent or unallocated.
  int64_t length = 0;       ///< Of a CHARACTER, where its declaration gives a constant.
  bool isScattered = false; ///< It has a vector subscript, which `locate` reads anew each time.
  Guard *readGuard = nullptr;
  Guard *writeGuard = nullptr;
  /// The array that this is an element of, and its place there.
  std::shared_ptr<const Variable> parent;
  Values placeInParent;

  unsigned getRank() const { return extents.size(); }
};

/// An array value, computed element by element where it is used.
struct Expression {
  Values extents;
  Values origins;
  mlir::Type element;
  PlaceMap<mlir::Value> at;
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
};

/// Cannot be lifted. It is refused only where it would affect a result.
struct Opaque {
  std::string objection; ///< Empty once the cause has been reported.
};

using Symbol = std::variant<Opaque, mlir::Value, Variable, Expression, Shape, Null, Text>;

/// One element of an object.
using Slot = std::pair<Object *, std::vector<int64_t>>;

/// The contents of a slot, and when they were stored.
struct Fact {
  std::shared_ptr<const Symbol> contents;
  unsigned time = 0;

  bool agreesWith(const Fact &other) const;
};

/// What is known, at one point, of integer and logical scalars and of descriptors.
using Facts = std::map<Slot, Fact>;

/// One way out of a piece of code. The conditions of all its ways exclude each other.
struct Exit {
  mlir::Block *target; ///< Null for the end of the region.
  mlir::Value condition;
  Facts facts;
};
/// Empty where every path has failed.
using Exits = llvm::SmallVector<Exit, 2>;

Exit *findExit(Exits &exits, mlir::Block *target);

} // namespace graupel::frontend

#endif
