#include "codegen/library/BaselineWrapper.h"

#include "codegen/library/FortranLinks.h"
#include "codegen/library/FortranParts.h"
#include "codegen/library/FortranResults.h"
#include "runtime/guest/kernel.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace graupel;

// {0} the USE of C's kinds, {1} further USEs, {2} the type of a value, {3} the count,
// {4} declarations, {5} statements, {6} and {7} FortranLinks' declarations and procedures.
static constexpr const char *kWrapper = R"(module @graupel_baseline@
  {0}
{1}  implicit none
  {2}
{6}contains
recursive subroutine @graupel_wrapper@(@worker@, @values@) bind(c, name="graupel_kernel_run")
  type(@c_ptr@), value :: @worker@
  type(@graupel_value@), intent(in) :: @values@({3})
{4}{5}end subroutine
{7}end module
)";

// Threads share the source's module variables, so initialisers run under a lock, and only
// when their arguments have changed. Zeros make an unlocked mutex.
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
  @changed@ = .not. @!allocated@(@last@)
  if (.not. @changed@) @changed@ = @!size@(@given@) /= @!size@(@last@)
  if (.not. @changed@) @changed@ = @!any@(@given@ /= @last@)
  if (@changed@) then
    @last@ = @given@
{1}  end if
  call @unlock@(@mutex@)
)";

static constexpr const char *kReply = R"(  interface
    subroutine @fail@(@worker@, @message@, @number@) bind(c, name="graupel_rt_fail_with_text")
      import
      type(@c_ptr@), value :: @worker@
      character(kind=@c_char@) :: @message@(*)
      integer(@c_int32_t@), value :: @number@
    end subroutine
    subroutine @give@(@worker@, @reply@, @number@) bind(c, name="graupel_rt_reply")
      import
      type(@c_ptr@), value :: @worker@
      integer(@c_int64_t@) :: @reply@(*)
      integer(@c_int32_t@), value :: @number@
    end subroutine
  end interface
  integer(@c_int64_t@), allocatable :: @reply@(:)
  logical :: @raised@
)";

// {0} the text, {1} whether it has been given a value, {2} its tag, {3} kVerbatimText, {4} its
// length in words, {5} whether it is a message.
static constexpr const char *kReplyText = R"(  if (@!allocated@({0})) then
    if ({1}) @reply@ = [@reply@, @!int@([{2}, {3}, {4}, 0], @c_int64_t@), @!transfer@({0} // @!repeat@(" ", 8*{4}), @reply@, {4})]
    if (@raised@ .and. {5}) call @fail@(@worker@, {0}, @!len_trim@({0}))
  end if
)";

// {0} a number.
static constexpr const char *kPrivateAddress = R"(  interface
    function graupel_private_{0}() bind(c)
      import
      type(@c_funptr@) :: graupel_private_{0}
    end function
  end interface
  procedure(@interface_{0}@), pointer :: @private_{0}@
)";

// {0} a number, {1} the procedure, {2} blanks up to column 72.
static constexpr const char *kPrivateAccess = R"(      function graupel_private_{0}() bind(c)
      use iso_c_binding, only: graupel_address => c_funloc
      use iso_c_binding, only: graupel_pointer => c_funptr
      type(graupel_pointer) graupel_private_{0}
      graupel_private_{0} = graupel_address({2}&
     &{1})
      end function
)";

namespace {
class WrapperWriter {
public:
  explicit WrapperWriter(const Signature &signature);
  std::string write();

private:
  std::string declareProcedure(const sdf::SourceProcedure &procedure, std::string &before);
  std::string reply();
  std::string rebuild(const sdf::SourceDummy &dummy, StringRef procedure, std::string &before,
                      std::string &after);
  std::string provide(const sdf::SourceDummy &dummy, const std::string &actual,
                      const sdf::Parent &storage, std::optional<size_t> flat, unsigned skipped);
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
      arguments(signature, text, /*assignsVariables=*/true) {}

/// Returns the name to call.
std::string WrapperWriter::declareProcedure(const sdf::SourceProcedure &procedure,
                                            std::string &before) {
  auto all = signature.procedures();
  size_t position = find(all, &procedure) - all.begin();
  if (!procedure.privateAt.empty()) {
    declarations += arguments.interface(procedure, formatv("@interface_{0}@", position).str());
    declarations += formatv(kPrivateAddress, position);
    before += formatv("  call @c_f_procpointer@(graupel_private_{0}(), @private_{0}@)\n", position);
    return formatv("@private_{0}@", position);
  }
  std::string local = formatv("@procedure_{0}@", position);
  if (!procedure.module.empty()) {
    uses += formatv("  use {0}, only: {1} => {2}\n", procedure.module, local, procedure.name);
    return local;
  }
  if (procedure.label.empty())
    local = procedure.name;
  declarations += arguments.interface(procedure, local);
  return local;
}

std::string WrapperWriter::findInquiry(const sdf::SourceDummy &dummy, StringRef path,
                                       StringRef inquiry, int64_t dimension, StringRef otherwise) {
  for (const sdf::Part &part : dummy.parts)
    if (part.path == path && part.inquiry == inquiry && part.dimension == dimension)
      return text.dummy(signature.indexOf(part));
  return otherwise.str();
}

/// Allocates a variable or component, with the extents that follow the first `skipped` of an
/// argument. Other threads may be using a module variable, so that stays where it is if it can.
std::string WrapperWriter::provide(const sdf::SourceDummy &dummy, const std::string &actual,
                                   const sdf::Parent &storage, std::optional<size_t> flat,
                                   unsigned skipped) {
  std::string variable = actual + storage.path;
  std::string exists =
      storage.holder.empty() ? ".true." : findInquiry(dummy, storage.path, "present", 0, ".true.");
  std::string differs = ".not. " + exists;
  SmallVector<std::string> bounds;
  for (int64_t dimension = 1; dimension <= storage.rank; ++dimension) {
    std::string lower = findInquiry(dummy, storage.path, "lbound", dimension, "1");
    std::string size =
        flat ? formatv("@!size@({0}, {1})", text.dummy(*flat), skipped + dimension).str() : "0";
    bounds.push_back(formatv("{0}:{0} + {1} - 1", lower, size));
    differs += formatv(" .or. @!size@({0}, {1}) /= {2} .or. @!lbound@({0}, {1}) /= {3}", variable,
                       dimension, size, lower);
  }
  return formatv("  if (@!{0}@({1})) then\n    if ({2}) deallocate({1})\n  end if\n"
                 "  if ({3} .and. .not. @!{0}@({1})) allocate({1}{4})\n",
                 storage.holder == "pointer" ? "associated" : "allocated", variable, differs,
                 exists, bounds.empty() ? "" : "(" + join(bounds, ", ") + ")");
}

/// Makes the actual argument for a dummy from its parts. A null pointer counts as absent.
std::string WrapperWriter::rebuild(const sdf::SourceDummy &dummy, StringRef procedure,
                                   std::string &before, std::string &after) {
  std::optional<size_t> whole = arguments.findWhole(dummy);
  std::string actual = formatv("@actual_{0}|{1}@", dummy.name, procedure);
  bool isVariable = !dummy.owner.empty();
  bool isPassedAsIs =
      whole && !isVariable && arguments.holder(dummy).empty() && !dummy.parts.front().kind;
  StringRef holder = arguments.holder(dummy).empty() ? "allocatable" : arguments.holder(dummy);
  if (isVariable) {
    actual = arguments.name(dummy);
  } else if (isPassedAsIs) {
    actual = text.dummy(*whole);
  } else {
    bool isText = dummy.type == "character";
    unsigned rank = whole ? signature.dummies[*whole].rank : dummy.rank;
    declarations +=
        formatv("  {0}, {1} :: {2}{3}\n",
                isText && dummy.length == 0 ? "character(len=512)" : arguments.type(dummy),
                holder == "pointer" ? "pointer" : "allocatable, target", actual,
                FortranText::assumedShape(rank));
    if (holder == "pointer")
      before += formatv("  nullify({0})\n", actual);
    auto part = find_if(dummy.parts, [](const sdf::Part &each) { return each.isElemental(); });
    auto flat = part == dummy.parts.end() ? std::nullopt : std::optional(signature.indexOf(*part));
    if (arguments.holder(dummy).empty())
      before += provide(dummy, actual, {"", "", rank}, flat,
                        flat ? signature.dummies[*flat].rank - rank : 0);
    if (isText)
      before += formatv("  {0} = \"\"\n", actual);
  }

  // Those with elements come first, since only they tell the extents of an array of records.
  SmallVector<const sdf::Part *> parts;
  for (bool isElemental : {true, false})
    for (const sdf::Part &part : dummy.parts)
      if (part.isElemental() == isElemental)
        parts.push_back(&part);
  StringSet<> provided;
  std::string assignments, releases;
  for (const sdf::Part *part : parts) {
    size_t index = signature.indexOf(*part);
    const std::string &flat = text.dummy(index);
    unsigned rank = signature.dummies[index].rank;
    std::string exists = ".true.";
    for (const sdf::Parent &parent : part->parents) {
      rank -= part->isElemental() ? parent.rank : 0;
      if (parent.holder.empty())
        continue;
      if (provided.insert(parent.path).second) {
        if (parent.holder == "pointer" && !isVariable)
          before += formatv("  if ({0}) nullify({1})\n", exists, actual + parent.path);
        before += formatv("  if ({0}) then\n{1}  end if\n", exists,
                          provide(dummy, actual, parent,
                                  part->isElemental() ? std::optional(index) : std::nullopt, rank));
        if (parent.holder == "pointer" && !isVariable)
          releases.insert(
              0, formatv("  if ({0}) then\n    if (@!associated@({1})) deallocate({1})\n  end if\n",
                         exists, actual + parent.path));
      }
      exists += " .and. " + findInquiry(dummy, parent.path, "present", 0, ".true.");
    }
    if (!part->isElemental() || (isPassedAsIs && part->path.empty()))
      continue;
    std::string reached = exists;
    if (!part->holder.empty())
      exists += " .and. " + findInquiry(dummy, part->path, "present", 0, ".true.");
    FortranPart access(signature, *part, actual);
    if (part->holder == "pointer" && !access.needsCopy()) {
      SmallVector<std::string> bounds;
      for (unsigned dimension = 1; dimension <= rank; ++dimension)
        bounds.push_back(findInquiry(dummy, part->path, "lbound", dimension, "1") + ":");
      before += formatv(
          "  if ({0}) then\n    {1}{2} => {3}\n  else if ({4}) then\n    nullify({1})\n  end if\n",
          exists, actual + part->path, rank > 0 ? "(" + join(bounds, ", ") + ")" : "", flat,
          reached);
      continue;
    }
    if (!part->holder.empty())
      before += formatv("  if ({0}) then\n{1}  end if\n", reached,
                        provide(dummy, actual, {part->path, part->holder, rank}, index, 0));
    if (part->inquiry == "equals" && provided.insert("=" + part->path).second)
      before += formatv("  if ({0}) then\n    {1}\n  end if\n", exists, access.clearText(flat));
    assignments += formatv("  if ({0}) then\n    {1}\n  end if\n", exists, access.copyFrom(flat));
    if (signature.dummies[index].intent != GRAUPEL_IN)
      after += formatv("  if ({0} .and. {1}) then\n    {2}\n  end if\n",
                       findInquiry(dummy, "", "present", 0, ".true."), exists,
                       access.copyTo(flat, /*allocates=*/false));
  }
  before += assignments;
  after += releases;
  if (dummy.optional)
    before += formatv("  if (.not. {0}) {1}({2})\n", findInquiry(dummy, "", "present", 0, ".true."),
                      isPassedAsIs ? "nullify" : "deallocate", actual);
  return actual;
}

std::string WrapperWriter::call(const sdf::SourceProcedure &procedure) {
  std::string before;
  std::string after;
  std::string variables;
  std::string callee = declareProcedure(procedure, before);
  SmallVector<std::string> actuals;
  for (const sdf::SourceDummy &dummy : procedure.dummies)
    if (dummy.owner.empty())
      actuals.push_back(rebuild(dummy, procedure.name, before, after));
    else
      rebuild(dummy, procedure.name, variables, after);
  if (!variables.empty() && &procedure == &signature.source.entry)
    variables = "  call @lock@(@mutex@)\n" + variables + "  call @unlock@(@mutex@)\n";
  return formatv("{0}{1}  call {2}({3})\n{4}", variables, before, callee, join(actuals, ", "),
                 after);
}

/// Hands the entry's texts to the generated module, and fails where the library would.
std::string WrapperWriter::reply() {
  ArrayRef<sdf::SourceResult> results = signature.source.results;
  const sdf::SourceProcedure &entry = signature.source.entry;
  if (results.empty())
    return "";
  declarations += kReply;
  std::string statements = "  allocate(@reply@(0))\n  @raised@ = .false.\n";
  int64_t texts = 0;
  for (const sdf::SourceResult &result : results) {
    texts += result.dummy.empty() ? 0 : 1;
    if (result.isCode)
      statements += formatv("  if (@!associated@({0})) @raised@ = @raised@ .or. {0} /= 0\n",
                            text.dummy(signature.indexOf({result.argument, "", "", "", 0})));
  }
  for (const sdf::SourceResult &result : results)
    for (const sdf::SourceDummy &dummy : entry.dummies) {
      if (dummy.name != result.dummy)
        continue;
      std::string actual = formatv("@actual_{0}|{1}@", dummy.name, entry.name);
      bool mayBeBlanked =
          any_of(result.phrases, [](auto &numbered) { return numbered.phrase == sdf::Phrase(); });
      std::string isMessage = actual + " /= \"\"";
      statements += formatv(kReplyText, actual, mayBeBlanked ? ".true." : isMessage, result.tag,
                            kVerbatimText, ((GRAUPEL_REPLY_VALUES - 1) / texts) - 4,
                            isMessage + " .and. " + actual +
                                " /= " + FortranArguments::quote(dummy.text.value_or("")));
    }
  return statements + "  call @give@(@worker@, @reply@, @!size@(@reply@))\n";
}

std::string WrapperWriter::write() {
  FortranLinks links(signature, arguments);
  std::string statements = links.attach;
  declarations += FortranPart::declareIndices(signature);
  for (auto [index, dummy] : enumerate(signature.dummies)) {
    declarations += formatv("  {0}, pointer{1} :: {2}{3}\n", FortranText::type(dummy.type),
                            dummy.rank > 0 ? ", contiguous" : "", text.dummy(index),
                            FortranText::assumedShape(dummy.rank));
    std::string shape = formatv(", @values@({0})%extent(1:{1})", index + 1, dummy.rank);
    statements += formatv("  call @c_f_pointer@(@values@({0})%data, {1}{2})\n", index + 1,
                          text.dummy(index), dummy.rank > 0 ? shape : "");
  }
  std::string collect;
  for (auto [index, dummy] : enumerate(signature.dummies))
    if (dummy.flags & GRAUPEL_FROM_INIT)
      collect += formatv("  @given@ = [@given@, @!transfer@({0}, @given@)]\n", text.dummy(index));
  std::string inits;
  for (const sdf::SourceProcedure &init : signature.source.inits)
    inits += init.onlyOnHost ? "" : call(init);
  const sdf::SourceProcedure &entry = signature.source.entry;
  if (!inits.empty() || entry.arguments().size() < entry.dummies.size())
    declarations += kLock;
  if (!inits.empty())
    statements += formatv(kInitialize, collect, inits);
  statements += call(entry);
  statements += reply();
  return text.finish(
      formatv(kWrapper,
              FortranText::useC({"c_char", "c_double", "c_f_pointer", "c_f_procpointer", "c_float",
                                 "c_funptr", "c_int32_t", "c_int64_t", "c_null_ptr", "c_ptr"}),
              links.uses + uses + arguments.uses(), FortranText::valueType(),
              signature.dummies.size(), declarations, statements, links.declarations,
              links.procedures)
          .str());
}

Expected<std::string> graupel::writeBaselineWrapper(const Signature &signature) {
  return WrapperWriter(signature).write();
}

std::string graupel::writePrivateAccess(const Signature &signature, size_t position) {
  size_t width = formatv("      graupel_private_{0} = graupel_address(", position).str().size();
  return formatv(kPrivateAccess, position, signature.procedures()[position]->name,
                 std::string(72 - width, ' '));
}
