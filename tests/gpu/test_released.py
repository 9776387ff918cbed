"""The GPU schedules and scheduled IR of earlier releases give their results, in the emulator."""

import ctypes as c

import numpy as np
import pytest
from cases import atmosphere, copied, on_device
from catalogue import DEVICE, TARGET, compile_library, get
from device import GpuLibrary
from emulation import compile_kernels
from library import Library
from programs import ROOT
from releases import assert_close, input_of, kernel_of, results_of, short_name, stored

pytestmark = [
    pytest.mark.mock,
    pytest.mark.skipif(DEVICE == "hip", reason="AMD's kernels are not emulated"),
]


@pytest.fixture
def emulate(gpu, tmp_path):
    def build_and_load(*options):
        options = (*options, f"--target={TARGET}")
        compile_library(options, tmp_path / "libkernel.so")
        compile_kernels(options, tmp_path / "kernels.so")
        gpu.driver.mock_emulate(c.c_void_p(c.CDLL(str(tmp_path / "kernels.so"))._handle))
        return GpuLibrary(tmp_path / "libkernel.so")

    yield build_and_load
    gpu.driver.mock_emulate(None)


@pytest.mark.parametrize(
    "path", stored("ir/*", gpu=True) + stored("schedules/*", gpu=True), ids=short_name
)
def test_schedules_and_scheduled_ir(path, gpu, emulate):
    import netCDF4  # here, because a machine with a card need not have it

    kernel = kernel_of(path)
    if kernel == "graupel":
        library = emulate(ROOT / "kernels/graupel.mlir", f"--schedule={path}")
        arguments = atmosphere(150)
        expected = copied(arguments)
        Library(get("libcpu.so"))(**expected)
        expected = {name: expected[name] for name in ("t", "qv", "qr", "pflx", "prr_gsp")}
    else:
        lifted = path.parents[1] / f"ir/{kernel}.mlir"
        library = emulate(path) if path.suffix == ".mlir" else emulate(lifted, f"--schedule={path}")
        with netCDF4.Dataset(input_of(path)) as given, netCDF4.Dataset(results_of(path)) as results:
            expected = {name: np.array(x[...]).T for name, x in results.variables.items()}
            arguments = {name: np.zeros_like(x) for name, x in expected.items()}
            arguments |= {
                name: x[...].data.T if x.ndim else x[...].item()
                for name, x in given.variables.items()
            }
            arguments |= {name: len(dimension) for name, dimension in given.dimensions.items()}
    assert_close(on_device(gpu, library, arguments), expected, 1e-11)
