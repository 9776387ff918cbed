// Finds the blocks of the source from which every path returns one and the same error.
#ifndef GRAUPEL_FRONTEND_MESSAGES_ERRORPLAN_H
#define GRAUPEL_FRONTEND_MESSAGES_ERRORPLAN_H

#include "frontend/messages/ErrorCodes.h"
#include "frontend/messages/Texts.h"

#include <set>

namespace graupel::frontend {

/// What the entry or an initialiser may return. Their tags count from 1, the texts first.
struct Outputs {
  llvm::SmallVector<Object *> texts, integers;
  bool isInit = false;
};

/// What a survey has found. It refers to nothing in the survey's IR.
struct ErrorPlan {
  /// Names a variable in either lift: the depth of its call, its declaration and its name.
  using Key = std::tuple<size_t, const void *, std::string>;
  /// The calls that lead to a block of the source, and then that block.
  using Site = std::vector<const void *>;

  /// A constant, or the value of a variable, or an operation on other terms.
  struct Term {
    mlir::TypedAttr constant;
    Key variable;
    std::optional<mlir::OperationName> operation;
    mlir::DictionaryAttr attributes;
    mlir::Type type;
    std::vector<Term> operands;

    bool operator==(const Term &) const = default;
  };
  /// What the procedure will return in one output.
  struct Field {
    unsigned tag = 0;
    std::optional<unsigned> phrase; ///< None for an integer, or for a text that stays as it is.
    std::vector<Term> values;       ///< The integer, or the integers and reals of the phrase.

    bool operator==(const Field &) const = default;
  };
  struct Exit {
    std::string message;
    std::vector<Field> fields;
    std::map<Key, int64_t> phrases; ///< The texts whose numbers the terms read must be these.

    bool operator==(const Exit &) const = default;
  };

  std::set<Key> codes;
  std::map<Site, Exit> exits;
};

/// One place in the IR where a block of the source ends.
struct Survey {
  BlockEnd end;
  ErrorPlan::Site site;
  size_t procedure;
  /// The scalars in reach. None if the block cannot be an error exit.
  llvm::SmallVector<std::pair<ErrorPlan::Key, Object *>, 0> variables;
};

/// Adds to `plan` the codes and exits of the procedure that finishes at `end`.
void planExits(ErrorPlan &plan, Texts &texts, const Outputs &outputs,
               llvm::ArrayRef<Survey> surveys, mlir::Operation *end,
               const llvm::DenseMap<Object *, ErrorPlan::Key> &keys);

} // namespace graupel::frontend

#endif
