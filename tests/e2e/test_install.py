"""An installed graupel, used from CMake projects outside the source tree."""

import re
import shutil

import pytest
from programs import BIN, INPUTS, ROOT, llvm_tool, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BIN.parent, "--component", "graupel-opt", "--prefix", folder / "old")
    return (folder / "old").rename(folder / "moved here")


def configure(project, prefix, *options):
    run("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}", *options)
    return project / "build"


@pytest.mark.parametrize("compiler", ["gfortran", llvm_tool("flang")], ids=["gfortran", "flang"])
def test_example_model(prefix, tmp_path, compiler):
    project = shutil.copytree(ROOT / "examples/blocks", tmp_path / "blocks")
    built = configure(project, prefix, f"-DCMAKE_Fortran_COMPILER={compiler}")
    run("cmake", "--build", built)
    ours, original = (
        [float(x) for x in re.findall(r"\d+\.\d+", run(built / name, OMP_NUM_THREADS=3))]
        for name in ("model", "original")
    )
    start, end, fallen = ours
    assert fallen > 0.1
    assert end + fallen == pytest.approx(start, rel=1e-12)
    assert ours == pytest.approx(original, rel=1e-11)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_rebuilds_after_a_change(prefix, tmp_path, generator):
    if generator == "Ninja" and not shutil.which("ninja"):
        pytest.skip("ninja is not installed")
    project = shutil.copytree(INPUTS / "project", tmp_path / "a project")
    built = configure(project, prefix, "-G", generator, "-DOFFSET=1")

    def answer():
        run("cmake", "--build", built)
        return run(built / "host")

    def edit(name, old, new):
        (project / name).write_text((project / name).read_text().replace(old, new))

    assert answer() == "21\n"
    assert "libshift.so" not in run("cmake", "--build", built)
    edit("shift.f90", "factor*x", "factor*x*x")
    assert answer() == "201\n"
    edit("include/factor.inc", "= 2", "= 3")
    assert answer() == "301\n"
    configure(project, prefix, "-DOFFSET=5")
    assert answer() == "305\n"
