"""--emit=baseline: the user's own build of the Fortran, behind the same interface."""

import platform
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from library import CallError, Library
from programs import INPUTS, OPT, ROOT, llvm_tool, run

SEVERAL = INPUTS / "several"
REVERSE = (SEVERAL / "reverse.f90", SEVERAL / "kinds.f90", "--emit=baseline")
COMPILERS = ["gfortran -O2", f"{llvm_tool('flang')} -O2"]


def reverse(library, a, factor=2):
    library(n=len(a), factor=factor, wanted=np.int32([1, 0, 1]), a=a)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_module_procedure(build, compiler):
    library = Library(build(*REVERSE, f"--fc={compiler}"))
    assert [library.info[key] for key in ("kind", "math")] == ["baseline", "compiler"]
    assert library.info["schedule"] == compiler
    assert all(
        name.startswith("kernel_")
        for name in run("nm", "-D", "--defined-only", "-j", library.path).split()
    )
    a = np.arange(12.0).reshape((4, 3), order="F")
    reverse(library, a)
    assert a.T.tolist() == [[6, 4, 2, 0], [4, 5, 6, 7], [22, 20, 18, 16]]
    assert library.scratch_bytes() == 0
    reverse(library, a[1:3], 1)
    assert a.T.tolist() == [[6, 2, 4, 0], [4, 5, 6, 7], [22, 18, 20, 16]]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_external_procedure(build, compiler):
    sources = (SEVERAL / "external.f90", SEVERAL / "kinds.f90")
    library = Library(build(*sources, "--emit=baseline", f"--fc={compiler}"))
    given = {"values": np.arange(6.0).reshape(2, 3).T, "weights": np.ones(3), "total": np.zeros(())}
    library(n=2, **given)
    assert given["total"] == 12
    with pytest.raises(CallError, match="'values' has extent 3 in dimension 1"):
        library(n=3, **given)
    with pytest.raises(CallError, match="'weights' has extent 2"):
        library(n=2, **given | {"weights": np.ones(2)})


def test_shares_its_signature_with_the_generated_library(build):
    baseline = Library(build(*REVERSE, f"--fc={COMPILERS[0]}"))
    assert baseline.abi.signature == Library(build(*REVERSE[:2], "--schedule=none")).abi.signature


def test_concurrent_calls(build):
    path = build(*REVERSE, f"--fc={COMPILERS[0]}")

    def work(value):
        library, a = Library(path), np.full((20000, 3), value, float, order="F")
        for _ in range(500):
            reverse(library, a, 1)
        return (a == value).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4)))


@pytest.mark.parametrize("flags", ["-Ofast", "-O3 -ffast-math", "-O3"])
def test_fast_math_flushes_in_the_call_only(build, flags):
    script = f"""
import numpy as np, library
loaded = library.Library({str(build(*REVERSE, f"--fc=gfortran {flags}"))!r})
a = np.full((1, 1), 3e-308)
loaded(n=1, factor=0.25, wanted=np.int32([1]), a=a)
print(a.view(np.int64).item() != 0, (np.float64(3e-308) / 4).view(np.int64) != 0)
"""
    printed = run(sys.executable, "-c", script, PYTHONPATH=ROOT / "tests/support")
    assert printed == f"{flags == '-O3'} True\n"


@pytest.mark.parametrize("flags", [("-DSINGLE",), ("--fc=gfortran -D SINGLE",)])
def test_precision_comes_from_the_source(build, flags):
    library = Library(build(*REVERSE, *flags, "--precision=f32"))
    a = np.ones((2, 3), np.float32, order="F")
    reverse(library, a)
    assert a.tolist() == [[2, 1, 2]] * 2


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86-64 processor")
def test_records_the_processor(build):
    assert Library(build(*REVERSE, "--fc=gfortran -march=haswell")).info["target"] == "cpu:haswell"


def test_ignores_stale_modules_and_leaves_no_files(tmp_path):
    folder = shutil.copytree(SEVERAL, tmp_path / "my $HOME; files")
    run("gfortran", "-cpp", "-DSINGLE", "-fsyntax-only", "kinds.f90", "reverse.f90", cwd=folder)
    before = {path.name for path in folder.iterdir()}
    builds = set()
    for _ in range(2):
        run(OPT, "reverse.f90", "kinds.f90", "--emit=baseline", "-o", "libr.so", cwd=folder)
        builds.add((folder / "libr.so").read_bytes())
    assert len(builds) == 1
    assert {path.name for path in folder.iterdir()} - before == {"libr.so", "r.h", "r_mod.f90"}
    a = np.ones((2, 3), order="F")
    reverse(Library(folder / "libr.so"), a)
    assert a.tolist() == [[2, 1, 2]] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*REVERSE, "--precision=f32"), "with a -D or a kinds module"),
        ((*REVERSE, "--variant=B"), "leave out the variant"),
        ((*REVERSE, "--fc=no-such-compiler -O2"), "cannot run no-such-compiler"),
        ((*REVERSE, "--fc=gfortran -fno-such-flag"), "-fno-such-flag"),
        ((*REVERSE, "--fc=gfortran ; touch marker"), "gfortran failed"),
        ((*REVERSE, "--fc=gfortran -fdefault-real-8"), "changes the arguments' kinds"),
        ((*REVERSE, "--fc= "), "names no compiler"),
        ((INPUTS / "columns.mlir", "--emit=baseline"), "built from Fortran"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    assert message in run(OPT, *arguments, "-o", "libk.so", status=1, cwd=tmp_path)
    assert not list(tmp_path.iterdir())
