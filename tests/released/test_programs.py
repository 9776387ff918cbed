"""A release's IR, schedules and command lines give that release's results."""

import pytest
from programs import OPT, ROOT, run
from releases import (
    assert_close,
    command_line,
    input_of,
    kernel_of,
    results_of,
    short_name,
    stored,
)
from runner import gfortran_graupel, read, results, runner

SCHEDULES = [path for path in stored("schedules/*") if kernel_of(path) != "graupel"]


def check(path, options, folder):
    library = folder / "libkernel.so"
    run(OPT, *options, "--emit=shared", "-o", library, cwd=path.parents[1])
    actual = results(library, "--input", input_of(path), OMP_NUM_THREADS=2)
    assert_close(actual, read(results_of(path)), 1e-5 if "f32" in path.name else 1e-12)


@pytest.mark.parametrize("path", stored("ir/*.mlir"), ids=short_name)
def test_lifted_and_scheduled_ir(path, tmp_path):
    check(path, [path], tmp_path)


@pytest.mark.parametrize("path", SCHEDULES, ids=short_name)
def test_a_schedule_on_the_stored_ir(path, tmp_path):
    check(path, [f"ir/{kernel_of(path)}.mlir", f"--schedule={path}"], tmp_path)


@pytest.mark.parametrize("path", SCHEDULES, ids=short_name)
def test_a_schedule_on_the_fortran(path, tmp_path):
    """Today's lifter must give the labels and the guards' fingerprints that the schedule names."""
    lift = command_line(path.parents[1], kernel_of(path))
    check(path, [*lift, f"--schedule={path}", "--math=strict"], tmp_path)


@pytest.mark.parametrize("path", stored("schedules/graupel-*"), ids=short_name)
def test_a_schedule_on_todays_graupel(path, tmp_path):
    library = tmp_path / "libgraupel.so"
    run(OPT, ROOT / "kernels/graupel.mlir", f"--schedule={path}", "--emit=shared", "-o", library)
    runner("verify", library, "--against", gfortran_graupel(), "--columns=200", "--levels=30")


def test_a_guard_that_stored_ir_names_can_be_dropped(release):
    check(release / "schedules/rain-variant-D.schedule", ["ir/rain.mlir", "--variant=D"], release)
    assert (read("results/rain.nc")["cloud"] != read("results/rain-variant-D.nc")["cloud"]).any()
