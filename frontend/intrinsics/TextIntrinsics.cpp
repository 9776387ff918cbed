#include "frontend/intrinsics/TextIntrinsics.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol TextIntrinsics::getLength(Value text) {
  const Symbol &symbol = operands.get(text);
  if (const auto *value = std::get_if<Text>(&symbol))
    return texts.inquire(*value, emit.getIndexType(),
                         [](StringRef known) { return static_cast<int64_t>(known.size()); });
  if (const auto *variable = std::get_if<Variable>(&symbol); variable && variable->length > 0)
    return emit.index(variable->length);
  return Opaque{"the length of this text is known only at run time; declare it with a constant"};
}

void TextIntrinsics::findLastNonBlank(fir::IterWhileOp search) {
  auto characters = dyn_cast<fir::ConvertOp>(search.getBody()->front());
  if (!characters || !isa<fir::CharacterType>(hlfir::getFortranElementType(characters.getType())) ||
      search.getNumResults() != 2) {
    refusals.add("this statement is not supported; write it with DO loops and numeric assignments");
    return;
  }
  Symbol last = texts.inquire(get(characters.getValue()), emit.getIndexType(), [](StringRef text) {
    return static_cast<int64_t>(text.rtrim(' ').size()) - 1;
  });
  const auto *position = std::get_if<Value>(&last);
  operands.set(search.getResult(0),
               position ? Symbol(emit.compare(arith::CmpIPredicate::slt, *position, emit.index(0)))
                        : last);
  operands.set(search.getResult(1), last);
}

std::optional<Symbol> TextIntrinsics::evaluate(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Symbol>>(op)
      .Case([&](hlfir::CharTrimOp trim) {
        Text text = get(trim.getChr());
        Text trimmed = texts.apply("trim", text);
        trimmed.element = text.element;
        return trimmed;
      })
      .Case([&](hlfir::SetLengthOp resize) {
        Text text = get(resize.getString());
        std::optional<int64_t> length = getConstant(resize.getLength());
        return length > 0 ? texts.fit(text, *length) : texts.apply("unknown", text);
      })
      .Case([&](hlfir::ConcatOp join) {
        return texts.apply("join", llvm::map_to_vector<0>(join.getStrings(),
                                                          [&](Value part) { return get(part); }));
      })
      .Case([&](hlfir::CmpCharOp test) {
        Text left = get(test.getLchr());
        return texts.compare(test.getPredicate(), left, get(test.getRchr()));
      })
      .Case([&](hlfir::GetLengthOp query) { return getLength(query.getExpr()); })
      .Case([&](hlfir::IndexOp search) -> Symbol {
        std::optional<std::string> part = texts.getLiteral(get(search.getSubstr()));
        if (!part || search.getBack())
          return Opaque{"INDEX must search forwards for a constant; use an INTEGER or LOGICAL"};
        // StringRef::npos + 1 is 0.
        return texts.inquire(get(search.getStr()), search.getType(), [&](StringRef text) {
          return static_cast<int64_t>(text.find(*part) + 1);
        });
      })
      .Case([](fir::BoxEleSizeOp) {
        return Opaque{"the size of an element is not available; use a constant"};
      })
      .Default(std::nullopt);
}
