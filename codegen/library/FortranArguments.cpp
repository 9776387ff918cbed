#include "codegen/library/FortranArguments.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace graupel;

std::optional<size_t> FortranArguments::findWhole(const sdf::SourceDummy &dummy) const {
  for (const sdf::Part &part : dummy.parts)
    if (part.path.empty() && part.inquiry.empty())
      return signature.indexOf(part);
  return std::nullopt;
}

std::string FortranArguments::link(const sdf::SourceDummy &dummy) {
  return "@host_" + dummy.name + "|" + dummy.owner + "@";
}

std::string FortranArguments::name(const sdf::SourceDummy &dummy) const {
  if (!dummy.owner.empty())
    return link(dummy) + (isLinked(dummy) ? "%value" : "");
  std::optional<size_t> whole = findWhole(dummy);
  bool isOfEntry = whole && !(signature.dummies[*whole].flags & GRAUPEL_FROM_INIT);
  return isOfEntry ? text.dummy(*whole) : dummy.name;
}

std::string FortranArguments::list(const sdf::SourceProcedure &procedure) const {
  return join(
      map_range(procedure.arguments(), [&](const sdf::SourceDummy &dummy) { return name(dummy); }),
      ", ");
}

static std::string getTypeName(const sdf::SourceDummy &dummy) {
  return "@type_" + dummy.type + "|" + dummy.module + "@";
}

std::string FortranArguments::uses() const {
  std::set<std::string> lines;
  for (const sdf::SourceProcedure *procedure : signature.procedures())
    for (const sdf::SourceDummy &dummy : procedure->dummies)
      if (!dummy.owner.empty() && !isLinked(dummy))
        lines.insert(
            formatv("  use {0}, only: {1} => {2}\n", dummy.owner, name(dummy), dummy.name));
      else if (!dummy.module.empty())
        lines.insert(
            formatv("  use {0}, only: {1} => {2}\n", dummy.module, getTypeName(dummy), dummy.type));
  return FortranText::kIntrinsics.str() + join(lines, "");
}

std::string FortranArguments::interface(const sdf::SourceProcedure &procedure,
                                        StringRef local) const {
  std::string lines =
      formatv("  interface\n    subroutine {0}({1}){2}\n      import\n", local, list(procedure),
              procedure.label.empty() ? "" : " bind(c, name=\"" + procedure.label + "\")");
  for (const sdf::SourceDummy &dummy : procedure.arguments()) {
    std::string attributes = dummy.optional ? ", optional" : "";
    std::string shape = dummy.isExplicitShape ? "(*)" : FortranText::assumedShape(dummy.rank);
    if (std::optional<size_t> whole = findWhole(dummy)) {
      const Dummy &flat = signature.dummies[*whole];
      shape = flat.extents.empty() ? FortranText::assumedShape(flat.rank) : "(*)";
    }
    if (!holder(dummy).empty())
      attributes += ", " + holder(dummy).str();
    lines += formatv("      {0}{1}{2} :: {3}{4}\n", type(dummy), attributes,
                     dummy.byValue ? ", value" : "", name(dummy), shape);
  }
  return lines + "    end subroutine\n  end interface\n";
}

StringRef FortranArguments::holder(const sdf::SourceDummy &dummy) const {
  return findWhole(dummy) ? dummy.parts.front().holder : dummy.holder;
}

std::string FortranArguments::type(const sdf::SourceDummy &dummy) const {
  if (std::optional<size_t> whole = findWhole(dummy))
    return dummy.parts.front().kind != 0 ? formatv("logical({0})", dummy.parts.front().kind)
                                         : FortranText::type(signature.dummies[*whole].type);
  if (!dummy.module.empty())
    return (dummy.polymorphic ? "class(" : "type(") + getTypeName(dummy) + ")";
  if (dummy.type == "integer")
    return FortranText::type(GRAUPEL_I32);
  return formatv("character(len={0})", dummy.length > 0 ? std::to_string(dummy.length) : "*");
}

std::string FortranArguments::spell(const sdf::SourceDummy &dummy, const sdf::Part &part) const {
  std::string variable = name(dummy) + part.path;
  if (part.inquiry == "lbound")
    return formatv("@!lbound@({0}, {1})", variable, part.dimension);
  if (part.inquiry.empty())
    return variable;
  if (part.inquiry == "equals")
    return "(" + variable + " == " + quote(part.text) + ")";
  StringRef test = part.holder == "pointer" ? "associated" : "allocated";
  return formatv("@!{0}@({1})", part.holder.empty() ? "present" : test, variable);
}

std::string FortranArguments::spell(size_t index, const sdf::SourceProcedure &scope) const {
  for (const sdf::SourceDummy &dummy : scope.dummies)
    for (const sdf::Part &part : dummy.parts)
      if (signature.indexOf(part) == index)
        return spell(dummy, part);
  return saved(index);
}

std::string FortranArguments::ifExists(const sdf::SourceDummy &dummy, const sdf::Part &part,
                                       StringRef statement, StringRef otherwise) const {
  std::string lines = formatv("    {0}\n", statement);
  auto guard = [&](const Twine &condition) {
    lines = formatv("    if ({0}) then\n{1}    else\n    {2}\n    end if\n", condition.str(), lines,
                    otherwise);
  };
  auto guardHeld = [&](StringRef path, StringRef holder) {
    if (!holder.empty())
      guard((holder == "pointer" ? "@!associated@(" : "@!allocated@(") + name(dummy) + path + ")");
  };
  guardHeld(part.path, part.holder);
  // An empty array of records has no element to take a component of.
  auto array = find_if(part.parents, [](const sdf::Parent &parent) { return parent.rank > 0; });
  if (array != part.parents.end() && part.isElemental())
    guard("@!size@(" + name(dummy) + array->path + ") > 0");
  for (const sdf::Parent &parent : reverse(part.parents))
    guardHeld(parent.path, parent.holder);
  if (dummy.optional)
    guard("@!present@(" + name(dummy) + ")");
  return lines;
}

std::string FortranArguments::inquire(const sdf::SourceDummy &dummy, const sdf::Part &part,
                                      StringRef variable) const {
  if (part.inquiry == "present")
    return ifExists(dummy, part, (variable + " = .true.").str(), (variable + " = .false.").str());
  return ifExists(dummy, part, (variable + " = " + spell(dummy, part)).str(),
                  (variable + " = 1").str());
}

std::string FortranArguments::setResults(const sdf::SourceProcedure &procedure) const {
  std::string lines;
  for (const sdf::SourceDummy &dummy : procedure.dummies)
    if (dummy.text || dummy.number)
      lines += formatv("    {0}{1} = {2}\n",
                       dummy.optional ? "if (@!present@(" + dummy.name + ")) " : "", dummy.name,
                       dummy.text ? quote(*dummy.text) : std::to_string(dummy.number.value_or(0)));
  return lines;
}

/// Each piece has a short line of its own, and nothing that FortranText would take for a name.
std::string FortranArguments::quote(StringRef value) {
  constexpr size_t kPiece = 60;
  auto isPlain = [](char c) { return isPrint(c) && !StringRef("@\"\\").contains(c); };
  SmallVector<std::string> pieces;
  while (!value.empty()) {
    StringRef plain = value.take_front(kPiece).take_while(isPlain);
    pieces.push_back(plain.empty() ? formatv("@!char@({0})", unsigned(uint8_t(value.front()))).str()
                                   : ("\"" + plain + "\"").str());
    value = value.drop_front(std::max<size_t>(plain.size(), 1));
  }
  return pieces.empty() ? "\"\"" : "&\n        " + join(pieces, " // &\n        ");
}
