// NAME_mod.f90: a module in standard Fortran 2008 that stands in for the entry's own.
#include "codegen/library/Bindings.h"
#include "codegen/library/FortranArguments.h"
#include "codegen/library/FortranDescribers.h"
#include "codegen/library/FortranGpu.h"
#include "codegen/library/FortranInitializers.h"
#include "codegen/library/FortranParts.h"
#include "codegen/library/FortranResults.h"
#include "codegen/library/FortranShapes.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace graupel;
using llvm::formatv;

// {0} the mark, {1} NAME, {2} the entry, {3} the USE statements, {4} the type of a value,
// {5} the signature, {6} further declarations, {7} further components, {8} further interfaces,
// {9} kEntry or kPureEntry, {10} kRun, {11} further procedures.
static constexpr const char *kModule = R"(! {0} for lib{1}.so. Do not edit.
module {1}_mod
  {3}
  implicit none
  private
  public :: {2}, @{2}_ctx@, @{2}_reserve@
  public :: @{1}_context@, @{1}_create@, @{1}_destroy@, @{1}_release@, @{1}_error@
{6}
  ! Owns scratch memory and the last error. Until it is created, and after it is destroyed, it
  ! stands for the calling thread's default context.
  type :: @{1}_context@
    private
    type(@c_ptr@) :: handle = @c_null_ptr@
{7}  end type

  {4}

  integer(@c_int64_t@), parameter :: @signature@ = {5}_@c_int64_t@

  interface
    function @c_create@() bind(c, name="{1}_graupel_create")
      import
      type(@c_ptr@) :: @c_create@
    end function
    subroutine @c_destroy@(@handle@) bind(c, name="{1}_graupel_destroy")
      import
      type(@c_ptr@), value :: @handle@
    end subroutine
    subroutine @c_release@(@handle@) bind(c, name="{1}_graupel_release")
      import
      type(@c_ptr@), value :: @handle@
    end subroutine
    function @c_error@(@handle@) bind(c, name="{1}_graupel_error")
      import
      type(@c_ptr@), value :: @handle@
      type(@c_ptr@) :: @c_error@
    end function
    function @c_match@(@handle@, @expected@) bind(c, name="{1}_graupel_match")
      import
      type(@c_ptr@), value :: @handle@
      integer(@c_int64_t@), value :: @expected@
      integer(@c_int32_t@) :: @c_match@
    end function
{8}  end interface

contains

  ! Uses the calling thread's default context, and stops the program if it fails.
{9}
  ! The status is 0, or a graupel_status of {1}.h.
{10}
  recursive subroutine @{1}_create@(@context@, @status@)
    type(@{1}_context@), intent(out) :: @context@
    integer, intent(out), optional :: @status@
    call @set_handle@(@context@, @c_create@(), @status@)
  end subroutine

  recursive subroutine @{1}_destroy@(@context@)
    type(@{1}_context@), intent(inout) :: @context@
    call @c_destroy@(@context@%handle)
    @context@%handle = @c_null_ptr@
  end subroutine

  ! Frees the scratch memory. The context stays usable.
  recursive subroutine @{1}_release@(@context@)
    type(@{1}_context@), intent(in) :: @context@
    call @c_release@(@context@%handle)
  end subroutine

  ! Why the last call failed, or blanks.
  recursive function @{1}_error@(@context@) result(@message@)
    use, intrinsic :: iso_c_binding, only: @=c_char@, @=c_null_char@, @=c_f_pointer@
    type(@{1}_context@), intent(in) :: @context@
    character(len=512) :: @message@
    character(kind=@c_char@), pointer :: @text@(:)
    integer :: @i@
    call @c_f_pointer@(@c_error@(@context@%handle), @text@, [512])
    @message@ = ""
    do @i@ = 1, 512
      if (@text@(@i@) == @c_null_char@) exit
      @message@(@i@:@i@) = @text@(@i@)
    end do
  end function

  recursive subroutine @set_handle@(@context@, @handle@, @status@)
    use, intrinsic :: iso_c_binding, only: @=c_associated@
    intrinsic :: merge, present
    type(@{1}_context@), intent(inout) :: @context@
    type(@c_ptr@), intent(in) :: @handle@
    integer, intent(out), optional :: @status@
    @context@%handle = @handle@
    if (present(@status@)) then
      @status@ = merge(0, 3, @c_associated@(@handle@))
    else if (.not. @c_associated@(@handle@)) then
      error stop "out of memory for a context"
    end if
  end subroutine

  recursive subroutine @fail@(@context@)
    use, intrinsic :: iso_fortran_env, only: @=error_unit@
    intrinsic :: trim
    type(@{1}_context@), intent(in) :: @context@
    character(len=512) :: @message@
    @message@ = @{1}_error@(@context@)
    write (@error_unit@, '(2a,1x,a)') "{2}", ":", trim(@message@)
    flush (@error_unit@)
    error stop 1
  end subroutine
{11}end module
)";

// {0} NAME, {1} the prefix, {2} the entry, {3} the arguments, {4} their declarations, {5} kBody,
// {6} the statements that report the source's errors.
static constexpr const char *kEntry = R"(  {1} subroutine {2}({3})
{4}    type(@{0}_context@) :: @context@
    integer :: @status@
{5}{6}    if (@status@ /= 0) call @fail@(@context@)
  end subroutine
)";

// As kEntry, without {0}.
static constexpr const char *kPureEntry = R"(  {0} subroutine {1}({2})
{3}    integer(@c_int32_t@) :: @status@
{4}{5}    if (@status@ /= 0) call @c_stop@(@!char@(0))
  end subroutine
)";

// {0} NAME.
static constexpr const char *kPureInterfaces =
    R"(    pure subroutine @c_call_pure@(@values@, @number@, @expected@, @status@) bind(c, name="{0}_graupel_call_pure")
      import
      type(@graupel_value@), intent(in) :: @values@(*)
      integer(@c_int32_t@), value :: @number@
      integer(@c_int64_t@), value :: @expected@
      integer(@c_int32_t@), intent(out) :: @status@
    end subroutine
    pure subroutine @c_stop@(@reason@) bind(c, name="{0}_graupel_stop")
      use, intrinsic :: iso_c_binding, only: @=c_char@
      character(kind=@c_char@), intent(in) :: @reason@(*)
    end subroutine
)";

// {0} NAME, {1} an export that takes the arguments.
static constexpr const char *kRunInterface =
    R"(    function @c_{1}@(@handle@, @values@, @number@) bind(c, name="{0}_graupel_{1}")
      import
      type(@c_ptr@), value :: @handle@
      type(@graupel_value@), intent(in) :: @values@(*)
      integer(@c_int32_t@), value :: @number@
      integer(@c_int32_t@) :: @c_{1}@
    end function
)";

// {0} NAME, {1} the procedure, {2} the arguments, {3} their declarations, {4} kBody.
static constexpr const char *kRun = R"(  recursive subroutine @{1}@({2}@context@, @status@)
{3}    type(@{0}_context@), intent(in) :: @context@
    integer, intent(out) :: @status@
{4}  end subroutine
)";

// {0} the number of arguments, {1} the calls that describe them, {2} the call. The entry has
// its own copy, because passing the arrays on would cost as much as all the library's checks.
static constexpr const char *kBody = R"(    type(@graupel_value@) :: @values@({0})
{1}{2})";

// {0} the initialiser, {1} its arguments, {2} their declarations, {3} the statements, {4} NAME.
static constexpr const char *kInit = R"(
  ! Keeps its arguments for the calls to come. Call it outside parallel regions.
  subroutine {0}({1})
{2}{3}    @initialized|{0}@ = .true.
    call @{4}_refresh@()
  end subroutine
)";

// {0} NAME.
static constexpr const char *kRefresh =
    R"(    subroutine @{0}_refresh@() bind(c, name="{0}_graupel_refresh")
    end subroutine
)";

// {0} NAME, {1} the message, {2} the statements.
static constexpr const char *kReport = R"(    if (@status@ == 4) then
      if (@!index@(@{0}_error@(@context@), {1}) == 1) then
{2}        return
      end if
    end if
)";

namespace {

class ModuleWriter {
public:
  explicit ModuleWriter(const Signature &signature)
      : signature(signature), text(signature, {signature.library + "_mod"}),
        arguments(signature, text), gpu(signature, text), results(signature, arguments),
        links(signature, arguments), shapes(signature, arguments, links), natives(signature) {}

  llvm::Expected<std::string> write();

private:
  std::string declarations(const sdf::SourceProcedure &procedure, bool reserving = false);
  std::string declareStandIn(const sdf::SourceDummy &dummy, const sdf::Part &part,
                             const sdf::SourceProcedure &scope);
  std::string state();
  std::string initializer(const sdf::SourceProcedure &init);
  std::string reports();
  std::string describeArguments(std::string &locals, std::string &after);
  std::string body(StringRef action);
  std::string entryProcedure();
  std::string run(StringRef suffix, StringRef action);

  const Signature &signature;
  FortranText text;
  FortranArguments arguments;
  FortranGpu gpu;
  FortranResults results;
  FortranLinks links;
  FortranShapes shapes;
  FortranInitializers natives;
};

} // namespace

/// Explicit shapes come last, after all that they may depend on. A reservation writes nothing.
std::string ModuleWriter::declarations(const sdf::SourceProcedure &procedure, bool reserving) {
  std::array<std::string, 2> lines;
  for (const sdf::SourceDummy &dummy : procedure.arguments()) {
    std::optional<size_t> whole = arguments.findWhole(dummy);
    StringRef holder = arguments.holder(dummy);
    std::string attributes = arguments.type(dummy);
    if (reserving || (whole && holder.empty()))
      attributes +=
          ", " +
          FortranText::intent(reserving ? GRAUPEL_IN : signature.dummies[*whole].intent).str();
    else if (!dummy.intent.empty())
      attributes += ", intent(" + dummy.intent + ")";
    attributes += holder.empty() ? "" : ", " + holder.str();
    attributes += holder == "pointer" ? "" : ", target";
    attributes += dummy.optional ? ", optional" : "";
    // An array of records has the extents that are declared for one of its components.
    std::optional<size_t> shaped = whole;
    for (const sdf::Part &part : dummy.parts)
      if (dummy.isExplicitShape && !signature.dummies[signature.indexOf(part)].extents.empty())
        shaped = signature.indexOf(part);
    bool isExplicit = shaped && !signature.dummies[*shaped].extents.empty();
    std::string shape =
        shaped ? shapes.write(*shaped, procedure) : FortranText::assumedShape(dummy.rank);
    lines[isExplicit ? 1 : 0] +=
        formatv("    {0} :: {1}{2}\n", attributes, arguments.name(dummy), shape);
  }
  return lines[0] + lines[1];
}

/// A local variable for the answer to an inquiry, or for a part that may not exist.
std::string ModuleWriter::declareStandIn(const sdf::SourceDummy &dummy, const sdf::Part &part,
                                         const sdf::SourceProcedure &scope) {
  size_t index = signature.indexOf(part);
  const Dummy &flat = signature.dummies[index];
  if (!dummy.optional && part.holder.empty() && part.parents.empty())
    return "";
  std::string extents = FortranText::assumedShape(flat.rank);
  llvm::replace(extents, ':', '0');
  return formatv("    {0}, target :: @local_{1}@{2}\n", FortranText::type(flat.type), flat.name,
                 !part.path.empty() && part.parents.empty() && !flat.extents.empty()
                     ? shapes.write(index, scope)
                     : extents);
}

std::string ModuleWriter::state() {
  std::string variables;
  for (auto [index, dummy] : llvm::enumerate(signature.dummies))
    if (dummy.flags & GRAUPEL_FROM_INIT)
      variables += formatv("  {0}{1}, target, save :: {2}{3}\n", FortranText::type(dummy.type),
                           dummy.rank > 0 ? ", allocatable" : "", arguments.saved(index),
                           FortranText::assumedShape(dummy.rank));
  for (const sdf::SourceProcedure &init : signature.source.inits) {
    variables += formatv("  public :: {0}\n", init.name);
    if (!init.onlyOnHost)
      variables += formatv("  logical, save :: @initialized|{0}@ = .false.\n", init.name);
  }
  if (!signature.source.inits.empty())
    variables += formatv("  public :: @{0}_refresh@\n", signature.library);
  return variables;
}

std::string ModuleWriter::initializer(const sdf::SourceProcedure &init) {
  std::string declared = declarations(init);
  std::string statements;
  for (const sdf::SourceDummy &dummy : init.dummies)
    for (const sdf::Part &part : dummy.parts) {
      size_t index = signature.indexOf(part);
      std::string saved = arguments.saved(index);
      if (!part.isElemental()) {
        statements += arguments.inquire(dummy, part, saved);
        continue;
      }
      declared += declareStandIn(dummy, part, init);
      FortranPart access(signature, part, arguments.name(dummy));
      statements += arguments.ifExists(dummy, part, access.copyTo(saved),
                                       signature.dummies[index].rank == 0
                                           ? "continue"
                                           : saved + " = @local_" + part.argument + "@");
    }
  return formatv(kInit, init.name, arguments.list(init),
                 declared + FortranPart::declareIndices(signature),
                 statements + arguments.setResults(init), signature.library);
}

/// The entry reports the source's own errors as the source does, and does not stop. One message may
/// begin with another, so the longest is tested first.
std::string ModuleWriter::reports() {
  if (!signature.source.results.empty())
    return "    if (@status@ == 4 .and. @reply@(1) /= 0) return\n";
  std::multimap<size_t, std::string, std::greater<>> tests;
  for (const sdf::SourceError &error : signature.source.errors) {
    std::string statements =
        formatv("        {0} = @{1}_error@(@context@)\n", error.dummy, signature.library);
    for (const auto &[name, code] : error.codes)
      statements += formatv("        {0} = {1}\n", name, code);
    constexpr size_t kKept = 400; // A context keeps no longer text.
    tests.emplace(error.message.size(),
                  formatv(kReport, signature.library,
                          FortranArguments::quote(error.message.substr(0, kKept)), statements));
  }
  return llvm::join(llvm::make_second_range(tests), "");
}

/// The statements that fill in `@values@`. Adds those that must follow the call to `after`.
std::string ModuleWriter::describeArguments(std::string &locals, std::string &after) {
  const sdf::SourceProcedure &entry = signature.source.entry;
  std::string calls;
  locals += FortranPart::declareIndices(signature);
  for (const sdf::SourceProcedure *procedure : signature.procedures())
    for (const sdf::SourceDummy &dummy : procedure->dummies)
      for (const sdf::Part &part : dummy.parts) {
        const Dummy &flat = signature.dummies[signature.indexOf(part)];
        FortranPart access(signature, part, arguments.name(dummy));
        if (flat.flags & GRAUPEL_FROM_INIT) {
          calls += "    " + access.describe(arguments.saved(signature.indexOf(part))) + "\n";
          continue;
        }
        std::string standIn = "@local_" + flat.name + "@";
        locals += declareStandIn(dummy, part, entry);
        if (!part.isElemental()) {
          calls +=
              arguments.inquire(dummy, part, standIn) + "    " + access.describe(standIn) + "\n";
          continue;
        }
        std::string copy = "@copy_" + flat.name + "@";
        calls += arguments.ifExists(dummy, part,
                                    access.needsCopy()
                                        ? access.copyTo(copy) + "\n    " + access.describe(copy)
                                        : access.describeInPlace(),
                                    access.describe(standIn));
        if (!access.needsCopy())
          continue;
        locals += formatv("    {0}{1}, target :: {2}{3}\n", FortranText::type(flat.type),
                          flat.rank > 0 ? ", allocatable" : "", copy,
                          FortranText::assumedShape(flat.rank));
        if (flat.intent != GRAUPEL_IN)
          after += arguments.ifExists(dummy, part, access.copyFrom(copy), "continue");
      }
  return links.attach + calls;
}

/// `action` is one of the library's exports.
std::string ModuleWriter::body(StringRef action) {
  bool isPure = action == "call_pure";
  std::string locals;
  std::string after;
  std::string calls = describeArguments(locals, after);
  if (action != "call_host")
    calls = gpu.enterDevice + calls + gpu.leaveDevice;
  for (const sdf::SourceProcedure &init : llvm::reverse(signature.source.inits))
    if (!init.onlyOnHost)
      calls =
          formatv(isPure
                      ? "    if (.not. @initialized|{0}@) call @c_stop@(\"{0} has not been "
                        "called\" // @!char@(0))\n"
                      : "    if (.not. @initialized|{0}@) error stop \"{0} has not been called\"\n",
                  init.name)
              .str() +
          calls;

  std::string passed = formatv("@values@, {0}_@c_int32_t@", signature.dummies.size());
  std::string call = formatv("@c_{0}@(@context@%handle, {1})", action, passed);
  if (signature.gpu)
    call = formatv("@submit@(@context@, {0}, @form_{1}@)", passed, action);
  call = isPure ? "    call @c_call_pure@(" + passed + ", @signature@, @status@)\n"
                : "    @status@ = @c_match@(@context@%handle, @signature@)\n"
                  "    if (@status@ == 0) @status@ = " +
                      call + "\n";
  if (action != "reserve") {
    locals += results.locals;
    if (!results.interfaces.empty())
      call += formatv("    call @c_reply@({0}, @reply@)\n",
                      isPure ? "@c_null_ptr@" : "@context@%handle");
    call += after + results.statements;
  }
  return locals + formatv(kBody, signature.dummies.size(), calls, call).str();
}

/// The capitals let FortranGpu's macros change these prefixes alone.
std::string ModuleWriter::entryProcedure() {
  const sdf::SourceProcedure &entry = signature.source.entry;
  std::string declared = declarations(entry);
  if (entry.pure)
    return gpu.beforeEntry + formatv(kPureEntry, entry.elemental ? "ELEMENTAL" : "recursive PURE",
                                     signature.entry, arguments.list(entry), declared,
                                     body("call_pure"), reports())
                                 .str();
  return formatv(kEntry, signature.library, entry.elemental ? "impure elemental" : "recursive",
                 signature.entry, arguments.list(entry), declared, body("call"), reports());
}

std::string ModuleWriter::run(StringRef suffix, StringRef action) {
  const sdf::SourceProcedure &entry = signature.source.entry;
  return formatv(kRun, signature.library, signature.entry + suffix.str(),
                 arguments.list(entry) + (entry.arguments().empty() ? "" : ", "),
                 declarations(entry, action == "reserve"), body(action));
}

llvm::Expected<std::string> ModuleWriter::write() {
  const sdf::SourceProcedure &entry = signature.source.entry;
  std::string interfaces;
  for (StringRef action : {"call", "reserve"})
    interfaces += formatv(kRunInterface, signature.library, action);
  std::string runs =
      run("_ctx", "call") +
      "\n  ! Checks the arguments and allocates what the call would. Runs nothing.\n" +
      run("_reserve", "reserve");
  if (signature.gpu) {
    for (StringRef action : {"launch", "call_host"})
      interfaces += formatv(kRunInterface, signature.library, action);
    runs += "\n  ! Queues the work on arrays that are on the device, and returns at once.\n" +
            run("_launch", "launch") + "\n  ! Takes arrays in the host's memory.\n" +
            run("_host", "call_host");
  }
  if (entry.pure)
    interfaces += formatv(kPureInterfaces, signature.library);
  std::string uses =
      FortranText::useC({"c_double", "c_float", "c_int32_t", "c_int64_t", "c_null_ptr", "c_ptr"}) +
      "\n" + links.uses + arguments.uses() + natives.uses;
  SmallVector<StringRef> modules = natives.modules;
  for (const sdf::SourceProcedure *procedure : signature.procedures())
    for (const sdf::SourceDummy &dummy : procedure->dummies)
      modules.append({dummy.module, dummy.owner});
  for (const sdf::SourceProcedure &init : signature.source.inits)
    if (!init.onlyOnHost)
      runs += initializer(init);
  if (!signature.source.inits.empty())
    interfaces += formatv(kRefresh, signature.library);
  if (llvm::is_contained(modules, StringRef(signature.library).lower() + "_mod"))
    return llvm::createStringError(
        "the generated module " + signature.library +
        "_mod would use the source's module of the same name; rename the library");
  if (!shapes.culprit.empty())
    return llvm::createStringError("the extents of '" + shapes.culprit +
                                   "' cannot be declared in the Fortran module; give it an "
                                   "assumed shape, or pass its extents as arguments");
  std::string entryText = entryProcedure();
  return text.finish(
      formatv(kModule, kGeneratedMark, signature.library, signature.entry, StringRef(uses).rtrim(),
              FortranText::valueType(), signature.hash(),
              state() + natives.declarations + gpu.declarations + links.declarations,
              gpu.components, interfaces + results.interfaces + gpu.interfaces, entryText,
              runs + natives.procedures,
              writeDescribers(signature) + links.procedures + results.procedures + gpu.procedures)
          .str());
}

llvm::Expected<std::string> graupel::writeFortranModule(const Signature &signature) {
  return ModuleWriter(signature).write();
}
