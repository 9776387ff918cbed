#include "codegen/library/FortranLinks.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace graupel;

// One of the flags is 1. A binding label may be any constant expression, so no preprocessor is
// needed. Another compiler stops at the division by zero.
static constexpr const char *kCommon = R"(
  ! PRIVATE variables are reached by the names that the linker knows them by.
  integer, parameter :: @gnu@ = @!min@(1, @!index@(@compiler_version@(), "GCC"))
  integer, parameter :: @flang@ = @!min@(1, @!index@(@compiler_version@(), "flang version"))
  integer, parameter :: @intel@ = @!min@(1, @!index@(@compiler_version@(), "Intel"))
  ! For any other compiler, make the variables PROTECTED or PUBLIC, or pass --module-state=library.
  integer, parameter :: @graupel_cannot_reach_private_variables_with_this_compiler@ = 1/(@gnu@ + @flang@ + @intel@)
  character(len=*), parameter :: @lead@ = @!repeat@("__", @gnu@) // @!repeat@("_QM", @flang@)
  character(len=*), parameter :: @infix@ = @!repeat@("_MOD_", @gnu@) // @!repeat@("E", @flang@) // @!repeat@("_mp_", @intel@)
  character(len=*), parameter :: @tail@ = @!repeat@("_", @intel@)
  abstract interface
    subroutine @symbol@() bind(c)
    end subroutine
  end interface
  interface
    pure subroutine @c_once@(@control@, @routine@) bind(c, name="pthread_once")
      import
      integer(@c_int32_t@), intent(in) :: @control@
      type(@c_funptr@), value :: @routine@
    end subroutine
  end interface
  integer(@c_int32_t@), save :: @attached@ = 0
)";

// {0} the statements. A PURE entry cannot set the pointers itself.
static constexpr const char *kAttach = R"(
  subroutine @attach@() bind(c, name="")
    type(@c_funptr@) :: @address@
{0}  end subroutine
)";

// {0} names the variable, {1} the pointer. Without `address`, gfortran would put a relocation in
// read-only data.
static constexpr const char *kLink = R"(    @address@ = @c_funloc@(@symbol_{0}@)
    call @c_f_pointer@(@!transfer@(@address@, @c_null_ptr@), {1})
)";

// {0} a number, {1} the statement that attaches, {2} the value.
static constexpr const char *kSpecification = R"(
  pure function @extent_{0}@() result(@answer@)
    integer(@c_int64_t@) :: @answer@
{1}    @answer@ = {2}
  end function
)";

/// Returns the type's name.
std::string FortranLinks::declareType(const std::string &key,
                                      ArrayRef<sdf::Declaration> components) {
  std::string lines;
  for (const sdf::Declaration &component : components) {
    bool isDerived = component.type == "type" || component.type == "class";
    lines += FortranText::declare(
        component, isDerived ? declareType(key + "%" + component.name, component.components) : "");
  }
  std::string name = "@layout_" + key + "@";
  declarations += formatv("  type :: {0}\n{1}  end type\n", name, lines);
  return name;
}

FortranLinks::FortranLinks(const Signature &signature, const FortranArguments &arguments)
    : signature(signature) {
  std::string statements;
  for (const sdf::SourceDummy &dummy : signature.source.entry.dummies) {
    if (!arguments.isLinked(dummy) || !dummy.storage)
      continue;
    for (const sdf::Part &part : dummy.parts)
      linked.insert(signature.indexOf(part));
    std::string key = dummy.name + "|" + dummy.owner;
    sdf::Declaration value = *dummy.storage;
    value.name = "value";
    std::string type = declareType(key, value);
    declarations +=
        formatv("  type({0}), pointer, save :: {1}\n  procedure(@symbol@), bind(c, name={2}) :: "
                "@symbol_{3}@\n",
                type, FortranArguments::link(dummy),
                dummy.label.empty() ? formatv(R"(@lead@ // "{0}" // @infix@ // "{1}" // @tail@)",
                                              dummy.owner, dummy.name)
                                          .str()
                                    : "\"" + dummy.label + "\"",
                key);
    statements += formatv(kLink, key, FortranArguments::link(dummy));
  }
  if (statements.empty())
    return;
  uses = "  " + FortranText::useC({"c_f_pointer", "c_funloc", "c_funptr"}) +
         "\n  use, intrinsic :: iso_fortran_env, only: @=compiler_version@\n";
  declarations = kCommon + declarations;
  procedures = formatv(kAttach, statements);
  attach = "    call @c_once@(@attached@, @c_funloc@(@attach@))\n";
}

std::string FortranLinks::specify(size_t index, const std::string &value) {
  if (!linked.contains(index))
    return value;
  auto [entry, isNew] = specified.try_emplace(value, specified.size() + 1);
  if (isNew)
    procedures += formatv(kSpecification, entry->second, attach, value);
  std::string call = formatv("@extent_{0}@()", entry->second);
  return signature.dummies[index].type == GRAUPEL_I64 ? call : "@!int@(" + call + ")";
}
