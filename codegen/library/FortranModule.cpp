// NAME_mod.f90: a module in standard Fortran 2008 that stands in for the entry's own.
#include "codegen/library/Bindings.h"
#include "codegen/library/FortranGpu.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace mlir;
using namespace graupel;
using llvm::formatv;

// {0} the mark, {1} NAME, {2} the entry, {3} the USE of C's kinds, {4} the type of a value,
// {5} the signature, {6} the arguments, {7} their declarations, {8} kRunInterface, {9} kRun,
// {10} kDescribe, {11} kBody, {12} further declarations, {13} further components.
static constexpr const char *kModule = R"(! {0} for lib{1}.so. Do not edit.
module {1}_mod
  {3}
  implicit none
  private
  public :: {2}, @{2}_ctx@, @{2}_reserve@
  public :: @{1}_context@, @{1}_create@, @{1}_destroy@, @{1}_release@, @{1}_error@
{12}
  ! Owns scratch memory and the last error. Until it is created, and after it is destroyed, it
  ! stands for the calling thread's default context.
  type :: @{1}_context@
    private
    type(@c_ptr@) :: handle = @c_null_ptr@
{13}  end type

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
  recursive subroutine {2}({6})
{7}    type(@{1}_context@) :: @context@
    integer :: @status@
{11}    if (@status@ /= 0) call @fail@(@context@)
  end subroutine

  ! The status is 0, or a graupel_status of {1}.h.
{9}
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
{10}end module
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
{1}    @status@ = @c_match@(@context@%handle, @signature@)
    if (@status@ == 0) @status@ = {2}
)";

// {0} the procedure, {1} the type, {2} the shape, {3} the intrinsics, {4} the statements.
static constexpr const char *kDescribe = R"(
  recursive subroutine {0}(@value@, @x@)
    use, intrinsic :: iso_c_binding, only: @=c_loc@
{3}    type(@graupel_value@), intent(out) :: @value@
    {1}, target :: @x@{2}
{4}  end subroutine
)";

namespace {

class ModuleWriter {
public:
  explicit ModuleWriter(const Signature &signature)
      : signature(signature), text(signature, {signature.library + "_mod"}), gpu(signature, text) {}

  llvm::Expected<std::string> write();

private:
  std::string expression(OpFoldResult extent);
  std::string operation(Operation *op);
  std::string intrinsic(StringRef name, ValueRange operands);
  llvm::Error findShapes();
  std::string declarations(bool reserving);
  std::string body(StringRef action);
  std::string run(StringRef suffix, StringRef action);

  const Signature &signature;
  FortranText text;
  FortranGpu gpu;
  std::vector<std::string> shapes;
  bool inexpressible = false;
};

} // namespace

/// The arguments of an intrinsic must agree in kind, which adding a zero brings about.
std::string ModuleWriter::intrinsic(StringRef name, ValueRange operands) {
  inexpressible |= text.hides(name);
  bool mixed =
      llvm::any_of(signature.dummies, [](const Dummy &d) { return d.type == GRAUPEL_I64; });
  auto parts = llvm::map_to_vector(operands, [&](Value operand) {
    return expression(operand) +
           (mixed && !operand.getType().isInteger(1) ? " + 0_@c_int64_t@" : "");
  });
  return formatv("{0}({1})", name, llvm::join(parts, ", "));
}

std::string ModuleWriter::operation(Operation *op) {
  auto infix = [&](StringRef sign) -> std::string {
    return formatv("({0} {1} {2})", expression(op->getOperand(0)), sign,
                   expression(op->getOperand(1)));
  };
  return llvm::TypeSwitch<Operation *, std::string>(op)
      .Case([&](arith::AddIOp) { return infix("+"); })
      .Case([&](arith::SubIOp) { return infix("-"); })
      .Case([&](arith::MulIOp) { return infix("*"); })
      .Case([&](arith::DivSIOp) { return infix("/"); })
      .Case([&](arith::RemSIOp) { return intrinsic("mod", op->getOperands()); })
      .Case([&](arith::MaxSIOp) { return intrinsic("max", op->getOperands()); })
      .Case([&](arith::MinSIOp) { return intrinsic("min", op->getOperands()); })
      .Case([&](math::AbsIOp) { return intrinsic("abs", op->getOperands()); })
      .Case([&](arith::SelectOp select) {
        return intrinsic("merge",
                         {select.getTrueValue(), select.getFalseValue(), select.getCondition()});
      })
      .Case([&](arith::CmpIOp compare) {
        static constexpr std::array kSigns = {"==", "/=", "<", "<=", ">", ">="};
        auto predicate = static_cast<size_t>(compare.getPredicate());
        inexpressible |= predicate >= kSigns.size();
        return infix(kSigns[predicate % kSigns.size()]);
      })
      .Case([&](sdf::ExtentOp extent) -> std::string {
        inexpressible |= text.hides("size");
        return formatv("size({0}, {1})", expression(extent.getContainer()),
                       extent.getDimension() + 1);
      })
      .Default([&](Operation *) {
        inexpressible = true;
        return "";
      });
}

std::string ModuleWriter::expression(OpFoldResult extent) {
  if (std::optional<int64_t> constant = getConstantIntValue(extent))
    return formatv(*constant < 0 ? "({0}{1})" : "{0}{1}", *constant,
                   llvm::isInt<32>(*constant) ? "" : "_@c_int64_t@");
  Value value = stripCasts(cast<Value>(extent));
  if (auto argument = dyn_cast<BlockArgument>(value))
    return text.dummy(argument.getArgNumber());
  return value == cast<Value>(extent) ? operation(value.getDefiningOp()) : expression(value);
}

llvm::Error ModuleWriter::findShapes() {
  for (const Dummy &dummy : signature.dummies) {
    auto extents = llvm::map_to_vector(dummy.extents, [&](OpFoldResult extent) {
      auto value = dyn_cast<Value>(extent);
      return expression(value ? stripClamp(value) : extent);
    });
    if (inexpressible)
      return llvm::createStringError("the extents of '" + dummy.name +
                                     "' cannot be declared in the Fortran module; give it an "
                                     "assumed shape, or pass its extents as arguments");
    shapes.push_back(extents.empty() ? FortranText::assumedShape(dummy.rank)
                                     : "(" + llvm::join(extents, ", ") + ")");
  }
  return llvm::Error::success();
}

/// Explicit shapes come last, after all that they may depend on. A reservation writes nothing.
std::string ModuleWriter::declarations(bool reserving) {
  std::string lines;
  for (bool isExplicit : {false, true})
    for (auto [index, dummy] : llvm::enumerate(signature.dummies))
      if (dummy.extents.empty() != isExplicit)
        lines += formatv("    {0}, {1}, target :: {2}{3}\n", FortranText::type(dummy.type),
                         FortranText::intent(reserving ? GRAUPEL_IN : dummy.intent),
                         text.dummy(index), shapes[index]);
  return lines;
}

static std::string describerName(graupel_type type, unsigned rank) {
  static constexpr std::array kNames = {"f64", "f32", "i32", "i64", "logical"};
  return formatv("@describe_{0}_{1}@", kNames[type], rank);
}

/// Fortran 2008 cannot ask for a stride, but can subtract the addresses of neighbours.
static std::string describer(graupel_type type, unsigned rank) {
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
                      d + 1, address(d), type == GRAUPEL_F64 || type == GRAUPEL_I64 ? 8 : 4);
  }
  return formatv(kDescribe, describerName(type, rank), FortranText::type(type),
                 FortranText::assumedShape(rank),
                 rank > 0 ? "    intrinsic :: size, transfer\n" : "", body);
}

std::string ModuleWriter::body(StringRef action) {
  std::string calls;
  for (auto [index, dummy] : llvm::enumerate(signature.dummies))
    calls += formatv("    call {0}(@values@({1}), {2})\n", describerName(dummy.type, dummy.rank),
                     index + 1, text.dummy(index));
  std::string passed = formatv("@values@, {0}_@c_int32_t@", signature.dummies.size());
  std::string call = formatv("@c_{0}@(@context@%handle, {1})", action, passed);
  if (signature.gpu)
    call = formatv("@submit@(@context@, {0}, @form_{1}@)", passed, action);
  if (action != "call_host")
    calls = gpu.enterDevice + calls + gpu.leaveDevice;
  return formatv(kBody, signature.dummies.size(), calls, call);
}

std::string ModuleWriter::run(StringRef suffix, StringRef action) {
  return formatv(kRun, signature.library, signature.entry + suffix.str(),
                 text.dummyList() + (signature.dummies.empty() ? "" : ", "),
                 declarations(action == "reserve"), body(action));
}

llvm::Expected<std::string> ModuleWriter::write() {
  if (llvm::Error error = findShapes())
    return error;
  std::set<std::pair<graupel_type, unsigned>> kinds;
  for (const Dummy &dummy : signature.dummies)
    kinds.emplace(dummy.type, dummy.rank);
  std::string describers;
  for (auto [type, rank] : kinds)
    describers += describer(type, rank);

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
  std::string kindsOfC =
      FortranText::useC({"c_double", "c_float", "c_int32_t", "c_int64_t", "c_null_ptr", "c_ptr"});
  return text.finish(formatv(kModule, kGeneratedMark, signature.library, signature.entry, kindsOfC,
                             FortranText::valueType(), signature.hash(), text.dummyList(),
                             declarations(false), interfaces + gpu.interfaces, runs,
                             describers + gpu.procedures, body("call"), gpu.declarations,
                             gpu.components)
                         .str());
}

llvm::Expected<std::string> graupel::writeFortranModule(const Signature &signature) {
  return ModuleWriter(signature).write();
}
