// CHARACTER data, as values.
//
// A library handles no characters. The lifter lists the phrases that a variable may hold, such as
// `trim(name) // ' is negative'`, and the program computes only which one it holds, and the numbers
// that a WRITE has put into it. The generated Fortran module then builds the text.
#ifndef GRAUPEL_FRONTEND_MESSAGES_TEXTS_H
#define GRAUPEL_FRONTEND_MESSAGES_TEXTS_H

#include "frontend/values/Symbols.h"
#include "ir/dialect/Interface.h"

#include "llvm/ADT/SetVector.h"

#include <deque>
#include <map>

namespace graupel::frontend {

class ErrorExits;
class Memory;
class Path;
class Refusals;

/// Numbers the phrases of one program.
class PhraseBook {
public:
  unsigned add(const sdf::Phrase &phrase);
  const sdf::Phrase &operator[](unsigned number) const { return phrases[number]; }

private:
  std::deque<sdf::Phrase> phrases;
};

/// Whether the source gives it something other than blanks.
bool isMessage(const sdf::Phrase &phrase);
bool isExact(const sdf::Phrase &phrase);
/// The library's form of it, which has `...` for each part that is known only at run time.
std::string describe(const sdf::Phrase &phrase);
/// How many of a text's integers, or else of its reals, it needs.
unsigned countValues(const sdf::Phrase &phrase, bool ofReals);

class Texts {
public:
  /// The contents of one CHARACTER variable.
  struct Storage {
    Object *selector = nullptr;
    llvm::SmallVector<Object *, 0> integers, reals;
    llvm::SetVector<unsigned> phrases; ///< All that it is given anywhere. The first is its initial.
    int64_t length = 0;                ///< 0 if it is not a constant.
    std::string dummy;                 ///< If it is an argument of the entry.
    unsigned created = 0, lastRead = 0;
    unsigned retries = 0;
  };

  Texts(PhraseBook &book, FoldingBuilder &emit, Refusals &refusals, Path &path, Memory &memory,
        ErrorExits &errorExits)
      : book(book), emit(emit), refusals(refusals), path(path), memory(memory),
        errorExits(errorExits) {}

  Text literal(llvm::StringRef text) { return constant({"", text.str(), 0, {}}); }
  /// `approximation` stands in for it.
  Text unknown(llvm::StringRef approximation = "...") {
    return constant({"unknown", approximation.str(), 0, {}});
  }
  /// An item of a WRITE.
  Text number(mlir::Value value);
  /// What cannot be read as a text gives an unknown one.
  Text get(const Symbol &symbol);
  /// Gives `operation` these parts, for each combination of their phrases.
  Text apply(const sdf::Phrase &operation, llvm::ArrayRef<Text> parts);
  Text apply(llvm::StringRef kind, llvm::ArrayRef<Text> parts) {
    return apply({kind.str(), "", 0, {}}, parts);
  }
  Text fit(const Text &text, int64_t length) { return apply({"fit", "", length, {}}, text); }
  /// Its characters, if they are the same in every run.
  std::optional<std::string> getLiteral(const Text &text) const;
  std::string describe(const Text &text) const;

  /// `range` is as in `Variable::substring`.
  Text getSubstring(const Text &text, std::pair<int64_t, int64_t> range);

  // Comparisons.cpp. These give a value, or Opaque where a text is not known.
  Symbol compare(mlir::arith::CmpIPredicate relation, const Text &left, const Text &right);
  /// The integer that `answer` gives for the characters of `text`.
  Symbol inquire(const Text &text, mlir::Type type,
                 llvm::function_ref<int64_t(llvm::StringRef)> answer);
  /// Gives the condition that a text which the host passes equals `literal`. `input` is its name in
  /// `declare`, and `subscripts` select an element if it is an array.
  std::function<mlir::Value(llvm::StringRef input, llvm::StringRef literal,
                            llvm::ArrayRef<mlir::Value> subscripts)>
      isInputEqual;

  /// Gives a new variable its storage. It is blank, unless it is the entry's argument `dummy`. An
  /// array that the host passes needs no `extents`.
  void declare(Object &object, int64_t length, llvm::StringRef dummy = "",
               const Values &extents = {});
  /// Makes it a table of these texts.
  void declareConstant(Object &object, int64_t length, llvm::ArrayRef<llvm::StringRef> values,
                       llvm::ArrayRef<int64_t> shape);
  void assign(const Text &text, const Variable &target);
  /// The contents, whose trailing blanks and excess characters mean nothing.
  Text read(Object &object, const Values &subscripts = {});
  Storage &getStorage(Object &object) { return storages.at(&object); }
  /// The variable, if any, whose contents this container holds a part of.
  Object *findOwner(mlir::Value container);

  PhraseBook &book;

private:
  Text constant(const sdf::Phrase &phrase);
  void store(Storage &storage, const Text &text, const Values &subscripts = {});
  const sdf::Phrase *findInput(const sdf::Phrase &phrase) const;
  Object *addValue(Storage &storage, bool isReal);

  FoldingBuilder &emit;
  Refusals &refusals;
  Path &path;
  Memory &memory;
  ErrorExits &errorExits;
  std::map<Object *, Storage> storages;
};

} // namespace graupel::frontend

#endif
