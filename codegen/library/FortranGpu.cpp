#include "codegen/library/FortranGpu.h"

#include "codegen/library/FortranArguments.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace graupel;

// {0} NAME, {1} the entry.
static constexpr const char *kDeclarations = R"(  public :: @{1}_launch@, @{1}_host@
  public :: @{0}_wait@, @{0}_set_stream@, @{0}_set_queue@, @{0}_limit_memory@

  ! The OpenACC queue of every context that has not been given its own.
  integer, public :: @{0}_queue@ = 1

  integer(@c_int32_t@), parameter :: @form_call@ = 1, @form_launch@ = 2, @form_reserve@ = 3
  integer(@c_int32_t@), parameter :: @form_call_host@ = 4
)";

static constexpr const char *kComponents = R"(    logical :: has_queue = .false.
    integer :: queue = 0
)";

// {0} NAME, {1} cuda or hip. NVIDIA's runtime takes the queue as a long, and libgomp as an int.
// Both find a 64-bit value right in its register, also if it is negative.
static constexpr const char *kInterfaces =
    R"(    function @c_wait@(@handle@) bind(c, name="{0}_graupel_wait")
      import
      type(@c_ptr@), value :: @handle@
      integer(@c_int32_t@) :: @c_wait@
    end function
    function @c_set_stream@(@handle@, @stream@) bind(c, name="{0}_graupel_set_stream")
      import
      type(@c_ptr@), value :: @handle@, @stream@
      integer(@c_int32_t@) :: @c_set_stream@
    end function
    function @c_limit_memory@(@handle@, @bytes@) bind(c, name="{0}_graupel_limit_memory")
      import
      type(@c_ptr@), value :: @handle@
      integer(@c_int64_t@), value :: @bytes@
      integer(@c_int32_t@) :: @c_limit_memory@
    end function
    function @c_offload@(@handle@, @values@, @number@, @form@) bind(c, name="{0}_graupel_offload")
      import
      type(@c_ptr@), value :: @handle@
      type(@graupel_value@), intent(in) :: @values@(*)
      integer(@c_int32_t@), value :: @number@, @form@
      integer(@c_int32_t@) :: @c_offload@
    end function
    function @c_queue_stream@(@queue@) bind(c, name="acc_get_{1}_stream")
      import
      integer(@c_int64_t@), value :: @queue@
      type(@c_ptr@) :: @c_queue_stream@
    end function
)";

// {0} NAME. Macros replace names, rather than choose between lines, so that a compiler that does
// not preprocess .f90 files still gets the module for a host without OpenACC.
static constexpr const char *kProcedures = R"(
  ! Waits for the launches, and reports the first that failed.
  recursive subroutine @{0}_wait@(@context@, @status@)
    type(@{0}_context@), intent(in) :: @context@
    integer, intent(out) :: @status@
    @status@ = @c_wait@(@context@%handle)
  end subroutine

  ! A cudaStream_t or hipStream_t. Under OpenACC, the queue's stream is used instead.
  recursive subroutine @{0}_set_stream@(@context@, @stream@)
    type(@{0}_context@), intent(in) :: @context@
    type(@c_ptr@), intent(in) :: @stream@
    if (@c_set_stream@(@context@%handle, @stream@) /= 0) call @fail@(@context@)
  end subroutine

  recursive subroutine @{0}_set_queue@(@context@, @queue@)
    type(@{0}_context@), intent(inout) :: @context@
    integer, intent(in) :: @queue@
    @context@%has_queue = .true.
    @context@%queue = @queue@
  end subroutine

  ! The most device memory that the context may allocate; 0 is all.
  recursive subroutine @{0}_limit_memory@(@context@, @bytes@)
    type(@{0}_context@), intent(in) :: @context@
    integer(@c_int64_t@), intent(in) :: @bytes@
    if (@c_limit_memory@(@context@%handle, @bytes@) /= 0) call @fail@(@context@)
  end subroutine

  recursive function @submit@(@context@, @values@, @number@, @form@) result(@status@)
    type(@{0}_context@), intent(in) :: @context@
    type(@graupel_value@), intent(in) :: @values@(*)
    integer(@c_int32_t@), intent(in) :: @number@
    integer(@c_int32_t@), intent(in) :: @form@
    integer :: @status@
    logical :: @with_openacc@
    integer(@c_int64_t@) :: @queue@
    type(@c_ptr@) :: @stream@
    @with_openacc@ = .false.
    @stream@ = @c_null_ptr@
#ifdef _OPENACC
#define @with_openacc@ .true.
#define @stream@ @c_queue_stream@(@queue@)
#endif
    @queue@ = @{0}_queue@
    if (@context@%has_queue) @queue@ = @context@%queue
    if (@with_openacc@) call @{0}_set_stream@(@context@, @stream@)
    if (@form@ == @form_call_host@) then
      @status@ = @c_call_host@(@context@%handle, @values@, @number@)
    else if (.not. @with_openacc@) then
      @status@ = @c_offload@(@context@%handle, @values@, @number@, @form@)
    else if (@form@ == @form_launch@) then
      @status@ = @c_launch@(@context@%handle, @values@, @number@)
    else if (@form@ == @form_reserve@) then
      @status@ = @c_reserve@(@context@%handle, @values@, @number@)
    else
      @status@ = @c_call@(@context@%handle, @values@, @number@)
    end if
  end function
)";

// A PURE procedure can hold no OpenACC directive, nor ask for a queue's stream.
static constexpr const char *kImpureMacros = R"(#ifdef _OPENACC
#define PURE
#define ELEMENTAL impure elemental
#define @c_call_pure@ @call_impure@
#endif
)";

// {0} NAME.
static constexpr const char *kImpureCall = R"(
  recursive subroutine @call_impure@(@values@, @number@, @expected@, @status@)
    type(@graupel_value@), intent(in) :: @values@(*)
    integer(@c_int32_t@), intent(in) :: @number@
    integer(@c_int64_t@), intent(in) :: @expected@
    integer(@c_int32_t@), intent(out) :: @status@
    type(@{0}_context@) :: @context@
    @status@ = @c_match@(@context@%handle, @expected@)
    if (@status@ == 0) @status@ = @submit@(@context@, @values@, @number@, @form_call@)
  end subroutine
)";

FortranGpu::FortranGpu(const Signature &signature, const FortranText &text) {
  if (!signature.gpu)
    return;
  declarations = formatv(kDeclarations, signature.library, signature.entry);
  components = kComponents;
  interfaces =
      formatv(kInterfaces, signature.library, signature.gpu == GRAUPEL_HIP ? "hip" : "cuda");
  procedures = formatv(kProcedures, signature.library);
  if (signature.source.entry.pure) {
    beforeEntry = kImpureMacros;
    procedures += formatv(kImpureCall, signature.library);
  }

  // Compilers do not agree on scalars and components here, so those must be addressable as they
  // are.
  FortranArguments arguments(signature, text);
  SmallVector<StringRef> arrays;
  for (auto [index, dummy] : enumerate(signature.dummies))
    if (dummy.onDevice && dummy.rank > 0 && !(dummy.flags & GRAUPEL_MODULE_VARIABLE) &&
        arguments.spell(index, signature.source.entry) == text.dummy(index))
      arrays.push_back(text.dummy(index));
  if (arrays.empty())
    return;
  enterDevice = "    !$acc host_data if_present use_device( &\n    !$acc   " +
                join(arrays, ", &\n    !$acc   ") + ")\n";
  leaveDevice = "    !$acc end host_data\n";
}
