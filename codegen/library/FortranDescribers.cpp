#include "codegen/library/FortranDescribers.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace mlir;
using namespace graupel;
using llvm::formatv;

// {0} the procedure, {1} the type, {2} the shape, {3} the intrinsics, {4} the statements,
// {5} the prefix.
static constexpr const char *kDescribe = R"(
  {5} subroutine {0}(@value@, @x@)
    use, intrinsic :: iso_c_binding, only: @=c_loc@
{3}    type(@graupel_value@), intent(out) :: @value@
    {1}, target :: @x@{2}
{4}  end subroutine
)";

std::string graupel::describerName(graupel_type type, unsigned rank) {
  static constexpr std::array kNames = {"f64", "f32", "i32", "i64", "logical"};
  return formatv("@describe_{0}_{1}@", kNames[type], rank);
}

/// Fortran 2008 cannot ask for a stride, but can subtract the addresses of neighbours.
static std::string describer(graupel_type type, unsigned rank, bool isPure) {
  auto address = [&](unsigned stepped) {
    SmallVector<StringRef> subscripts(rank, "1");
    if (stepped < rank)
      subscripts[stepped] = "2";
    return "@c_loc@(@x@(" + llvm::join(subscripts, ",") + "))";
  };
  std::string body = "    @value@%data = @c_loc@(@x@)\n";
  if (rank > 0) {
    body = "    integer(@c_int64_t@) :: @first@\n    @value@%data = @c_null_ptr@\n";
    for (unsigned d = 1; d <= rank; ++d)
      body += formatv("    @value@%extent({0}) = size(@x@, {0}, @c_int64_t@)\n"
                      "    @value@%stride({0}) = 1\n",
                      d);
    body += formatv("    if (size(@x@, kind=@c_int64_t@) == 0) return\n"
                    "    @value@%data = {0}\n"
                    "    @first@ = transfer(@value@%data, 0_@c_int64_t@)\n",
                    address(rank));
    for (unsigned d = 0; d < rank; ++d)
      body += formatv("    if (@value@%extent({0}) > 1) @value@%stride({0}) = "
                      "(transfer({1}, @first@) - @first@) / {2}\n",
                      d + 1, address(d), elementBytes(type));
  }
  return formatv(kDescribe, describerName(type, rank),
                 FortranText::type(type) + (isPure ? ", intent(in)" : ""),
                 FortranText::assumedShape(rank),
                 rank > 0 ? "    intrinsic :: size, transfer\n" : "", body,
                 isPure ? "recursive pure" : "recursive");
}

std::string graupel::writeDescribers(const Signature &signature) {
  std::set<std::pair<graupel_type, unsigned>> kinds;
  for (const Dummy &dummy : signature.dummies)
    kinds.emplace(dummy.type, dummy.rank);
  for (const sdf::SourceDummy &dummy : signature.source.entry.dummies)
    for (const sdf::Part &part : dummy.parts)
      if (!part.parents.empty())
        kinds.emplace(signature.dummies[signature.indexOf(part)].type, 0);
  std::string describers;
  for (auto [type, rank] : kinds)
    describers += describer(type, rank, signature.source.entry.pure);
  return describers;
}
