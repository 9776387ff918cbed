#include "codegen/library/FortranParts.h"

#include "codegen/library/FortranArguments.h"
#include "codegen/library/FortranDescribers.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace graupel;

// {0} the value, {1} the dimension, {2} its extent, {3} the describer of a scalar, {4} the next
// element in that dimension, {5} the bytes of an element.
static constexpr const char *kDimension = R"(
    {0}%extent({1}) = {2}
    {0}%stride({1}) = 1
    if ({0}%extent({1}) > 1) then
      call {3}(@neighbor@, {4})
      {0}%stride({1}) = (@!transfer@(@neighbor@%data, 0_@c_int64_t@) - @!transfer@({0}%data, 0_@c_int64_t@)) / {5}
    end if)";

FortranPart::FortranPart(const Signature &signature, const sdf::Part &part, std::string variable)
    : part(part), index(signature.indexOf(part)), argument(signature.dummies[index]),
      variable(std::move(variable)) {}

bool FortranPart::isInArrayOfRecords() const {
  return any_of(part.parents, [](const sdf::Parent &parent) { return parent.rank > 0; });
}

std::string FortranPart::declareIndices(const Signature &signature) {
  unsigned most = 0;
  for (const sdf::SourceProcedure *procedure : signature.procedures())
    for (const sdf::SourceDummy &dummy : procedure->dummies)
      for (const sdf::Part &part : dummy.parts)
        if (FortranPart access(signature, part, "");
            access.isInArrayOfRecords() || part.inquiry == "equals")
          most = std::max(most, access.argument.rank);
  std::string lines = most > 0 ? "    type(@graupel_value@) :: @neighbor@\n" : "";
  for (unsigned dimension : seq(most))
    lines += formatv("    integer :: @i{0}@\n", dimension + 1);
  return lines;
}

std::string FortranPart::element(ArrayRef<std::string> offsets,
                                 MutableArrayRef<std::string> extents) const {
  std::string designator = variable;
  size_t spelled = 0;
  size_t left = offsets.size();
  auto descend = [&](StringRef path, size_t rank) {
    designator += path.drop_front(std::exchange(spelled, path.size()));
    left -= rank;
    SmallVector<std::string> subscripts;
    for (size_t dimension : seq(rank)) {
      const std::string &offset = offsets[left + dimension];
      subscripts.push_back(formatv("@!lbound@({0}, {1}){2}", designator, dimension + 1,
                                   offset.empty() ? "" : " + " + offset));
      if (!extents.empty())
        extents[left + dimension] = formatv("@!size@({0}, {1})", designator, dimension + 1);
    }
    designator += rank > 0 ? "(" + join(subscripts, ", ") + ")" : "";
  };
  for (const sdf::Parent &parent : part.parents)
    descend(parent.path, parent.rank);
  descend(part.path, left);
  return designator;
}

SmallVector<std::string> FortranPart::getExtents() const {
  SmallVector<std::string> extents(argument.rank);
  element(SmallVector<std::string>(argument.rank), extents);
  return extents;
}

std::string FortranPart::describe(StringRef flat) const {
  return formatv("call {0}(@values@({1}), {2})", describerName(argument.type, argument.rank),
                 index + 1, flat);
}

std::string FortranPart::describeInPlace() const {
  if (!isInArrayOfRecords())
    return describe(variable + part.path);
  std::string value = formatv("@values@({0})", index + 1);
  std::string describer = describerName(argument.type, 0);
  SmallVector<std::string> first(argument.rank);
  std::string lines = formatv("call {0}({1}, {2})", describer, value, element(first));
  for (auto [dimension, extent] : enumerate(getExtents())) {
    SmallVector<std::string> next = first;
    // A compiler refuses a constant subscript beyond the bounds, even where it is not reached.
    next[dimension] = "@!min@(1, " + extent + " - 1)";
    lines += formatv(kDimension, value, dimension + 1, extent, describer, element(next),
                     elementBytes(argument.type));
  }
  return lines;
}

std::string
FortranPart::forEach(StringRef flat,
                     function_ref<std::string(std::string, std::string)> statement) const {
  if (argument.rank == 0)
    return statement(variable + part.path, flat.str());
  SmallVector<std::string> offsets, subscripts, ranges;
  for (unsigned dimension : seq_inclusive(1U, argument.rank)) {
    offsets.push_back(formatv("@i{0}@ - 1", dimension));
    subscripts.push_back(formatv("@i{0}@", dimension));
    ranges.push_back(formatv("@i{0}@ = 1:@!size@({1}, {0})", dimension, flat));
  }
  return formatv("do concurrent ({0})\n      {1}\n    end do", join(reverse(ranges), ", "),
                 statement(element(offsets), (flat + "(" + join(subscripts, ", ") + ")").str()));
}

std::string FortranPart::copyTo(StringRef flat, bool allocates) const {
  auto assign = [&](const std::string &own, const std::string &other) {
    return other + " = " + own +
           (part.inquiry.empty() ? "" : " == " + FortranArguments::quote(part.text));
  };
  if (!isInArrayOfRecords())
    return assign(variable + part.path, flat.str());
  return (allocates
              ? formatv("if (@!allocated@({0})) deallocate({0})\n    allocate({0}({1}))\n    ",
                        flat, join(getExtents(), ", "))
                    .str()
              : "") +
         forEach(flat, assign);
}

std::string FortranPart::copyFrom(StringRef flat) const {
  if (part.inquiry == "equals")
    return forEach(flat, [&](const std::string &own, const std::string &other) {
      return "if (" + other + ") " + own + " = " + FortranArguments::quote(part.text);
    });
  auto assign = [](const std::string &own, const std::string &other) {
    return own + " = " + other;
  };
  return isInArrayOfRecords() ? forEach(flat, assign) : assign(variable + part.path, flat.str());
}

std::string FortranPart::clearText(StringRef flat) const {
  return forEach(flat,
                 [](const std::string &own, const std::string &) { return own + " = @!char@(0)"; });
}
