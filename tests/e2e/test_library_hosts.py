"""Libraries inside C, C++ and Fortran programs, on this processor and on emulated ones."""

import ctypes.util
import os
import platform
import shutil
from pathlib import Path

import pytest
from programs import BIN, INPUTS, OPT, build_host, llvm_tool, run

C = ("gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wno-unknown-pragmas")
FORTRAN = {
    "gfortran": "gfortran -std=f2008 -O2 -fopenmp -Wall -Werror -ffpe-trap=invalid,zero,overflow",
    "flang": f"{llvm_tool('flang')} -O2",
}
ARM_ROOT = Path("/usr/aarch64-linux-gnu")


@pytest.fixture(scope="module")
def libraries(build):
    def build_all(*flags, names=("columns", "checked")):
        return [build(INPUTS / f"{n}.mlir", "--schedule=none", *flags, name=n) for n in names]

    return build_all


@pytest.fixture(scope="module", params=["libgomp", "libgomp.a", "libomp", "none"])
def c_host(request, tmp_path_factory, libraries):
    compiler, sources = C, [INPUTS / "host.c"]
    folder = tmp_path_factory.mktemp("host")
    if request.param == "libgomp":
        compiler = ("g++", "-Wall", "-Wextra", "-Werror", "-fopenmp")
    elif request.param == "libgomp.a":
        includes = [f"-I{library.parent}" for library in libraries()]
        run(*C, *includes, "-fopenmp", "-c", *sources, cwd=folder)
        sources = ["host.o", "-l:libgomp.a"]
    elif request.param == "libomp":
        runtime = ctypes.util.find_library("omp") or pytest.skip("LLVM's libomp is not installed")
        includes = [f"-I{library.parent}" for library in libraries()]
        run(*C, *includes, "-fopenmp", "-c", *sources, cwd=folder)
        sources = ["host.o", f"-l:{runtime}"]
    return request.param, build_host(folder, compiler, sources, libraries())


def search_path(libraries):
    return ":".join(str(library.parent) for library in libraries)


def test_two_libraries_share_the_hosts_threads(c_host):
    assert run(c_host[1], OMP_NUM_THREADS=3) == "3 threads\n"
    assert run(c_host[1], OMP_NUM_THREADS=1) == "1 threads\n"


def test_serial_inside_a_parallel_region(c_host):
    runtime, host = c_host
    printed = run(host, "nested", OMP_NUM_THREADS="4,4", OMP_MAX_ACTIVE_LEVELS=2)
    assert printed == ("4 threads\n" if runtime == "none" else "2 threads\n")


def test_serial_where_openmp_cannot_be_loaded(libraries, tmp_path):
    host = build_host(tmp_path, C, [INPUTS / "host.c"], libraries())
    run("gcc", "-shared", "-x", "c", "/dev/null", "-o", tmp_path / "libgomp.so.1")
    assert run(host, OMP_NUM_THREADS=3, LD_LIBRARY_PATH=tmp_path) == "1 threads\n"


@pytest.mark.parametrize("flags", [(), ("--math=strict",)])
def test_float_mode_is_set_and_restored(c_host, libraries, flags):
    run(c_host[1], "modes", OMP_NUM_THREADS=3, LD_LIBRARY_PATH=search_path(libraries(*flags)))


@pytest.fixture(scope="module")
def other_columns(build):
    return build(INPUTS / "checked.mlir", "--schedule=none", name="columns")


def test_header_of_another_library_is_detected(c_host, other_columns):
    printed = run(c_host[1], status=3, LD_LIBRARY_PATH=other_columns.parent)
    assert "recompile it with the columns.h" in printed


@pytest.mark.parametrize("compiler", FORTRAN)
def test_fortran_host(libraries, other_columns, tmp_path, compiler):
    three = libraries(names=("columns", "checked", "names"))
    command = [*FORTRAN[compiler].split(), f"-I{three[0].parent}"]
    host = build_host(tmp_path, command, [INPUTS / "host.f90"], three)
    assert run(host, OMP_NUM_THREADS=3) == "passed\n"
    printed = run(host, "too many columns", status=1)
    assert "columns: argument 'a' has extent 37" in printed
    assert "ERROR STOP" in printed
    printed = run(host, status=None, LD_LIBRARY_PATH=other_columns.parent, OMP_NUM_THREADS=1)
    assert "columns_mod.f90 that was written with the library" in printed
    run(*C, "-fsyntax-only", three[2].with_name("names.h"))


def emulator(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 C library")
@pytest.mark.parametrize(
    ("built_for", "runs_on", "lacking"),
    [
        ("x86-64", "qemu64", None),
        ("x86-64-v3", "Haswell", None),
        ("x86-64-v3", "Nehalem", "avx"),
        ("x86-64-v3", "Haswell,-fma", "fma"),
        ("x86-64-v3", "Haswell,-xsave", "avx"),
        ("znver4", "Haswell", "avx512f"),
    ],
)
def test_processor_is_checked(libraries, tmp_path, built_for, runs_on, lacking):
    host = build_host(tmp_path, C, [INPUTS / "host.c"], libraries(f"--target=cpu:{built_for}"))
    printed = run(emulator("qemu-x86_64"), "-cpu", runs_on, host, status=3 if lacking else 0)
    assert not lacking or f"cpu:{built_for}, but this processor lacks {lacking};" in printed


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs programs for x86-64")
def test_the_best_of_several_processors_runs(libraries, tmp_path):
    built = libraries("--target=cpu:x86-64-v4,x86-64-v2,x86-64-v3")
    host = build_host(tmp_path, C, [INPUTS / "host.c"], built)
    qemu = (emulator("qemu-x86_64"), "-cpu")
    run(host)
    for machine, best in (("Haswell", "v3"), ("Haswell,-fma", "v2"), ("Nehalem", "v2")):
        run(*qemu, machine, host)
        if os.environ.get("GRAUPEL_SANITIZED") == "1":  # QEMU cannot map the sanitizer's memory.
            continue
        assert (
            f"cpu:x86-64-{best} on this machine, out of cpu:x86-64-v2,x86-64-v3,x86-64-v4\n"
            in run(*qemu, machine, BIN / "graupel-run", "info", built[0])
        )
    assert "x86-64-v2, but this processor lacks ssse3;" in run(*qemu, "qemu64", host, status=3)


def test_processors_that_cannot_share_a_library(tmp_path):
    def refusal(*flags):
        return run(OPT, INPUTS / "columns.mlir", *flags, "-o", tmp_path / "liba.so", status=1)

    assert "architectures differ" in refusal("--target=cpu:x86-64,neoverse-v2", "--emit=shared")
    assert "unknown processor ''" in refusal("--target=cpu:x86-64,", "--emit=shared")
    assert "need --emit=shared" in refusal("--target=cpu:x86-64,x86-64-v3", "--emit=asm")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not (ARM_ROOT / "include").is_dir(), reason="needs an aarch64 C library")
def test_aarch64(libraries, tmp_path):
    compiler = (llvm_tool("clang"), "--target=aarch64-linux-gnu", "-fuse-ld=lld")
    host = build_host(
        tmp_path, compiler, [INPUTS / "host.c"], libraries("--target=cpu:neoverse-v2")
    )
    qemu = (emulator("qemu-aarch64"), "-L", ARM_ROOT, "-cpu")
    run(*qemu, "max", host, OMP_NUM_THREADS=2)
    run(*qemu, "max", host, "modes", OMP_NUM_THREADS=2)
    assert "lacks sve;" in run(*qemu, "neoverse-n1", host, status=3)
