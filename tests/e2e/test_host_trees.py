"""--source-dir and --compile-commands: only what the entry needs is found, read and compiled."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from models import Model, kernel
from programs import llvm_tool, run

TREE = ("--source-dir", "the model", "--entry", "work")
KINDS = "module kinds\ninteger, parameter :: wp = 8\nend\n"
# What the host has, and graupel is never shown.
LIBRARIES = """
module mpi_f08
  type mpi_comm
    integer :: mpi_val
  end type
end
module logging
  character(80) :: text
  integer :: log_unit = 6, timer
  logical :: timing = .false.
contains
  subroutine message(what, level)
    character(*) :: what
    integer, optional :: level
  end
  subroutine tick(id)
  end
  subroutine finish(where, what)
    character(*) :: where
    character(*), optional :: what
    error stop
  end
end
"""
CHATTY = kernel(
    """
    if (timing) call tick(timer)
    write (text, *) 'columns: ', n
    call say(text, level=2)
    if (timing .and. n > 2) then
      write (log_unit, *) 'many'
      call tick(timer)
    end if
    if (n < 0) call finish('work', what=text)
    if (n == 3) call finish('three')
    a = 2*a""",
    "use mpi_f08\nuse logging, only: text, log_unit, timer, timing, say => message, tick, finish\n"
    "implicit none\ntype(mpi_comm), private :: world",
    "subroutine keep(comm)\ntype(mpi_comm) :: comm\nworld = comm\nend subroutine",
)
CALLS = ("--ignore-call=message,tick,print", "--fail-call=finish")


@pytest.fixture
def model(tmp_path):
    return Model(tmp_path)


def constants(value):
    return f"module constants\nreal(8), parameter :: g = {value}\nend\n"


@pytest.mark.parametrize("emit", ["shared", "baseline"])
def test_finds_what_the_entry_needs(model, emit):
    model.write("the model/include/rate.inc", "real(wp), parameter :: rate = 0.25_wp\n")
    shared = """
    module shared
      use kinds
      use unused, only: nothing
      implicit none
      private
      public :: wp, scale, operator(.plus.), assignment(=), pair, idle, far
      type pair
        real(wp) :: x
      contains
        procedure :: doubled, never
      end type
      include 'rate.inc'
      real(wp), parameter :: idle = nothing, other = 2
      interface scale
        module procedure scale_real, scale_integer
      end interface
      interface operator(.plus.)
        module procedure add
      end interface
      interface assignment(=)
        module procedure copy
      end interface
      interface
        module subroutine far(x)
          real(wp), intent(inout) :: x
        end subroutine
      end interface
    contains
      real(wp) function scale_real(x)
        real(wp), intent(in) :: x
        scale_real = rate*x
      end function
      real(wp) function scale_integer(i)
        integer, intent(in) :: i
        scale_integer = other*i
      end function
      real(wp) function add(x, y)
        real(wp), intent(in) :: x, y
        add = x + y
      end function
      subroutine copy(to, from)
        type(pair), intent(out) :: to
        type(pair), intent(in) :: from
        to%x = from%x + 7
      end subroutine
      real(wp) function doubled(self)
        class(pair), intent(in) :: self
        doubled = 2*self%x
      end function
      subroutine never(self)
        class(pair) :: self
        self%x = nothing
      end subroutine
    end module
    """
    body = """type(pair) :: p, q
    real(wp), external :: outside
    real(wp) :: square, y
    square(y) = y*y
    p%x = a(1)
    q = p
    columns: do i = 1, n
      associate (x => a(i))
        x = scale(x) .plus. scale(i) + q%x + square(outside(x))
      end associate
      call far(a(i))
      if (i > 9) cycle columns
    end do columns"""
    unused = "module unused\nreal(8), parameter :: nothing = 0\nend\n"
    far = "submodule (shared) remote\ncontains\nmodule procedure far\nx = x + rate\nend\nend\n"
    outside = "      REAL*8 FUNCTION OUTSIDE(X)\n      REAL*8 X\n      OUTSIDE = X + 1\n      END\n"
    files = [
        model.write("the model/a/kinds.f90", KINDS),
        model.write("elsewhere/unused.f90", unused),
        model.write("the model/b/c/shared.F90", shared),
        model.write("the model/b/remote.f90", far),
        model.write("the model/outside.f", outside),
        model.write("the model/scheme.f90", kernel(body, "use shared")),
    ]
    model.write("the model/broken.f90", "module unused\nthis is not Fortran\n")
    model.write("the model/a/copy/kinds.f90", "! The same.\n" + KINDS)
    (model.folder / "the model/a/loop").symlink_to("..")
    (model.folder / "the model/dangling.f90").symlink_to("nowhere")
    assert not model.agrees(files, *TREE, flags="'-Ithe model/include'", emit=emit)


@pytest.mark.parametrize("where", [TREE, ("the model/scheme.f90", "--entry=work")])
@pytest.mark.parametrize("emit", ["shared", "baseline"])
def test_timers_logging_and_mpi_need_no_stand_in(model, where, emit):
    files = [model.write("libraries.f90", LIBRARIES), model.write("the model/scheme.f90", CHATTY)]
    assert not model.agrees(files, *where, *CALLS, emit=emit)


def test_a_failing_call_from_a_missing_module_keeps_its_text(model):
    model.write("the model/scheme.f90", CHATTY)
    model.lift(*TREE, *CALLS)
    lifted = (model.folder / "lifted.mlir").read_text()
    assert "work: ..." in lifted and "three" in lifted


def test_an_argument_of_a_missing_type(model):
    model.write("libraries.f90", LIBRARIES)
    source = """
    module scheme
      use mpi_f08
    contains
      subroutine work(comm, x)
        type(mpi_comm), intent(in) :: comm
        real(8), intent(inout) :: x
        x = 2*x%s
      end subroutine
    end module"""
    host = """
    use mpi_f08
    use k_mod
    real(8) :: x = 3
    call work(mpi_comm(1), x)
    print '(f3.1)', x
    end"""
    model.lift(model.write("scheme.f90", source % ""), "--emit=shared", "-o", "libk.so")
    files = ["libraries.f90", "scheme.f90", "k_mod.f90", model.write("host.f90", host)]
    run("gfortran", *files, "-L.", "-lk", f"-Wl,-rpath,{model.folder}", cwd=model.folder)
    assert run(model.folder / "a.out") == "6.0\n"
    error = model.error(model.write("scheme.f90", source % " + comm%mpi_val"))
    assert "scheme.f90:8:" in error and "'mpi_comm' is needed" in error


@pytest.mark.parametrize(
    ("text", "line", "names"),
    [
        (kernel("a = g*a\na = a + g\na = pi*a", "use absent, only: g, pi, e"), 8, "'g', 'pi' are"),
        (kernel("a = 1.0_wp\na = 2.0_wp", "use absent", real="real(wp)"), 4, "'wp' is"),
        (kernel("a = two*a", "use absent, only: g\nreal, parameter :: two = 2*g"), 9, "'g' is"),
        (kernel("do i = 1, top\na(i) = 0\nend do", "use absent, only: top"), 8, "'top' is"),
        (kernel("a = f(a)", "use absent", "elemental real(8) function f(x)\n"
                "real(8), intent(in) :: x\nf = g\nend function"), 12, "'g' is"),
        (kernel("call mix(a)\ncall mix(a)", "use absent"), 8, "--ignore-call mix"),
        (kernel("type t\nreal x\nend type\ntype(t) :: p, q\np%x = 1\nq = p\na = q%x",
                "use absent, only: assignment(=)"), 12, "'assignment(=)' is"),
    ],
    ids=["values", "kind", "constant", "bound", "pure", "call", "assignment"],
)  # fmt: skip
def test_one_missing_module_gives_one_error(model, text, line, names):
    file = model.write("the model/scheme.f90", text)
    for where in (TREE, (file, "--entry=work")):
        error = model.error(*where)
        assert f"scheme.f90:{line}:" in error and names in error
        assert "module 'absent', which is not among the sources" in error


def test_one_missing_procedure_gives_one_error(model):
    assert "'mix'" in model.error(model.write("scheme.f90", kernel("call mix(a)\ncall mix(a)")))


def test_a_missing_name_in_dead_code(model):
    before = "use absent, only: g\nlogical, parameter :: debug = .false."
    model.write("the model/scheme.f90", kernel("if (debug) a = g\na = 2*a", before))
    assert not model.lift(*TREE)


def test_a_missing_module_may_hide_an_intrinsic(model):
    model.write("the model/scheme.f90", kernel("a = erf(a)", "use special"))
    assert "'erf' is assumed not to come from the module 'special'" in model.lift(*TREE)


@pytest.mark.parametrize(
    "setter",
    [
        "subroutine set\nrate = 3\nend subroutine",
        "subroutine set\nread (*, settings)\nend subroutine",
        "subroutine set\nuse absent\ncall receive(rate)\nend subroutine",
        "subroutine set(x)\nuse absent\nreal(wp) :: x\nrate = x\nend subroutine",
    ],
    ids=["assigned", "namelist", "passed", "absent"],
)
def test_a_procedure_that_is_left_out_may_still_set_a_variable(model, setter):
    before = "real(8), private :: rate = 2" + "\nprivate settings\nnamelist /settings/ rate" * (
        "read" in setter
    )
    model.write("the model/scheme.f90", kernel("a = rate*a", before, setter))
    assert "'rate'" in model.error(*TREE, "--module-state=library")
    reader = "subroutine get(x)\nx = sqrt(rate)\nend subroutine"
    model.write(
        "the model/scheme.f90", kernel("a = rate*a", "real(8), private :: rate = 2", reader)
    )
    assert not model.lift(*TREE, "--module-state=library")


def test_a_module_that_is_defined_twice(model):
    files = [
        model.write("the model/earth/constants.f90", constants(9.8)),
        model.write("the model/scheme.f90", kernel("a = g*a", "use constants")),
    ]
    model.write("the model/mars/constants.f90", constants(3.7))
    error = model.error(*TREE)
    assert "earth/constants.f90' and 'the model/mars/constants.f90'" in error
    assert not model.agrees(files, files[0], *TREE)
    assert not model.agrees(files, "--source-dir=the model/earth", *TREE)


def test_mistakes(model):
    model.write("the model/scheme.f90", kernel("a = g*a", "use constants"))
    model.write("the model/constants.f90", constants("9.8 +"))
    messages = model.lift(*TREE, status=1)
    assert "module 'constants', which cannot be read" in messages and "constants.f90:2:" in messages
    assert "'rest', which the sources do not define" in model.error(*TREE[:3], "rest")
    assert "cannot search 'nowhere'" in model.error("--source-dir=nowhere", "--entry=work")
    assert "--entry" in model.lift(*TREE[:2], status=2)
    model.write("the model/other.f90", kernel("a = 0").replace("scheme", "other"))
    assert "(as other::work)" in model.error(*TREE)
    assert not model.lift(*TREE[:3], "other::work")
    assert "is also an input" in model.error(*TREE[:3], "other::work", "-o", "the model/other.f90")


def test_an_earlier_build_in_the_tree_is_passed_over(model):
    model.write("the model/scheme.f90", kernel("a = 2*a"))
    for _ in range(2):
        assert not model.lift(*TREE, "--emit=shared", "-o", "the model/libk.so")


def test_flangs_module_files(model):
    files = [model.write("lib/constants.f90", constants(9.8))]
    run(llvm_tool("flang"), "-fsyntax-only", "constants.f90", cwd=model.folder / "lib")
    files.append(model.write("scheme.f90", kernel("a = g*a", "use constants")))
    assert not model.agrees(files, files[1], "-Ilib")


def test_compile_commands(model):
    model.write("src/inc/g.h", "#define G 9.5d0\n")
    files = [
        model.write("src/constants.F", '#include "g.h"\n' + constants("G*FACTOR")),
        model.write("src/scheme.F90", kernel("a = g*a + FACTOR", "use constants")),
    ]
    model.write("src/unlisted.f90", constants(0))
    build = str(model.folder / "build")
    (model.folder / "build").mkdir()
    flags = "-ffree-form -I../src/inc -DFACTOR=2 -Jmods -o c.o -c ../src/constants.F"
    commands = [
        {"directory": build, "file": "../src/constants.F", "command": f"ccache gfortran {flags}"},
        {"directory": build, "file": "../main.c", "command": "cc -fmystery -c ../main.c"},
        {"directory": build, "file": "later.f90", "command": "gfortran -c later.f90"},
        {
            "directory": str(model.folder),
            "file": files[1],
            "arguments": ["gfortran", "-DFACTOR=2", "-c", files[1]],
        },
    ]
    where = ("--compile-commands", model.write("commands.json", json.dumps(commands)))
    assert not model.agrees(files, *where, "--entry=work", flags="-ffree-form -Isrc/inc -DFACTOR=2")
    commands[-1]["arguments"][1] = "-DFACTOR=77"
    model.write("commands.json", json.dumps(commands))
    model.lift(*where, "--entry=work")
    lifted = (model.folder / "lifted.mlir").read_text()
    assert "7.700000e+01" in lifted and "1.900000e+01" in lifted
    for text, complaint in (("[{", "no compilation database"), ("[]", "lists no Fortran file")):
        model.write("commands.json", text)
        assert complaint in model.error(*where, "--entry=work")


def test_cache(model):
    def lift(name="lifted.mlir"):
        assert not model.lift(*TREE, "-o", name)
        return (model.folder / name).read_text()

    def entries():
        return {path: path.stat().st_ino for path in model.cache.glob("*/llvmcache-*")}

    model.write("the model/g.inc", "real(8), parameter :: g = 9.5\n")
    model.write("the model/constants.f90", "module constants\ninclude 'g.inc'\nend\n")
    model.write("the model/scheme.f90", kernel("a = g*a", "use constants"))
    with ThreadPoolExecutor() as pool:
        (first,) = set(pool.map(lift, ["1.mlir", "2.mlir", "3.mlir"]))
    stored = entries()
    assert stored and lift() == first and entries() == stored

    for path in stored:
        path.write_bytes(path.read_bytes().replace(b"9.5", b"7.5"))
    assert lift() == first
    model.write("the model/g.inc", "real(8), parameter :: g = 3.5\n")
    assert "3.5" in lift() and "9.5" in first
    model.cache = model.folder / "the model/g.inc"
    assert "3.5" in lift()
