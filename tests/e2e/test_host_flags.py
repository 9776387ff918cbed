"""--fflags: a source means what it means to the host's compiler, or there is a warning."""

import pytest
from models import Model, kernel

PROMOTED = kernel("a = (273.15 + a - 273.15)*0.1 + epsilon(1.0) + 0.1d0", real="real")
WIDE = f"""\
      MODULE SCHEME
      CONTAINS
      SUBROUTINE WORK(N, A)
      REAL*8 A(N)
      DO 10 I = 1, N
{"   10 A(I) = 2*A(I)":72}%s
      END SUBROUTINE
      END MODULE
"""
BY_COMPILER = kernel("""
#if defined(__GFORTRAN__) && __GNUC__ > 4 && __SIZEOF_POINTER__ == 8
a = 1
#elif defined(__INTEL_COMPILER)
a = 2
#elif defined(__NVCOMPILER)
a = 3
#elif defined(__flang__)
a = 4
#endif""")


@pytest.fixture
def model(tmp_path):
    return Model(tmp_path)


def lifted(model, *arguments):
    assert model.lift(*arguments, "--locations=false") == ""
    return (model.folder / "lifted.mlir").read_text()


@pytest.mark.parametrize("emit", ["shared", "baseline"])
def test_default_kinds(model, emit):
    flags = "-O0 -fdefault-real-8 -fdefault-double-8"
    files = [model.write("scheme.f90", PROMOTED)]
    assert not model.agrees(files, *files, f"--fflags={flags}", flags=flags, real="real", emit=emit)


def test_default_integers(model):
    flags = "-fdefault-integer-8"
    files = [model.write("scheme.f90", kernel("a = a + huge(n)/4096 + n"))]
    model.agrees(files, *files, f"--fflags={flags}", flags=flags)


def test_spellings_of_default_reals(model):
    file = model.write("scheme.f90", PROMOTED)
    model.write("flags", "-O2 -r8")
    expected = lifted(model, file, "--fflags=-fdefault-real-8 -fdefault-double-8")
    assert "f32" not in expected
    for flags in ("-r8", "-real-size 64", "-autodouble", "nvfortran -r4 -Mr8", "@flags"):
        assert lifted(model, file, f"--fflags={flags}") == expected
    assert "f32" in lifted(model, file, "--fflags=-r8 -r4")


def test_precision_warns_of_default_literals(model):
    file = model.write("scheme.f90", PROMOTED)
    message = model.lift(file, "--precision=f64")
    assert "scheme.f90:8:6: warning: default reals such as 273.15" in message
    assert "-fdefault-real-8" in message
    assert not model.lift(file, "--precision=f64", "--fflags=-r8")
    assert not model.lift(model.write("exact.f90", kernel("a = 0.5*a + 0.1d0")), "--precision=f64")


def test_line_length(model):
    files = [model.write("scheme.f", WIDE % "+ 1")]
    message = model.agrees(files, *files)
    assert "scheme.f:6:4: warning: the text after column 72" in message
    assert "-ffixed-line-length-132" in message
    for flags in ("-ffixed-line-length-72", "-ffixed-line-length-none"):
        assert not model.agrees(files, *files, f"--fflags={flags}", flags=flags)
    expected = lifted(model, *files, "--fflags=-ffixed-line-length-132")
    for flags in ("-ffixed-line-length=80", "-extend-source 132 -O2", "-132", "-Mextend"):
        assert lifted(model, *files, f"--fflags={flags}") == expected


@pytest.mark.parametrize("ending", ["WRK00060", "00000060", " ! doubles it"])
def test_harmless_text_after_column_72(model, ending):
    assert not model.lift(model.write("scheme.f", WIDE % ending))


def test_free_form_in_a_fixed_form_file(model):
    files = [model.write("scheme.F", kernel("a = a &\n + 1"))]
    assert "--fflags=-ffree-form" in model.agrees(files, *files, flags="-ffree-form")
    for flags in ("-ffree-form", "-free", "-Mfree"):
        assert not model.lift(*files, f"--fflags={flags}")


def test_what_gfortran_skips(model):
    model.write("inner/half.h", "/* a comment\n   in C */\n#define HALF 0.5d0\n\f\n")
    fixed = '#include "inner/half.h"\n' + (WIDE % "").replace("2*", "HALF*")
    files = [model.write("scheme.F", fixed)]
    assert not model.agrees(files, *files)
    files = [model.write("scheme.f90", kernel("\f\n!DIR$ PREFETCH a(1)\n!DIR$ UNROLL 4\na = 3*a"))]
    assert not model.agrees(files, *files)


def test_backslash_after_a_comment(model):
    text = kernel("a = 2*a ! /--\\\na = a + 1")
    assert "scheme.F90:9:1: warning: " in model.lift(model.write("scheme.F90", text))
    assert not model.lift(model.write("scheme.f90", text))


@pytest.mark.parametrize("flags", ["", "-fbackslash"])
def test_backslash_in_a_text(model, flags):
    files = [model.write("scheme.f90", kernel(r"a = a*len('\t\\') + iachar('\\'(1:1))"))]
    assert not model.agrees(files, *files, f"--fflags={flags}", flags=flags)


def test_predefined_macros(model):
    files = [model.write("scheme.F90", BY_COMPILER)]
    assert not model.agrees(files, *files, "--fflags=")
    for value, option in enumerate(("ifx", "nvfortran", "flang"), 2):
        assert f"{value}.0" in lifted(model, *files, f"--host-compiler={option}")
    assert "2.0" in lifted(model, *files, "--fflags=ifort -O2")
    assert "warning: gfortran has other predefined macros" in model.lift(*files)
    assert "4.0" in (model.folder / "lifted.mlir").read_text()


def test_a_wrapper_is_asked_what_it_wraps(model):
    wrapper = model.folder / model.write("ftn", "#!/bin/sh\necho 'ifx (IFX) 2025.0'\n")
    wrapper.chmod(0o755)
    file = model.write("scheme.F90", BY_COMPILER)
    assert "2.0" in lifted(model, file, "--host-compiler=./ftn")
    assert "cannot tell which compiler 'absent' is" in model.error(file, "--host-compiler=absent")


def test_selected_kinds(model):
    kinds = ("(2)", "(r=100)", "(p=7, r=2)", "(17)", "(30)", "(40)", "(6, 9000)")
    files = [
        model.write(
            "scheme.f90", kernel("\n".join(f"a = 20*a + selected_real_kind{k}" for k in kinds))
        )
    ]
    model.agrees(files, *files, "--fflags=-O0")


def test_macros_and_includes(model):
    model.write("in cludes/rate.h", "#define RATE (BASE + 1)\n")
    body = '#include "rate.h"\n#ifdef GONE\na = 0\n#endif\na = RATE*a'
    files = [model.write("scheme.F90", kernel(body))]
    flags = "-DGONE -D BASE=4 -UGONE -I 'in cludes'"
    assert not model.agrees(files, *files, f"--fflags={flags}", flags=flags)
    assert "name the folder of the included file with -I" in model.lift(*files, status=1)


def test_macros_reach_only_files_that_the_host_preprocesses(model):
    files = [model.write("scheme.f90", kernel("a = RATE*a", "real(8), parameter :: RATE = 2"))]
    model.agrees(files, *files, "--fflags=-DRATE=3", flags="-DRATE=3")


@pytest.mark.parametrize("flags", ["", "-fopenmp"])
def test_conditional_lines(model, flags):
    body = """!$ a = a + &
!$ 1
#ifdef _OPENMP
a = 3*a
#endif
!$omp parallel do &
!$omp schedule(static)
do i = 1, n
  a(i) = 2*a(i)
end do"""
    files = [model.write("scheme.F90", kernel(body))]
    assert not model.agrees(files, *files, f"--fflags={flags}", flags=flags)


def test_flags_that_only_tune(model):
    file = model.write("scheme.f90", kernel("a = 2*a"))
    for flags in (
        "-O3 -g -march=native -fno-range-check -fbacktrace -Wall -std=f2008 -fPIC -J mods",
        "-O2 -xHost -fp-model precise -align array64byte -assume byterecl -traceback -no-prec-div",
        "-fast -Minfo=all -Kieee -tp zen3 -gpu=cc80 -Mstack_arrays",
    ):
        assert not model.lift(file, f"--fflags={flags}")
    assert "warning: the host's flag -fmystery is unknown" in model.lift(file, "--fflags=-fmystery")
    assert "-fno-automatic is not followed" in model.lift(file, "--fflags=-fno-automatic")
    assert "--werror" in model.error(file, "--fflags=-fmystery", "--werror")
    assert "-freal-4-real-8 changes kinds" in model.error(file, "--fflags=-freal-4-real-8")
    assert "-I lacks its value" in model.error(file, "--fflags=-I")
