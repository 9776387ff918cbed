#include "codegen/library/BaselineWrapper.h"

#include "codegen/library/FortranArguments.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace graupel;

// {0} the USE of C's kinds, {1} further USEs, {2} the type of a value, {3} the count,
// {4} declarations, {5} statements.
static constexpr const char *kWrapper =
    R"(recursive subroutine @graupel_wrapper@(@worker@, @values@) bind(c, name="graupel_kernel_run")
  {0}
{1}  implicit none
  {2}
  type(@c_ptr@), value :: @worker@
  type(@graupel_value@), intent(in) :: @values@({3})
{4}{5}end subroutine
)";

// Threads share the source's module variables, so the initialiser runs under a lock, and only
// when its arguments have changed. Zeros make an unlocked mutex.
static constexpr const char *kLock = R"(  interface
    subroutine @lock@(@mutex@) bind(c, name="pthread_mutex_lock")
      import
      integer(@c_int64_t@) :: @mutex@(*)
    end subroutine
    subroutine @unlock@(@mutex@) bind(c, name="pthread_mutex_unlock")
      import
      integer(@c_int64_t@) :: @mutex@(*)
    end subroutine
  end interface
  integer(@c_int64_t@), save :: @mutex@(16) = 0
  character, allocatable, save :: @last@(:)
  character, allocatable :: @given@(:)
  logical :: @changed@
)";

// {0} statements that collect the arguments' bytes, {1} the call.
static constexpr const char *kInitialize = R"(  allocate(@given@(0))
{0}  call @lock@(@mutex@)
  @changed@ = .not. allocated(@last@)
  if (.not. @changed@) @changed@ = size(@given@) /= size(@last@)
  if (.not. @changed@) @changed@ = any(@given@ /= @last@)
  if (@changed@) then
    @last@ = @given@
{1}  end if
  call @unlock@(@mutex@)
)";

static constexpr const char *kFail = R"(  interface
    subroutine @fail@(@worker@, @message@, @iteration@) bind(c, name="graupel_rt_fail")
      import
      type(@c_ptr@), value :: @worker@
      character(kind=@c_char@) :: @message@(*)
      integer(@c_int64_t@), value :: @iteration@
    end subroutine
  end interface
)";

namespace {
class WrapperWriter {
public:
  explicit WrapperWriter(const Signature &signature);
  std::string write();

private:
  void declareProcedure(const sdf::SourceProcedure &procedure);
  std::string rebuild(const sdf::SourceDummy &dummy, bool isInit, std::string &before,
                      std::string &after);
  std::string call(const sdf::SourceProcedure &procedure);
  std::string findInquiry(const sdf::SourceDummy &dummy, StringRef path, StringRef inquiry,
                          int64_t dimension, StringRef otherwise);

  const Signature &signature;
  FortranText text;
  FortranArguments arguments;
  std::string uses;
  std::string declarations;
};
} // namespace

WrapperWriter::WrapperWriter(const Signature &signature)
    : signature(signature), text(signature, {signature.source.entry.module}),
      arguments(signature, text) {}

/// An external procedure needs an interface if it has assumed-shape or optional arguments.
void WrapperWriter::declareProcedure(const sdf::SourceProcedure &procedure) {
  if (!procedure.module.empty()) {
    uses += formatv("  use {0}, only: {1}\n", procedure.module, procedure.name);
    return;
  }
  declarations += formatv("  interface\n    subroutine {0}({1})\n      import\n", procedure.name,
                          arguments.list(procedure));
  for (const sdf::SourceDummy &dummy : procedure.dummies) {
    std::string attributes = dummy.optional ? ", optional" : "";
    std::string shape;
    if (std::optional<size_t> whole = arguments.findWhole(dummy)) {
      const Dummy &flat = signature.dummies[*whole];
      shape = flat.extents.empty() ? FortranText::assumedShape(flat.rank) : "(*)";
      if (!dummy.parts.front().holder.empty())
        attributes += ", " + dummy.parts.front().holder;
    }
    declarations += formatv("      {0}{1}{2} :: {3}{4}\n", arguments.type(dummy), attributes,
                            dummy.byValue ? ", value" : "",
                            arguments.name(dummy, &procedure != &signature.source.entry), shape);
  }
  declarations += "    end subroutine\n  end interface\n";
}

std::string WrapperWriter::findInquiry(const sdf::SourceDummy &dummy, StringRef path,
                                       StringRef inquiry, int64_t dimension, StringRef otherwise) {
  for (const sdf::Part &part : dummy.parts)
    if (part.path == path && part.inquiry == inquiry && part.dimension == dimension)
      return text.dummy(signature.indexOf(part));
  return otherwise.str();
}

/// Makes the actual argument for a dummy from its parts. A null pointer counts as absent.
std::string WrapperWriter::rebuild(const sdf::SourceDummy &dummy, bool isInit, std::string &before,
                                   std::string &after) {
  std::optional<size_t> whole = arguments.findWhole(dummy);
  std::string actual = (isInit ? "@init_" : "@actual_") + dummy.name + "@";
  if (whole && dummy.parts.front().holder.empty()) {
    actual = text.dummy(*whole);
  } else if (whole) {
    declarations +=
        formatv("  {0}, {1} :: {2}{3}\n", arguments.type(dummy), dummy.parts.front().holder, actual,
                FortranText::assumedShape(signature.dummies[*whole].rank));
  } else {
    bool isText = dummy.type == "character";
    declarations +=
        formatv("  {0}, allocatable, target :: {1}\n",
                isText && dummy.length == 0 ? "character(len=512)" : arguments.type(dummy), actual);
    before += formatv(isText ? "  allocate({0})\n  {0} = \"\"\n" : "  allocate({0})\n", actual);
  }

  for (const sdf::Part &part : dummy.parts) {
    if (!part.inquiry.empty() || (part.path.empty() && part.holder.empty()))
      continue;
    size_t index = signature.indexOf(part);
    const std::string &flat = text.dummy(index);
    std::string variable = actual + part.path;
    SmallVector<std::string> bounds;
    for (unsigned dimension = 1; dimension <= signature.dummies[index].rank; ++dimension)
      bounds.push_back(formatv(part.holder == "pointer" ? "{0}:" : "{0}:{0} + size({1}, {2}) - 1",
                               findInquiry(dummy, part.path, "lbound", dimension, "1"), flat,
                               dimension));
    std::string shaped = bounds.empty() ? variable : variable + "(" + join(bounds, ", ") + ")";
    std::string exists =
        part.holder.empty() ? ".true." : findInquiry(dummy, part.path, "present", 0, ".true.");
    if (part.holder == "pointer") {
      before += formatv("  nullify({0})\n  if ({1}) {2} => {3}\n", variable, exists, shaped, flat);
      continue;
    }
    if (!part.holder.empty())
      before += formatv("  if ({0}) allocate({1})\n", exists, shaped);
    before += formatv("  if ({0}) {1} = {2}\n", exists, variable, flat);
    if (signature.dummies[index].intent != GRAUPEL_IN)
      after += formatv("  if ({0}) {1} = {2}\n",
                       findInquiry(dummy, "", "present", 0, ".true.") + " .and. " + exists, flat,
                       variable);
  }
  if (dummy.optional)
    before += formatv("  if (.not. {0}) {1}({2})\n", findInquiry(dummy, "", "present", 0, ".true."),
                      whole ? "nullify" : "deallocate", actual);
  return actual;
}

std::string WrapperWriter::call(const sdf::SourceProcedure &procedure) {
  bool isInit = &procedure != &signature.source.entry;
  declareProcedure(procedure);
  std::string before;
  std::string after;
  SmallVector<std::string> actuals;
  for (const sdf::SourceDummy &dummy : procedure.dummies) {
    actuals.push_back(rebuild(dummy, isInit, before, after));
    if (!isInit && any_of(signature.source.errors,
                          [&](const sdf::SourceError &error) { return error.dummy == dummy.name; }))
      after += formatv("  if (allocated({0})) then\n    if ({0} /= \"\") call @fail@(@worker@, "
                       "\"the kernel gave an error message\" // char(0), "
                       "-huge(0_@c_int64_t@) - 1)\n  end if\n",
                       actuals.back());
  }
  return formatv("{0}  call {1}({2})\n{3}", before, procedure.name, join(actuals, ", "), after);
}

std::string WrapperWriter::write() {
  std::string statements;
  for (auto [index, dummy] : enumerate(signature.dummies)) {
    declarations += formatv("  {0}, pointer{1} :: {2}{3}\n", FortranText::type(dummy.type),
                            dummy.rank > 0 ? ", contiguous" : "", text.dummy(index),
                            FortranText::assumedShape(dummy.rank));
    std::string shape = formatv(", @values@({0})%extent(1:{1})", index + 1, dummy.rank);
    statements += formatv("  call @c_f_pointer@(@values@({0})%data, {1}{2})\n", index + 1,
                          text.dummy(index), dummy.rank > 0 ? shape : "");
  }
  if (signature.source.init) {
    std::string collect;
    for (auto [index, dummy] : enumerate(signature.dummies))
      if (dummy.flags & GRAUPEL_FROM_INIT)
        collect += formatv("  @given@ = [@given@, transfer({0}, @given@)]\n", text.dummy(index));
    declarations += kLock;
    statements += formatv(kInitialize, collect, call(*signature.source.init));
  }
  if (!signature.source.errors.empty())
    declarations += kFail;
  statements += call(signature.source.entry);
  return text.finish(formatv(kWrapper,
                             FortranText::useC({"c_char", "c_double", "c_f_pointer", "c_float",
                                                "c_int32_t", "c_int64_t", "c_ptr"}),
                             uses + arguments.useTypes(), FortranText::valueType(),
                             signature.dummies.size(), declarations, statements)
                         .str());
}

std::string graupel::writeBaselineWrapper(const Signature &signature) {
  return WrapperWriter(signature).write();
}
