#include "codegen/library/FortranResults.h"

#include "runtime/guest/kernel.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace graupel;

// {0} NAME.
static constexpr const char *kInterface =
    R"(    pure subroutine @c_reply@(@handle@, @reply@) bind(c, name="{0}_graupel_reply")
      import
      type(@c_ptr@), value :: @handle@
      integer(@c_int64_t@), intent(out) :: @reply@(*)
    end subroutine
)";

// {0} the cases.
static constexpr const char *kFields = R"(    @at@ = 1
    do
      select case (@reply@(@at@))
{0}      case default
        exit
      end select
    end do
)";

// {0} the tag, {1} the entry's texts, {2} the temporaries, {3} the cases, {4} kVerbatimText.
static constexpr const char *kBuilder = R"(
  ! The field holds the number of a phrase, the counts of its integers and reals, and those.
  recursive pure subroutine @build_text_{0}@(@field@, @text@, {1})
    integer(@c_int64_t@), intent(in) :: @field@(*)
    character(len=:), allocatable, intent(out) :: @text@
    character(len=*), intent(in), optional :: {1}
{2}    select case (@field@(1))
{3}    case ({4})
      @text@ = @!transfer@(@field@(4:3 + @field@(2)), @!repeat@(" ", 8*@field@(2)))
    end select
  end subroutine
)";

/// The builder's own name for a CHARACTER argument of the entry.
static std::string given(StringRef dummy) { return ("@given_" + dummy + "@").str(); }

namespace {
/// Evaluates phrases in one procedure.
class PhraseWriter {
public:
  /// The statements that assign the phrase to `@text@`.
  std::string write(const sdf::Phrase &phrase) {
    temporaries = 0;
    std::string value = evaluate(phrase);
    return std::exchange(statements, "") + "      @text@ = " + value + "\n";
  }

  std::string declare() const {
    std::string lines = writes ? "    character(len=2048) :: @buffer@\n    integer :: @io@\n" : "";
    for (unsigned number = 1; number <= mostTemporaries; ++number)
      lines += formatv("    character(len=:), allocatable :: @part_{0}@\n", number);
    return lines;
  }

private:
  std::string keep(StringRef value) {
    mostTemporaries = std::max(mostTemporaries, ++temporaries);
    statements += formatv("      @part_{0}@ = {1}\n", temporaries, value);
    return formatv("@part_{0}@", temporaries);
  }

  /// Returns an expression, which may need more `statements` before it.
  std::string evaluate(const sdf::Phrase &phrase) {
    const std::string &kind = phrase.kind;
    bool isWide = phrase.text == "8";
    if (kind == "argument")
      return given(phrase.text);
    if (kind == "logical")
      return formatv("@field@({0}) /= 0", 4 + phrase.number);
    if (kind == "integer")
      return formatv("@!int@(@field@({0}), @c_int{1}_t@)", 4 + phrase.number, isWide ? 64 : 32);
    if (kind == "real")
      return formatv("@!real@(@!transfer@(@field@({0} + @field@(2)), 0.0_@c_double@), @c_{1}@)",
                     4 + phrase.number, isWide ? "double" : "float");

    auto parts =
        map_to_vector(phrase.parts, [&](const sdf::Phrase &part) { return evaluate(part); });
    if (kind == "write") {
      writes = true;
      statements += formatv("      @buffer@ = \"\"\n      write (@buffer@, {0}, iostat=@io@) {1}\n",
                            phrase.text.empty() ? "*" : FortranArguments::quote(phrase.text),
                            join(parts, ", "));
      return keep("@!trim@(@buffer@)");
    }
    if (parts.empty())
      return FortranArguments::quote(phrase.text);
    std::string whole = join(parts, " // ");
    if (kind == "fit") {
      std::string length = phrase.text.empty() ? std::to_string(phrase.number)
                                               : "@!len@(" + given(phrase.text) + ")";
      return keep(whole + " // @!repeat@(\" \", " + length + ")") + "(1:" + length + ")";
    }
    return kind == "join" || kind == "unknown" ? whole : "@!" + kind + "@(" + whole + ")";
  }

  std::string statements;
  unsigned temporaries = 0, mostTemporaries = 0;
  bool writes = false;
};
} // namespace

FortranResults::FortranResults(const Signature &signature, const FortranArguments &arguments) {
  const sdf::SourceProcedure &entry = signature.source.entry;
  statements = arguments.setResults(entry);
  if (signature.source.results.empty())
    return;
  interfaces = formatv(kInterface, signature.library);
  locals = formatv("    integer(@c_int64_t@) :: @reply@({0}), @at@\n", int{GRAUPEL_REPLY_VALUES});
  SmallVector<std::string> texts;
  for (const sdf::SourceDummy &dummy : entry.dummies)
    if (dummy.type == "character" && dummy.rank == 0)
      texts.push_back(dummy.name);

  // A phrase may refer to any text as it came in, so all are built before the first is assigned.
  std::string cases;
  for (const sdf::SourceResult &result : signature.source.results)
    for (const sdf::SourceDummy &dummy : entry.dummies) {
      for (const sdf::Part &part : dummy.parts)
        if (part.argument == result.argument) {
          size_t index = signature.indexOf(part);
          std::string assignment = formatv("{0} = @!int@(@reply@(@at@ + 1), @c_int{1}_t@)",
                                           arguments.spell(index, entry),
                                           signature.dummies[index].type == GRAUPEL_I64 ? 64 : 32);
          cases += formatv("      case ({0})\n    {1}        @at@ = @at@ + 2\n", result.tag,
                           arguments.ifExists(dummy, part, assignment, "continue"));
        }
      if (dummy.name != result.dummy)
        continue;
      locals += formatv("    character(len=:), allocatable :: @text_{0}@\n", result.tag);
      cases += formatv("      case ({0})\n"
                       "        {1}call @build_text_{0}@(@reply@(@at@ + 1:), @text_{0}@, {2})\n"
                       "        @at@ = @at@ + 4 + @reply@(@at@ + 2) + @reply@(@at@ + 3)\n",
                       result.tag, dummy.optional ? "if (@!present@(" + dummy.name + ")) " : "",
                       join(texts, ", "));
      statements +=
          formatv("    if (@!allocated@(@text_{0}@)) {1} = @text_{0}@\n", result.tag, dummy.name);
      PhraseWriter writer;
      std::string phrases;
      for (const sdf::NumberedPhrase &numbered : result.phrases)
        phrases += formatv("    case ({0})\n{1}", numbered.number, writer.write(numbered.phrase));
      procedures += formatv(kBuilder, result.tag, join(map_range(texts, given), ", "),
                            writer.declare(), phrases, kVerbatimText);
    }
  statements = formatv(kFields, cases).str() + statements;
}
