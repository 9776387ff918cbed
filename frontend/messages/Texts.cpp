#include "frontend/messages/Texts.h"

#include "frontend/memory/Memory.h"
#include "frontend/messages/ErrorExits.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using sdf::Phrase;

// A text beyond these limits counts as unknown.
static constexpr size_t kMostCombinations = 1024;
static constexpr size_t kMostValues = 12;
/// How often a loop is lifted again because it makes new phrases out of a variable's own.
static constexpr unsigned kMostRetries = 4;

unsigned PhraseBook::add(const Phrase &phrase) {
  size_t number = llvm::find(phrases, phrase) - phrases.begin();
  if (number == phrases.size())
    phrases.push_back(phrase);
  return number;
}

static bool isValue(const Phrase &phrase) {
  return phrase.kind == "integer" || phrase.kind == "logical" || phrase.kind == "real";
}

bool frontend::isMessage(const Phrase &phrase) {
  if (phrase.kind == "write" || llvm::any_of(phrase.parts, isMessage))
    return true;
  return (phrase.kind.empty() || phrase.kind == "unknown") &&
         !StringRef(phrase.text).trim().empty();
}

bool frontend::isExact(const Phrase &phrase) {
  return phrase.kind != "unknown" && llvm::all_of(phrase.parts, isExact);
}

static std::string spell(const Phrase &phrase) {
  if (isValue(phrase) || phrase.kind == "argument")
    return "...";
  if (phrase.kind == "write")
    return llvm::join(llvm::map_range(phrase.parts, frontend::describe), " ");
  return phrase.parts.empty() ? phrase.text : llvm::join(llvm::map_range(phrase.parts, spell), "");
}

std::string frontend::describe(const Phrase &phrase) {
  return StringRef(spell(phrase)).trim().str();
}

unsigned frontend::countValues(const Phrase &phrase, bool ofReals) {
  unsigned count = isValue(phrase) && (phrase.kind == "real") == ofReals ? phrase.number + 1 : 0;
  for (const Phrase &part : phrase.parts)
    count = std::max(count, countValues(part, ofReals));
  return count;
}

static void renumber(Phrase &phrase, size_t integers, size_t reals) {
  if (isValue(phrase))
    phrase.number += phrase.kind == "real" ? reals : integers;
  for (Phrase &part : phrase.parts)
    renumber(part, integers, reals);
}

/// Works out an operation on literal parts.
static Phrase fold(Phrase phrase) {
  bool fitsToDummy = phrase.kind == "fit" && !phrase.text.empty();
  if (phrase.kind == "fit" || phrase.kind == "unknown") {
    const Phrase &part = phrase.parts.front();
    if (std::tie(part.kind, part.text, part.number) ==
            std::tie(phrase.kind, phrase.text, phrase.number) ||
        (fitsToDummy && part.kind == "argument" && part.text == phrase.text))
      return part;
  }
  if (fitsToDummy || phrase.kind == "write" || phrase.kind == "unknown" ||
      llvm::any_of(phrase.parts, [](const Phrase &part) { return !part.kind.empty(); }))
    return phrase;
  std::string text = spell(phrase);
  size_t length = phrase.kind == "fit" ? phrase.number : text.size();
  if (phrase.kind == "trim" || phrase.kind == "adjustr")
    text = StringRef(text).rtrim(' ').str();
  if (phrase.kind == "adjustl")
    text = StringRef(text).ltrim(' ').str();
  if (phrase.kind == "adjustr")
    text.insert(0, length - text.size(), ' ');
  if (phrase.kind != "trim")
    text.resize(length, ' ');
  return {"", text, 0, {}};
}

Text Texts::constant(const Phrase &phrase) {
  unsigned number = book.add(phrase);
  return {{number}, emit.number(emit.getI32Type(), number), {}, {}};
}

Text Texts::number(Value value) {
  Type type = value.getType();
  bool isReal = isa<FloatType>(type);
  StringRef sort = type.isInteger(1) ? "logical" : "integer";
  Text text = constant(
      {isReal ? "real" : sort.str(), type.isF64() || type.isInteger(64) ? "8" : "4", 0, {}});
  if (isReal)
    text.reals.push_back(emit.convert(value, emit.getF64Type()));
  else
    text.integers.push_back(emit.convert(value, emit.getI64Type()));
  return text;
}

/// The text that has `replace(number)` in place of each phrase of `text`.
static Text mapPhrases(FoldingBuilder &emit, const Text &text,
                       function_ref<unsigned(unsigned)> replace) {
  SmallVector<unsigned, 1> images = llvm::map_to_vector<1>(text.phrases, replace);
  if (images == text.phrases)
    return text;
  Text result{{}, {}, text.integers, text.reals};
  for (auto [number, image] : llvm::zip(text.phrases, images)) {
    Value chosen = emit.number(emit.getI32Type(), image);
    result.selector = result.selector
                          ? emit.select(emit.compare(arith::CmpIPredicate::eq, text.selector,
                                                     emit.number(emit.getI32Type(), number)),
                                        chosen, result.selector)
                          : chosen;
    if (!llvm::is_contained(result.phrases, image))
      result.phrases.push_back(image);
  }
  return result;
}

Text Texts::apply(const Phrase &operation, ArrayRef<Text> parts) {
  Text result;
  SmallVector<std::pair<Phrase, Value>> choices = {{operation, emit.boolean(true)}};
  for (const Text &part : parts) {
    if (choices.size() * part.phrases.size() > kMostCombinations)
      return unknown();
    for (const auto &[begun, condition] : std::exchange(choices, {}))
      for (unsigned number : part.phrases) {
        Phrase longer = begun;
        renumber(longer.parts.emplace_back(book[number]), result.integers.size(),
                 result.reals.size());
        Value holds = emit.compare(arith::CmpIPredicate::eq, part.selector,
                                   emit.number(emit.getI32Type(), number));
        choices.emplace_back(longer, emit.pure<arith::AndIOp>(holds, condition));
      }
    result.integers.append(part.integers);
    result.reals.append(part.reals);
  }
  if (result.integers.size() + result.reals.size() > kMostValues)
    return unknown(choices.size() == 1 ? frontend::describe(choices.front().first) : "...");

  for (const auto &[phrase, condition] : choices) {
    Text chosen = constant(fold(phrase));
    result.selector = result.selector ? emit.select(condition, chosen.selector, result.selector)
                                      : chosen.selector;
    if (!llvm::is_contained(result.phrases, chosen.phrases.front()))
      result.phrases.push_back(chosen.phrases.front());
  }
  return result;
}

std::optional<std::string> Texts::getLiteral(const Text &text) const {
  const Phrase &first = book[text.phrases.front()];
  return text.phrases.size() == 1 && first.kind.empty() ? std::optional(first.text) : std::nullopt;
}

std::string Texts::describe(const Text &text) const {
  return text.phrases.size() == 1 ? frontend::describe(book[text.phrases.front()]) : "...";
}

Text Texts::getSubstring(const Text &text, std::pair<int64_t, int64_t> range) {
  if (range.first == 1)
    return fit(text, range.second);
  return mapPhrases(emit, text, [&](unsigned number) {
    const Phrase &whole = book[number];
    if (range.first == 0 || !whole.kind.empty())
      return unknown().phrases.front();
    return book.add({"", StringRef(whole.text).slice(range.first - 1, range.second).str(), 0, {}});
  });
}

void Texts::declareConstant(Object &object, int64_t length, ArrayRef<StringRef> values,
                            ArrayRef<int64_t> shape) {
  Storage &storage = storages[&object];
  SmallVector<int32_t> numbers;
  for (StringRef value : values) {
    unsigned number = book.add({"", value.rtrim(' ').str(), 0, {}});
    numbers.push_back(static_cast<int32_t>(number));
    storage.phrases.insert(number);
  }
  storage.selector = memory.newObject(Object::Kind::Numeric, "tmp");
  storage.selector->element = emit.getI32Type();
  storage.selector->container = emit.table(object.name, emit.getI32TensorAttr(numbers), shape);
  storage.length = length;
}

void Texts::declare(Object &object, int64_t length, StringRef dummy, const Values &extents) {
  Storage &storage = storages[&object];
  storage.selector = memory.allocate(object.name, emit.getI32Type(), extents).object;
  storage.selector->argument = !dummy.empty();
  storage.length = length;
  storage.dummy = dummy;
  storage.created = path.tick();
  if (!extents.empty())
    storage.phrases.insert(literal("").phrases.front());
  else
    store(storage, dummy.empty() ? literal("") : constant({"argument", dummy.str(), 0, {}}));
}

/// It is declared beside the selector, and so has the variable's lifetime.
Object *Texts::addValue(Storage &storage, bool isReal) {
  Object &selector = *storage.selector;
  SmallVector<Object *, 0> &values = isReal ? storage.reals : storage.integers;
  OpBuilder::InsertionGuard restore(emit);
  emit.setInsertionPoint(selector.container.getDefiningOp());
  std::string name =
      selector.name + (isReal ? "%real" : "%integer") + std::to_string(values.size());
  Object *value =
      memory.allocate(name, isReal ? Type(emit.getF64Type()) : emit.getI64Type(), {}).object;
  value->argument = selector.argument;
  value->selector = &selector;
  errorExits.noteSibling(*value, selector);
  return values.emplace_back(value);
}

void Texts::store(Storage &storage, const Text &given, const Values &subscripts) {
  bool isDerived = given.phrases.size() > 1;
  Text text = mapPhrases(emit, given, [&](unsigned number) {
    Phrase phrase = book[number];
    if (phrase.kind.empty())
      phrase.text = StringRef(phrase.text).rtrim(' ').str();
    number = book.add(phrase);
    bool isEndless =
        isDerived && storage.retries >= kMostRetries && !storage.phrases.contains(number);
    // An element of an array has no room for numbers.
    bool losesNumbers =
        !subscripts.empty() && countValues(phrase, false) + countValues(phrase, true) > 0;
    return isEndless || losesNumbers ? unknown().phrases.front() : number;
  });
  // An earlier read in a loop around this statement has not reckoned with a new phrase.
  if (storage.phrases.set_union(text.phrases) && path.retryLoops(storage.created, storage.lastRead))
    storage.retries += isDerived ? 1 : 0;

  memory.write(text.selector, viewAll(emit, storage.selector, subscripts), subscripts);
  if (!subscripts.empty())
    return;
  for (bool isReal : {false, true})
    for (auto [place, value] : llvm::enumerate(isReal ? text.reals : text.integers)) {
      SmallVector<Object *, 0> &values = isReal ? storage.reals : storage.integers;
      Object *object = place < values.size() ? values[place] : addValue(storage, isReal);
      memory.write(value, viewAll(emit, object));
    }
}

void Texts::assign(const Text &text, const Variable &target) {
  Object &object = *target.object;
  object.written = true;
  if (!object.objection.empty()) {
    refusals.add(object.objection);
    return;
  }
  Storage &storage = getStorage(object);
  Values subscripts = locate(emit, target.view, {});
  if (storage.selector->isScalar && !subscripts.empty()) {
    refusals.add(
        "'" + object.name +
        "' is an array of texts that the host passes, and is assigned to; return one text");
    return;
  }
  if (target.substring)
    store(storage, unknown(describe(text)), subscripts);
  else
    store(storage,
          target.length > 0 && target.length != storage.length ? fit(text, target.length) : text,
          subscripts);
  if (llvm::any_of(text.phrases, [&](unsigned number) { return isMessage(book[number]); }))
    errorExits.noteMessage();
}

Text Texts::read(Object &object, const Values &subscripts) {
  Storage &storage = getStorage(object);
  object.read = true;
  Text text;
  text.selector = memory.read(viewAll(emit, storage.selector, subscripts), subscripts);
  if (std::optional<int64_t> known = getConstant(text.selector)) {
    text.phrases.push_back(*known);
  } else {
    text.phrases.assign(storage.phrases.begin(), storage.phrases.end());
    storage.lastRead = path.tick();
  }
  for (unsigned number : text.phrases)
    for (bool isReal : {false, true})
      for (Values &values = isReal ? text.reals : text.integers;
           values.size() < countValues(book[number], isReal);)
        values.push_back(memory.read(
            viewAll(emit, (isReal ? storage.reals : storage.integers)[values.size()], {})));
  return text;
}

Text Texts::get(const Symbol &symbol) {
  if (const auto *text = std::get_if<Text>(&symbol))
    return *text;
  const auto *variable = std::get_if<Variable>(&symbol);
  if (!variable || variable->object->kind != Object::Kind::Character || variable->getRank() > 0)
    return unknown();
  const Storage &storage = getStorage(*variable->object);
  Values subscripts = locate(emit, variable->view, {});
  if (storage.selector->isScalar && !subscripts.empty()) {
    Text text = unknown();
    variable->object->read = true;
    if (!variable->substring && (variable->length == 0 || variable->length == storage.length))
      text.element = {storage.dummy, subscripts};
    return text;
  }
  Text text = read(*variable->object, subscripts);
  if (storage.length > 0)
    text = fit(text, storage.length);
  else if (!storage.dummy.empty())
    text = apply({"fit", storage.dummy, 0, {}}, text);
  else if (variable->length == 0)
    text = apply("unknown", text);
  if (variable->substring)
    text = getSubstring(text, *variable->substring);
  return variable->length > 0 ? fit(text, variable->length) : text;
}

Object *Texts::findOwner(Value container) {
  auto holds = [&](Object *part) { return part->container == container; };
  Object *owner = nullptr;
  for (auto &[object, storage] : storages)
    if (holds(storage.selector) || llvm::any_of(storage.integers, holds) ||
        llvm::any_of(storage.reals, holds))
      // An older one has been rolled back, and its container's address taken over.
      if (!owner || getStorage(*owner).created < storage.created)
        owner = object;
  return owner;
}
