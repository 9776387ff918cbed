"""Streaming within a memory budget, and MPI."""

import os
import pty
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from programs import INPUTS, run
from runner import (
    RUN,
    assert_same_bits,
    clouds,
    gfortran_graupel,
    handmade,
    mpirun,
    needs_mpi,
    read,
    refusal,
    results,
    runner,
    standard,
    write,
)


def test_peak_memory_stays_inside_the_budget(tmp_path):
    budget, source = 96 << 20, tmp_path / "in.nc"
    runner("generate", "--columns", 40_000, "--cloud-cover", 0.02, "--output", source)
    assert source.stat().st_size > 2.5 * budget
    # A small parent, because a child's peak starts from its parent's size.
    measure = (
        "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0))"
    )
    options = ("--input", source, "--output", tmp_path / "out.nc", "--memory", "96M")
    printed = run(sys.executable, "-c", measure, RUN, "run", gfortran_graupel(), *options)
    assert "in chunks of" in printed
    assert "raise --memory" in refusal("run", gfortran_graupel(), *options[:-1], "8K")
    shutil.rmtree(tmp_path)
    if os.environ.get("GRAUPEL_SANITIZED") == "1":
        pytest.skip("the peak includes AddressSanitizer's shadow memory and quarantine")
    assert int(re.search(r"ru_maxrss=(\d+)", printed)[1]) * 1024 < budget


def test_a_range_of_columns_refers_to_the_whole_grid_and_is_not_split(tmp_path):
    source = clouds("--columns", 50, "--levels", 12, "--cloud-cover", 1)
    options = ("--input", source, "--set", "ivstart=21")
    changed = (results(gfortran_graupel(), *options)["ta"] != read(source)["ta"]).any(axis=0)
    assert changed.tolist() == [False] * 20 + [True] * 30
    options += ("--chunk-columns", 10, "--output", tmp_path / "out.nc")
    assert "cannot be split" in refusal("run", gfortran_graupel(), *options)


def test_progress_shows_on_a_terminal_only(tmp_path):
    command = [RUN, "run", handmade("t f64 inout 2", "usleep(600000);"), "--steps=3"]
    command += ["--columns=4", "--output", tmp_path / "out.nc"]
    screen, terminal = pty.openpty()
    subprocess.run(command, stderr=terminal, check=True)
    os.close(terminal)
    assert re.search(rb"running: \d+%", os.read(screen, 999))
    os.close(screen)
    assert "%" not in run(*command)


@needs_mpi
@pytest.mark.parametrize(("ranks", "columns"), [(1, 200), (2, 200), (3, 200), (3, 2)])
def test_any_number_of_ranks_gives_the_same_bits(ranks, columns, tmp_path):
    source = clouds("--columns", columns, "--levels", 12, "--cloud-cover", 1)
    options = ("--input", source, "--steps", 2)
    printed = mpirun(ranks, "run", gfortran_graupel(), *options, "--output", tmp_path / "out.nc")
    assert printed.count("Wrote") == 1
    assert_same_bits(read(tmp_path / "out.nc"), results(gfortran_graupel(), *options))


@needs_mpi
@pytest.mark.parametrize("storage", [{"zlib": True}, {"format": "NETCDF3_64BIT_DATA"}])
def test_ranks_read_compressed_and_classic_files(storage, tmp_path):
    fields = standard(read(clouds("--columns", 200, "--levels", 12, "--cloud-cover", 1)))
    heights = write(tmp_path / "heights.nc", {"zg": fields.pop("zg")})
    options = ("--input", write(tmp_path / "in.nc", fields, **storage), "--heights", heights)
    mpirun(3, "run", gfortran_graupel(), *options, "--output", tmp_path / "out.nc")
    assert_same_bits(read(tmp_path / "out.nc"), results(gfortran_graupel(), *options))


@needs_mpi
def test_a_clump_is_shared_among_the_ranks(tmp_path):
    body = 'for (int i = 0; i < EXTENT(a, 0); ++i) owner[i] = atoi(getenv("PMIX_RANK"));'
    variables = {"a": (("lev", "lat", "lon"), np.ones((2, 30, 32)))}
    options = ("--input", write(tmp_path / "in.nc", variables, zlib=False), "--independent-columns")
    library = handmade("a f64 in 2, owner i32 out 1", body)
    mpirun(3, "run", library, *options, "--output", tmp_path / "out.nc")
    clump = read(tmp_path / "out.nc")["owner"].ravel()[:120]
    assert np.bincount(clump).tolist() == [40, 40, 40]


@needs_mpi
@pytest.mark.parametrize("fault", ["data", "kernel", "output", "usage"])
def test_an_error_on_one_rank_ends_all_with_one_message(fault, tmp_path):
    fields = read(clouds("--columns", 48, "--levels", 12))
    fields["qr"][3, 1] = np.nan if fault == "data" else 0
    source = write(tmp_path / "in.nc", standard(fields))
    then = 'if (atoi(getenv("PMIX_RANK")) == 2) FAIL(GRAUPEL_KERNEL_FAILED, "on the last rank");'
    output = tmp_path / ("absent/out.nc" if fault == "output" else "out.nc")
    # Were the other ranks not stopped, their steps would outlast mpirun's time limit.
    options = ("--input", source, "--output", output, "--steps", 0 if fault == "usage" else 10**9)
    printed = mpirun(3, "run", gfortran_graupel(then=then), *options, status=1 + (fault == "usage"))
    (message,) = re.findall("graupel-run: error: .*", printed)
    assert {
        "data": "NaN at (height=3, ncells=1)",
        "kernel": "on the last rank",
        "output": "No such file",
        "usage": "--steps",
    }[fault] in message
    assert os.listdir(tmp_path) == ["in.nc"]


@needs_mpi
@pytest.mark.parametrize(("fault", "status"), [("data", 1), ("usage", 2)])
def test_every_rank_exits_with_the_status_of_the_error(fault, status, tmp_path):
    """MPICH's launcher may overlook a status that only one rank has."""
    fields = read(clouds("--columns", 48, "--levels", 12))
    fields["qr"][3, 1] = np.nan
    options = ("--input", write(tmp_path / "in.nc", standard(fields)), "--output", tmp_path / "out")
    options += ("--steps", int(fault != "usage"))
    shell = ("sh", "-c", '"$@"; echo "status $?"', "sh")
    printed = mpirun(3, "run", gfortran_graupel(), *options, through=shell)
    assert re.findall(r"status (\d+)", printed) == [str(status)] * 3


@needs_mpi
@pytest.mark.parametrize(("columns", "value", "status"), [(48, np.nan, 1), (2, 0, 0)])
def test_a_rank_that_fails_or_idles_skips_no_collective_read(columns, value, status, tmp_path):
    fields = read(clouds("--columns", columns, "--levels", 12))
    fields["ta"][3, 1] += value
    options = ("--input", write(tmp_path / "in.nc", standard(fields)), "--output", tmp_path / "out")
    spy = tmp_path / "spy.so"
    run("gcc", "-shared", "-fPIC", INPUTS / "collective_metadata.c", "-o", spy)
    preload = ("env", f"LD_PRELOAD={spy}", f"FIRST_USES={tmp_path}/uses")
    mpirun(3, "run", gfortran_graupel(), *options, status=status, through=preload)
    uses = [file.read_text() for file in tmp_path.glob("uses.*")]
    assert uses == [uses[0]] * 3
