#include "codegen/library/FortranText.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace graupel;

FortranText::FortranText(const Signature &signature, ArrayRef<StringRef> taken) {
  for (StringRef name : taken)
    used.insert(name.lower());
  used.insert(StringRef(signature.entry).lower());
  for (const Dummy &dummy : signature.dummies)
    dummies.push_back(used.insert(StringRef(dummy.name).lower()).second ? dummy.name : "");
  for (auto [name, dummy] : zip(dummies, signature.dummies))
    if (name.empty())
      name = claim(dummy.name);
  for (const sdf::SourceProcedure *procedure : signature.procedures()) {
    used.insert(procedure->name);
    used.insert(procedure->module);
    for (const sdf::SourceDummy &dummy : procedure->dummies) {
      used.insert(dummy.name);
      used.insert(dummy.module);
    }
  }
}

std::string FortranText::claim(StringRef wanted) {
  constexpr size_t kLongestName = 63;
  std::string name = wanted.take_front(kLongestName).str();
  for (unsigned number = 1; !used.insert(StringRef(name).lower()).second; ++number)
    name = (wanted.take_front(kLongestName - 5) + "_" + Twine(number)).str();
  return name;
}

std::string FortranText::type(graupel_type type) {
  static constexpr std::array kTypes = {"real(@c_double@)", "real(@c_float@)",
                                        "integer(@c_int32_t@)", "integer(@c_int64_t@)",
                                        "logical(4)"};
  return kTypes[type];
}

StringRef FortranText::intent(graupel_intent intent) {
  static constexpr std::array kIntents = {"intent(in)", "intent(out)", "intent(inout)"};
  return kIntents[intent];
}

std::string FortranText::assumedShape(unsigned rank) {
  return rank == 0 ? "" : "(" + join(SmallVector<StringRef>(rank, ":"), ",") + ")";
}

std::string FortranText::useC(ArrayRef<StringRef> names) {
  std::string text = "use, intrinsic :: iso_c_binding, only: ";
  ListSeparator comma;
  for (StringRef name : names)
    text += formatv("{0}@={1}@", StringRef(comma), name);
  return text;
}

std::string FortranText::valueType() {
  return formatv(R"(type, bind(c) :: @graupel_value@
    type(@c_ptr@) :: data
    integer(@c_int64_t@) :: extent({0}), stride({0})
  end type)",
                 GRAUPEL_MAX_RANK);
}

/// Breaks at spaces, which no long line has inside a character constant.
static void appendContinued(std::string &out, StringRef line) {
  constexpr size_t kWidth = 98;
  std::string continued(line.size() - line.ltrim().size() + 4, ' ');
  StringRef indent;
  while (indent.size() + line.size() > kWidth && !line.ltrim().starts_with("!")) {
    StringRef fitting = line.take_front(kWidth - indent.size());
    size_t space = fitting.contains(", ") ? fitting.rfind(", ") + 1 : fitting.rfind(' ');
    if (space == StringRef::npos || fitting.take_front(space).trim().empty())
      break;
    out += (indent + line.take_front(space) + " &\n").str();
    line = line.drop_front(space + 1);
    indent = continued;
  }
  out += (indent + line + "\n").str();
}

std::string FortranText::finish(StringRef text) {
  std::string resolved;
  bool isName = true;
  for (StringRef part : split(text, '@')) {
    isName = !isName;
    if (!isName) {
      resolved += part;
      continue;
    }
    StringRef wanted = part;
    bool isImport = wanted.consume_front("=");
    std::string &name = ours[wanted];
    if (name.empty())
      name = claim(wanted);
    resolved += isImport && name != wanted ? (name + " => " + wanted).str() : name;
  }
  std::string out;
  for (StringRef line : split(StringRef(resolved).rtrim(), '\n'))
    appendContinued(out, line);
  return out;
}
