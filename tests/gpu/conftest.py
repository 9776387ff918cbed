"""The tests run on a card, or with GRAUPEL_GPU=cuda or hip on a mock of that driver."""

import ctypes as c
import os
from pathlib import Path

import pytest
from catalogue import DEVICE, FOLDER, MOCK, VENDOR, get
from device import Gpu, GpuLibrary


def pytest_configure(config):
    config.addinivalue_line("markers", "card: needs a real device")
    config.addinivalue_line("markers", "mock: needs the driver's mock")


def pytest_collection_modifyitems(items):
    other = "mock" if DEVICE == "card" else "card"
    items[:] = [item for item in items if not item.get_closest_marker(other)]


@pytest.fixture(scope="session", autouse=True)
def gpu():
    folders = [FOLDER, FOLDER.with_name("lib")]
    driver = MOCK
    if DEVICE != "card":
        if VENDOR == "hip" and not Path("/usr/include/hip/hip_runtime_api.h").exists():
            pytest.skip("HIP's header is not installed (libamdhip64-dev)")
        driver = get(f"mock/{MOCK}")
        folders.append(driver.parent)
    inherited = filter(None, [os.environ.get("LD_LIBRARY_PATH")])
    os.environ["LD_LIBRARY_PATH"] = ":".join([*map(str, folders), *inherited])
    try:
        return Gpu(VENDOR, driver)
    except OSError as error:
        pytest.skip(f"no GPU: {error}")


@pytest.fixture
def load(gpu):
    def load_library(name):
        if DEVICE != "card":
            gpu.driver.mock_emulate(c.c_void_p(c.CDLL(str(get(f"kernels_{name}.so")))._handle))
        return GpuLibrary(get(f"lib{name}.so"))

    yield load_library
    if DEVICE != "card":
        gpu.driver.mock_emulate(None)
