"""The files that --emit=shared writes, and those that it leaves alone."""

import re
import shutil

import pytest
from library import Library
from programs import INPUTS, OPT, run

SOURCE = INPUTS / "columns.mlir"
SHARED = ("--schedule=none", "--emit=shared")


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def refused(folder, *arguments):
    before = contents(folder)
    message = run(OPT, *arguments, status=1, cwd=folder)
    assert contents(folder) == before
    assert message.count("error:") == 1
    return message


def test_five_builds_are_identical(tmp_path):
    builds = []
    for number in range(5):
        folder = tmp_path / f"it's 100% {number}"
        folder.mkdir()
        run(OPT, SOURCE, *SHARED, "-o", folder / "libk.so")
        builds.append(contents(folder))
    assert set(builds[0]) == {"libk.so", "k.h", "k_mod.f90"}
    assert all(build == builds[0] for build in builds)


def test_needs_and_exports_little(build):
    library = build(SOURCE, "--schedule=none", name="columns")
    needed = set(re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", library)))
    assert needed <= {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0"}
    assert b"GLIBC_" not in library.read_bytes()
    exports = run("nm", "-D", "--defined-only", "-j", library).split()
    assert "columns_graupel_library" in exports
    assert all(name.startswith("columns_") for name in exports)


def test_replaces_by_rename(tmp_path):
    path = tmp_path / "libmy-kernel.so"
    run(OPT, SOURCE, *SHARED, "-o", path)
    old = path.read_bytes()
    with path.open("rb") as held:
        run(OPT, INPUTS / "checked.mlir", *SHARED, "-o", path)
        assert held.read() == old
    assert Library(path).info["entry"] == "checked"
    assert set(contents(tmp_path)) == {"libmy-kernel.so", "my_kernel.h", "my_kernel_mod.f90"}


@pytest.mark.parametrize("name", ["k.h", "k_mod.f90"])
def test_keeps_the_users_files(tmp_path, name):
    (tmp_path / name).write_text("! mine\n")
    assert "graupel did not write" in refused(tmp_path, SOURCE, *SHARED, "-o", "libk.so")


def test_never_writes_over_an_input(tmp_path):
    shutil.copy(SOURCE, tmp_path / "k.mlir")
    (tmp_path / "k.h").hardlink_to(tmp_path / "k.mlir")
    assert "is also an input" in refused(tmp_path, "k.mlir", *SHARED, "-o", "libk.so")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "libtaken.so"], "taken_mod.f90: it is not a regular file"),
        (["-o", "missing/libk.so"], "there is no folder missing"),
        (["-o", "lib1.so"], "NAME starts with a letter"),
        (["-o", "k.txt"], "write -o DIR/libNAME.so"),
        (["-o", "libk.so", "--target=cpu:pentium"], "unknown processor 'pentium'"),
        (["-o", "libk.so", "--target=tpu"], "unknown target 'tpu'"),
        (["-o", "libk.so", "--target=cuda:sm_1"], "unknown GPU 'sm_1'"),
    ],
)
def test_refusals_write_nothing(tmp_path, flags, message):
    (tmp_path / "taken_mod.f90").mkdir()
    assert message in refused(tmp_path, SOURCE, *SHARED, *flags)


def test_names_must_be_identifiers(tmp_path):
    (tmp_path / "k.mlir").write_text(SOURCE.read_text().replace('"factor"', '"x); exit(1"'))
    assert "no valid Fortran name" in refused(tmp_path, "k.mlir", *SHARED, "-o", "libk.so")


@pytest.mark.parametrize(
    ("processor", "register"),
    [("x86-64-v3", "ymm"), ("sapphirerapids", "zmm"), ("neoverse-v2", r"\.2d")],
)
def test_assembly_has_full_vectors_and_no_contraction(processor, register):
    flags = (SOURCE, "--schedule=none", "--math=strict", f"--target=cpu:{processor}")
    assembly = run(OPT, *flags, "--emit=asm")
    assert re.search(f"mul.*{register}", assembly)
    assert not re.search("fmadd|fmla", assembly)
    assert "fmul <8 x double>" in run(OPT, *flags, "--emit=llvm")
