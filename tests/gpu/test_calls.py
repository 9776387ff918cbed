"""Graupel through the C interface: ranges, layouts, streams, graphs, host arrays and refusals."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cases import assert_same, atmosphere, copied, each_array, on_device, refusal
from catalogue import DEVICE, VENDOR, get
from device import HOST_FUNCTION, GpuLibrary
from library import BAD_ARGUMENT, OUT_OF_MEMORY, Library

ON_CARD = DEVICE == "card"
NAMES = (
    ["auto_f64", "strict_f64", *(["cuda_f64"] * (VENDOR == "cuda"))] if ON_CARD else ["emulated"]
)
MANY = 100_003 if ON_CARD else 1003


@pytest.fixture(params=NAMES)
def library(request):
    return GpuLibrary(get(f"lib{request.param}.so"))


@pytest.fixture
def stream(gpu, library):
    made = gpu.stream()
    library.set_stream(made)
    return made


def assert_right(actual, arguments):
    """Within the tolerance of the processor's result, and exact where that has changed nothing."""
    expected = copied(arguments)
    Library(get("libcpu.so"))(**expected)
    outside = np.ones(arguments["t"].shape, bool)
    outside[arguments["ivstart"] - 1 : arguments["ivend"], arguments["kstart"] - 1 :] = False
    for name, values in expected.items():
        peak = np.nanmax(np.abs(values, where=np.not_equal(values, -7), out=np.zeros_like(values)))
        np.testing.assert_allclose(actual[name], values, 0, 1e-11 * peak, err_msg=name)
        if np.ndim(values) == 2:
            assert np.array_equal(actual[name][outside], arguments[name][outside]), name


@pytest.mark.parametrize("columns", [1, 63, 65, MANY])
def test_sentinels_around_a_range_survive(gpu, library, columns):
    arguments = atmosphere(columns + 12, ivstart=6, ivend=columns + 5, kstart=3)
    assert_right(on_device(gpu, library, arguments), arguments)


def test_a_column_does_not_depend_on_its_place(gpu, library):
    few = on_device(gpu, library, atmosphere(100))
    many = on_device(gpu, library, atmosphere(MANY))
    assert not np.array_equal(few["t"], atmosphere(100)["t"])
    for name in ("t", "qv", "qc", "qi", "qr", "qs", "qg", "pflx", "pre_gsp"):
        assert np.array_equal(many[name], few[name][np.arange(MANY) % 100]), name


@pytest.mark.parametrize("case", [{"columns": 0}, {"columns": 9, "ivstart": 5, "ivend": 4}])
def test_no_columns(gpu, library, case):
    arguments = atmosphere(**case)
    resident = gpu.upload(arguments) if case["columns"] else arguments
    library(**resident)
    assert_same(gpu.download(resident) if case["columns"] else resident, arguments)
    library.call_host(**arguments)
    assert_same(arguments, atmosphere(**case))


def test_padded_and_reversed_slices(gpu, library):
    arguments = atmosphere(65)
    padded = each_array(arguments, lambda x: np.pad(x, 3, constant_values=np.nan))
    padded["t"] = padded["t"][:, ::-1]
    resident = gpu.upload(padded)
    inside = each_array(resident, lambda x: x[(slice(3, -3),) * x.ndim])
    library(**inside | {"t": inside["t"][:, ::-1]})
    results = gpu.download(resident)
    expected = on_device(gpu, library, arguments)
    assert_same(
        results | {"t": results["t"][:, ::-1]},
        each_array(expected, lambda x: np.pad(x, 3, constant_values=np.nan)),
    )


def test_other_buffers_scalars_and_growing_sizes(gpu, library, stream):
    cases = [atmosphere(n, ivstart=1 + n // 10, dt=10.0 + n % 7) for n in (9, 300, MANY, 70)]
    residents = [gpu.upload(case) for case in cases]
    for resident in residents:
        library.launch(**resident)
    library.wait()
    for case, resident in zip(cases, residents, strict=True):
        assert_right(gpu.download(resident), case)


def test_launch_returns_at_once_and_keeps_the_streams_order(gpu, library, stream):
    arguments = atmosphere(MANY)
    expected = on_device(gpu, library, arguments)
    resident = gpu.upload(arguments | {"t": arguments["t"] + 20})
    spare = gpu.upload({"before": arguments["t"], "after": arguments["t"]})

    returned, in_time = threading.Event(), []
    producer = HOST_FUNCTION(lambda _: in_time.append(returned.wait(10)))
    gpu.call("cuLaunchHostFunc", stream, producer, None)
    gpu.copy(resident["t"], spare["before"], stream)
    library.launch(**resident)
    returned.set()
    gpu.copy(spare["after"], resident["t"], stream)
    assert np.array_equal(gpu.download(spare, stream)["after"], expected["t"])
    assert in_time == [True]


def test_call_waits(gpu, library, stream):
    arguments = atmosphere(MANY)
    resident = gpu.upload(arguments)
    library(**resident)
    assert_right(gpu.download(resident, gpu.stream()), arguments)


@pytest.mark.parametrize("reserved", [True, False])
def test_graphs(gpu, library, stream, reserved):
    arguments = atmosphere(300)
    resident = gpu.upload(arguments)
    if reserved:
        library.reserve(**resident)
    with gpu.capture(stream) as replay:
        library.launch(**resident)
        assert "asynchronous" in refusal(BAD_ARGUMENT, library, **resident)
    assert_same(gpu.download(resident, stream), arguments)

    # A larger call must not take the graph's scratch memory away.
    on_device(gpu, library, atmosphere(MANY))
    replay()
    replay()
    twice = on_device(gpu, library, on_device(gpu, library, arguments))
    assert_same(gpu.download(resident, stream), twice)


def test_one_context_on_two_streams(gpu, library):
    cases = [atmosphere(MANY, ivstart=first) for first in (1, 38)]
    residents = [gpu.upload(case) for case in cases]
    for resident in residents:
        library.set_stream(gpu.stream())
        library.launch(**resident)
    library.wait()
    for case, resident in zip(cases, residents, strict=True):
        assert_right(gpu.download(resident), case)


def test_threads_with_their_own_streams(gpu, library):
    """The threads have no device context until the library gives them one."""
    cases = [atmosphere(MANY // n, dt=10.0 * n) for n in (1, 2, 3, 4)]
    jobs = [(gpu.upload(case), gpu.stream()) for case in cases]
    together = threading.Barrier(len(jobs))

    def work(job):
        own = GpuLibrary(library.path)
        own.set_stream(job[1])
        together.wait()
        own.launch(**job[0])
        own(**job[0])

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(work, jobs))
    for case, (resident, _) in zip(cases, jobs, strict=True):
        twice = on_device(gpu, library, on_device(gpu, library, case))
        assert_same(gpu.download(resident), twice)


@pytest.mark.parametrize("share", [0, 0.5, 0.01])
def test_host_arrays_larger_than_the_memory(gpu, library, share):
    arguments = atmosphere(MANY, ivstart=4, ivend=MANY - 2, kstart=2)
    expected = on_device(gpu, library, arguments)
    library.release()
    limit = int(share * 11 * arguments["t"].nbytes)
    library.limit_memory(limit)
    library.call_host(**arguments)
    assert_same(arguments, expected)
    assert 0 < library.scratch_bytes() <= (limit or np.inf)


def test_host_arrays_of_any_layout(gpu, library):
    arguments = atmosphere(500)
    expected = on_device(gpu, library, arguments)
    arguments["t"] = np.ascontiguousarray(arguments["t"])
    arguments["qv"] = np.asfortranarray(arguments["qv"][:, ::-1])[:, ::-1]
    arguments["qr"] = np.repeat(arguments["qr"], 2, axis=0)[::2]
    library.release()
    library.limit_memory(300_000)
    library.call_host(**arguments)
    assert_same(arguments, expected)


def test_refusals_leave_the_data(gpu, library):
    arguments = atmosphere(200)
    resident = gpu.upload(arguments)

    def refuse(**changes):
        return refusal(BAD_ARGUMENT, library, **resident | changes)

    strided = gpu.empty((400, 20), float)[::2]
    beyond = np.lib.stride_tricks.as_strided(resident["p"], strides=(8, 2**36), subok=True)
    assert "'qg' has stride 2" in refuse(qg=strided)
    assert "cannot address all of argument 'p'" in refuse(p=beyond)
    assert "201" in refuse(ivend=201)
    assert "overlaps" in refuse(qg=resident["qs"])
    if not gpu.reaches_all_memory():
        assert "cannot address all of argument 'qg'" in refuse(qg=arguments["qg"])
    mixed = arguments | {"qg": resident["qg"]}
    assert "'qg' is device memory" in refusal(BAD_ARGUMENT, library.call_host, **mixed)

    library.limit_memory(100)
    assert "too little device memory" in refusal(OUT_OF_MEMORY, library.call_host, **arguments)
    assert_same(arguments, atmosphere(200))
    assert_same(gpu.download(resident), arguments)

    library.limit_memory(0)
    library(**resident)
    assert_right(gpu.download(resident), arguments)


def test_scratch_that_the_device_cannot_hold(gpu):
    library = GpuLibrary(get("libstrict_f64.so" if ON_CARD else "libemulated.so"))
    arguments = atmosphere(2 * MANY)
    resident = gpu.upload(arguments)
    library.reserve(**resident)
    needed = library.scratch_bytes()
    library.release()
    ballast = []
    for size in (2**32, 2**26, needed // 4):
        while gpu.free_bytes() >= size:
            try:
                ballast.append(gpu.empty((size,), np.uint8))
            except OSError:
                break
    try:
        assert "memory" in refusal(OUT_OF_MEMORY, library, **resident)
    finally:
        ballast.clear()
    assert_same(gpu.download(resident), arguments)
