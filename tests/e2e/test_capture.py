"""A library records a model's calls, and graupel-run replays them."""

import shutil
import subprocess

import numpy as np
import pytest
from programs import INPUTS, OPT, build_host, run
from runner import read, refusal, results, runner

SOURCE = INPUTS / "captured.F90"


@pytest.fixture(scope="module")
def kernel(build):
    return lambda *flags, factor=1: build(SOURCE, f"-DFACTOR={factor}", *flags)


@pytest.fixture(scope="module")
def host(kernel, tmp_path_factory):
    built = {}

    def link(*flags):
        if flags not in built:
            folder = tmp_path_factory.mktemp("host")
            run("gfortran", "-c", "-DFACTOR=1", SOURCE, cwd=folder)
            sources = ["captured.o", INPUTS / "captured_host.f90"]
            built[flags] = build_host(folder, ["gfortran", "-fopenmp"], sources, [kernel(*flags)])
        return built[flags]

    return link


@pytest.fixture(scope="module")
def calls(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capture") / "the calls"
    run(host("--capture", "--emit=baseline"), GRAUPEL_CAPTURE=folder, OMP_NUM_THREADS=3)
    return folder


def test_only_a_library_that_is_built_and_asked_to_records(host, tmp_path):
    plain = run(host(), GRAUPEL_CAPTURE=tmp_path / "calls", cwd=tmp_path)
    assert run(host("--capture"), cwd=tmp_path) == plain
    assert not list(tmp_path.iterdir())
    assert run(host("--capture"), GRAUPEL_CAPTURE=tmp_path) == plain
    # Twelve calls, and the table of 16,000 bytes once.
    assert 16000 < next(tmp_path.iterdir()).stat().st_size < 16000 * 4


def test_blocks_are_joined_and_verified_against_the_models_results(kernel, calls):
    for group in (0, 1):
        printed = runner("verify", kernel(), "--input", calls, "--time", group)
        assert "38 columns, 5 levels, from 6 of 12 captured calls of step" in printed
        # The huge values that no call writes do not hide an error.
        wrong = refusal("verify", kernel(factor="1.000001d0"), "--input", calls, "--time", group)
        assert wrong.endswith("out of tolerance: t, edges")
    assert "2 groups" in refusal("verify", kernel(), "--input", calls, "--time", 2)
    assert "--against" in refusal("verify", kernel(), "--input", calls, "--set=dt=1", status=2)


def test_replay_in_chunks_blocks_and_f32(kernel, calls, tmp_path):
    converted = tmp_path / "calls.nc"
    runner("convert", calls, "--output", converted)
    data = read(converted)
    assert (data["q"].shape, data["first"], data["last"], data["dt"]) == ((3, 5, 38), 1, 38, 10)
    assert sorted(data["t"][0])[:8] == [3, 5, 7, 9, 11, 13, 15, 83]
    strict = kernel("--math=strict")
    for source in (calls, converted):
        fields = results(strict, "--input", source, "--chunk-columns", 7)
        for name in ("t", "edges"):
            np.testing.assert_array_equal(fields[name], data[f"{name}.after"])
    runner("run", strict, "--input", calls, "--output", tmp_path / "out.nc")
    runner("verify", strict, "--input", converted, "--reference", tmp_path / "out.nc", "--exact")
    runner("verify", kernel("--precision=f32", "--profile"), "--input", calls, "--time=0")
    timed = runner("bench", kernel("--emit=baseline"), strict, "--input", calls, "--columns", 500)
    assert "500 columns" in timed
    assert "in blocks of 32" in timed


def test_calls_on_columns_that_depend_on_each_other_stay_apart(kernel, host, tmp_path):
    run(host("--capture", "-DNEIGHBOURS"), GRAUPEL_CAPTURE=tmp_path)
    library = kernel("-DNEIGHBOURS")
    assert "1 of 12 captured calls" in runner("verify", library, "--input", tmp_path, "--time", 7)
    assert "--independent-columns" in refusal(
        "bench", library, "--input", tmp_path, "--columns", 99
    )
    assert "tolerance" in refusal("verify", library, "--input", tmp_path, "--independent-columns")


@pytest.mark.parametrize(("threshold", "calls_used"), [(99, "6 of 12"), (0, "1 of 12")])
def test_a_trial_decides_where_the_compiler_cannot(kernel, host, tmp_path, threshold, calls_used):
    flag = f"-DRUNNING={threshold}"
    run(host("--capture", flag), GRAUPEL_CAPTURE=tmp_path)
    assert "not known to be independent" in runner("info", kernel(flag))
    for group in (0, 1):
        assert calls_used in runner("verify", kernel(flag), "--input", tmp_path, "--time", group)


@pytest.mark.parametrize(("status", "calls_used"), [("0", "6 of 12"), ("last", "1 of 12")])
def test_an_output_without_columns_must_not_depend_on_them(
    kernel, host, tmp_path, status, calls_used
):
    flag = f"-DSTATUS={status}"
    run(host("--capture", flag), GRAUPEL_CAPTURE=tmp_path, OMP_NUM_THREADS=1)
    assert calls_used in runner("verify", kernel(flag), "--input", tmp_path)


@pytest.mark.parametrize(("flags", "calls_used"), [((), "6 of 6"), (("-DLISTED",), "1 of 6")])
def test_columns_are_found_in_the_argument_lists_of_real_schemes(
    build, tmp_path, flags, calls_used
):
    library = build(INPUTS / "tiles.F90", "--capture", *flags)
    host = build_host(tmp_path, ["gfortran"], [INPUTS / "tiles_host.f90"], [library])
    run(host, GRAUPEL_CAPTURE=tmp_path / "calls")
    printed = runner("verify", library, "--input", tmp_path / "calls", "--exact")
    assert calls_used in printed
    assert ("30 columns, 3 levels" in printed) == (not flags)


def test_processes_share_a_folder_and_choose_their_calls(kernel, host, tmp_path):
    environment = {
        "GRAUPEL_CAPTURE": tmp_path,
        "GRAUPEL_CAPTURE_CALLS": "7,11-12",
        "OMP_NUM_THREADS": "1",
    }
    ranks = [subprocess.Popen([host("--capture")], env=environment) for _ in range(3)]
    assert [rank.wait() for rank in ranks] == [0, 0, 0]
    assert "51 columns, 5 levels, from 9 of 9" in runner("verify", kernel(), "--input", tmp_path)
    some = [f"--input={file}" for file in list(tmp_path.iterdir())[:2]]
    assert "34 columns" in runner("verify", kernel(), *some)


@pytest.mark.parametrize(
    ("prefix", "settings", "reason"),
    [
        ((), {"GRAUPEL_CAPTURE_LIMIT": "24K"}, "size limit"),
        (("prlimit", "--fsize=25000"), {}, "size limit"),
        ((), {"GRAUPEL_CAPTURE_LIMIT": "much"}, "a size such as"),
        ((), {"GRAUPEL_CAPTURE_CALLS": "3-1"}, "a list such as"),
        ((), {"GRAUPEL_CAPTURE": "no/such/folder"}, "No such file"),
    ],
)
def test_the_model_outlives_its_capture(kernel, host, tmp_path, prefix, settings, reason):
    program = host("--capture")
    settings = {"GRAUPEL_CAPTURE": tmp_path, "OMP_NUM_THREADS": 3} | settings
    warning, result = run(*prefix, program, cwd=tmp_path, **settings).splitlines(keepends=True)
    assert (reason in warning, result) == (True, run(program))
    if reason == "size limit":
        assert "warning" not in runner("verify", kernel(), "--input", tmp_path)


def test_a_full_disk_leaves_the_complete_calls(kernel, host, tmp_path):
    run("cc", "-shared", "-fPIC", INPUTS / "full_disk.c", "-o", tmp_path / "full.so")
    folder = tmp_path / "calls"
    printed = run(host("--capture"), GRAUPEL_CAPTURE=folder, LD_PRELOAD=tmp_path / "full.so")
    assert "No space left" in printed
    assert printed.endswith(run(host("--capture")))
    assert "warning" not in runner("verify", kernel(), "--input", folder)


def test_damaged_and_foreign_captures(kernel, build, calls, tmp_path):
    file = shutil.copy(next(calls.iterdir()), tmp_path / "a.capture")
    whole = file.read_bytes()
    file.write_bytes(whole[:-9])
    assert "cut short; it has 11 complete calls" in runner("verify", kernel(), "--input", file)
    for contents, message in (
        (whole[:100], "no complete call"),
        (whole[:16] + b"\2" + whole[17:], "version 2"),
        (whole[:40] + b"\0" + whole[41:], "damaged"),
        (b"something else entirely", "not a capture"),
    ):
        file.write_bytes(contents)
        assert message in refusal("verify", kernel(), "--input", file)
    other = tmp_path / "other.f90"
    other.write_text("subroutine other(x)\n real :: x(:)\n x = 1\nend\n")
    assert "no argument 'x'" in refusal("verify", build(other), "--input", calls)
    own = next(calls.iterdir())
    assert "input" in refusal("run", kernel(), "--input", calls, "--output", own)
    assert own.read_bytes() == whole


def test_a_gpu_library_cannot_record(tmp_path):
    flags = ("--capture", "--target=hip:gfx90a", "--emit=shared", "-o", tmp_path / "libk.so")
    assert "replay on the GPU" in run(OPT, SOURCE, "-DFACTOR=1", *flags, status=1)
