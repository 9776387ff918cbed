"""What bench says about a profiling build, against counts made by hand."""

import json

import numpy as np
import pytest
from programs import INPUTS, llvm_tool, run
from runner import (
    assert_same_bits,
    clouds,
    gfortran_graupel,
    read,
    results,
    runner,
    standard,
    write,
)

SPARSE = (INPUTS / "sparse.f90", "--math=strict", "--schedule=reference", "--target=cpu")
COLUMNS, LEVELS = 203, 7
ACTIVE = np.random.default_rng(5).random((LEVELS, COLUMNS)) < 0.15


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    fields = read(clouds("--columns", COLUMNS, "--levels", LEVELS))
    fields |= {"x": np.where(ACTIVE, 0.5, -1.0), "y": np.ones(ACTIVE.shape)}
    path = write(tmp_path_factory.mktemp("sparse") / "in.nc", standard(fields))
    return ("--input", path, "--independent-columns")


def bench(tmp_path, *arguments):
    options = ("--repeats", 3, "--warmup", 0, "--json", tmp_path / "bench.json")
    printed = runner("bench", *arguments, *options, OMP_NUM_THREADS=2)
    return printed, json.loads((tmp_path / "bench.json").read_text())["results"]


def lane_use(active, width):
    """A vector runs the branch if any of its lanes takes it."""
    padded = np.pad(active, ((0, 0), (0, -active.shape[1] % width)))
    return active.sum() / (width * padded.reshape(LEVELS, -1, width).any(axis=2).sum())


def test_operations_bytes_and_lanes(build, data, tmp_path):
    printed, (result,) = bench(tmp_path, build(*SPARSE, "--profile"), *data)
    first, second, serial = result["parts"]
    assert [(each["place"], each["kind"]) for each in result["parts"]] == [
        ("sparse.f90:10", "kernel"),
        ("sparse.f90:16", "kernel"),
        ("", "serial"),
    ]
    active, use = ACTIVE.sum(), pytest.approx(lane_use(ACTIVE, first["lanes"]))
    assert first["lanes"] > 1
    assert first["work"] == {
        "operations": (20 + 2) * active,
        "functions": active,
        "bytes": 8 * ACTIVE.size + 16 * active,
        "lane_use": use,
    }
    assert (second["work"]["operations"], second["work"]["lane_use"]) == ((20 + 1) * active, use)
    assert serial["work"]["operations"] == 0
    assert result["work"]["operations"] == 43 * active
    seconds = sum(each["seconds"] for each in result["parts"])
    assert seconds == pytest.approx(result["median_s"]) and first["seconds"] > 0
    assert result["points_per_s"] == pytest.approx(ACTIVE.size / result["median_s"])
    assert 1e8 < result["roof_bytes_per_s"] < 1e13 and 1e8 < result["roof_operations_per_s"] < 1e13
    assert f"{100 * first['work']['lane_use']:.2f}%" in printed


def test_counts_follow_repeated_columns_and_blocks(build, data, tmp_path):
    library = build(*SPARSE, "--profile")
    _, (tripled,) = bench(tmp_path, library, *data, "--columns", 3 * COLUMNS)
    assert tripled["work"]["functions"] == 3 * 2 * ACTIVE.sum()
    _, (alone,) = bench(tmp_path, library, *data, "--blocks", "--nproma", 1)
    assert alone["work"]["lane_use"] == 1 / tripled["parts"][0]["lanes"]


def test_a_profile_changes_no_result_and_a_plain_library_holds_none_of_it(build, data):
    plain, profiled = build(*SPARSE), build(*SPARSE, "--profile")
    assert_same_bits(results(profiled, *data), results(plain, *data), ("y", "total"))
    for library, expected in ((plain, False), (profiled, True)):
        symbols = run(llvm_tool("llvm-nm"), library)
        assert ("graupel_rt_mark" in symbols) == ("observe" in symbols) == expected
        assert ("profiling       yes" in runner("info", library)) == expected


def test_graupel(graupel, tmp_path):
    library, options = graupel("--profile"), ("--input", clouds("--columns", 1101, "--levels", 40))
    options += ("--qnc", 2e8)
    record = tmp_path / "parity.json"
    runner(
        "verify", library, "--against", gfortran_graupel(), *options, "--steps", 3, "--json", record
    )
    parity = json.loads(record.read_text())
    assert [each["name"] for each in parity["phases"]] == ["k.1", "k.2", "k.3", "iv.4"]

    fields = read(options[1])
    frozen = np.max([fields[name] for name in ("cli", "qs", "qg")], axis=0) > 1e-15
    _, (result,) = bench(tmp_path, library, *options)
    rates = {each["guard"]: each["rate"] for each in result["guards"]}
    assert rates["SIG"] == pytest.approx(frozen.mean()) and rates["MASK"] > rates["SIG"]
    kernels = [each for each in result["parts"] if each["kind"] == "kernel"]
    assert sum(each["work"]["operations"] for each in kernels) == result["work"]["operations"] > 0
