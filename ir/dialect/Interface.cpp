#include "ir/dialect/Interface.h"

using namespace mlir;
using namespace graupel::sdf;

static constexpr StringLiteral kInterfaceAttr = "sdf.interface";

// Each structure is a dictionary. These list its keys once, for reading and for writing.
static void listFields(auto &io, Parent &parent) {
  io("path", parent.path);
  io("holder", parent.holder);
  io("rank", parent.rank);
}

static void listFields(auto &io, Declaration &declaration) {
  io("name", declaration.name);
  io("type", declaration.type);
  io("derived", declaration.derived);
  io("module", declaration.module);
  io("components", declaration.components);
  io("attributes", declaration.attributes);
  io("shape", declaration.shape);
}

static void listFields(auto &io, Part &part) {
  io("argument", part.argument);
  io("path", part.path);
  io("holder", part.holder);
  io("inquiry", part.inquiry);
  io("dimension", part.dimension);
  io("text", part.text);
  io("kind", part.kind);
  io("parents", part.parents);
}

static void listFields(auto &io, SourceDummy &dummy) {
  io("name", dummy.name);
  io("intent", dummy.intent);
  io("type", dummy.type);
  io("module", dummy.module);
  io("length", dummy.length);
  io("optional", dummy.optional);
  io("value", dummy.byValue);
  io("class", dummy.polymorphic);
  io("rank", dummy.rank);
  io("explicit_shape", dummy.isExplicitShape);
  io("holder", dummy.holder);
  io("owner", dummy.owner);
  io("protected", dummy.isProtected);
  io("private", dummy.isPrivate);
  io("steady", dummy.isSteady);
  io("storage", dummy.storage);
  io("label", dummy.label);
  io("parts", dummy.parts);
  io("text", dummy.text);
  io("number", dummy.number);
}

static void listFields(auto &io, SourceProcedure &procedure) {
  io("name", procedure.name);
  io("module", procedure.module);
  io("dummies", procedure.dummies);
  io("pure", procedure.pure);
  io("elemental", procedure.elemental);
  io("label", procedure.label);
  io("private_at", procedure.privateAt);
  io("only_on_host", procedure.onlyOnHost);
  io("prototype", procedure.prototype);
}

static void listFields(auto &io, Phrase &phrase) {
  io("kind", phrase.kind);
  io("text", phrase.text);
  io("number", phrase.number);
  io("parts", phrase.parts);
}

static void listFields(auto &io, NumberedPhrase &entry) {
  io("number", entry.number);
  io("phrase", entry.phrase);
}

static void listFields(auto &io, SourceResult &result) {
  io("tag", result.tag);
  io("dummy", result.dummy);
  io("argument", result.argument);
  io("code", result.isCode);
  io("phrases", result.phrases);
}

static void listFields(auto &io, SourceError &error) {
  io("message", error.message);
  io("dummy", error.dummy);
  io("codes", error.codes);
}

static void listFields(auto &io, Interface &interface) {
  // Older files have at most one initialiser, under a key of its own.
  std::optional<SourceProcedure> only;
  io("init", only);
  if (only)
    interface.inits.push_back(*only);
  io("inits", interface.inits);
  io("entry", interface.entry);
  io("results", interface.results);
  io("errors", interface.errors);
}

namespace {
using Codes = std::map<std::string, int64_t>;

/// Leaves out the fields that have their default values.
struct Writer {
  Builder builder;
  NamedAttrList fields;

  Attribute encode(std::string &text) { return builder.getStringAttr(text); }
  Attribute encode(int64_t &number) { return builder.getI64IntegerAttr(number); }
  Attribute encode(bool &) { return builder.getUnitAttr(); }
  template <typename T>
  Attribute encode(std::optional<T> &value) {
    return value ? encode(*value) : Attribute();
  }
  template <typename T>
  Attribute encode(std::vector<T> &list) {
    return builder.getArrayAttr(llvm::map_to_vector(list, [&](T &item) { return encode(item); }));
  }
  Attribute encode(Codes &codes) {
    NamedAttrList entries;
    for (auto &[name, code] : codes)
      entries.append(name, encode(code));
    return entries.getDictionary(builder.getContext());
  }
  Attribute encode(auto &structure) {
    Writer inner{builder, {}};
    listFields(inner, structure);
    return inner.fields.getDictionary(builder.getContext());
  }

  template <typename T>
  void operator()(StringRef key, T &value) {
    bool isDefault = false;
    if constexpr (requires { value.empty(); })
      isDefault = value.empty();
    else if constexpr (requires { !value; })
      isDefault = !value;
    if (!isDefault)
      fields.append(key, encode(value));
  }
};

struct Reader {
  DictionaryAttr fields;
  bool valid = true;

  template <typename Attr>
  Attr expect(Attribute attribute) {
    valid &= isa<Attr>(attribute);
    return dyn_cast<Attr>(attribute);
  }
  void decode(Attribute attribute, std::string &text) {
    if (auto value = expect<StringAttr>(attribute))
      text = value.str();
  }
  void decode(Attribute attribute, int64_t &number) {
    if (auto value = expect<IntegerAttr>(attribute))
      number = value.getValue().trySExtValue().value_or(0);
  }
  void decode(Attribute attribute, bool &flag) { flag = bool(expect<UnitAttr>(attribute)); }
  template <typename T>
  void decode(Attribute attribute, std::optional<T> &value) {
    decode(attribute, value.emplace());
  }
  template <typename T>
  void decode(Attribute attribute, std::vector<T> &list) {
    if (auto items = expect<ArrayAttr>(attribute))
      for (Attribute item : items)
        decode(item, list.emplace_back());
  }
  void decode(Attribute attribute, Codes &codes) {
    if (auto entries = expect<DictionaryAttr>(attribute))
      for (NamedAttribute entry : entries)
        decode(entry.getValue(), codes[entry.getName().str()]);
  }
  void decode(Attribute attribute, auto &structure) {
    Reader inner{expect<DictionaryAttr>(attribute)};
    if (inner.fields)
      listFields(inner, structure);
    valid &= inner.valid;
  }

  void operator()(StringRef key, auto &value) {
    if (Attribute attribute = fields.get(key))
      decode(attribute, value);
  }
};
} // namespace

std::optional<Interface> Interface::read(ProgramOp program) {
  Interface interface;
  Reader reader;
  if (Attribute attribute = program->getAttr(kInterfaceAttr))
    reader.decode(attribute, interface);
  else
    for (unsigned index = 0; index < program.getNumArguments(); ++index) {
      SourceDummy &dummy = interface.entry.dummies.emplace_back();
      dummy.name = dummy.parts.emplace_back().argument = program.getArgumentName(index);
    }
  interface.entry.name = program.getSymName();
  interface.entry.module = program.getFortranModule().value_or("");
  return reader.valid ? std::optional(interface) : std::nullopt;
}

void Interface::attach(ProgramOp program) const {
  auto isPlain = [](const SourceDummy &dummy) {
    return dummy.type.empty() && !dummy.optional && !dummy.byValue && dummy.owner.empty() &&
           dummy.parts.size() == 1 && dummy.parts.front().holder.empty() &&
           dummy.parts.front().kind == 0;
  };
  if (inits.empty() && !entry.pure && !entry.elemental && entry.label.empty() &&
      entry.privateAt.empty() && llvm::all_of(entry.dummies, isPlain))
    return;
  Interface copy = *this;
  program->setAttr(kInterfaceAttr, Writer{Builder(program.getContext()), {}}.encode(copy));
}
