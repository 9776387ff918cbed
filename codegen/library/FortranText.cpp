#include "codegen/library/FortranText.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace graupel;

FortranText::FortranText(const Signature &signature, ArrayRef<StringRef> taken)
    : library(signature.library) {
  for (StringRef name : taken)
    used.insert(name.lower());
  used.insert(StringRef(signature.entry).lower());
  for (const Dummy &dummy : signature.dummies)
    dummies.push_back(used.insert(StringRef(dummy.name).lower()).second ? dummy.name : "");
  for (auto [name, dummy] : zip(dummies, signature.dummies))
    if (name.empty())
      name = claim(dummy.name);
  for (const sdf::SourceProcedure *procedure : signature.procedures()) {
    used.insert(StringRef(procedure->name).lower());
    used.insert(procedure->module);
    if (procedure->prototype)
      for (const sdf::Declaration &dummy : *procedure->prototype) {
        used.insert(dummy.name);
        used.insert(dummy.module);
      }
    for (const sdf::SourceDummy &dummy : procedure->dummies) {
      used.insert(dummy.name);
      used.insert(dummy.module);
      used.insert(dummy.owner);
    }
  }
  theirs = used;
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

std::string FortranText::declare(const sdf::Declaration &variable, StringRef derived) {
  std::string line = variable.type + (derived.empty() ? "" : "(" + derived.str() + ")");
  for (const std::string &attribute : variable.attributes)
    line += ", " + attribute;
  return "    " + line + " :: " + variable.name + variable.shape + "\n";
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

/// Breaks after a comma or else at a blank, outside character constants. Where there is neither,
/// it breaks anywhere, which free form allows if the next line starts with an ampersand.
static void appendContinued(std::string &out, StringRef line) {
  constexpr size_t kWidth = 98;
  std::string continued(line.size() - line.ltrim().size() + 4, ' ');
  std::string indent;
  bool isFixed = line.ltrim().starts_with("!") || line.starts_with("#");
  bool isQuoted = false;
  while (indent.size() + line.size() > kWidth && !isFixed) {
    size_t room = kWidth - indent.size() - 2;
    size_t blank = 0, comma = 0;
    for (size_t at = line.find_first_not_of(' '); at < room; ++at) {
      isQuoted ^= line[at] == '"';
      if (!isQuoted && line[at] == ' ' && line.drop_front(at) != " &")
        (line[at - 1] == ',' ? comma : blank) = at;
    }
    size_t end = comma > 0 ? comma : blank;
    out += indent + line.take_front(end > 0 ? end : room).str() + (end > 0 ? " &\n" : "&\n");
    line = line.drop_front(end > 0 ? end + 1 : room);
    indent = end > 0 ? continued : continued + "&";
    isQuoted &= end == 0;
  }
  out += (indent + line + "\n").str();
}

std::string FortranText::finish(StringRef text) {
  std::string resolved;
  std::set<std::string> hidden;
  bool isName = true;
  for (StringRef part : split(text, '@')) {
    isName = !isName;
    StringRef wanted = part;
    bool isIntrinsic = isName && wanted.consume_front("!");
    if (!isName || (isIntrinsic && !theirs.contains(wanted))) {
      resolved += wanted;
      continue;
    }
    bool isImport = wanted.consume_front("=");
    std::string &name = ours[isImport ? wanted : part];
    if (name.empty())
      name = claim(wanted.split('|').first);
    if (isIntrinsic)
      hidden.insert(wanted.str());
    resolved += isImport && name != wanted ? (name + " => " + wanted).str() : name;
  }

  // Only a USE statement can rename an intrinsic, so they pass through a module.
  std::string use;
  if (!hidden.empty()) {
    std::string module = claim(library + "_intrinsics");
    auto renames = map_range(hidden, [&](auto &name) { return ours["!" + name] + " => " + name; });
    use = formatv("  use {0}, only: {1}\n", module, join(renames, ", "));
    resolved.insert(
        resolved.starts_with("!") ? resolved.find('\n') + 1 : 0,
        formatv("module {0}\n  intrinsic :: {1}\nend module\n\n", module, join(hidden, ", ")));
  }
  resolved.replace(resolved.find(kIntrinsics), kIntrinsics.size(), use);
  std::string out;
  for (StringRef line : split(StringRef(resolved).rtrim(), '\n'))
    appendContinued(out, line);
  return out;
}
