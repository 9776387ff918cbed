"""What graupel-run measures on a GPU: kernels, warps, transfers, shared memory, and phases."""

import json

import numpy as np
import pytest
from catalogue import DEVICE, get
from programs import BIN, run

RUN = BIN / "graupel-run"
ONCE = ("--repeats", 1, "--warmup", 0)
CLOUDS = ("--columns", 300, "--levels", 12)


def result_in(path):
    return json.loads(path.read_text())["results"][0]


@pytest.mark.mock
@pytest.mark.skipif(DEVICE == "hip", reason="AMD's kernels are not emulated")
def test_the_use_of_warps_with_and_without_packing(tmp_path):
    from runner import clouds, read, standard, write  # here, because it needs netCDF4

    active = np.random.default_rng(3).random((6, 128)) < 0.2
    fields = read(clouds("--columns", 128, "--levels", 6)) | {"a": np.where(active, 0.5, -1.0)}
    options = ["--input", write(tmp_path / "in.nc", standard(fields)), *ONCE]
    options += ["--set=n=columns", "--set=m=levels", "--set=b=0", "--set=s=1"]

    def measure(name):
        library, record = get(f"lib{name}_profile.so"), tmp_path / "bench.json"
        run(
            RUN,
            "bench",
            library,
            *options,
            "--json",
            record,
            MOCK_EMULATES=get(f"kernels_{name}.so"),
        )
        result = result_in(record)
        (kernel,) = (part for part in result["parts"] if part["work"])
        assert kernel["work"] == result["work"] and kernel["seconds"] > 0
        assert (kernel["runs"], kernel["lanes"]) == (1, 32)
        assert kernel["registers"] > 0 and 0 < kernel["occupancy"] <= 1
        assert result["roof_operations_per_s"] is None  # the mock runs no PTX
        return kernel["work"]["lane_use"]

    warps = active.reshape(6, -1, 32).any(axis=2).sum()
    # Three operations stay in a branch, and two are blended.
    blended = 2 * active.size
    expected = (3 * active.sum() + blended) / (3 * 32 * warps + blended)
    assert measure("sparse_auto") == pytest.approx(expected)
    # The three run on a list for each tile of 3 levels by 32 columns, and the two in a branch.
    packed = np.ceil(active.reshape(2, 3, 4, 32).sum(axis=(1, 3)) / 32).sum()
    expected = 5 * active.sum() / (32 * (3 * packed + 2 * warps))
    assert measure("sparse_packed") == pytest.approx(expected)


@pytest.mark.mock
def test_transfers_are_a_part_of_the_call(tmp_path):
    options = ("bench", get("libemulated.so"), *CLOUDS, *ONCE, "--json", tmp_path / "bench.json")
    run(RUN, *options, "--transfer")
    result = result_in(tmp_path / "bench.json")
    seconds = {part["kind"]: part["seconds"] for part in result["parts"]}
    assert seconds["transfer"] > 0 and sum(seconds.values()) == pytest.approx(result["median_s"])
    share = result["efficiency"]["gpuCommunicationEfficiency"]
    assert share == pytest.approx(seconds["kernel"] / result["median_s"])


@pytest.mark.mock
def test_the_memory_of_ranks_that_share_a_device(tmp_path):
    from runner import mpirun, needs_mpi

    if needs_mpi.args[0]:
        pytest.skip(needs_mpi.kwargs["reason"])
    options = ("--sweep", "ranks=1,3", "--json", tmp_path / "bench.json")
    mpirun(3, "bench", get("libemulated.so"), *CLOUDS, *ONCE, *options)
    alone, shared = (
        point["results"][0]["device_memory"]
        for point in json.loads((tmp_path / "bench.json").read_text())["sweep"]
    )
    assert [each["ranks"] for each in alone] == [1]
    assert [each["ranks"] for each in shared] == [3]
    assert shared[0]["data_bytes"] == pytest.approx(alone[0]["data_bytes"], rel=0.01)
    assert alone[0]["used_bytes"] >= 300 * 12 * 8 * 11


@pytest.mark.card
def test_graupel_on_a_card(tmp_path):
    library, record = get("libauto_f64_profile.so"), tmp_path / "record.json"
    run(RUN, "verify", library, "--against", get("libcpu.so"), "--qnc", 2e8, "--json", record)
    assert len(json.loads(record.read_text())["phases"]) == 4
    run(RUN, "bench", library, *CLOUDS, *ONCE, "--json", record)
    result = result_in(record)
    counted = [part["work"]["operations"] for part in result["parts"] if part["work"]]
    assert sum(counted) == result["work"]["operations"] > 0
