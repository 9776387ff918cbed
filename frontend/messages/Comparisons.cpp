// Questions about texts, which are answered for each phrase that a text may be.
#include "frontend/messages/Texts.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static Opaque objectToText() {
  return {"this text is known only at run time; a CHARACTER input may be tested only with == or /= "
          "against a constant, so use that, an INTEGER or a LOGICAL"};
}

/// The input that `phrase` equals but for trailing blanks, or null.
const sdf::Phrase *Texts::findInput(const sdf::Phrase &phrase) const {
  if (phrase.kind == "argument")
    return &phrase;
  bool isFitted = phrase.kind == "fit" && phrase.text.empty();
  const sdf::Phrase *input =
      isFitted || phrase.kind == "trim" ? findInput(phrase.parts.front()) : nullptr;
  if (!input || !isFitted)
    return input;
  bool isWhole = llvm::any_of(llvm::make_second_range(storages), [&](const Storage &storage) {
    return storage.dummy == input->text && storage.length > 0 && storage.length <= phrase.number;
  });
  return isWhole ? input : nullptr;
}

Symbol Texts::compare(arith::CmpIPredicate relation, const Text &left, const Text &right) {
  bool isEquality = relation == arith::CmpIPredicate::eq || relation == arith::CmpIPredicate::ne;
  // Returns null where the outcome is not known.
  auto compareWithInput = [&](const Text &text, const sdf::Phrase &phrase,
                              const sdf::Phrase &constant) {
    const sdf::Phrase *input = findInput(phrase);
    if (!isEquality || !isInputEqual || !constant.kind.empty() || !(input || text.element))
      return Value();
    StringRef literal = StringRef(constant.text).rtrim(' ');
    Value equal = input ? isInputEqual(input->text, literal, {})
                        : isInputEqual(text.element->first, literal, text.element->second);
    return relation == arith::CmpIPredicate::eq ? equal : emit.negate(equal);
  };
  auto holds = [&](const Text &text, unsigned number) {
    return emit.compare(arith::CmpIPredicate::eq, text.selector,
                        emit.number(emit.getI32Type(), number));
  };

  Value result = emit.boolean(false);
  for (unsigned one : left.phrases)
    for (unsigned other : right.phrases) {
      Value outcome;
      if (book[one].kind.empty() && book[other].kind.empty()) {
        // The shorter is padded with blanks.
        std::string first = book[one].text;
        std::string second = book[other].text;
        first.resize(std::max(first.size(), second.size()), ' ');
        second.resize(first.size(), ' ');
        outcome = emit.compare(relation, emit.index(first.compare(second)), emit.index(0));
      } else {
        outcome = book[one].kind.empty() ? compareWithInput(right, book[other], book[one])
                                         : compareWithInput(left, book[one], book[other]);
      }
      if (!outcome)
        return objectToText();
      Value chosen = emit.pure<arith::AndIOp>(holds(left, one), holds(right, other));
      result = emit.pure<arith::OrIOp>(emit.pure<arith::AndIOp>(chosen, outcome), result);
    }
  return result;
}

Symbol Texts::inquire(const Text &text, Type type, function_ref<int64_t(StringRef)> answer) {
  Value result;
  for (unsigned number : text.phrases) {
    if (!book[number].kind.empty())
      return objectToText();
    Value own = emit.number(type, answer(book[number].text));
    Value holds = emit.compare(arith::CmpIPredicate::eq, text.selector,
                               emit.number(emit.getI32Type(), number));
    result = result ? emit.select(holds, own, result) : own;
  }
  return result;
}
