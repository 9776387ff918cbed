"""Initialisers' tables and the host's module variables are copied to the device once."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cases import refusal
from catalogue import DEVICE, get
from device import GpuLibrary
from library import KERNEL_FAILED
from tabulated import draw, expect, refresh

computes = pytest.mark.skipif(DEVICE == "hip", reason="AMD's kernels are not emulated")
MILLION = 1_000_000


def place(gpu, arguments, *on_host):
    return gpu.upload(arguments) | {name: arguments[name] for name in on_host}


def fetch(gpu, resident, stream=None):
    return gpu.download({"t": resident["t"]}, stream)["t"]


@computes
@pytest.mark.parametrize("on_host", [(), ("profile",)])
def test_other_inputs_take_effect_on_device_arrays(gpu, load, on_host):
    library = load("tabulated")
    cases = [draw(300, MILLION), draw(300, MILLION, 5.0), draw(70), draw(300, MILLION)]
    residents = [place(gpu, case, *on_host) for case in cases]
    for resident in residents:
        library.launch(**resident)
    library.wait()
    for case, resident in zip(cases, residents, strict=True):
        assert np.array_equal(fetch(gpu, resident), expect(case))

    changed = case | {"t": expect(case), "profile": case["profile"] + 7}
    gpu.copy(resident["profile"], changed["profile"])
    if on_host:
        gpu.finish()
    library(**resident)
    assert np.array_equal(fetch(gpu, resident), expect(changed))


@computes
def test_chunks_of_host_arrays_share_the_tables(load):
    library = load("tabulated")
    library.limit_memory(60_000)
    for arguments in (draw(20_000, MILLION), draw(20_000, MILLION, 2.0)):
        expected = expect(arguments)
        library.call_host(**arguments)
        assert np.array_equal(arguments["t"], expected)
    assert "a table needs two rows" in refusal(KERNEL_FAILED, library.call_host, **draw(rows=1))


@computes
@pytest.mark.parametrize("on_host", [(), ("profile",)])
def test_a_graph_keeps_the_tables_that_it_was_captured_with(gpu, load, on_host):
    library, stream, arguments = load("tabulated"), gpu.stream(), draw(300, MILLION, 11.0)
    resident = place(gpu, arguments, *on_host)
    library.set_stream(stream)
    with gpu.capture(stream) as replay:
        library.launch(**resident)
    for growth in range(4):
        library(**gpu.upload(draw(300, MILLION, float(growth))))
    replay()
    assert np.array_equal(fetch(gpu, resident, stream), expect(arguments))


@pytest.mark.card
def test_threads_share_the_tables(gpu):
    def work(thread):
        gpu.use(0)
        library, stream = GpuLibrary(get("libtabulated.so")), gpu.stream()
        library.set_stream(stream)
        for step in range(40):
            arguments = draw(5000, MILLION, float((thread // 2 + step // 4) % 3))
            resident = gpu.upload(arguments, stream) | {"profile": arguments["profile"]}
            library.launch(**resident)
            assert np.array_equal(fetch(gpu, resident, stream), expect(arguments))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


@pytest.mark.mock
def test_a_table_is_on_the_device_once(gpu, tmp_path):
    path = shutil.copy(get("libtabulated.so"), tmp_path)
    first, second = GpuLibrary(path), GpuLibrary(path)
    resident = place(gpu, draw(32, MILLION), "profile")
    before = gpu.free_bytes()

    def count_tables():
        return round((before - gpu.free_bytes()) / (8 * MILLION))

    first(**resident)
    second.call_host(**draw(32, MILLION))
    assert count_tables() == 1
    gpu.calls()
    second.launch(**resident)
    assert set(gpu.calls()) <= {"launch", "record"}
    for growth in range(5):
        second.launch(**resident | {"growth": 10.0 + growth})
    assert count_tables() == 2
    first.release()
    second.release()
    assert gpu.free_bytes() == before


@pytest.mark.mock
def test_after_a_refresh_a_launch_does_not_read_a_device_array_back(gpu, tmp_path):
    library = GpuLibrary(shutil.copy(get("libtabulated.so"), tmp_path))
    resident = gpu.upload(draw())
    refresh(library)
    library.launch(**resident)
    gpu.calls()
    library.launch(**resident)
    assert set(gpu.calls()) <= {"order", "launch", "record"}
    refresh(library)
    library.launch(**resident)
    assert "copy" in gpu.calls()
