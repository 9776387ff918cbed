"""What needs a real device: the tolerances, the sanitizer, other kernels, large sizes and hosts."""

import ctypes as c
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from cases import assert_same, atmosphere, copied, each_array, matrices, on_device, refusal
from catalogue import CUT, PRECISIONS, ROOT, SCHEDULES, UNCUT, VENDOR, get
from device import GpuLibrary
from library import KERNEL_FAILED, WRONG_MACHINE, Library
from programs import BIN, run

pytestmark = pytest.mark.card
RUN = BIN / "graupel-run"
DATA = Path(os.environ.get("GRAUPEL_DATA", ROOT.parent / "shared/data"))
NAMES = [*SCHEDULES, *(["cuda"] * (VENDOR == "cuda"))]
COMPUTE_CAPABILITY_MAJOR = 75
SIG_OFF = ("B", "D", "F", "H")
only_cuda = pytest.mark.skipif(VENDOR != "cuda", reason="it needs NVIDIA's tools")


@pytest.mark.skipif(not DATA.is_dir(), reason=f"no reference data in {DATA}")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("data", "precision"),
    [("branches", "f64"), *((d, p) for d in ("icon-sample", "storms") for p in PRECISIONS)],
)
def test_tolerances(name, data, precision):
    kind = "sig-off" if data == "branches" and name in SIG_OFF else "ref"
    options = ["--input", DATA / f"{data}.nc", "--reference", DATA / f"{data}.{kind}-f64.nc"]
    options += ["--qnc", 100 if data == "icon-sample" else 2e8]
    if precision == "f32":
        options += ["--reference-f32", DATA / f"{data}.ref-f32.nc"]
    assert "PASS" in run(RUN, "verify", get(f"lib{name}_{precision}.so"), *options)


@pytest.mark.parametrize("name", ["auto_f64", "other_card"])
def test_generated_clouds_against_the_processor(name):
    """The other card's library is for an earlier one, so the driver compiles its PTX."""
    if name == "other_card" and VENDOR == "hip":
        pytest.skip("an AMD card runs its own code objects only")
    assert "PASS" in run(RUN, "verify", get(f"lib{name}.so"), "--against", get("libcpu.so"))


@pytest.mark.parametrize("precision", PRECISIONS)
def test_strict_schedules_agree_to_the_bit(precision):
    reference, auto = (get(f"lib{name}_{precision}.so") for name in ("strict", "strict_auto"))
    assert "PASS" in run(RUN, "verify", auto, "--against", reference, "--exact")


@only_cuda
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_sanitizer(tool):
    sanitizer = shutil.which("compute-sanitizer") or pytest.skip("no compute-sanitizer")
    libraries = [get(f"lib{name}_{precision}.so") for name in NAMES for precision in PRECISIONS]
    sizes = ("--columns", 333, "--levels", 37, "--scattered", "--repeats", 1, "--warmup", 0)
    options = (f"--tool={tool}", "--target-processes=all", "--error-exitcode=9")
    printed = run(sanitizer, *options, RUN, "bench", *libraries, *sizes)
    assert re.search(r"SUMMARY: 0 (errors|hazards)", printed), printed


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("grid", ["R2B7", "R2B8"])
def test_large_grids_need_little_scratch(gpu, tmp_path, grid, precision):
    fields = 20 * 4 ** (int(grid[-1]) + 1) * 90 * 11 * int(precision[1:]) // 8
    if gpu.free_bytes() < 1.1 * fields:
        pytest.skip(f"the device cannot hold {grid}")
    options = ("--grid", grid, "--repeats", 1, "--warmup", 0, "--json", tmp_path / "bench.json")
    run(RUN, "bench", get(f"libauto_{precision}.so"), *options)
    (result,) = json.loads((tmp_path / "bench.json").read_text())["results"]
    assert result["scratch_bytes"] <= 0.02 * fields


@pytest.mark.parametrize("name", ["auto_f64", "strict_f64"])
def test_more_than_65535_blocks_of_columns(gpu, name):
    library, levels, columns = GpuLibrary(get(f"lib{name}.so")), slice(12, 13), 65536 * 256 + 44
    few = on_device(gpu, library, atmosphere(100, levels))
    resident = gpu.upload(atmosphere(columns, levels))
    library(**resident)
    many = gpu.download({"t": resident["t"]})
    assert np.array_equal(many["t"], np.resize(few["t"], (columns, 1)))


@pytest.mark.parametrize("name", ["auto_f64", "strict_f64"])
def test_elements_beyond_the_first_2_to_the_31(gpu, name):
    if gpu.free_bytes() < 20e9:
        pytest.skip("the device cannot hold 2^31 doubles")
    library, arguments = GpuLibrary(get(f"lib{name}.so")), atmosphere(100)
    resident, vast = gpu.upload(arguments), gpu.empty((2**31 // 18, 20), float)
    planes = [n for n, x in arguments.items() if np.ndim(x) == 2]
    spread = {n: vast[100 * i : 100 * (i + 1)] for i, n in enumerate(planes)}
    pairs = [(spread[n][:, k], resident[n][:, k]) for n in planes for k in range(20)]
    for there, here in pairs:
        gpu.copy(there, here)
    library(**resident | spread)
    for there, here in pairs:
        gpu.copy(here, there)
    assert_same(gpu.download(resident), on_device(gpu, library, arguments))


@pytest.mark.parametrize("shape", [(301, 203), (3, 600_000)])
@pytest.mark.parametrize("name", [*CUT, *UNCUT])
def test_other_kernels_equal_the_processors(gpu, name, shape):
    if shape[1] > 1000 and name not in ("pointwise", "levels_first"):
        shape = shape[1] // 10, shape[0]
    library, arguments = GpuLibrary(get(f"lib{name}.so")), matrices(*shape)
    expected = copied(arguments)
    Library(get(f"lib{name}_cpu.so"))(**expected)
    assert_same(on_device(gpu, library, arguments), expected)
    library.release()
    library.limit_memory(arguments["a"].nbytes if name in CUT and shape[0] > 3 else 0)
    library.call_host(**arguments)
    assert_same(arguments, expected)


def test_the_lowest_failure_is_reported(gpu):
    library, arguments = GpuLibrary(get("libchecked.so")), matrices(50_000, 4)
    arguments["b"][[30_000, 41_000, 49_999], 2] = -1
    resident = gpu.upload(arguments)
    assert refusal(KERNEL_FAILED, library, **resident).endswith("(at iteration 30001)")
    library.launch(**resident)
    assert "b is negative" in refusal(KERNEL_FAILED, library.wait)
    library.limit_memory(200_000)
    message = refusal(KERNEL_FAILED, library.call_host, **arguments)
    first, last = map(int, re.search(r"in columns (\d+)\.\.(\d+)", message).groups())
    assert first <= 30_001 <= last < 41_000
    library(**gpu.upload(matrices(50_000, 4)))


@only_cuda
def test_the_wrong_architecture(gpu):
    if gpu.make("cuDeviceGetAttribute", COMPUTE_CAPABILITY_MAJOR, 0) >= 12:
        pytest.skip("this card can run the library")
    library, resident = GpuLibrary(get("libsm_120.so")), gpu.upload(atmosphere(9))
    assert "was built for cuda:sm_120" in refusal(WRONG_MACHINE, library, **resident)
    assert_same(gpu.download(resident), atmosphere(9))


@only_cuda
@pytest.mark.parametrize("allocate", ["cuMemHostAlloc", "cuMemAllocManaged"])
@pytest.mark.parametrize("entry", ["__call__", "call_host"])
def test_memory_that_both_sides_can_address(gpu, allocate, entry):
    library, arguments = GpuLibrary(get("libauto_f64.so")), atmosphere(3000)
    expected = on_device(gpu, library, arguments)

    def share(array):
        memory = (c.c_char * array.nbytes).from_address(gpu.make(allocate, array.nbytes, 1))
        shared = np.ndarray(array.shape, array.dtype, memory, order="F")
        shared[...] = array
        return shared

    arguments = each_array(arguments, share)
    library.limit_memory(2**20)
    getattr(library, entry)(**arguments)
    assert_same(arguments, expected)


@only_cuda
def test_the_callers_own_context(gpu):
    library, arguments = GpuLibrary(get("libstrict_f64.so")), atmosphere(300)
    expected = on_device(gpu, library, arguments)
    context = gpu.make("cuCtxCreate_v2", 0, 0)
    try:
        assert_same(on_device(gpu, library, arguments), expected)
        assert gpu.make("cuCtxGetCurrent") == context
    finally:
        library.release()
        gpu.call("cuCtxDestroy_v2", context)
        gpu.use(0)
    assert_same(on_device(gpu, library, arguments), expected)


def test_c_host(gpu):
    host, device = run(get("c_host")).splitlines()
    assert host.split() == ["0", "6"]
    assert gpu.reaches_all_memory() or device.startswith("1 6 the device cannot address")
    hidden = {f"{VENDOR.upper()}_VISIBLE_DEVICES": ""}
    assert run(get("c_host"), **hidden).startswith(f"2 3 no {VENDOR.upper()} device can be used")


def test_fortran_host():
    assert run(get("fortran_host")).splitlines() == ["host 0 T", "entry T"]


@only_cuda
def test_openmp_host():
    lines = run(get("openmp_host")).splitlines()
    assert lines == ["not mapped T", "left on the device T", "entry T"]


@only_cuda
def test_openacc_host():
    """It needs libgomp's plug-in (libgomp-plugin-nvptx1), but no offloading compiler."""
    assert run(get("openacc_host"), ACC_DEVICE_TYPE="nvidia").splitlines() == [
        *("host 0 T", "left on the device T", "entry T", "launch 0 T", "wait 0")
    ]
