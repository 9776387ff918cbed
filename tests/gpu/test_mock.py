"""What only a mock of the driver can show: which calls are made, and errors on demand."""

import ctypes as c
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import stencils
from cases import assert_same, atmosphere, each_array, matrices, refusal
from catalogue import CUT, FOLDER, INPUTS, MOCK, ROOT, UNCUT, VENDOR, get
from device import GpuLibrary
from library import BAD_ARGUMENT, DEVICE_FAILED, OUT_OF_MEMORY, WRONG_MACHINE
from programs import BIN, build_host, llvm_tool, run
from tensors import Tensor

pytestmark = pytest.mark.mock
RUN = BIN / "graupel-run"
SMALL = ("--columns", 70, "--levels", 12)


class Settings(c.Structure):
    _fields_ = tuple(
        (name, c.c_int64)
        for name in (
            "devices",
            "memory",
            "reaches",
            "refused",
            "launch_error",
            "launch_device",
            "live",
        )
    )


@pytest.fixture
def settings(gpu):
    gpu.driver.mock_settings.restype = c.POINTER(Settings)
    current = gpu.driver.mock_settings().contents
    saved = bytes(current)[:-8]
    yield current
    c.memmove(c.byref(current), saved, len(saved))


@pytest.mark.parametrize("name", ["emulated", "auto_f64"])
def test_launches_neither_copy_nor_wait(gpu, name):
    library = GpuLibrary(get(f"lib{name}.so"))
    small, large = gpu.upload(atmosphere(100)), gpu.upload(atmosphere(1000))
    gpu.calls()
    library.reserve(**small)
    assert "launch" not in gpu.calls()
    library.launch(**small)
    assert set(gpu.calls()) == {"launch", "record"}
    library.launch(**large)
    assert set(gpu.calls()) <= {"allocate", "order", "launch", "record"}
    library.wait()


def test_a_fallback_is_loaded_by_the_first_call_that_takes_it(gpu, settings):
    library, before = GpuLibrary(get("libswitched_auto.so")), settings.live
    for m, loads in ((7, 1), (7, 0), (3, 1), (3, 0)):
        arrays = {"a": np.ones((9, m)), "b": np.ones(9), "s": np.array(1.0)}
        resident = gpu.upload(arrays)
        gpu.calls()
        library(n=9, m=m, **resident)
        assert gpu.calls().count("load") == loads
    library.release()
    del resident
    assert settings.live == before


def test_a_contiguous_host_array_is_one_copy(gpu):
    library, given = GpuLibrary(get("libburgers_strict.so")), stencils.burgers(4, 4, 4, 2)
    arguments = {each.name: given[each.name] for each in library.parameters}
    gpu.calls()
    library.call_host(**arguments)
    assert 0 < gpu.calls().count("copy") <= 2 * len(arguments)


def test_release_frees_everything_on_each_device(gpu, settings):
    settings.devices = 2
    arguments = atmosphere(300)
    resident = gpu.upload(arguments)
    before = settings.live
    library = GpuLibrary(get("libemulated.so"))
    library.launch(**resident | {"ivend": 10})
    library.launch(**resident)
    library.call_host(**arguments)
    gpu.calls()
    gpu.use(1)
    library.launch(**resident)
    assert {"free", "load"} <= set(gpu.calls())
    gpu.use(0)
    library.release()
    assert (settings.live, library.scratch_bytes()) == (before, 0)


def test_a_device_that_reaches_host_memory(gpu, settings):
    library, direct, staged = GpuLibrary(get("libemulated.so")), atmosphere(70), atmosphere(70)
    library.call_host(**staged)
    settings.reaches = 1
    library(**direct)
    assert_same(direct, staged)
    again = atmosphere(70)
    library.call_host(**again)
    assert_same(again, staged)
    mixed = again | gpu.upload({"qg": again["qg"]})
    assert "'qg' is device memory" in refusal(BAD_ARGUMENT, library.call_host, **mixed)


@pytest.mark.skipif(VENDOR != "hip", reason="CUDA's driver keeps no last error")
def test_the_hosts_last_error_stays_its_own(gpu, settings):
    library, arguments = GpuLibrary(get("libemulated.so")), atmosphere(1000)
    last_error = gpu.driver.hipGetLastError
    last_error()
    library.call_host(**arguments)
    assert last_error() == 0
    with pytest.raises(OSError, match="error 1"):
        gpu.use(7)
    library.call_host(**arguments)
    assert last_error() == 1

    # The library gets over allocations that fail, with smaller chunks.
    library.release()
    settings.memory -= gpu.free_bytes() - arguments["t"].nbytes
    library.call_host(**arguments)
    assert last_error() == 0
    settings.launch_error = 719
    refusal(DEVICE_FAILED, library.call_host, **arguments)
    assert last_error() == 0


@pytest.mark.parametrize("folder", ["with space", "deleted"])
def test_kernels_load_without_the_librarys_file(gpu, tmp_path, folder):
    (tmp_path / folder).mkdir()
    library = GpuLibrary(Path(shutil.copy(get("libpointwise.so"), tmp_path / folder)))
    if folder == "deleted":
        shutil.rmtree(tmp_path / folder)
    gpu.calls()
    library.call_host(**matrices(70, 3))
    assert {"load", "launch"} <= set(gpu.calls())


@pytest.mark.skipif(os.environ.get("GRAUPEL_SANITIZED") == "1", reason="needs its own interpreter")
def test_python_works_on_the_card_of_its_arrays(gpu, settings, monkeypatch):
    monkeypatch.syspath_prepend(BIN.parent / "python")
    library = pytest.importorskip("graupel").load(get("libemulated.so"))
    settings.devices = 2
    resident, expected = gpu.upload(atmosphere(70)), atmosphere(70)

    def call_on(card):
        kind = 10 if VENDOR == "hip" else 2
        library(**each_array(resident, lambda array: Tensor(array, kind, card)))

    for card in (1, 0):
        call_on(card)
        assert settings.launch_device == card
        # The thread is left on its own card.
        library(**expected)
        assert settings.launch_device == 0
    with pytest.raises(ValueError, match=f"on device 2, which {VENDOR.upper()} cannot use"):
        call_on(2)
    assert_same(gpu.download(resident), expected)


def test_the_wrong_architecture(gpu, settings):
    library, arguments = GpuLibrary(get("libauto_f64.so")), atmosphere(70)
    settings.refused = 9
    message = refusal(WRONG_MACHINE, library.call_host, **arguments)
    assert f"built for {library.info['target']}, which a mock cannot run" in message
    assert_same(arguments, atmosphere(70))
    # A later card takes CUDA's PTX, after it has refused the machine code.
    settings.refused = int(VENDOR == "cuda")
    library.call_host(**arguments)


def test_a_drivers_error(gpu, settings):
    library = GpuLibrary(get("libemulated.so"))
    settings.launch_error = 719
    message = refusal(DEVICE_FAILED, library, **gpu.upload(atmosphere(70)))
    assert message == f"{VENDOR.upper()} failed while launching a kernel: pretended (error 719)"


@pytest.mark.parametrize("name", [*CUT, *UNCUT])
def test_only_independent_columns_are_cut(name):
    library, arguments = GpuLibrary(get(f"lib{name}.so")), matrices(200, 200)
    library.limit_memory(arguments["a"].nbytes)
    if name in CUT:
        library.call_host(**arguments)
    else:
        assert "too little" in refusal(OUT_OF_MEMORY, library.call_host, **arguments)


def test_graupels_columns_are_cut():
    library, arguments = GpuLibrary(get("libauto_f64.so")), atmosphere(1000, ivstart=9)
    library.limit_memory(arguments["t"].nbytes)
    library.call_host(**arguments)
    assert library.scratch_bytes() > 0


def test_no_device():
    hidden = {f"{VENDOR.upper()}_VISIBLE_DEVICES": ""}
    assert run(get("c_host"), **hidden).startswith(f"2 3 no {VENDOR.upper()} device can be used")


def test_the_systems_own_driver():
    """Without the mock there is no driver, or the real one. That may even have a device."""
    first = run(get("c_host"), LD_LIBRARY_PATH=FOLDER).splitlines()[0]
    installed = MOCK in run("/sbin/ldconfig", "-p")
    missing = "device can be used" if installed else "driver: .* cannot be loaded; install"
    assert re.match(rf"2 3 no {VENDOR.upper()} {missing}|2 3 library .* built for|0 6", first)


@pytest.mark.parametrize(
    "compiler",
    [("gfortran", "-cpp", "-std=f2008", "-Wall", "-Werror"), ("gfortran",), (llvm_tool("flang"),)],
    ids=["preprocessed", "plain", "flang"],
)
def test_fortran_hosts_without_openacc(tmp_path, compiler):
    """The mock's kernels do nothing, so the values are the card's to test."""
    compiler = (*compiler, "-Wno-compare-reals") if "-Wall" in compiler else compiler
    host = build_host(tmp_path, compiler, [INPUTS / "host.F90"], [get("libpointwise.so")])
    assert run(host).split() == ["host", "0", "F", "entry", "F"]


def test_under_openacc_the_module_asks_for_the_queues_stream(tmp_path):
    module = get("libpointwise.so").with_name("pointwise_mod.f90")
    run("gfortran", "-cpp", "-fopenacc", "-S", module, cwd=tmp_path)
    code = Path(tmp_path / "pointwise_mod.s").read_text()
    assert f"acc_get_{VENDOR}_stream" in code
    assert "GOACC_data_start" in code


def test_graupel_run_verifies_the_baselines_physics():
    assert "PASS" in run(
        RUN, "verify", get("libemulated.so"), "--against", get("libcpu.so"), *SMALL
    )
    data = ROOT.parent / "shared/data"
    if data.is_dir():
        files = ("--input", data / "branches.nc", "--reference", data / "branches.ref-f64.nc")
        assert "PASS" in run(RUN, "verify", get("libemulated.so"), *files, "--qnc", 2e8)


def test_graupel_run_steps_on_the_device():
    from runner import RESULTS, results  # here, because it needs netCDF4

    options = (*SMALL, "--steps", 3, "--chunk-columns", 32)
    actual, expected = (results(get(f"lib{n}.so"), *options) for n in ("emulated", "cpu"))
    for name in RESULTS:
        assert abs(actual[name] - expected[name]).max() <= 1e-11 * abs(expected[name]).max(), name


def test_graupel_run_bench_and_info(tmp_path):
    library, record = get("libemulated.so"), tmp_path / "bench.json"
    options = ("--columns", 300, "--levels", 12, "--repeats", 1, "--warmup", 0, "--json", record)
    assert "time over floor" in run(RUN, "bench", library, get("libcpu.so"), *options)
    timed, processor = json.loads(record.read_text())["results"]
    assert (timed["device"], timed["nproma"], "floor_s" in processor) == ("a mock", None, False)
    assert 8 < timed["least_traffic_bytes"] / (300 * 12 * 8) < 18
    assert timed["floor_s"] == timed["least_traffic_bytes"] / timed["copy_bytes_per_s"]
    assert "too little device memory" in run(RUN, "bench", library, "--grid", "R2B6", status=1)

    assert re.search(r"transitions +128x1x1 +96 +8 +0 +25", run(RUN, "info", library))
    hidden = {f"{VENDOR.upper()}_VISIBLE_DEVICES": ""}
    assert "occupancy is not known" in run(RUN, "info", library, **hidden)
    assert "cannot run here" in run(RUN, "bench", library, status=1, **hidden)
